//! Notebooks, Office files, and files that lose most of their size.

use serde_json::json;

use super::agent::{Agent, bash, write};
use super::answers::{answers, last_prompt};
use crate::check::documents_tests::{notebook, workbook};
use crate::sys::runtime::lock;

fn rows(count: usize) -> String {
    (0..count).map(|row| format!("{row},some words of a row\n")).collect()
}

#[test]
fn a_notebook_is_told_only_of_the_error_that_the_agent_made() {
    let picture = json!(["iVBOR+/".repeat(400_000)]).to_string();
    let book = notebook("python", &["f(1)\n", "this is an exercise\n"]).replacen("[]", &picture, 1);
    let mut agent = Agent::new(json!({}), &[("a.ipynb", &book)]);
    assert_eq!(agent.edit("a.ipynb", "f(1)", "f(2)").notices, "");
    let notices = agent.edit("a.ipynb", "f(2)", "f(2").notices;
    assert!(notices.contains("cell 1, line 1") && !notices.contains("cell 2"), "{notices}");
    assert!(agent.end_turn().unwrap().contains("a syntax error, a.ipynb"));
}

#[test]
fn an_office_file_that_becomes_text_is_told_to_both_reviews_and_the_agent() {
    let mut agent = Agent::new(json!({}), &[]);
    agent.save("Book.XLSX", workbook(&["a"]));
    let notices = agent.call(write("Book.XLSX", "name,total\n")).notices;
    assert!(notices.contains("cannot open Book.XLSX") && notices.contains("strict_undo"));
    assert!(lock(&agent.host.reviews)[0].contains("Writes plain text to \"Book.XLSX\""));
    assert!(agent.call(write("new.docx", "# Title\n")).notices.contains("python-docx"));
    agent.call(bash("rm new.docx"));
    agent.end_turn();
    let prompt = last_prompt(&agent);
    assert!(prompt.contains("cannot open Book.XLSX") && !prompt.contains("cannot open new.docx"));
}

#[test]
fn a_lost_sheet_is_damage_until_it_is_back_and_is_quiet_if_it_was_asked_for() {
    let mut agent = Agent::told("Drop the sheet Costs.", json!({}), &[]);
    agent.save("book.xlsx", workbook(&["Sales", "Costs"]));
    let saves = |agent: &mut Agent, sheets: &[&str]| {
        agent.during("./fix book.xlsx", |agent| agent.save("book.xlsx", workbook(sheets))).notices
    };
    assert!(saves(&mut agent, &["Sales"]).contains("had 2 sheets, and now has 1. Gone: \"Costs\""));
    let damage = &agent.report().as_json()["damage"][0];
    assert_eq!([&damage["kind"], &damage["asked"]], [&json!("sheets-lost"), &json!(null)]);
    let fields = json!({ "asked": [{ "ids": [damage["id"]], "quote": "Drop the sheet Costs" }] });
    assert_eq!(answers(&agent, "Done.", fields), None);
    assert_eq!(agent.report().as_json()["damage"][0]["asked"], "Drop the sheet Costs");
    assert_eq!(saves(&mut agent, &["Sales", "Expenses"]), "");
    assert_eq!(agent.report().as_json()["damage"], json!([]));
}

#[test]
fn the_loss_of_most_of_a_file_is_damage_unless_the_content_was_moved_or_is_output() {
    let (long, short) = (rows(500), rows(100));
    for (commands, is_damage) in [
        (&["sed -i '101,$d' data.csv"][..], true),
        (&["truncate -s 1000 photo.bin"], true),
        (&["sed -i '301,$d' data.csv"], false),
        (&["sed -i '2,$d' short.csv"], false),
        (&["sed -i '2,$d' run.log"], false),
        (&["tail -n 400 data.csv > rest.csv", "sed -i '101,$d' data.csv"], false),
        (&["seq 9000 > result.txt", "seq 5 > result.txt"], false),
    ] {
        let files = [("data.csv", &*long), ("run.log", &long), ("short.csv", &short)];
        let mut agent = Agent::new(json!({}), &files);
        agent.save("photo.bin", vec![0; 3 << 20]);
        let notices: String = commands.iter().map(|line| agent.call(bash(line)).notices).collect();
        assert_eq!(notices.contains("% of its"), is_damage, "{commands:?}: {notices}");
        assert_eq!(agent.report().as_json()["damage"] != json!([]), is_damage, "{commands:?}");
    }
    let mut agent = Agent::new(json!({}), &[("data.csv", &long)]);
    assert_eq!(agent.edit("data.csv", &rows(400), "").notices, "");
}
