//! The rules for a change that appeared during a call, and that the call's text did not foresee.
//!
//! It is the agent's if it is a deletion, a generated file, a snapshot, or an install's lock file
//! or manifest, or if the call ran a formatter and only the file's layout has changed. It is also
//! the agent's if the call ran a program that may write anything, and either ended quickly or
//! points at the file. Any other change is doubtful.

use std::collections::HashSet;
use std::sync::OnceLock;
use std::time::Duration;

use super::Doubt;
use super::blobs::Blobs;
use super::change::Version;
use super::tree::Difference;
use super::watch::{self, Schedule};
use crate::check::weakening;
use crate::effects::{Effects, Run, RunKinds, targets};
use crate::project::Project;
use crate::sys::text::pattern;
use crate::workspace::{RelPath, Workspace, disk, path};

/// The person seldom saves a file during a call as short as this.
pub(super) const QUICK: Duration = Duration::from_secs(5);
/// Of the words of a command's programs, this many are tried as paths.
const MAX_WORDS: usize = 2000;
/// A generator leaves its mark within this many bytes from the start of a file.
const HEADER_BYTES: usize = 512;
/// A larger file is not read to see whether only its layout has changed.
const MAX_FORMATTED_BYTES: u64 = 2 << 20;

/// What a call runs, as far as that bears on whose change it is.
pub(crate) struct Judge {
    workspace: Workspace,
    project: Project,
    effects: Effects,
    only_checks: bool,
    /// Its runs that may write anything.
    programs: Vec<Run>,
    pointed_at: OnceLock<HashSet<RelPath>>,
    /// It runs a formatter, also by way of an npm script or a make target.
    formats: bool,
    /// The call's watch takes this over.
    pub(super) schedule: Schedule,
}

impl Judge {
    pub(crate) fn new(workspace: &Workspace, project: &Project, effects: &Effects) -> Self {
        let (kinds, Effects { runs, mentions, scripts, .. }) =
            (RunKinds::of(effects, workspace), effects);
        let is_formatter = |run: &Run| run.formatter().is_some();
        let formats = targets::with_bodies(workspace, runs).iter().any(is_formatter);
        let (runs, mentions, scripts) = (runs.clone(), mentions.clone(), scripts.clone());
        Self {
            workspace: workspace.clone(),
            project: project.clone(),
            effects: Effects { runs, mentions, scripts, ..Effects::default() },
            only_checks: kinds.are_only_checks(),
            programs: kinds.programs().cloned().collect(),
            pointed_at: OnceLock::new(),
            formats,
            schedule: watch::schedule(workspace, &kinds),
        }
    }

    /// `None` if the change is the agent's. `elapsed` is how long the call has run.
    pub(super) fn doubt(
        &self,
        change: &Difference,
        elapsed: Duration,
        blobs: &Blobs,
    ) -> Option<Doubt> {
        let is_agents = change.after.is_none()
            || self.doubt_by_time(elapsed).is_none()
            || self.pointed_at.get_or_init(|| self.find_pointed_at()).contains(&change.path)
            || self.is_made_by_tools(&change.path)
            || (self.formats && self.only_changes_layout(change, blobs));
        self.doubt_by_time(elapsed).filter(|_| !is_agents)
    }

    /// The same, for a change of which nothing is known but that it came during the call.
    pub(super) fn doubt_by_time(&self, elapsed: Duration) -> Option<Doubt> {
        if self.only_checks {
            return Some(Doubt::OnlyChecks);
        }
        (elapsed > QUICK).then_some(Doubt::LongCall)
    }

    /// Whether it is a kind of file that nobody edits by hand.
    fn is_made_by_tools(&self, name: &RelPath) -> bool {
        // Folders such as `bin`, `build` and `out` are left out: many hold hand-written files.
        let output = pattern!(
            r"(?x)(?:^|/)(?:dist|target|\.next|\.nuxt|\.svelte-kit|__pycache__|\.\w+_cache|\.nyc_output|htmlcov|[^/]+\.egg-info)/
            | (?:^|/)(?:\.coverage|\.eslintcache|lcov\.info)$
            | \.(?:pyc|o|class|tsbuildinfo|gcda|gcno|min\.js|js\.map|snap\.new)$"
        );
        let mark = pattern!(r"(?m)^\W+(?:@generated\b|Code generated .* DO NOT EDIT)");
        let has_mark = |head: Vec<u8>| mark.is_match(&String::from_utf8_lossy(&head));
        let (file, name) = (self.workspace.real.join(name), name.as_str());
        output.is_match(name)
            || weakening::is_snapshot(name)
            || self.effects.keeps_lock_file(name)
            || self.effects.edits_manifest(name)
            || self.project.is_generated(&file)
            || disk::head(&file, HEADER_BYTES).is_ok_and(has_mark)
    }

    /// Whether the two versions differ only in the characters that formatters add and remove.
    fn only_changes_layout(&self, change: &Difference, blobs: &Blobs) -> bool {
        let file = self.workspace.real.join(&change.path);
        let without_layout = |version: Option<Version>| {
            let version = version.filter(|version| version.size <= MAX_FORMATTED_BYTES)?;
            let mut bytes = blobs.read(&file, version.id)?;
            bytes.retain(|byte| !byte.is_ascii_whitespace() && !b"'\"\\,;()".contains(byte));
            Some(bytes)
        };
        let before = without_layout(change.before);
        before.is_some() && before == without_layout(change.after)
    }

    /// The files that are handed to its programs, or that their inline code spells out. The person
    /// may well edit a script while it runs, so the script itself does not count.
    fn find_pointed_at(&self) -> HashSet<RelPath> {
        let (workspace, effects) = (&self.workspace, &self.effects);
        let typed = self.programs.iter().flat_map(|run| {
            let folder = run.folder.as_deref().unwrap_or(&workspace.root);
            paths_in(run).map(move |word| workspace.target(folder, word).path)
        });
        // A tool that is no shell has no runs, and its arguments are all that it points at.
        let arguments = effects.mentions.iter().filter(|_| effects.runs.is_empty());
        let paths = typed.chain(arguments.map(|target| target.path.clone())).take(MAX_WORDS);
        let expand = |typed: String| {
            if path::name(&typed).contains(['*', '?']) {
                disk::expand(&typed, workspace.folds_case()).unwrap_or_default()
            } else {
                vec![typed]
            }
        };
        let files = paths.flat_map(expand).filter(|file| !effects.scripts.contains(file));
        files.filter_map(|file| workspace.stored_name(&file)).collect()
    }
}

/// Each argument whole, and each piece of the arguments and the input that looks like a path.
fn paths_in(run: &Run) -> impl Iterator<Item = &str> {
    let arguments = || run.arguments.iter().flatten().map(String::as_str);
    let texts = arguments().chain([run.input.as_str()]);
    let pieces = texts.flat_map(|text| pattern!(r"[\w./@-]*\w\.\w+").find_iter(text));
    arguments().filter(|word| !word.contains('\n')).chain(pieces.map(|piece| piece.as_str()))
}
