//! A call's edit of a rule file: what it would loosen, and what it has done.

use super::matching::edited_layers;
use super::say;
use crate::context::CallContext;
use crate::effects::{Change, proposed_text};
use crate::gates::{Notice, Ran};
use crate::journal::Event;
use crate::messages::Text;
use crate::project::{Freshness, Layer};
use crate::workspace::disk;

/// `None` if the call edits no rule file.
pub(super) fn describe(cx: &CallContext) -> Option<Text> {
    if cx.effects.writes.is_empty() {
        return None;
    }
    let layer = edited_layers(cx).next()?;
    let consequence = match proposed(cx, layer) {
        None => say::loosens_unknown(),
        Some(text) => match layer.lost_by(text) {
            Ok(lost) if lost.is_empty() => say::loosens_nothing(),
            Ok(lost) => say::loosens(lost.join("\n")),
            Err(cause) => say::would_be_malformed(cause),
        },
    };
    Some(Text::lines([say::edits_file(&layer.file), consequence]))
}

fn proposed(cx: &CallContext, layer: &Layer) -> Option<String> {
    let (file, effects) = (cx.workspace.absolute(&layer.file), &cx.effects);
    let current = crate::check::read(&file).unwrap_or_default();
    let is_it = |other: &str| disk::resolve(other) == disk::resolve(&file);
    if let Some((_, known)) = effects.texts.iter().find(|(written, _)| is_it(written)) {
        return Some(if known.is_appended { current + &known.text } else { known.text.clone() });
    }
    if effects.writes.iter().all(|write| write.change == Change::Removal) {
        return Some(String::new());
    }
    proposed_text(&cx.call, &current)
        .filter(|_| effects.writes.iter().any(|write| is_it(&write.target.path)))
}

/// Says at once that a rule file has lost rules, or no longer parses.
pub(super) fn notices(cx: &CallContext, ran: &Ran) -> Vec<Notice> {
    let (mut notices, mut now) = (Vec::new(), cx.project.clone());
    if ran.was_approved || cx.narrowed.is_some() {
        // An edit that was not asked about has run, so it was granted.
        for layer in edited_layers(cx).collect::<Vec<_>>() {
            if ran.was_approved || !ran.outcome.is_error {
                cx.services.projects.accept_change(layer);
            }
        }
    }
    if cx.effects.has_side_effects() {
        now = cx.services.project(&cx.workspace, Freshness::Recent, true);
    }
    for layer in &now.layers {
        let earlier = cx.project.layers.iter().find(|earlier| earlier.folder == layer.folder);
        let is_new =
            |error: &&_| earlier.is_none_or(|earlier| earlier.error.as_ref() != Some(error));
        let lost = layer.held.show().join("; ");
        let text = match layer.error.as_ref().filter(is_new) {
            Some(error) => say::now_malformed(error),
            None if !lost.is_empty() && cx.is_news(&[&layer.file, &lost]) => {
                say::changed_unseen(&layer.file, lost)
            }
            None => continue,
        };
        notices.push(Notice::new(Event::ProtectedChange, text).about([&layer.file]));
    }
    notices
}
