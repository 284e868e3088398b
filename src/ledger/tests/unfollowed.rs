//! The files that git cannot give back, and what is said of those that the ledger cannot either.

use serde_json::json;

use super::{project, recorded, says, turn, with_limits};
use crate::engine::tests::agent::{Agent, bash, write};
use crate::sys::runtime::lock;

fn with_data(rows: serde_json::Value) -> Agent {
    let agent = project(rows);
    agent.sh("printf 'data/\\n*.db*\\n*.log\\n' >> .gitignore; mkdir data build; echo rows | tee data/a data/b app.db app.log build/x");
    agent
}

#[test]
fn ignored_data_that_a_program_deletes_comes_back_and_the_person_is_told_once() {
    let mut agent = with_data(json!({}));
    turn(&mut agent, "rm -r data .env build app.log");
    assert!(!agent.guard("changes").contains("SECRET"));
    says(&agent, "rewind", "cannot be brought back: build");
    assert_eq!(agent.sh("cat data/* .env; echo b*"), "rows\nrows\nSECRET=1\nb*\n");
    turn(&mut agent, "true");
    let told = agent.close_and_find("warning").into_iter();
    assert_eq!(told.filter(|entry| entry.to_string().contains("ledgerCopies")).count(), 1);
}

#[test]
fn what_a_server_may_have_written_goes_back_only_when_it_is_named() {
    let mut agent = with_data(json!({}));
    turn(&mut agent, "echo new | tee app.db data/c; rm data/a");
    assert_eq!(recorded(&agent), ["modified app.db Agent Person", "deleted data/a Agent Person"]);
    says(&agent, "undo", "the agent's work: app.db, data/a (");
    agent.guard("undo app.db");
    assert_eq!(agent.file("app.db").unwrap(), "rows\n");

    agent.say("Next.");
    agent.save("empty.sh", "echo > $1");
    agent.call(bash("sh empty.sh app.db"));
    agent.guard("undo");
    assert_eq!(agent.file("app.db").unwrap(), "rows\n");
}

#[test]
fn ignored_files_are_copied_smallest_first_and_the_loss_of_the_rest_is_told() {
    let mut agent = with_data(with_limits(json!({ "ledgerMaxBytes": 400_000 })));
    agent.sh("yes | head -c 70000 > data/a; yes n | head -c 80000 > data/b");
    turn(&mut agent, "rm -r data");
    says(&agent, "undo", "left data/b: the store was at");
    assert_eq!(agent.file("data/a").unwrap().len(), 70_000);
}

#[test]
fn a_database_is_not_put_back_beside_another_journal_or_under_a_writer() {
    let mut agent = with_data(json!({}));
    agent.call(write("app.db", "new"));
    agent.save("app.db-wal", "frames");
    says(&agent, "undo", "left app.db: it is a database with a journal");
    agent.sh("rm app.db-wal");
    let server = agent.hold("app.db");
    says(&agent, "undo app.db", "left app.db: it is in use");
    drop(server);
    says(&agent, "undo app.db", "restored app.db");
}

#[test]
fn a_named_file_outside_the_workspace_goes_back_by_default() {
    let mut agent = Agent::new(json!({}), &[("../out/a", "a"), ("../out/deep/b", "b"), ("c", "c")]);
    agent.call(bash("echo new > ../out/a; rm ../out/deep/b; mv c ../out/c"));
    agent.guard("rewind");
    assert_eq!(agent.sh("cat ../out/a ../out/deep/b c; ls ../out"), "abca\ndeep\n");
    agent.say("Next.");
    agent.call(bash("rm -r ../out/deep"));
    says(&agent, "changes", "cannot be brought back");
}

#[test]
fn a_submodule_comes_back_and_a_lost_history_and_packages_are_named() {
    let mut agent = project(json!({}));
    agent.sh(
        "git clone -q . ../up; cd ../up; echo own > own; git add .; git commit -qm own; cd ../ws; \
        git -c protocol.file.allow=always submodule -q add ../up sub; echo {} > package.json",
    );
    turn(&mut agent, "rm -rf sub; echo , > package.json");
    let said = agent.guard("undo");
    assert!(said.contains("not back: sub/.git") && said.contains("Reinstall"), "{said}");
    assert_eq!(agent.file("sub/own").unwrap(), "own\n");
}

