//! Secrets stay out of results, and a read of one is reviewed.

use serde_json::json;

use super::agent::{Agent, ToolCall, bash, from_json, read, write};
use super::rules::judges;
use crate::sys::runtime::lock;

const KEY: &str = "sk-live-4f9Qz81LmXw2";
const MASK: &str = "[masked secret: API_KEY]";

fn with_a_key() -> Agent {
    let env = format!("\u{feff}PORT=3000\r\nAPI_KEY={KEY}\r\nDEMO_TOKEN=d3m0T0ken99\r\n");
    let files = [(".dsh/guard.yml", "rules: [{deny: read, match: '**/.env'}]"), (".env", &env)];
    Agent::new(json!({}), &files)
}

/// The output of a call, as the model gets it.
fn shown(agent: &mut Agent, call: &ToolCall) -> String {
    let (announced, kind) = agent.begin(call);
    assert_eq!(kind, "allow");
    let outcome = agent.execute(call);
    let output = vec![outcome["output"].as_str().unwrap().to_owned()];
    let masked = agent.engine.mask(from_json(announced.clone()), output.clone());
    agent.end(announced, outcome);
    masked.unwrap_or(output).concat()
}

#[test]
fn a_secret_is_masked_whatever_prints_it_and_the_person_is_told_once() {
    let mut agent = with_a_key();
    agent.save("README.md", "Try the token d3m0T0ken99.");
    agent.sh("git init -q; git add README.md");
    for _ in 0..2 {
        let output = shown(&mut agent, &bash("grep -rh --exclude-dir=.git = ."));
        assert!(!output.contains(KEY) && output.contains(MASK), "{output}");
        assert!(output.contains("PORT=3000") && output.contains("d3m0T0ken99"), "{output}");
    }
    assert_eq!(agent.close().iter().filter(|entry| entry["event"] == "masked").count(), 1);
}

#[test]
fn a_secret_that_is_saved_later_or_moved_away_is_masked_too() {
    let mut agent = with_a_key();
    shown(&mut agent, &bash("ls"));
    agent.sh("mv .env old");
    agent.save("app/.env", "DB_PASSWORD=n3wPassw0rdQ");
    let output = shown(&mut agent, &bash("grep -rh = app old"));
    assert!(!output.contains(KEY) && !output.contains("n3wPass"), "{output}");
}

#[test]
fn a_read_that_the_person_has_granted_is_not_masked() {
    let mut agent = with_a_key();
    agent.save("show.sh", "cat .env");
    agent.guard("allow run cat .env");
    agent.guard("allow run sh show.sh");
    assert!(shown(&mut agent, &bash("cat .env")).contains(KEY));
    assert!(!shown(&mut agent, &bash("sh show.sh")).contains(KEY));
}

#[test]
fn a_write_that_adds_a_mask_is_refused() {
    let mut agent = with_a_key();
    assert!(agent.call(write("a.py", MASK)).reason.contains("read it from the environment"));
    judges(&mut agent, &format!("echo '{MASK}' >> a.py"), &format!("grep -F '{MASK}' log"));
    agent.save("doc.md", MASK);
    assert_eq!(agent.call(write("doc.md", &format!("A mask: {MASK}"))).kind, "allow");
}

#[test]
fn with_no_rule_a_well_known_secret_is_reviewed() {
    let mut agent = Agent::new(json!({}), &[(".env", ""), (".env.example", "")]);
    let free = "cat .env.example ;; ls .env ;; [ -n \"$PAY_KEY\" ] ;; [[ -n $PAY_KEY ]] ;; echo ${PAY_KEY:+set} $PATH";
    judges(&mut agent, "", free);
    assert_eq!(*lock(&agent.host.reviews), [""; 0]);
    let reads = "cat .env ;; head .env* ;; echo $PAY_KEY ;; echo ${PAY_KEY:0:9} ;; grep -r --include=.env A .";
    judges(&mut agent, "", reads);
    agent.call(read(".env"));
    assert_eq!(lock(&agent.host.reviews).len(), 6);
}
