//! Rules that `guard.yml` loses while a call or a job runs stay in force.

use serde_json::json;

use super::agent::{Agent, bash, script, write};
use crate::sys::text::digest;
use crate::workspace::disk;

const FILE: &str = ".dsh/guard.yml";
const RULES: &str = "criticalPaths: core\nrules: [{ deny: write, match: [dist, keep] }]\n";
const EMPTY: &str = ": > .dsh/guard.yml";

fn guarded() -> Agent {
    let mut agent = Agent::new(json!({}), &[(FILE, RULES), ("core/a", "")]);
    agent.set_prompts(true);
    agent.approves = false;
    agent
}

fn writing(agent: &mut Agent, file: &str) -> String {
    agent.call(write(file, "x")).kind
}

#[test]
fn they_outlast_a_second_run_a_restart_and_an_undo() {
    let mut agent = guarded();
    assert!(agent.call(script(EMPTY)).notices.contains("deny: write dist, keep"));
    agent.call(script(EMPTY));
    agent.call(script("echo '# a' > .dsh/guard.yml"));
    assert_eq!(agent.use_tool("strict_undo", json!({}))["ok"], true);
    assert_eq!([writing(&mut agent, "dist/a"), writing(&mut agent, "core/a")], ["ask", "ask"]);
    agent.call(script("rm -r .dsh"));
    agent.close();

    let mut later = agent.another_dsh();
    later.set_prompts(false);
    let reply = later.call(write("dist/a", "x"));
    assert!(reply.kind == "deny" && reply.reason.contains("/guard trust"), "{reply:?}");
    assert_eq!(later.call(bash("npx dsh-strict-guard trust")).kind, "deny");
}

#[test]
fn only_what_was_lost_is_held() {
    let mut agent = guarded();
    let added = agent.call(script("echo '# more' >> .dsh/guard.yml"));
    assert!(!added.notices.contains("lost"), "{added:?}");
    agent.call(script("sed -i 's/dist, //' .dsh/guard.yml"));
    assert_eq!([writing(&mut agent, "dist/a"), writing(&mut agent, "keep")], ["ask", "deny"]);
    agent.call(script("sed -i 's/] }/], except: keep }/' .dsh/guard.yml"));
    assert_eq!(writing(&mut agent, "keep"), "ask");
}

#[test]
fn the_persons_save_or_approval_lets_them_go() {
    let mut agent = guarded();
    agent.call(script(EMPTY));
    agent.save(FILE, "# mine");
    assert_eq!(writing(&mut agent, "dist/a"), "allow");

    agent.save(FILE, RULES);
    agent.call(script(EMPTY));
    agent.approves = true;
    let asked = agent.call(write("dist/a", "y"));
    assert!(asked.kind == "ask" && asked.reason.contains("also accepts"), "{asked:?}");
    assert_eq!(writing(&mut agent.another_dsh(), "core/a"), "allow");

    agent.save(FILE, RULES);
    assert_eq!(agent.call(write(FILE, "")).notices, "");
    assert_eq!(writing(&mut agent, "dist/a"), "allow");
}

#[test]
fn a_job_that_empties_the_file_loosens_nothing() {
    let mut agent = guarded();
    let job = agent.start_job(&bash("sleep 100; make"));
    agent.sh(EMPTY);
    agent.engine.job_ended(job);
    assert_eq!(writing(&mut agent, "dist/a"), "ask");
}

#[test]
fn a_malformed_first_file_is_told_at_once_and_its_repair_is_asked() {
    let mut agent = Agent::new(json!({}), &[]);
    agent.set_prompts(true);
    let broken = agent.call(write(FILE, "rules: [{ deny: erase, match: a }]"));
    assert!(broken.notices.contains("is malformed"), "{broken:?}");
    assert_eq!(writing(&mut agent, "other"), "deny");
    assert_eq!(agent.call(write(FILE, RULES)).kind, "ask");
    assert_eq!([writing(&mut agent, "other"), writing(&mut agent, "keep")], ["allow", "deny"]);
}

#[test]
fn format_1_opens() {
    let mut agent = Agent::new(json!({}), &[]);
    agent.set_prompts(true);
    let folder = disk::resolve(agent.root().to_str().unwrap());
    let stored =
        json!({ "format": 1, "folder": folder, "held": { "texts": [RULES], "saved": null } });
    agent.save(
        agent.data_dir().join(format!("trust/{}.json", digest([&*folder]))),
        stored.to_string(),
    );
    assert_eq!(writing(&mut agent, "dist/a"), "ask");
}