#[test]
fn an_untracked_attributes_file_counts_and_braces_in_an_ignore_file_are_text() {
    let mut agent = Agent::new(json!({}), &[("in/x.rot", "abc"), (".gitignore", "*.{txt,md}")]);
    agent.save("in/.gitattributes", "*.rot filter=rot\n");
    agent.sh("git init -q; git config filter.rot.clean 'tr a-z b-za'; sleep 0.05; git add in/x.rot; git commit -qm all");
    turn(&mut agent, "rm in/x.rot; touch a.txt");
    agent.guard("undo");
    assert_eq!((agent.file("in/x.rot").unwrap(), agent.file("a.txt")), ("abc".to_owned(), None));
}

#[test]
fn a_growing_file_and_idle_data_do_not_push_out_what_a_record_needs() {
    let mut agent = Agent::new(with_limits(json!({ "ledgerMaxBytes": 1_000_000 })), &[]);
    agent.sh("yes mine | head -c 100000 > mine; yes | head -c 70000 > growing");
    turn(&mut agent, "rm mine");
    agent.say("Next.");
    for _ in 0..30 {
        agent.call(bash("echo more >> growing"));
    }
    agent.sh("for n in $(seq 30); do yes $n | head -c 50000 > idle-$n; done");
    for _ in 0..3 {
        turn(&mut agent, "true");
    }
    agent.guard("rewind --to 1");
    assert_eq!(["mine", "growing"].map(|name| agent.file(name).unwrap().len()), [100_000, 70_000]);
}

#[test]
fn data_in_an_ignored_logs_folder_comes_back_and_its_logs_are_not_copied() {
    let mut agent = project(json!({}));
    agent.sh("echo logs/ >> .gitignore; mkdir -p logs/run1; echo 0.9 > logs/run1/scores.csv; \
        echo started > logs/run1/train.log");
    turn(&mut agent, "rm -r logs/*");
    assert_eq!(recorded(&agent), ["deleted logs/run1/scores.csv Agent Person"]);
    agent.guard("rewind");
    assert_eq!(agent.file("logs/run1/scores.csv").unwrap(), "0.9\n");
}

#[test]
fn the_report_names_an_output_folder_that_was_deleted_or_emptied() {
    for (command, is_lost) in [
        ("rm -r out", true),
        ("rm -r out/*", true),
        ("rm -r out; mkdir out", true),
        ("touch out/more; rm -r __pycache__", false),
    ] {
        let mut agent = project(json!({}));
        agent.sh("printf 'out/\\n__pycache__/\\n' >> .gitignore; mkdir out __pycache__; \
            touch out/model __pycache__/a.pyc");
        turn(&mut agent, command);
        let status = agent.guard("");
        assert_eq!(status.contains("deleted with no copy"), is_lost, "{command}: {status}");
        assert_eq!(status.contains("deleted with no copy: out"), is_lost, "{command}: {status}");
        let lost = if is_lost { json!(["out"]) } else { json!([]) };
        assert_eq!(agent.report().as_json()["lost"], lost, "{command}");
    }
}

/// git itself says which files go.
#[test]
fn the_reviewer_hears_of_each_file_that_git_clean_takes_with_an_ignored_folder() {
    let files = ["data/x/one.pyc", "data/x/two", "data/y/three", "data/top", "src/a.pyc", ".env"];
    for (ignored, arguments) in [
        ("data/", "-fX -- data/x/one.pyc"),
        ("data/", "-fX -- data/none"),
        ("data/", "-fX -- '*.pyc'"),
        ("data/", "-fX -- 'src/*.pyc'"),
        ("data/", "-fX -- . ':!data/x'"),
        ("data/", "-fx -- data/x/one.pyc"),
        ("data/*", "-fX -- data/x/one.pyc"),
        ("none", "-fX -- data/x/one.pyc"),
    ] {
        let mut agent = project(json!({}));
        agent.save(".gitignore", format!("{ignored}\n*.pyc\n.env\n"));
        for file in files {
            agent.save(file, file);
        }
        assert_eq!(agent.call(bash(&format!("git clean {arguments}"))).kind, "allow");
        let prompt = lock(&agent.host.reviews)[0].clone();
        let told = prompt.lines().filter(|line| line.contains("(can be undone)"));
        let told = told.collect::<String>();
        for file in files {
            let is_told = told.contains(&format!("\"{file}\""));
            assert_eq!(is_told, agent.file(file).is_none(), "{ignored} {arguments} {file}: {told}");
        }
        agent.guard("undo");
        assert!(files.iter().all(|file| agent.file(file).is_some()), "{ignored} {arguments}");
    }
}
