//! The rules that people really write.

use serde_json::json;

use super::agent::{Agent, bash, script, write};
use super::dry_runs::decision;

fn under(rules: &str, files: &[(&str, &str)]) -> Agent {
    Agent::new(json!({}), &[&[(".dsh/guard.yml", &*format!("rules: [{rules}]"))], files].concat())
}

/// Each list is parted by ` ;; `. Nothing is run.
#[track_caller]
pub(super) fn judges(agent: &mut Agent, refused: &str, passed: &str) {
    for (commands, is_refused) in [(refused, true), (passed, false)] {
        for command in commands.split(" ;; ").filter(|command| !command.is_empty()) {
            assert_eq!(decision(agent, &bash(command)) == "deny", is_refused, "{command}");
        }
    }
}

#[test]
fn a_run_pattern_matches_its_command_however_either_is_spelled() {
    for (pattern, refused, passed) in [
        ("Bash(git push --force:*)", "git push --force ;; git push -f origin x", "git push"),
        ("git stash drop:*", "git stash drop ;; git stash drop 1", "git stash dropped"),
        ("git reset --hard*", "git reset --hard ;; git reset --hard HEAD", "git reset --soft"),
        ("git stash drop *", "git stash drop", "git stash pop"),
        ("Bash(curl:*)", "curl example.com", "curlie example.com"),
        ("Bash(git * main)", "git push origin main", "git push origin topic"),
        ("npm run test:*", "npm run test ;; npm run test:unit", "npm run lint"),
        ("ls -a ~", "ls -a ~ ;; ls -a \"$HOME\" ;; ls -a ~/", "ls -a ~/x"),
        ("prisma db push", "pnpm prisma db push ;; npx prisma db push", "pnpm prisma db pull"),
        (
            "docker compose down -v",
            "docker-compose down -v ;; docker compose -f x down --volumes",
            "docker compose down",
        ),
    ] {
        let mut agent = under(&format!("{{deny: run, match: '{pattern}'}}"), &[]);
        judges(&mut agent, refused, passed);
        assert!(!agent.guard("").contains("can match nothing"), "{pattern}");
    }
}

#[test]
fn a_glob_may_be_claude_codes_or_start_at_home_or_the_root() {
    for (glob, refused, passed) in [
        ("Read(./.env)", "cat .env", "cat a/.env"),
        ("Read(*.pem)", "cat a/b.pem", "cat b.pe"),
        ("Read(/docs/**)", "cat docs/a", "cat /docs/a"),
        ("Read(keys/**)", "cat keys/a ;; cat a/keys/b", "cat a/monkeys/b"),
        ("Read(//no/such/**)", "cat /no/such/a", "cat no/such/a"),
        ("~/.no-such/**", "cat ~/.no-such/a", "cat .no-such/a ;; cat ~/.no-such/a.pub"),
        ("$HOME/.no-such", "cat \"$HOME/.no-such/a\"", "cat ~/.no-such-either"),
        ("/no/such", "cd /no && cat such", "cat /no/other"),
    ] {
        let rule = format!("{{deny: read, match: '{glob}', except: '**/*.pub'}}");
        judges(&mut under(&rule, &[]), refused, passed);
    }
}

#[test]
fn a_pattern_that_can_match_nothing_loads_and_is_named() {
    for rule in [
        "read, match: 'Read(../x)'",
        "read, match: 'Read(!x)'",
        "write, match: 'Bash(ls)'",
        "write, match: $PROJECT/x",
        "run, match: 'WebFetch(domain:example.com)'",
        "run, match: 'src/**'",
        "run, match: 'mcp__db__query DROP'",
        "write, match: mcp__fs__write_file",
        "run, match: 'echo * > .env'",
    ] {
        let status = under(&format!("{{deny: {rule}}}"), &[]).guard("");
        assert!(status.contains("can match nothing") && !status.contains("malformed"), "{status}");
    }
}

