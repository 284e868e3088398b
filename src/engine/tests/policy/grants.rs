//! Where a grant with `always` holds.

use serde_json::json;

use super::{decision, review_count};
use crate::engine::tests::agent::{Agent, TASK, bash};

#[test]
fn a_lasting_grant_holds_in_a_new_conversation_and_not_elsewhere_or_for_another_script() {
    let first = Agent::new(json!({}), &[("test.sh", "echo ok"), ("../other/test.sh", "echo ok")]);
    first.guard("allow always run sh test.sh");
    let reviews_in = |folder, session| {
        let mut agent = first.another_dsh();
        (agent.starts_in, agent.session, agent.root_session) = (folder, session, session);
        agent.say(TASK);
        assert_eq!(decision(&mut agent, &bash("sh test.sh")), "allow");
        review_count(&agent)
    };
    assert_eq!([reviews_in("", "second"), reviews_in("../other", "third")], [0, 1]);
    first.save("test.sh", "echo changed");
    assert_eq!(reviews_in("", "fourth"), 1);
}
