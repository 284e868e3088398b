//! Finds the rule files that someone may believe to be in force in a workspace, and that are not.

use std::time::{Duration, Instant};

use super::layout::Layout;
use super::{FILES, Freshness, Projects};
use crate::sys::runtime::lock;
use crate::workspace::globs::Globs;
use crate::workspace::{Cover, Workspace, disk, path};

/// How long a search of the workspace stands, for a caller that takes a recent one.
const RECENT: Duration = Duration::from_mins(10);

pub(super) struct IgnoredFiles {
    names: Vec<String>,
    searched: Instant,
}

impl Projects {
    /// As the last [`Self::find_ignored_files`] found them.
    pub(crate) fn ignored_files(&self, workspace: &Workspace) -> Vec<String> {
        let mut known = lock(&self.ignored);
        let names = known.get(&workspace.real).into_iter().flat_map(|found| &found.names);
        names.filter(|file| disk::is_file(file)).map(|file| workspace.label(file)).collect()
    }

    /// Looks beside, above and beneath the files that count.
    pub(crate) fn find_ignored_files(&self, workspace: &Workspace, freshness: Freshness) {
        let age = lock(&self.ignored).get(&workspace.real).map(|found| found.searched.elapsed());
        if freshness == Freshness::Recent && age.is_some_and(|age| age < RECENT) {
            return;
        }
        let globs = Globs::new(&FILES.map(|name| format!("*/**/{name}"))).unwrap_or_default();
        let cover = Cover { globs, roots: [workspace.real.clone()].into(), ..Cover::default() };
        let beneath = workspace.covered_files(&cover, &workspace.root).into_iter().flatten();
        let around =
            workspace.project.ancestors().flat_map(|to| FILES.map(|name| path::child(&to, name)));
        let mut names: Vec<_> = around.filter(|file| disk::is_file(file)).collect();
        names.extend(beneath.map(|hit| workspace.under_real_root(&hit.file).into_owned()));
        // Each work tree has its own copy of a file that counts.
        for folder in Layout::of(&workspace.project).folders.iter().flat_map(|one| one.roots.iter())
        {
            let counting =
                FILES.iter().map(|name| path::child(folder, name)).find(|file| disk::is_file(file));
            names.retain(|name| Some(name) != counting.as_ref());
        }
        let found = IgnoredFiles { names, searched: Instant::now() };
        lock(&self.ignored).put(workspace.real.clone(), found);
    }
}
