//! Which files a scan looks at.

use std::collections::{BTreeSet, HashSet};

use crate::effects::{Change, Effects, Write};
use crate::sys::budget;
use crate::workspace::sets::FileSet;
use crate::workspace::{Cover, Reach, RealPath, RelPath, Workspace, disk, path, spelling};

/// The sets of files that are still listed for a call that has spent its time.
const MAX_SETS_PAST_BUDGET: usize = 4;

#[derive(Clone, Default)]
pub(crate) struct Coverage {
    /// Beside what the call writes: every file that is not ignored, and those in `covers`.
    pub(super) whole: bool,
    /// Its root is no workspace, but the folder of a file outside one.
    pub(super) is_outside: bool,
    /// What rules and critical paths name. Those files are followed even where they are ignored.
    covers: Vec<Cover>,
    root: Option<RealPath>,
    /// Where `covers` can match.
    bases: Vec<RelPath>,
    fold_case: bool,
    /// The files that the call writes, and the folders above them.
    files: HashSet<RelPath>,
    on_the_way: HashSet<RelPath>,
    /// The folders that it writes with all that they hold.
    trees: HashSet<RelPath>,
    /// Those of `files` and `trees` whose content it is about to replace or delete. What it only
    /// renames is not among them, and neither is a folder in which it may change some files.
    replaced: HashSet<RelPath>,
    /// Those of `files` and `trees` that its text names.
    named: HashSet<RelPath>,
    /// The files that it hands to programs which the guard cannot see into.
    mentioned: HashSet<RelPath>,
    /// What it removes or overwrites, inside the workspace or not.
    endangered: Vec<RealPath>,
    /// The files outside the workspace whose content it writes.
    pub(super) outside: Vec<String>,
}

impl Coverage {
    pub(crate) fn of_call(workspace: &Workspace, effects: &Effects, covers: Vec<Cover>) -> Self {
        let inside = |base: String| {
            let holds_all = path::relative(&base, &workspace.real, false).is_some();
            workspace.real.name_of(&base).or(holds_all.then(RelPath::default))
        };
        let mut coverage = Self {
            whole: effects.may_write_more,
            bases: covers.iter().flat_map(Cover::bases).filter_map(inside).collect(),
            covers,
            mentioned: effects
                .mentions
                .iter()
                .filter_map(|one| workspace.stored_name(&one.path))
                .collect(),
            root: Some(workspace.real.clone()),
            fold_case: workspace.folds_case(),
            ..Self::default()
        };
        // What was called undoable must be covered, so no walk here ends early. But a call whose
        // files were too many to list was promised nothing, and may hold any number of walks.
        budget::exempt(|| coverage.add_spelled(workspace, &effects.writes));
        let sets = effects.writes.iter().filter_map(|one| Some((one, one.target.set.as_ref()?)));
        for (listed, (write, set)) in sets.enumerate() {
            if listed >= MAX_SETS_PAST_BUDGET && budget::has_cut_short() {
                break;
            }
            let replaces = replaces_content(write, &effects.writes, workspace);
            for file in budget::exempt(|| set.paths_inside(workspace)) {
                if let Some(name) = workspace.real.name_of(&file) {
                    coverage.add(workspace, workspace.real.join(&name), write, replaces);
                }
            }
        }
        coverage
    }

