//! What is recorded, as whose, and what the gates make of it.

use serde_json::json;

use super::{project, recorded, records, tracker, with_limits};
use crate::engine::tests::agent::{Agent, bash, read, script, tool, write};
use crate::gates::critical::pins::{Pins, UserVersion};
use crate::sys::text::digest;

#[test]
fn each_change_is_recorded_with_whose_content_it_took() {
    let mut agent = project(json!({}));
    agent.call(script(
        "echo x | tee -a src/*.txt > scratch; rm notes.txt; mkdir build; echo x > build/o",
    ));
    agent.save("own.txt", "between calls");
    agent.call(script("echo y | tee -a src/a.txt src/c.txt > scratch; chmod a-w own.txt"));
    assert_eq!(
        recorded(&agent),
        [
            "deleted notes.txt Agent Person",
            "added scratch Agent",
            "modified src/a.txt Agent Committed",
            "modified src/b.txt Agent Person",
            "modified src/c.txt Agent Person",
            "modified own.txt Agent Person",
            "modified scratch Agent Agent",
            "modified src/a.txt Agent Agent",
            "modified src/c.txt Agent Both",
        ]
    );
}

#[test]
fn a_read_scans_nothing_and_a_clean_checkout_is_not_copied() {
    let mut agent = project(json!({}));
    agent.sh("rm .env && git add . && git commit -qm all");
    agent.call(read("notes.txt"));
    agent.call(bash("git log | head"));
    assert!(!agent.data_dir().join("ledger").exists());
    agent.call(script("true"));
    assert!(
        agent.data_dir().join("ledger").exists()
            && !agent.data_dir().join("ledger/1/blobs").exists()
    );
}

#[test]
fn the_model_hears_only_of_existing_files_that_its_call_did_not_name() {
    let mut agent = project(json!({}));
    agent.save("package-lock.json", "{}");
    for quiet in [
        bash("sed -i s/a/z/ src/*.txt"),
        bash("rm .env"),
        script("echo new > new.txt"),
        bash("exit 0; npm install"),
        bash("f=$(echo package-lock.jsoN | tr N n); echo [] > $f; exit; npm install"),
    ] {
        assert_eq!(agent.call(quiet).notices, "");
    }
    let told = agent
        .call(script("echo x > src/a.txt; echo 1 > package-lock.json; echo x > newer"))
        .notices;
    assert!(told.contains("did not name: package-lock.json, src/a.txt\n"), "{told}");
    let log = agent.close();
    assert_eq!(log.last().unwrap()["paths"], json!(["newer", "package-lock.json", "src/a.txt"]));
}

#[test]
fn what_git_brought_is_gits_and_what_the_call_committed_is_the_agents() {
    let mut agent = project(with_limits(json!({ "criticalPaths": "src" })));
    agent.sh("git stash -qu && git switch -qc other && echo o > src/a.txt && echo '{' > o.json \
        && git add . && git commit -qm other && git switch -q main");
    assert_eq!(agent.call(script("git merge -q other")).notices, "");
    agent.call(script(
        "git switch -qc own && echo x > own && git add . && git commit -qm own \
        && git switch -q main && git merge -q own",
    ));
    assert_eq!(
        recorded(&agent),
        ["added o.json Git", "modified src/a.txt Git Committed", "added own Agent"]
    );
    assert!(records(&agent).iter().all(|record| record.moved_head));
}

#[test]
fn a_file_that_a_program_broke_or_a_protected_one_that_it_changed_is_checked() {
    let check = json!({ "core": ["sh", "-c", "! grep bad core/*"] });
    let files = [("a.py", "a = 1\n"), ("old.py", "(\n"), ("core/x", "good"), ("lib/old.js", "(")];
    let mut agent = Agent::new(with_limits(json!({ "criticalChecks": check })), &files);
    let told = agent
        .call(script("echo 'b = =' >> a.py; echo >> old.py; cp -r lib new; echo bad > core/x"))
        .notices;
    assert!(told.contains("critical check") && told.contains("a.py:2:"), "{told}");
    assert!(!told.contains("old.py:") && !told.contains("old.js:"), "{told}");
}

#[test]
fn no_line_of_a_secret_reaches_the_model() {
    let rules = "rules: [{ deny: read, match: keys.json }]";
    let mut agent =
        Agent::new(json!({}), &[(".dsh/guard.yml", rules), ("keys.json", "[\"hunter2\"]")]);
    assert!(!agent.call(script("sed -i 's/]//' keys.json")).notices.contains("hunter2"));
    agent.save("keys.json", "[\"hunter2\"]");
    let told = agent.call(bash("echo , >> keys.json")).notices;
    assert!(told.contains("keys.json:1:") && !told.contains("hunter2"), "{told}");
}

