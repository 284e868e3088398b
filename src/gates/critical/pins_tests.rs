use super::*;
use crate::engine::tests::agent::Agent;

#[test]
fn a_damaged_pin_says_that_an_agent_has_been_at_the_file_until_the_person_accepts_it() {
    let agent = Agent::new(serde_json::json!({}), &[("a.lean", "theorem a : True := trivial")]);
    let services = &agent.engine.builder.services;
    let root = agent.real_root();
    let pins = Pins { tracker: services.ledger.tracker(&root), data_dir: &services.data_dir };
    let file = path::child(&root, "a.lean");
    assert_eq!(pins.replaced(&file), None);
    crate::sys::private::replace(pins.stored(&file).path, b"{\"format\":1,\"fi").unwrap();
    // The first look sets the pin aside.
    for _ in 0..2 {
        assert_eq!(pins.replaced(&file), Some(UserVersion::Unknown));
        assert!(pins.stored(&file).was_set_aside());
    }
    pins.accept(&file);
    assert_eq!(pins.replaced(&file), None);
}
