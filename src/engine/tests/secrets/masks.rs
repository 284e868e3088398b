//! What is masked, who can lift that, and that a mask does not get in the way.

use std::time::Duration;

use serde_json::json;

use super::{MASK, key, masked_call, shown, with_a_key};
use crate::engine::tests::agent::{Agent, bash, from_json, read, script, tool, write};
use crate::engine::tests::dry_runs::route;
use crate::engine::tests::rules::judges;
use crate::engine::tests::views::{ask, turn};
use crate::secrets::SearchTime;
use crate::secrets::samples::made_up;
use crate::sys::runtime::lock;

#[test]
fn with_no_config_a_secret_is_masked_and_that_is_said_once() {
    let mut agent = with_a_key();
    let (output, reply) = masked_call(&mut agent, bash("cat .env"), None);
    assert_eq!(output, format!("\u{feff}PORT=3000\r\nAPI_KEY={MASK}\r\n"));
    assert!(reply.notices.contains("Secrets are masked in this result: API_KEY."), "{reply:?}");
    let (output, reply) = masked_call(&mut agent, bash("grep -rh API_KEY ."), None);
    assert_eq!((output, reply.notices), (format!("API_KEY={MASK}\r\n"), String::new()));
    assert_eq!(agent.close_and_find("masked").len(), 1);
}

#[test]
fn a_secret_file_that_is_saved_later_is_found() {
    let mut agent = with_a_key();
    shown(&mut agent, bash("ls"));
    let save = |agent: &Agent, file: &str| {
        agent.save(file, made_up(&format!("# {file}\nDB_PASSWORD={{a12}}")));
    };
    let expected = "DB_PASSWORD=[masked secret: DB_PASSWORD]\n";
    save(&agent, "prod.env");
    assert_eq!(shown(&mut agent, bash("grep -rh DB_ .")), expected);
    save(&agent, "app/.env");
    assert_eq!(shown(&mut agent, bash("grep -rh DB_ app")), expected);
    save(&agent, "a/b/c/.env");
    agent.sh("cp a/b/c/.env server.log");
    agent.engine.find_secret_files(&from_json(agent.place()), SearchTime::TurnStart);
    assert_eq!(shown(&mut agent, bash("grep DB_ server.log")), expected);
}

#[test]
fn a_secret_file_that_is_saved_deep_in_the_tree_is_masked_in_the_very_next_call() {
    let cases = [
        ("old/deep/.env", bash("grep -rh DB_ .")),
        ("old/deep/new/deeper/.env", bash("grep -rh DB_ old")),
        ("old/new/deep/.env", bash("grep -rh DB_ old/new")),
        ("old/deep/settings.env", bash("grep -h DB_ old/*/set*")),
        ("old/deep/.env", bash("find . -type f | xargs grep -h DB_")),
        ("old/deep/.env", bash("rg --hidden DB_")),
        ("old/deep/vault/db", bash("sh show.sh")),
        ("private/deep/db", bash("sh show.sh")),
        ("old/deep/.env", bash("sh show.sh")),
        ("old/deep/.env", tool("grep", json!({ "pattern": "DB_" }))),
        ("old/deep/.env", tool("job_output", json!({ "job_id": "1" }))),
    ];
    for (case, (file, call)) in cases.into_iter().enumerate() {
        let mut agent = with_a_key();
        agent.save("old/deep/a.txt", "");
        agent.save("show.sh", "sh -c \"$SHOW\"");
        agent.save(".dsh/guard.yml", "rules: [{deny: read, match: [private/**, '**/vault/*']}]");
        // Until a folder's stamp has settled, the folder is listed again in any case.
        std::thread::sleep(Duration::from_millis(50));
        shown(&mut agent, bash("ls"));
        let line = made_up("DB_PASSWORD={a12}\n");
        agent.save(file, &line);
        let (output, reply) = masked_call(&mut agent, call, Some(&line));
        assert_eq!(output, "DB_PASSWORD=[masked secret: DB_PASSWORD]\n", "{case}: {reply:?}");
    }
}

