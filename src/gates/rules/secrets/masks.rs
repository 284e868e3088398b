//! Masks that come back in a call, as if they were what the file holds.

use super::say;
use crate::context::CallContext;
use crate::effects::Change;
use crate::effects::host_tools::{self, ToolKind};
use crate::gates::{Notice, Objection, Ran};
use crate::journal::{Code, Event, GateName};
use crate::secrets::mask_pattern;

/// The masks in what a call would take out of a file, and in what it would put in.
#[derive(Default)]
struct Masks<'a> {
    old: Vec<&'a str>,
    new: Vec<&'a str>,
}

impl<'a> Masks<'a> {
    fn of(cx: &'a CallContext) -> Self {
        let mut masks = Self::default();
        let is_patch = host_tools::find(&cx.call.tool).kind == ToolKind::Patch;
        let fields = cx.call.arguments.as_object().into_iter().flatten();
        for (key, field) in fields.filter(|(key, _)| *key != "description") {
            let text = field.as_str().filter(|text| mask_pattern().is_match(text));
            for line in text.unwrap_or_default().lines() {
                let is_old = key.starts_with("old_") || (is_patch && !line.starts_with('+'));
                let side = if is_old { &mut masks.old } else { &mut masks.new };
                side.extend(masks_in(cx, line));
            }
        }
        masks
    }
}

/// A text about masks may show one with any name. Only one that the guard could have made counts.
fn masks_in<'a>(cx: &CallContext, text: &'a str) -> Vec<&'a str> {
    let is_real = |name: &str| {
        cx.learn_secrets();
        cx.services.secrets.masker().has_name(name)
    };
    let masks = mask_pattern().captures_iter(text).map(|found| found.extract());
    masks.filter(|(_, [name])| is_real(name)).map(|(mask, _)| mask).collect()
}

/// What the first file that the call writes holds now.
fn current_text(cx: &CallContext) -> String {
    let file = cx.effects.writes.first().map(|write| &write.target.path);
    file.and_then(|file| crate::check::read(file).ok()).unwrap_or_default()
}

/// Refuses a call that would add a mask to a file.
pub(in crate::gates::rules) fn objection(cx: &CallContext) -> Option<Objection> {
    cx.effects.writes.iter().find(|write| write.change == Change::Content)?;
    let Masks { old, new } = Masks::of(cx);
    let first = new.first()?;
    // An edit whose old text has the mask too is left to fail, and is explained then.
    let replaced = match host_tools::find(&cx.call.tool).kind {
        ToolKind::Write => masks_in(cx, &current_text(cx)).len(),
        _ => old.len(),
    };
    (new.len() > replaced).then(|| {
        let (reason, fix) = (say::writes_mask(first), say::keep_the_secret());
        Objection::deny(GateName::HardRules, Code::StrictGuardMask, reason, fix)
    })
}

/// dsh says of such an edit only that its old text was not found.
pub(in crate::gates::rules) fn failed_edit(cx: &CallContext, ran: &Ran) -> Option<Notice> {
    let has_failed = ran.outcome.is_error || ran.outcome.partial;
    if !has_failed || !host_tools::find(&cx.call.tool).writes_files() {
        return None;
    }
    let mask = Masks::of(cx).old.into_iter().find(|mask| !current_text(cx).contains(mask))?;
    Some(Notice::new(Event::Masked, say::edit_met_mask(mask)))
}
