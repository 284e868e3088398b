//! Whose change it is, judged by what a rewind takes back.

use serde_json::json;

use super::agent::{Agent, bash, tool, write};

const CART: &str = "1\n2\n3\n4\n5\n";
const SED: &str = "sed -i s/1/one/ cart.js";

fn project() -> Agent {
    let files = [
        ("cart.js", CART),
        ("util.js", "util\n"),
        ("old.js", "old\n"),
        ("package.json", r#"{ "scripts": { "format": "prettier --write ." } }"#),
        ("a.test.js.snap", "1\n"),
    ];
    let agent = Agent::new(json!({}), &files);
    agent.hear(json!({ "type": "turnStart", "turn": 1 }));
    agent
}

fn rewind(agent: &Agent) -> String {
    agent.hear(json!({ "type": "turnEnd" }));
    agent.guard("rewind")
}

#[test]
fn a_change_that_a_call_did_not_name_goes_back_only_if_it_is_the_agents() {
    let generated = "// @generated\n";
    for (command, seconds, file, text, goes_back) in [
        ("npm test", 0, "util.js", "2\n", false),
        ("npm test", 0, "notes.md", "2\n", false),
        ("cargo build && sleep 1", 0, "util.js", "2\n", false),
        ("npm test", 60, "a.test.js.snap", "2\n", true),
        ("npm run build", 60, "dist/app.js", "2\n", true),
        ("npm run build", 60, "util.js", generated, true),
        ("npm install left-pad", 60, "package.json", "{ }\n", true),
        ("npm install left-pad", 60, "package-lock.json", "{}\n", true),
        ("npm test", 0, "package.json", "{ }\n", false),
        ("npm test && git commit -am x", 0, "util.js", "2\n", false),
        ("npm run format && npm test", 60, "util.js", "util;\n", true),
        ("npm run format && npm test", 60, "util.js", "utility;\n", false),
        ("npm test", 60, "util.js", "util;\n", false),
        ("./migrate", 5, "util.js", "2\n", true),
        ("./migrate && npm test", 5, "notes.md", "2\n", true),
        ("./migrate", 6, "util.js", "2\n", false),
        ("./migrate util.js", 60, "util.js", "2\n", true),
        ("./migrate u*.js", 60, "util.js", "2\n", true),
        ("./migrate cart.js", 60, "util.js", "2\n", false),
        ("node util.js", 60, "util.js", "2\n", false),
        ("npx jest util.js", 60, "util.js", "2\n", false),
        ("sed -i s/a/b/ *.js && npm test", 60, "new.js", "2\n", false),
    ] {
        let mut agent = project();
        let before = agent.file(file);
        agent.call(write("cart.js", "0\n"));
        agent.during(command, |agent| {
            agent.pass_seconds(seconds);
            agent.save(file, text);
        });
        let said = rewind(&agent);
        let expected = if goes_back { before } else { Some(text.to_owned()) };
        let files = (agent.file(file), agent.file("cart.js").unwrap());
        assert_eq!(files, (expected, CART.to_owned()), "{command}, {file}: {said}");
    }
}

#[test]
fn a_deletion_is_the_agents_and_both_ends_of_a_rename_share_one_attribution() {
    for (command, happens, expected) in [
        ("npm test", "rm old.js", "old.js\n"),
        ("npm test", "mv old.js new.js", "new.js\n"),
        ("./migrate", "mv old.js new.js", "old.js\n"),
        ("rm old.js; npm test", "mv old.js new.js", "old.js\n"),
    ] {
        let mut agent = project();
        agent.call(write("cart.js", "0\n"));
        agent.during(command, |agent| drop(agent.sh(happens)));
        let said = rewind(&agent);
        assert_eq!(agent.sh("ls | grep -e old -e new"), expected, "{command}, {happens}: {said}");
    }
}

#[test]
fn a_save_in_the_file_that_a_long_command_edits_is_kept() {
    let save = "sed -i s/5/five/ cart.js";
    for (command, first, seconds, second) in [
        (format!("{SED} && npm test"), SED, 30, save),
        (format!("{SED} && npm test"), SED, 2, save),
        (format!("{SED} && sed -i s/x/y/ cart.js && npm test"), SED, 2, save),
        (format!("{SED}; sleep 30"), SED, 10, save),
        (format!("{SED} && ./migrate"), SED, 30, save),
        (format!("npm test && {SED}"), save, 30, SED),
    ] {
        let mut agent = project();
        agent.during(&command, |agent| {
            agent.sh(first);
            agent.pass_seconds(seconds);
            agent.sh(second);
        });
        let said = rewind(&agent);
        assert_eq!(agent.file("cart.js").unwrap(), "1\n2\n3\n4\nfive\n", "{command}: {said}");
    }
}

#[test]
fn an_edit_is_the_agents_though_powershell_was_slow_to_start() {
    let command = json!({ "command": "Set-Content cart.js 0; npm test" });
    for (seconds, expected) in [(12, CART), (30, "0\n")] {
        let mut agent = project();
        agent.call(write("util.js", "2\n"));
        agent.call_with(tool("pwsh", command.clone()), |agent, _| {
            agent.pass_seconds(seconds);
            agent.save("cart.js", "0\n");
            agent.pass_seconds(30);
            json!({ "exitCode": 0 })
        });
        let said = rewind(&agent);
        assert_eq!(agent.file("cart.js").unwrap(), expected, "{seconds}: {said}");
    }
}

#[test]
fn an_edit_that_failing_tests_prevented_does_not_claim_a_save() {
    let mut agent = project();
    agent.call(write("util.js", "2\n"));
    agent.call_with(bash(&format!("npm test && {SED}")), |agent, _| {
        agent.save("cart.js", "mine\n");
        json!({ "exitCode": 1 })
    });
    rewind(&agent);
    assert_eq!(agent.sh("cat cart.js util.js"), "mine\nutil\n");
}

#[test]
fn what_a_long_command_writes_itself_goes_back() {
    for command in ["touch new.js", "mv old.js new.js", "mkdir new && cp old.js new/a.js"] {
        let mut agent = project();
        let before = agent.sh("ls -R");
        agent.during(&format!("{command} && npm test"), |agent| {
            agent.sh(command);
            agent.pass_seconds(30);
        });
        let said = rewind(&agent);
        assert_eq!(agent.sh("ls -R"), before, "{command}: {said}");
    }
}

#[test]
fn another_conversations_edit_in_the_same_file_is_kept() {
    let mut agent = project();
    let (call, _) = agent.begin(&bash(&format!("{SED} && npm test")));
    agent.sh(SED);
    agent.pass_seconds(30);
    agent.switch_to("other");
    agent.say("Spell out the last number.");
    agent.edit("cart.js", "5", "five");
    agent.switch_to("root");
    agent.end(call, json!({}));
    let said = rewind(&agent);
    assert_eq!(agent.file("cart.js").unwrap(), "1\n2\n3\n4\nfive\n", "{said}");
}

#[test]
fn a_doubtful_change_goes_back_by_its_path() {
    let mut agent = project();
    agent.during("npm test", |agent| agent.save("util.js", "2\n"));
    agent.hear(json!({ "type": "turnEnd" }));
    let said = agent.guard("undo util.js");
    assert_eq!(agent.file("util.js").unwrap(), "util\n", "{said}");
}

#[test]
fn a_formatter_that_is_given_a_folder_brings_no_notice() {
    let mut agent = project();
    agent.save("lib/a.js", "a\n");
    let reply = agent.during("npx prettier --write lib", |agent| agent.save("lib/a.js", "a;\n"));
    assert_eq!(reply.notices, "");
}

#[test]
fn what_an_argument_or_a_package_manager_accounts_for_brings_no_notice() {
    let mut agent = project();
    agent.save("lib.py", "a = 1\n");
    agent.save("package.json", "{}");
    agent.save("npm", "echo '{ }' > package.json");
    assert_eq!(agent.during("./fix lib.py", |agent| agent.save("lib.py", "a = 2\n")).notices, "");
    agent.sh("chmod +x npm");
    let reviews = agent.reviews().len();
    assert_eq!(agent.call(bash("PATH=. npm install left-pad")).notices, "");
    assert_eq!(
        (agent.reviews().len(), &*agent.file("package.json").unwrap()),
        (reviews + 1, "{ }\n")
    );
}