#[test]
fn only_the_grant_that_the_notice_offers_lifts_a_mask_and_only_once() {
    let mut agent = with_a_key();
    agent.save("show.sh", "cat .env");
    agent.guard("allow run sh show.sh");
    let (output, reply) = masked_call(&mut agent, bash("sh show.sh"), None);
    assert!(output.contains(MASK), "{output}");
    agent.accept_offer(&reply.notices);
    assert!(shown(&mut agent, bash("sh show.sh ")).contains(MASK));
    assert!(shown(&mut agent, bash("sh show.sh")).contains(&key()));
    assert!(shown(&mut agent, bash("sh show.sh")).contains(MASK));
}

#[test]
fn the_button_that_lifts_a_mask_says_that_it_sends_the_secrets() {
    let mut agent = with_a_key();
    shown(&mut agent, bash("cat .env"));
    let data = ask(&agent, json!({}));
    let mut buttons = data["decisions"].as_array().unwrap().iter().map(|one| &one["action"]);
    let button = buttons.find(|button| button["kind"] == "unmask").unwrap();
    assert!(button["text"].as_str().unwrap().starts_with("sends the secrets to the model"));
    agent.guard(button["command"].as_str().unwrap());
    assert!(shown(&mut agent, bash("cat .env")).contains(&key()));
}

#[test]
fn a_grant_that_lifts_a_refusal_lifts_the_mask_only_of_a_read() {
    for (call, is_lifted) in [("cat .env", true), ("cat .env\ntouch a", false)] {
        let mut agent = with_a_key();
        agent.save(".dsh/guard.yml", "rules: [{deny: read, match: .env}]");
        let refusal = agent.call(bash(call)).reason;
        agent.accept_offer(&refusal);
        assert_eq!(shown(&mut agent, bash(call)).contains(&key()), is_lifted, "{call}");
    }
}

#[test]
fn a_shape_is_left_only_if_the_person_has_committed_it() {
    let mut agent = with_a_key();
    let [fixture, real] = ["ghp_{a36}\n", "ghp_{a37}"].map(made_up);
    agent.save("fixture.txt", &fixture);
    agent.sh("git add -A && git commit -qm fixture");
    agent.save("notes.txt", &real);
    let expected = format!("{fixture}[masked secret: GitHub token]");
    assert_eq!(shown(&mut agent, bash("cat fixture.txt notes.txt")), expected);
    shown(&mut agent, script("git add -A && git commit -qm all"));
    assert_eq!(shown(&mut agent, bash("cat fixture.txt notes.txt")), expected);
    let mut later = agent.another_dsh();
    assert_eq!(shown(&mut later, bash("cat fixture.txt notes.txt")), expected);
}

#[test]
fn what_the_model_wrote_itself_is_left_in_its_own_conversation() {
    let mut agent = with_a_key();
    let [token, password] = ["ghp_{a36}", "{a14}"].map(made_up);
    shown(&mut agent, write("a_test.py", &format!("TOKEN = '{token}'\n")));
    shown(&mut agent, write("app/.env", &format!("DB_PASSWORD={password}\n")));
    let output = shown(&mut agent, bash("cat a_test.py app/.env"));
    assert!(output.contains(&token) && output.contains(&password), "{output}");
    agent.switch_to("other");
    agent.say("Look at the tests.");
    let output = shown(&mut agent, bash("cat a_test.py app/.env"));
    assert!(!output.contains(&token) && !output.contains(&password), "{output}");
}

#[test]
fn a_command_that_is_saved_as_a_password_is_not_hidden_from_the_reviewer() {
    let mut agent = with_a_key();
    let command = "make deploy-to-production";
    shown(&mut agent, write("app/.env", &format!("DB_PASSWORD=\"{command}\"\n")));
    masked_call(&mut agent, bash(&format!("{command} {}", key())), Some(""));
    let prompt = lock(&agent.host.reviews).pop().unwrap();
    assert!(prompt.contains(&format!("{command} {MASK}")) && !prompt.contains(&key()), "{prompt}");
}