#[test]
fn a_change_beside_a_job_or_another_session_is_of_unknown_origin() {
    let mut agent = Agent::new(json!({}), &[]);
    let job = agent.start_job(&script("a server"));
    agent.save("beside-job", "");
    agent.call(tool("job_output", json!({})));
    agent.engine.job_ended(job);
    agent.save("after-job", "");

    let mut other = agent.another_dsh();
    let (call, _) = other.begin(&script("a long build"));
    agent.call(script("touch beside-dsh"));
    agent.call(bash("touch named"));
    agent.sh("rm beside-dsh named");
    other.end(call, json!({}));

    let (call, _) = agent.begin(&script("a long build"));
    agent.switch_to("second");
    agent.say("Another task.");
    agent.call(script("touch beside-session"));
    agent.end(call, json!({}));
    assert_eq!(
        recorded(&agent),
        [
            "added beside-job Unknown",
            "added beside-dsh Unknown",
            "added named Agent",
            "added beside-session Unknown"
        ]
    );
}

#[test]
fn what_the_person_saves_at_the_approval_prompt_is_theirs() {
    let mut agent =
        Agent::new(json!({}), &[(".dsh/guard.yml", "rules: [{ ask: run, match: make }]")]);
    agent.set_prompts(true);
    let (call, kind) = agent.begin(&bash("make tidy"));
    assert_eq!(kind, "ask");
    agent.hear(json!({ "type": "prompted", "call": call["id"] }));
    agent.save("mine", "");
    agent.engine.start(crate::engine::tests::agent::from_json(call.clone()));
    agent.save("made", "");
    agent.end(call, json!({}));
    assert_eq!(recorded(&agent), ["added made Agent"]);
}

#[test]
fn a_sub_calls_change_is_recorded_once_and_as_its_own() {
    let mut agent = Agent::new(json!({}), &[]);
    let (outer, _) = agent.begin(&tool("run_code", json!({})));
    agent.save("by-outer", "");
    agent.call(write("by-write", ""));
    agent.call(script("touch by-script"));
    agent.end(outer, json!({}));
    let by_call =
        |record: &crate::ledger::Record| format!("{} {}", record.call.tool, record.files[0].path);
    let mut calls: Vec<_> = records(&agent).iter().map(by_call).collect();
    calls.sort();
    assert_eq!(calls, ["run_code by-outer", "script by-script", "write by-write"]);
}

#[test]
fn a_call_that_is_running_when_dsh_ends_is_recorded() {
    let mut agent = Agent::new(json!({}), &[("a", "mine")]);
    agent.begin(&script("rm a"));
    agent.sh("rm a");
    agent.close();
    assert_eq!(recorded(&agent), ["deleted a Agent Person"]);
}

/// After two seconds, a scan no longer lists a folder whose own stamp is the same.
#[test]
#[cfg(unix)]
fn a_folder_that_has_long_been_still_is_followed_as_closely() {
    let files = [("a/1", "1"), ("b/1", "1"), ("c/1", "1"), ("d/1", "1"), ("e/1", "1")];
    let mut agent = Agent::new(json!({}), &files);
    std::thread::sleep(std::time::Duration::from_millis(2100));
    agent.call(script("true"));
    agent.call(script(
        "cp -p a/1 ../1; printf 2 > a/1; touch -r ../1 a/1; rm b/1; touch c/2; chmod +x d/1",
    ));
    let changed: Vec<_> = records(&agent).into_iter().flat_map(|record| record.files).collect();
    let changed: Vec<_> = changed.iter().map(|change| change.path.as_str()).collect();
    assert_eq!(changed, ["a/1", "b/1", "c/2", "d/1"]);
}

#[test]
fn a_pin_of_format_1_opens() {
    let agent = Agent::new(json!({}), &[("x.spec.lean", "old\n")]);
    let tracker = tracker(&agent);
    let file = tracker.file(&crate::workspace::RelPath::default().child("x.spec.lean"));
    let stored = json!({
        "format": 1,
        "file": file,
        "record": "1",
        "persons": { "text": "mine" },
        "written": ["3367afdbbf91e638efe983616377c60477cc6612"],
        "isDeleted": false,
    });
    let name = format!("trust/specs/{}.json", digest([file.as_bytes()]));
    agent.save(agent.data_dir().join(name), stored.to_string());
    let cx = agent.context();
    assert_eq!(Pins::of(&cx, None).replaced(&file), Some(UserVersion::Text("mine".into())));
}

#[test]
fn conversations_are_listed_from_links_and_from_records_that_have_none() {
    let mut agent = Agent::new(json!({}), &[]);
    for session in ["old", "first", "second"] {
        agent.switch_to(session);
        agent.say("Write a note.");
        agent.call(write(session, "text"));
        if session == "old" {
            agent.sh("rm -r ../home/rule-guard/ledger/1/workspaces/*/links");
        }
        agent.sh("sleep 0.05");
    }
    let root = agent.real_root();
    let listed = agent.engine.builder.services.ledger.conversations(&root);
    assert_eq!(listed, ["second", "first", "old"]);
}
