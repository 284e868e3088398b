//! Which files are protected, and which of them a call writes.

use crate::check::lean::place::is_lean;
use crate::context::{CallContext, Context, checks as commands};
use crate::effects::Change;
use crate::effects::host_tools::{self, ToolKind};
use crate::gates::Noted;
use crate::ledger::Attribution;
use crate::workspace::walk::TooManyFiles;
use crate::workspace::{Cover, Hit, Target, disk};

/// What is protected: by the profile, by checks, and by the project.
pub(crate) struct Protection<'a> {
    cx: &'a Context,
    pub covers: Vec<Cover>,
}

impl<'a> Protection<'a> {
    pub(crate) fn of(cx: &'a Context) -> Self {
        let of_profile = [cx.project.cover(&cx.config.critical.paths)].into_iter();
        let of_checks = commands::critical(cx).into_iter().map(|check| check.cover);
        let layers = cx.project.layers.iter();
        let covers = of_profile
            .chain(of_checks)
            .chain(layers.map(|layer| layer.rules.critical_paths.clone()));
        let in_force = covers.filter(|cover| cx.config.gate_row.enabled && !cover.is_empty());
        Self { cx, covers: in_force.collect() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.covers.is_empty()
    }

    pub(crate) fn patterns(&self) -> Vec<&str> {
        self.covers.iter().flat_map(|cover| cover.globs.patterns()).map(String::as_str).collect()
    }

    /// `file` starts with a real path.
    pub(crate) fn protects(&self, file: &str) -> bool {
        self.covers.iter().any(|cover| cover.covers(file))
    }

    fn gather(
        &self,
        hits: impl Fn(&Cover) -> Result<Vec<Hit>, TooManyFiles>,
    ) -> Result<Vec<Hit>, TooManyFiles> {
        let mut all = Vec::new();
        for cover in &self.covers {
            all.extend(hits(cover)?);
        }
        all.sort_by(|one, other| one.name.cmp(&other.name));
        all.dedup_by(|one, other| one.name == other.name);
        Ok(all)
    }

    pub(crate) fn hits(&self, target: &Target) -> Result<Vec<Hit>, TooManyFiles> {
        self.gather(|cover| self.cx.workspace.hits(cover, target))
    }

    pub(crate) fn files(&self) -> Result<Vec<Hit>, TooManyFiles> {
        let workspace = &self.cx.workspace;
        self.gather(|cover| workspace.covered_files(cover, &workspace.root))
    }
}

/// A protected path that a call writes.
pub(crate) struct Touched {
    pub hit: Hit,
    pub change: Change,
    /// It exists and is no `.lean` file, so the gate has a say.
    pub guarded: bool,
}

/// Whether `protectedTools` leaves out the call's file tool. A patch does the work of each of the
/// others, and is newer than most lists, so any of them stands for it.
fn is_exempt(cx: &Context, tool: &str) -> bool {
    let listed = cx.config.critical.protected_tools.as_ref();
    let own = host_tools::find(tool);
    let covers = |name: &String| {
        name == tool || (own.kind == ToolKind::Patch && host_tools::find(name).writes_files())
    };
    own.writes_files() && listed.is_some_and(|tools| !tools.iter().any(covers))
}

/// The changes to protected files, but for what git brought and what an exempt tool named.
pub(super) fn protected_among<'a>(cx: &Context, changes: &'a [Noted]) -> Vec<&'a Noted<'a>> {
    let protection = Protection::of(cx);
    let is_protected = |Noted { change, file, record, .. }: &&Noted| {
        change.attribution() != Attribution::Git
            && protection.protects(file)
            && !(change.named && is_exempt(cx, &record.call.tool))
    };
    changes.iter().filter(is_protected).collect()
}

pub(crate) fn touched(cx: &CallContext) -> Result<&[Touched], &TooManyFiles> {
    cx.facts.touched.get_or_init(|| cx.budget.spend(|| find_touched(cx))).as_deref()
}

fn find_touched(cx: &CallContext) -> Result<Vec<Touched>, TooManyFiles> {
    let mut touched = Vec::new();
    if is_exempt(cx, &cx.call.tool) {
        return Ok(touched);
    }
    let protection = Protection::of(cx);
    for write in cx.effects.writes.iter().filter(|write| write.change != Change::Folder) {
        for hit in protection.hits(&write.target)? {
            let guarded = disk::is_file(&hit.file) && !is_lean(&disk::resolve(&hit.file));
            touched.push(Touched { hit, change: write.change, guarded });
        }
    }
    Ok(touched)
}