#[test]
fn a_broad_rule_crowds_out_no_other_secret_and_masks_no_lock_file() {
    let mut agent = with_a_key();
    let rules = "rules: [{deny: read, match: ['node_modules/**', 'data/**', 'secrets/**']}]";
    agent.save(".dsh/guard.yml", rules);
    for number in 0..520 {
        agent.save(format!("node_modules/a/{number}.js"), "");
        agent.save(format!("data/{number}.txt"), "");
    }
    let lock_file = made_up("\"node_modules/token\": \"sha512-{a80}==\"\n");
    agent.save("secrets/package-lock.json", &lock_file);
    agent.save("secrets/z/db", made_up("{a20}"));
    let output = shown(&mut agent, script("cat secrets/package-lock.json secrets/z/db"));
    assert_eq!(output, format!("{lock_file}[masked secret: db]"));
    let is_limit = |entry: &&serde_json::Value| entry["reason"].to_string().contains("too many");
    assert_eq!(agent.close().iter().filter(is_limit).count(), 1);
}

#[test]
fn a_write_that_adds_a_mask_is_refused() {
    let mut agent = with_a_key();
    assert!(agent.call(write("a.py", MASK)).reason.contains("read it from the environment"));
    assert_eq!(agent.call(write(".env", &format!("PORT=1\nAPI_KEY={MASK}\n"))).kind, "deny");
    judges(&mut agent, &format!("echo '{MASK}' >> a.py"), &format!("grep -F '{MASK}' log"));
    agent.save("doc.md", MASK);
    assert_eq!(agent.call(write("doc.md", &format!("A mask: {MASK}"))).kind, "allow");
    assert_eq!(agent.call(write("b.md", "It reads [masked secret: NAME].")).kind, "allow");
}

#[test]
fn an_edit_that_fails_on_a_mask_is_explained() {
    let mut agent = with_a_key();
    let mut notices_of = |old: &str| {
        let new = old.replace("3000", "4000");
        let edit =
            tool("edit", json!({ "file_path": ".env", "old_string": old, "new_string": new }));
        let failure =
            json!({ "isError": true, "code": "FS_EDIT_NOT_FOUND", "output": "not found" });
        agent.call_with(edit, |_, _| failure).notices
    };
    assert!(notices_of(&format!("PORT=3000\nAPI_KEY={MASK}")).contains("stops short of the mask"));
    assert_eq!(notices_of("PORT = 3000"), "");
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
    assert_eq!(agent.reviews().len(), 6);
}

#[test]
fn a_glob_is_reviewed_if_it_reaches_a_secret_file() {
    let files = [(".env", "A=1"), (".gitignore", ""), ("a.txt", ""), ("certs/server.key", "")];
    let mut agent = Agent::new(json!({}), &files);
    for (command, expected) in [
        ("cat .en*", "review"),
        ("cat .*", "review"),
        ("head .e?v", "review"),
        ("cat certs/*", "review"),
        ("for f in .[a-z]*; do cat $f; done", "review"),
        ("find . -name '.en*' -exec cat {} +", "review"),
        ("grep -r A --include='.e*' .", "review"),
        ("cat .git*", "free"),
        ("cat *", "free"),
        ("ls -l .*", "free"),
    ] {
        assert_eq!(route(&mut agent, &bash(command)), expected, "{command}");
    }
}

