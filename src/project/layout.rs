//! Which folders' rule files apply to a workspace, and in which work trees.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::workspace::RealPath;
use crate::workspace::git::Repo;

const RECENT: Duration = Duration::from_secs(1);

pub(super) struct Layout {
    /// From the repository's root down to the workspace. In a linked worktree, the main work
    /// tree's come first, since a rule file need not be committed.
    pub folders: Vec<RuleFolder>,
    /// The workspace, in each work tree.
    pub roots: Arc<[RealPath]>,
    found: Instant,
}

#[derive(Clone)]
pub(super) struct RuleFolder {
    pub path: RealPath,
    /// Where its globs start: this folder, in each work tree.
    pub roots: Arc<[RealPath]>,
    pub is_personal: bool,
}

impl Layout {
    pub(super) fn of(workspace: &RealPath) -> Self {
        let found = Instant::now();
        let Some(repo) = Repo::around(workspace) else {
            let roots: Arc<[_]> = Arc::new([workspace.clone()]);
            let folders = vec![RuleFolder {
                path: workspace.clone(),
                roots: roots.clone(),
                is_personal: false,
            }];
            return Self { folders, roots, found };
        };
        let main = repo.main_root().filter(|main| *main != repo.root);
        let mut others = repo.worktrees();
        others.retain(|tree| *tree != repo.root);
        others.sort();
        let trees: Vec<_> =
            [repo.root.clone()].into_iter().chain(main.clone()).chain(others).collect();
        let in_each_tree =
            |name: &_| trees.iter().map(|tree| tree.join(name)).collect::<Arc<[_]>>();

        let mut names: Vec<_> =
            workspace.ancestors().map_while(|folder| repo.root.name_of(&folder)).collect();
        let roots = in_each_tree(&names.first().cloned().unwrap_or_default());
        names.reverse();
        let folders = main.iter().chain([&repo.root]).flat_map(|tree| {
            names.iter().map(|name| RuleFolder {
                path: tree.join(name),
                roots: in_each_tree(name),
                is_personal: false,
            })
        });
        Self { folders: folders.collect(), roots, found }
    }

    /// The person's globs start at the workspace, and at its repository's root.
    pub(super) fn with_personal(mut self, data_dir: &RealPath) -> Self {
        let outermost = self.folders.first().into_iter().flat_map(|folder| folder.roots.iter());
        let others = outermost.filter(|root| !self.roots.contains(root));
        let roots = self.roots.iter().chain(others).cloned().collect();
        self.folders.insert(0, RuleFolder { path: data_dir.clone(), roots, is_personal: true });
        self
    }

    pub(super) fn is_recent(&self) -> bool {
        self.found.elapsed() < RECENT
    }
}
