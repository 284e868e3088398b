//! What a call's edit of a rule file would loosen, for the person who is asked about it.

use super::matching::edited_layers;
use super::say;
use crate::context::CallContext;
use crate::effects::{Change, proposed_text};
use crate::messages::Text;
use crate::project::Layer;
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
