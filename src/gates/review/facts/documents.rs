//! The workspace files that the person has told the agent to carry out, as they stood then. They
//! are read at the first review after the person's words, which comes before any write.

use serde::{Deserialize, Serialize};

use super::may_show;
use crate::context::Context;
use crate::gates::review::prompt::Named;
use crate::ledger::Ownership;
use crate::session::conversation::UserMessage;
use crate::sys::bounded::Bounded;
use crate::sys::text::{cut_middle, digest, pattern};
use crate::workspace::disk;

const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_BYTES: usize = 8000;
const MAX_IN_MESSAGE: usize = 2;

/// By the message that names them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::gates::review) struct Documents(Bounded<String, Vec<Named>, 64>);

pub(in crate::gates::review) fn of_message(
    cx: &Context,
    ownership: &mut Ownership,
    said: &UserMessage,
) -> Vec<Named> {
    let typed = told_to_carry_out(&said.person);
    if typed.is_empty() {
        return Vec::new();
    }
    let key = format!("{} {:.16}", said.revision, digest([&typed.join("\n")]));
    if let Some(known) = cx.state.read(|state| state.review.documents.0.peek(&key).cloned()) {
        return known;
    }
    let read = |typed: &&str| {
        // Chinese puts no space before a file's name.
        let tails = typed.char_indices().filter(|(at, _)| {
            !typed.get(..*at).unwrap_or_default().ends_with(|c: char| c.is_ascii())
        });
        let mut files =
            tails.filter_map(|(at, _)| typed.get(at..)).map(|tail| cx.workspace.absolute(tail));
        let file =
            files.find(|file| disk::is_file(file)).filter(|file| may_show(cx, ownership, file))?;
        let text = disk::read_text(&file, MAX_FILE_BYTES).ok()?.replace("\r\n", "\n");
        Some(Named {
            name: cx.workspace.show(&file).to_owned(),
            text: cut_middle(text.trim(), MAX_BYTES).into_owned(),
        })
    };
    let found: Vec<_> = typed.iter().filter_map(read).take(MAX_IN_MESSAGE).collect();
    cx.state.update(|state| state.review.documents.0.put(key, found.clone()));
    found
}

/// The names of text files in a sentence that says to carry something out.
fn told_to_carry_out(message: &str) -> Vec<&str> {
    let verb = pattern!(
        r"(?i-u:\b(?:do|follow|implement|execute|carry out|work (?:through|on|from)|complete|finish|continue|apply|build|per|according to|as (?:described|specified|planned))\b)|按|照|执行|实现|完成|根据|依据|落实|做"
    );
    let negation = pattern!(r"(?i-u:\b(?:do not|don't|never)\b)|不要|别");
    let name =
        pattern!(r#"[^\s"'`(（“「《<@,，:：]{1,120}\.(?i-u:md|markdown|txt|rst|org|adoc)(?-u:\b)"#);
    let sentences = pattern!(r"[.!?;]\s|[\n。！？；]").split(message);
    let orders =
        sentences.filter(|sentence| verb.is_match(sentence) && !negation.is_match(sentence));
    orders.flat_map(|order| name.find_iter(order)).map(|found| found.as_str()).take(8).collect()
}
