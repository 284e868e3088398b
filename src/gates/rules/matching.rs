//! Which rule a call's effects meet.

use crate::effects::{Change, Write};
use crate::gates::{CallContext, Context};
use crate::project::rule_set::Matches;
use crate::project::{FILES, InForce, Layer};
use crate::sys::text::cut;
use crate::workspace::globs::Globs;
use crate::workspace::walk::TooManyFiles;
use crate::workspace::{Cover, Hit, Reach, Target, disk, path};

/// A rule that applies.
pub(crate) struct Applied<'a> {
    /// The rule with the pattern that matched, such as `deny: write dist/**`.
    pub shown: String,
    /// The path or command that it matched.
    pub(super) subject: String,
    pub(super) reason: &'a str,
    pub(super) layer: &'a Layer,
    pub(super) asks: bool,
    pub(super) is_held: bool,
}

/// The strictest rule that applies: the first `deny`, else one that is held, else the first `ask`.
pub(crate) fn applying(cx: &CallContext) -> Result<Option<Applied<'_>>, TooManyFiles> {
    let mut rules: Vec<_> = cx.project.rules().collect();
    rules.sort_by_key(|in_force| (in_force.rule.ask && !in_force.is_held, in_force.is_held));
    for InForce { rule, layer, is_held } in rules {
        if let Some((pattern, subject)) = first_match(cx, &rule.matches)? {
            let (shown, reason, asks) = (rule.show(&pattern), rule.reason.as_str(), rule.ask);
            return Ok(Some(Applied { shown, subject, reason, layer, asks, is_held }));
        }
    }
    // The person decides on a critical path that is held, and no spec does.
    for layer in &cx.project.layers {
        if let Some(hit) = first_hit(cx, &layer.held.critical_paths, written(cx), disk::is_file)? {
            let shown = format!("criticalPaths: {}", hit.pattern);
            let subject = hit.name;
            return Ok(Some(Applied {
                shown,
                subject,
                reason: "",
                layer,
                asks: true,
                is_held: true,
            }));
        }
    }
    Ok(None)
}

fn written(cx: &CallContext) -> impl Iterator<Item = &Target> {
    cx.effects.writes.iter().map(|write| &write.target)
}

/// The pattern, and the path or command that it matches.
fn first_match(
    cx: &CallContext,
    matches: &Matches,
) -> Result<Option<(String, String)>, TooManyFiles> {
    let effects = &cx.effects;
    let hit = match matches {
        Matches::Write(cover) => first_hit(cx, cover, written(cx), |_| true)?,
        Matches::Read(cover) => match first_hit(cx, cover, effects.reads.iter(), |_| true)? {
            None => first_hit(cx, cover, effects.mentions.iter(), disk::exists)?,
            hit => hit,
        },
        Matches::Run { commands, except } => {
            let mut runs = effects.runs.iter();
            return Ok(runs.find_map(|run| {
                let command = commands.iter().find(|command| run.may_match(command))?;
                let is_excepted = except.iter().any(|command| run.surely_matches(command));
                (!is_excepted).then(|| (command.text.clone(), cut(&run.show(), 160).into_owned()))
            }));
        }
    };
    Ok(hit.map(|hit| (hit.pattern, hit.name)))
}

fn first_hit<'a>(
    cx: &Context,
    cover: &Cover,
    targets: impl Iterator<Item = &'a Target>,
    counts: fn(&str) -> bool,
) -> Result<Option<Hit>, TooManyFiles> {
    for target in targets {
        if let Some(hit) =
            cx.workspace.hits(cover, target)?.into_iter().find(|hit| counts(&hit.file))
        {
            return Ok(Some(hit));
        }
    }
    Ok(None)
}

/// The layers whose file the call plainly writes, or a folder that holds or would hold it.
pub(super) fn edited_layers(cx: &CallContext) -> impl Iterator<Item = &Layer> {
    let edits = |layer: &Layer, write: &Write| match &write.target.set {
        _ if write.change == Change::Folder => false,
        // A formatter that comes by the file takes no rule out of it.
        Some(_) if write.implied && write.change != Change::Removal => false,
        Some(_) => {
            let globs = Globs::new(&FILES.map(str::to_owned)).unwrap_or_default();
            let cover = Cover { globs, roots: [layer.folder.clone()].into(), ..Cover::default() };
            cx.workspace.hits(&cover, &write.target).is_ok_and(|hits| !hits.is_empty())
        }
        None => writes_to(cx, &write.target, layer),
    };
    let layers = cx.project.layers.iter().map(|layer| &**layer);
    layers.filter(move |layer| cx.effects.writes.iter().any(|write| edits(layer, write)))
}

fn writes_to(cx: &Context, target: &Target, layer: &Layer) -> bool {
    let (workspace, folds_case) = (&cx.workspace, cx.workspace.folds_case());
    let files = FILES.map(|name| workspace.resolve(&path::child(&layer.folder, name)));
    let matches = target.glob.then(|| disk::expand(&target.path, folds_case).unwrap_or_default());
    let matches = matches.iter().flatten().map(|found| disk::resolve(found));
    workspace.resolved(target).chain(matches).any(|written| {
        let mut beneath =
            files.iter().filter_map(|file| path::relative(&written, file, folds_case));
        beneath.any(|rest| !rest.contains('/') || (target.reach == Reach::Tree && layer.exists()))
    })
}