    pub(super) fn of_files<'a>(files: impl Iterator<Item = &'a RelPath>) -> Self {
        let mut coverage = Self::default();
        for file in files {
            coverage.on_the_way.extend(file.parents());
            coverage.files.insert(file.clone());
        }
        coverage
    }

    /// For the scan after the call, when a glob or a link can lead to other files than before it.
    pub(super) fn add_writes(&mut self, workspace: &Workspace, writes: &[Write]) {
        self.add_spelled(workspace, writes);
        // What stands at those names now is the call's result, which may never be needed.
        self.replaces_nothing();
    }

    /// From now on, a scan copies what the call writes only in case.
    pub(super) fn replaces_nothing(&mut self) {
        self.replaced.clear();
    }

    fn add_spelled(&mut self, workspace: &Workspace, writes: &[Write]) {
        let is_spelled = |write: &&Write| write.target.set.as_ref().is_none_or(FileSet::is_copy);
        for write in writes.iter().filter(is_spelled) {
            let (target, replaces) = (&write.target, replaces_content(write, writes, workspace));
            let mut paths = vec![target.typed.clone().unwrap_or_else(|| target.path.clone())];
            if target.glob {
                paths.extend(disk::expand(&target.path, self.fold_case).unwrap_or_default());
            }
            for typed in paths {
                // Writing to a link changes what it leads to; removing it changes the link.
                let folder = disk::resolve(path::parent(&typed).unwrap_or("/"));
                let itself = RelPath::try_from(path::name(&typed).to_owned()).ok();
                let mut names = Vec::from_iter(itself.map(|name| folder.join(&name)));
                names.push(disk::resolve(&typed));
                // A link, and a file on a share, still have the spelling that was typed.
                if let Some(name) = workspace.stored_name(&typed).filter(|_| self.fold_case) {
                    let stored = workspace.real.join(&name);
                    if names.iter().any(|one| *one != stored && spelling::are_alike(one, &stored)) {
                        names.push(stored);
                    }
                }
                for real in names {
                    self.add(workspace, real, write, replaces);
                }
            }
        }
    }

    fn add(&mut self, workspace: &Workspace, real: RealPath, write: &Write, replaces: bool) {
        if let Some(name) = workspace.real.name_of(&real) {
            self.on_the_way.extend(name.parents());
            if !write.implied && write.change != Change::Folder {
                self.named.insert(name.clone());
            }
            if write.target.reach != Reach::Path && !write.implied {
                self.trees.insert(name.clone());
            }
            let is_whole = write.target.reach == Reach::Tree && !write.implied;
            if replaces && (is_whole || !disk::is_dir(&real)) {
                self.replaced.insert(name.clone());
            }
            self.files.insert(name);
        } else if write.change == Change::Content
            && !self.outside.iter().any(|file| **file == *real)
        {
            self.outside.push(real.to_string());
        }
        if !write.implied && matches!(write.change, Change::Removal | Change::Content) {
            self.endangered.push(real);
        }
    }

    pub(super) fn writes_file(&self, file: &RelPath) -> bool {
        self.files.contains(file)
    }

    pub(super) fn writes_tree(&self, folder: &RelPath) -> bool {
        self.trees.contains(folder)
    }

    pub(super) fn leads_to_write(&self, folder: &RelPath) -> bool {
        self.on_the_way.contains(folder)
    }

    /// Whether [`Self::writes`] can hold for a file in this very folder.
    pub(super) fn may_write_in(&self, folder: &RelPath) -> bool {
        !self.files.is_empty()
            && (folder.is_root() || self.leads_to_write(folder) || self.writes(folder))
    }

    pub(super) fn replaces(&self, file: &RelPath) -> bool {
        !self.replaced.is_empty()
            && (self.replaced.contains(file)
                || self.folders_written(file).any(|folder| self.replaced.contains(&folder)))
    }

    fn folders_written(&self, file: &RelPath) -> impl Iterator<Item = RelPath> {
        file.parents().chain([RelPath::default()]).filter(|folder| self.trees.contains(folder))
    }

    pub(super) fn writes(&self, file: &RelPath) -> bool {
        self.writes_file(file) || self.folders_written(file).next().is_some()
    }

    pub(super) fn names(&self, file: &RelPath) -> bool {
        self.named.contains(file) || self.folders_written(file).next().is_some()
    }

    /// Whether the call's text or the person's rules point at the file.
    pub(super) fn points_at(&self, file: &RelPath) -> bool {
        self.writes(file) || self.mentioned.contains(file) || self.protects(file)
    }

    /// The folders of what it names outside the workspace, where those exist.
    pub(crate) fn folders_outside(&self) -> BTreeSet<RealPath> {
        let is_outside = |file: &&RealPath| {
            self.root.as_ref().is_some_and(|root| !root.holds(file) && !file.holds(root))
                && !["/dev/", "/proc/", "/sys/"].iter().any(|system| file.starts_with(system))
        };
        let folder = |file: &RealPath| file.ancestors().skip(1).find(|above| disk::is_dir(above));
        self.endangered.iter().filter(is_outside).filter_map(folder).collect()
    }

    /// What the call names in `folder`, apart from what lies in the folders that `is_taken` knows.
    pub(crate) fn outside_in(
        folder: &RealPath,
        effects: &Effects,
        is_taken: impl Fn(&str) -> bool,
    ) -> Self {
        let mut writes = effects.writes.clone();
        writes.retain(|write| !write.implied && !is_taken(&disk::resolve(&write.target.path)));
        // A folder there may be of any size, so only its own entry is followed.
        for write in &mut writes {
            (write.target.reach, write.target.set) = (Reach::Path, None);
        }
        let named = Effects { writes, ..Effects::default() };
        Self { is_outside: true, ..Self::of_call(&Workspace::new(folder), &named, Vec::new()) }
    }

    pub(super) fn protects(&self, file: &RelPath) -> bool {
        let Some(root) = self.root.as_ref().filter(|_| self.whole) else { return false };
        let file = root.join(file);
        self.covers.iter().any(|cover| cover.covers(&file))
    }

    /// Whether a glob can match beneath `folder`.
    pub(super) fn may_protect_under(&self, folder: &RelPath) -> bool {
        self.whole && self.bases.iter().any(|base| base.holds(folder) || folder.holds(base))
    }

    /// Whether a glob starts at or beneath `folder`.
    pub(super) fn protects_inside(&self, folder: &RelPath) -> bool {
        self.whole && self.bases.iter().any(|base| folder.holds(base))
    }

    /// Whether the call may destroy what git keeps in `git_dir`.
    pub(super) fn endangers(&self, git_dir: &RealPath) -> bool {
        self.endangered.iter().any(|path| path.holds(git_dir) || git_dir.holds(path))
    }

    pub(super) fn without_globs(&self) -> Self {
        Self { covers: Vec::new(), bases: Vec::new(), ..self.clone() }
    }
}

fn replaces_content(write: &Write, writes: &[Write], workspace: &Workspace) -> bool {
    matches!(write.change, Change::Content | Change::Removal)
        && !only_renames(write, writes, workspace)
}

/// Whether `write` moves something to a free place in the workspace that no other part of the call
/// changes. An undo can then move it back, and needs no copy.
pub(crate) fn only_renames(write: &Write, writes: &[Write], workspace: &Workspace) -> bool {
    let Some(to) = write.moved.as_ref().and_then(|moved| moved.to.as_ref()) else { return false };
    let changes_it = |other: &Write| {
        // A glob can reach whatever lies beneath the folders that it spells out.
        let spelled = other.target.path.split(['*', '?', '[', '{']).next().unwrap_or_default();
        let reached = if other.target.glob { path::parent(spelled) } else { None };
        let reached = reached.unwrap_or(&other.target.path);
        let holds = |outer: &str, inner: &str| path::relative(outer, inner, false).is_some();
        other.by != write.by
            && matches!(other.change, Change::Content | Change::Removal)
            && (holds(reached, to) || holds(to, reached))
    };
    // An undo restores a file that was replaced, and so cannot also move it back.
    workspace.relative(to).is_some() && !disk::is_file(to) && !writes.iter().any(changes_it)
}