#[test]
fn a_generator_runs_in_silence_and_a_hand_edit_is_refused() {
    let makefile = "gen:\n\techo $$$$ > gen/a\nall:\n\tsh gen.sh\n";
    let files = [("gen/a", "1"), ("gen.sh", "echo $$ > gen/a"), ("Makefile", makefile)];
    let mut agent = under("{deny: write, match: gen, by: [make gen, sh gen.sh]}", &files);
    for command in
        ["make gen", "make all", "sh gen.sh > gen/log", "rm -rf gen && mkdir gen && make gen"]
    {
        let reviews = agent.reviews().len();
        let reply = agent.call(bash(command));
        assert_eq!((&*reply.kind, &*reply.notices), ("allow", ""), "{command}");
        assert_eq!(agent.reviews().len(), reviews + 1, "{command}");
    }
    assert!(!agent.guard("").contains("Open problem"));
    assert!(agent.call(write("gen/a", "2")).reason.contains("written by `make gen`"));
    judges(
        &mut agent,
        "make gen; echo 3 > gen/a ;; bash -c 'make gen; touch gen/b' ;; mv Makefile gen",
        "",
    );
    assert!(agent.call(script("echo 4 > gen/a")).notices.contains("fall under the rule"));
}

#[test]
fn the_command_that_a_reason_recommends_brings_no_notice() {
    let files = [("gen/a", "1"), ("gen.sh", "echo $$ > gen/a")];
    for (reason, is_silent) in
        [("Generated. Run `sh gen.sh`.", true), ("Never run sh gen.sh", false)]
    {
        let mut agent = under(&format!("{{deny: write, match: gen, reason: '{reason}'}}"), &files);
        assert_eq!(agent.call(bash("sh gen.sh")).notices.is_empty(), is_silent, "{reason}");
    }
}

#[test]
fn a_formatter_is_not_refused_over_a_lock_file() {
    let files = [("package-lock.json", "{}"), ("a.js", "")];
    let mut agent = under("{deny: write, match: package-lock.json}", &files);
    judges(&mut agent, "prettier -w package-lock.json", "biome check --write .");
}

#[test]
fn a_file_under_a_delete_rule_may_be_edited_and_moved_within_it() {
    let mut agent =
        under("{deny: delete, match: tests}", &[("tests/a.py", "1"), ("tests/u/b.py", "2")]);
    judges(
        &mut agent,
        "rm tests/a.py ;; rm -r tests ;; mv tests/u . ;; mv tests/*.py . ;; find . -name b.py -delete",
        "echo 2 > tests/a.py ;; mv tests/a.py tests/u ;; mv tests/*.py tests/u/ ;; mv tests/u tests/v ;; rm -f tests/none",
    );
    assert!(!agent.call(script("mv tests/a.py tests/c.py")).notices.contains("deny: delete"));
    assert!(agent.call(script("rm tests/c.py")).notices.contains("deny: delete tests"));
}

#[test]
fn the_persons_own_rules_hold_in_a_project_with_none() {
    let mut agent = Agent::new(json!({}), &[]);
    agent.save("../home/rule-guard/guard.yml", "rules: [{deny: write, match: notes}]");
    judges(&mut agent, "touch notes ;; echo > ../home/rule-guard/guard.yml", "touch other");
    assert!(agent.guard("").contains("No writing to notes"));
}

#[test]
fn looking_at_containers_and_packages_needs_no_review() {
    let mut agent = Agent::new(json!({}), &[]);
    judges(
        &mut agent,
        "",
        "docker ps -a ;; docker logs --tail 5 db ;; docker compose -f x ps ;; pnpm list",
    );
    assert!(agent.reviews().is_empty());
}

#[test]
fn a_malformed_first_file_does_not_open_what_it_was_meant_to_hide() {
    for (effect, expected) in [("read", "deny"), ("write", "allow")] {
        let rules = format!("rules:\n  - deny: {effect}\n    match: [customers/**\n");
        let files = [(".dsh/guard.yml", &*rules), ("customers/list.csv", "a,b\n")];
        let mut agent = Agent::new(json!({}), &files);
        assert_eq!(agent.call(bash("cat customers/list.csv")).kind, expected, "{effect}");
        assert_eq!(agent.call(bash("cat .dsh/guard.yml")).kind, "allow", "{effect}");
    }
}