#[test]
fn a_config_file_holds_secrets_where_git_ignores_it() {
    let mut agent = with_a_key();
    let committed = made_up("{\"apiKey\": \"{a23}\"}\n");
    agent.save("web/config.json", &committed);
    agent.save(".gitignore", "instance/\nout/\n.envs/\n/config*\nlocal.py\n*.override.yml\n");
    agent.sh("git add web .gitignore && git commit -qm web");
    agent.save("out/config.json", &committed);
    let files = [
        ("docker-compose.override.yml", "environment:\n  - DB_PASSWORD=§\n"),
        ("instance/config.py", "DB_PASSWORD = '§'\n"),
        ("conf/settings/local.py", "DATABASE = {'DB_PASSWORD': '§'}\n"),
        (".envs/.production/.django", "DB_PASSWORD=§\n"),
        ("config/database.yml", "live:\n  DB_PASSWORD: §\ntest:\n  password: <%= ENV['PW'] %>\n"),
        ("config.json", "{\"DB_PASSWORD\": \"§\"}\n"),
        ("config.ini", "[db]\nDB_PASSWORD = §\n"),
    ];
    for (number, (file, text)) in files.iter().enumerate() {
        agent.save(file, text.replace('§', &made_up(&format!("{{a{}}}", 24 + number))));
    }
    let output = shown(&mut agent, script(&format!("cat {}", files.map(|one| one.0).join(" "))));
    assert_eq!(
        output,
        files.map(|one| one.1).concat().replace('§', "[masked secret: DB_PASSWORD]")
    );
    assert_eq!(shown(&mut agent, bash("cat web/config.json")), committed);
    let manual = "SECRET_KEY = 'development key'\n";
    agent.save("out/site-packages/flask/config.py", manual);
    assert_eq!(shown(&mut agent, bash("cat out/site-packages/flask/config.py")), manual);
}

#[test]
fn a_default_that_the_person_has_committed_is_no_secret() {
    let mut agent = with_a_key();
    let defaults = "SECRET_KEY=dev-only-not-for-production\nDB_PASSWORD=shop_dev_pw1\n";
    agent.save(".env", format!("{defaults}API_KEY={}\n", key()));
    let start = &key()[..24];
    agent.save(".env.example", format!("SECRET_KEY=dev-only-not-for-production\n# {start}"));
    agent.save("docker-compose.yml", "environment:\n  POSTGRES_PASSWORD: shop_dev_pw1\n");
    agent.sh("git add -A && git commit -qm defaults");
    let expected = format!("{defaults}API_KEY={MASK}\n");
    assert_eq!(shown(&mut agent, bash("cat .env")), expected);
    shown(&mut agent, script("echo '# A note' >> docker-compose.yml && git commit -qam note"));
    assert_eq!(shown(&mut agent, bash("cat .env")), expected);
    assert_eq!(agent.end_turn(), None);
}

#[test]
fn an_agent_cannot_make_a_default_of_a_secret() {
    let commit = "git add -A && git commit -qm more";
    for (before, by_agent, after) in [
        ("true", format!("cp .env .env.example && {commit}"), "true"),
        ("true", "cp .env .env.example".to_owned(), commit),
        (
            "git add -f .env && git commit -qm mine",
            format!("cp .env .env.sample && {commit}"),
            "true",
        ),
    ] {
        let mut agent = with_a_key();
        agent.sh(before);
        shown(&mut agent, script(&by_agent));
        agent.sh(after);
        assert!(shown(&mut agent, bash("cat .env")).contains(MASK), "{by_agent}");
        assert!(shown(&mut agent.another_dsh(), bash("cat .env")).contains(MASK), "{by_agent}");
    }
}

#[test]
fn a_password_of_plain_words_stays_ordinary_text_after_it_was_masked() {
    let mut agent = with_a_key();
    agent.save(".env", "SESSION_SECRET=keyboard cat\n");
    assert_eq!(
        shown(&mut agent, bash("cat .env")),
        "SESSION_SECRET=[masked secret: SESSION_SECRET]\n"
    );
    agent.save("README.md", "A keyboard cat.\n");
    assert_eq!(shown(&mut agent, bash("cat README.md")), "A keyboard cat.\n");
}

#[test]
fn the_lines_of_a_conflict_are_masked_in_a_preview() {
    let mut agent = with_a_key();
    turn(&mut agent, 1, "echo Bye > README.md");
    agent.save("README.md", format!("Use {}\n", key()));
    let preview = ask(&agent, json!({ "view": "rewind", "turn": "1" }));
    let places = json!([{ "line": 1, "mine": format!("Use {MASK}\n"), "restored": "Hello\n" }]);
    assert_eq!(preview["rows"][0]["conflict"]["places"], places);
}
