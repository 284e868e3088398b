//! The files that are shown with the person's messages: those that they attached, and the workspace
//! files that they have told the agent to carry out, as they stood then. A file is read at the
//! first review after its message, which comes before any write.

use serde::{Deserialize, Serialize};

use super::may_show;
use crate::context::Context;
use crate::gates::review::prompt::Named;
use crate::ledger::Ownership;
use crate::secrets;
use crate::session::pastes::shorten_document;
use crate::session::transcript::{Attachment, UserMessage};
use crate::sys::bounded::Bounded;
use crate::sys::text::{digest, pattern, without_bom};
use crate::workspace::disk;

const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_BYTES: usize = 8000;
const MAX_IN_MESSAGE: usize = 2;
const MAX_ATTACHED_IN_MESSAGE: usize = 4;
/// How many files are shown with the messages since the last trim, and with those before it. They
/// are counted apart, so that a new file seldom changes the start of the prompt.
const MAX_SINCE_TRIM: usize = 6;
const MAX_BEFORE_TRIM: usize = 2;
/// Fewer than [`Documents`] holds, so that no file is read again after the agent has changed it.
const MAX_NAMING_MESSAGES: usize = 32;

/// By the message that names them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::gates::review) struct Documents(Bounded<String, Vec<Named>, 64>);

/// Gives the first of `messages` its files, and the latest of the others theirs.
pub(in crate::gates::review) fn add(
    cx: &Context,
    ownership: &mut Ownership,
    mut messages: Vec<&mut UserMessage>,
) {
    let (mut since_trim, mut before_trim) = (MAX_SINCE_TRIM, MAX_BEFORE_TRIM);
    let (mut naming, mut of_first) = (0, MAX_ATTACHED_IN_MESSAGE);
    for (index, message) in messages.iter_mut().enumerate().rev() {
        let room = match (index, message.is_before_trim) {
            (0, _) => &mut of_first,
            (_, true) => &mut before_trim,
            (_, false) => &mut since_trim,
        };
        if *room == 0 {
            continue;
        }
        let attached = message.attachments.iter().filter_map(|one| read_attached(cx, one));
        let mut files: Vec<_> = attached.take(MAX_ATTACHED_IN_MESSAGE).collect();
        let typed = told_to_carry_out(message.person.as_str());
        if !typed.is_empty() && (naming < MAX_NAMING_MESSAGES || index == 0) {
            naming += 1;
            let named = read_named(cx, ownership, message, &typed);
            files.extend(named.into_iter().map(|Named { name, text }| (name, text)));
        }
        // The files of one message are shown together.
        *room = room.saturating_sub(files.len());
        message.files = files;
    }
}

fn read_attached(cx: &Context, attachment: &Attachment) -> Option<(String, String)> {
    let read = || {
        let file = attachment.path.as_ref().filter(|_| !attachment.is_image)?;
        let bytes = disk::head(file, MAX_FILE_BYTES).ok()?;
        // A PDF need have no NUL byte, and says nothing as text. Nor does Chinese in GBK.
        let is_readable = |text: &str| {
            !text.starts_with("%PDF-") && text.matches('\u{fffd}').count() * 20 <= text.len()
        };
        let text = secrets::decode(&bytes).filter(|text| is_readable(text))?;
        let text = without_bom(&text).replace("\r\n", "\n");
        let [text, _] = cx.versions_without_secrets(file, [text, String::new()]);
        Some(shorten_document(text.trim(), MAX_BYTES))
    };
    Some((attachment.name.clone(), attachment.text.get_or_init(read).clone()?))
}

fn read_named(
    cx: &Context,
    ownership: &mut Ownership,
    said: &UserMessage,
    typed: &[&str],
) -> Vec<Named> {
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
            text: shorten_document(text.trim(), MAX_BYTES),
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
    let name = pattern!(
        r#"[^\s"'`(（“「《<@,，:：]{1,120}\.(?i-u:md|markdown|txt|rst|org|adoc)(?-u:\b)|(?-u:\b(?:TODO|TASKS|PLAN|SPEC)\b)"#
    );
    if !name.is_match(message) {
        return Vec::new();
    }
    let sentences = pattern!(r"[.!?;]\s|[\n。！？；]").split(message);
    let orders =
        sentences.filter(|sentence| verb.is_match(sentence) && !negation.is_match(sentence));
    orders.flat_map(|order| name.find_iter(order)).map(|found| found.as_str()).take(8).collect()
}
