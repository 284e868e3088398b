//! Which files are protected, and which of them a call writes.

use super::spec;
use crate::effects::{Change, host_tools};
use crate::gates::Case;
use crate::workspace::disk::{self, TooManyFiles};
use crate::workspace::globs::Globs;
use crate::workspace::{Hit, RelPath, Target};

/// Every list of protected globs: the profile's, its checks', and the project's.
pub(crate) struct Protection<'a> {
    case: &'a Case,
    pub lists: Vec<&'a Globs>,
}

impl<'a> Protection<'a> {
    pub(crate) fn of(case: &'a Case) -> Self {
        let lists =
            case.config.critical.globs().chain(case.project.sets().map(|set| &set.critical_paths));
        let in_force = lists.filter(|globs| case.config.gate_row.enabled && !globs.is_empty());
        Self { case, lists: in_force.collect() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.lists.is_empty()
    }

    pub(crate) fn patterns(self) -> impl Iterator<Item = &'a str> {
        self.lists.into_iter().flat_map(Globs::patterns).map(String::as_str)
    }

    pub(crate) fn covers(&self, file: &RelPath) -> bool {
        self.lists.iter().any(|globs| self.case.workspace.covering(globs, file).is_some())
    }

    fn gather(
        &self,
        hits: impl Fn(&Globs) -> Result<Vec<Hit>, TooManyFiles>,
    ) -> Result<Vec<Hit>, TooManyFiles> {
        let mut all = Vec::new();
        for globs in &self.lists {
            all.extend(hits(globs)?);
        }
        all.sort_by(|one, other| one.name.cmp(&other.name));
        all.dedup_by(|one, other| one.name == other.name);
        Ok(all)
    }

    pub(crate) fn hits(&self, target: &Target) -> Result<Vec<Hit>, TooManyFiles> {
        self.gather(|globs| self.case.workspace.hits(globs, target))
    }

    /// Blocks on the disk.
    pub(crate) fn files(&self) -> Result<Vec<Hit>, TooManyFiles> {
        let workspace = &self.case.workspace;
        self.gather(|globs| workspace.covered_files(globs, &workspace.root))
    }
}

/// A protected path that a call writes.
pub(crate) struct Touched {
    pub hit: Hit,
    pub file: String,
    pub change: Change,
    /// It exists and is no `.lean` file, so the gate has a say.
    pub guarded: bool,
}

/// Whether `protectedTools` leaves out the call's file tool.
pub(super) fn is_exempt(case: &Case) -> bool {
    let tool = &case.call.tool;
    let listed = case.config.critical.protected_tools.as_ref();
    host_tools::find(tool).writes_files() && listed.is_some_and(|tools| !tools.contains(tool))
}

pub(crate) fn touched(case: &Case) -> Result<Vec<Touched>, TooManyFiles> {
    let mut touched = Vec::new();
    if is_exempt(case) {
        return Ok(touched);
    }
    let protection = Protection::of(case);
    for write in case.effects.writes.iter().filter(|write| write.change != Change::Folder) {
        for hit in protection.hits(&write.target)? {
            let file = case.workspace.file(&hit.name);
            let guarded = disk::is_file(&file) && !spec::is_lean(&disk::resolve(&file));
            touched.push(Touched { hit, file, change: write.change, guarded });
        }
    }
    Ok(touched)
}
