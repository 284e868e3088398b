//! Keeps the secrets in files under `deny: read` from the model, whichever program prints them.

mod known;
mod values;

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, Mutex};

use known::Known;

use crate::context::{CallContext, Context};
use crate::effects::host_tools::{self, ToolKind};
use crate::journal::{Entry, Event, GateName};
use crate::sys::bounded::Bounded;
use crate::sys::host::warn;
use crate::sys::runtime::lock;
use crate::sys::text::{cut, pattern};
use crate::workspace::RealPath;

mod say {
    crate::messages::messages! {
        masked(file) "A secret from {file} turned up in a result, and was masked before the model saw it."
            "结果中出现了来自 {file} 的机密，已在模型看到之前遮盖。";
        incomplete() "The `deny: read` rules cover too many files or values, so not all of their secrets are masked. Narrow their globs."
            "`deny: read` 规则涉及的文件或值太多，因此并非所有机密都会被遮盖。请缩小模式的范围。";
    }
}

#[derive(Default)]
pub(crate) struct Secrets(Mutex<Bounded<RealPath, Arc<Mutex<Known>>, 8>>);

impl Context {
    pub(crate) fn has_secrets(&self) -> bool {
        !self.is_remote() && self.project.secrets().next().is_some()
    }

    /// Masks the secrets in `texts`, but for those in the `allowed` files. Gives the files that the
    /// masked ones are from.
    fn mask_all(&self, texts: &mut [String], allowed: &HashSet<String>) -> BTreeSet<String> {
        let workspaces = &self.services.secrets.0;
        let known =
            lock(workspaces).get_or_insert(self.workspace.real.clone(), Arc::default).clone();
        let (mut known, mut sources) = (lock(&known), BTreeSet::new());
        known.refresh(self);
        if known.is_incomplete {
            self.warn_once(&say::incomplete());
        }
        for text in texts {
            let found: Vec<_> =
                known.finder.iter().flat_map(|one| one.find_iter(&**text)).collect();
            if found.is_empty() {
                continue;
            }
            let (tracked, mut masked, mut done) = (known.tracked(self), String::new(), 0);
            for found in found {
                let secret = known.secrets.get(found.pattern().as_usize());
                let secret = secret
                    .filter(|one| !tracked.contains(&one.value) && !known.is_in(one, allowed));
                let Some(secret) = secret else { continue };
                let before = text.get(done..found.start()).unwrap_or_default();
                masked.extend([before, "[masked secret: ", &cut(&secret.name, 60), "]"]);
                done = found.end();
                sources.insert(secret.file.clone());
            }
            *text = masked + text.get(done..).unwrap_or_default();
        }
        sources
    }

    /// For text that the guard itself hands to a model, such as a check's output.
    pub(crate) fn without_secrets(&self, text: String) -> String {
        let mut texts = [text];
        if self.has_secrets() {
            self.mask_all(&mut texts, &HashSet::new());
        }
        let [text] = texts;
        text
    }
}

/// Masks the texts of a call's result, and says whether any has changed.
pub(crate) fn mask_result(cx: &CallContext, texts: &mut [String]) -> bool {
    let is_granted = |left: &Arc<CallContext>| left.effects.runs.is_empty();
    if !cx.effects.has_side_effects() && cx.narrowed.as_ref().is_some_and(is_granted) {
        return false;
    }
    // A call that names such a file has run only because the person let it.
    let named = || cx.effects.reads.iter().chain(&cx.effects.mentions);
    let hits = cx.project.secrets().flat_map(|cover| {
        named().flat_map(|target| cx.workspace.hits(cover, target).unwrap_or_default())
    });
    let allowed = hits.map(|hit| cx.workspace.under_real_root(&hit.file).into_owned()).collect();
    let sources = cx.mask_all(texts, &allowed);
    for file in sources.iter().filter(|file| cx.is_news(&["masked", file])) {
        let (text, gate) = (say::masked(cx.workspace.label(file)), Some(GateName::HardRules));
        warn(&text.for_terminal());
        cx.record(Entry { gate, reason: cx.say(&text), ..cx.entry(Event::Masked) });
    }
    !sources.is_empty()
}

/// A mask that the call would add to a file.
pub(crate) fn mask_written_by(cx: &CallContext) -> Option<String> {
    let written = cx.effects.writes.first().filter(|_| cx.has_secrets())?;
    let mask = pattern!(r"\[masked secret: [^\]\n]{1,60}\]");
    let fields = cx.call.arguments.as_object()?.iter().filter(|(key, _)| *key != "description");
    let texts = fields.filter_map(|(key, field)| Some((key.starts_with("old_"), field.as_str()?)));
    let (old, new): (Vec<_>, Vec<_>) = texts.partition(|(is_old, _)| *is_old);
    let added: Vec<_> = new.iter().flat_map(|(_, text)| mask.find_iter(text)).collect();
    let first = added.first()?.as_str().to_owned();
    let replaced = if host_tools::find(&cx.call.tool).kind == ToolKind::Write {
        crate::check::read(&written.target.path).unwrap_or_default()
    } else {
        // An edit whose old text is a mask fails, since the file has the value there.
        old.iter().map(|(_, text)| *text).collect()
    };
    (added.len() > mask.find_iter(&replaced).count()).then_some(first)
}
