//! Where a word points, and the reads and writes of it.

use std::sync::Arc;

use super::analysis::{Analysis, Dialect, MAX_DIRS};
use super::value::{Kind, Stream, Word};
use super::{Change, KnownText, Why, Write};
use crate::sys::text::pattern;
use crate::workspace::sets::FileSet;
use crate::workspace::{Reach, Target, disk, path, user_home};

const MAX_PATH_BYTES: usize = 4096;
#[rustfmt::skip]
const DEVICES: &[&str] = &[
    "/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/zero", "/dev/urandom",
    "/dev/random", "/dev/fd/0", "/dev/fd/1", "/dev/fd/2",
];

impl Analysis<'_> {
    /// Everywhere `word` may point; `None` when the text does not tell.
    pub(super) fn targets(&self, word: &Word) -> Option<Vec<Target>> {
        if word.kind > Kind::Listed || word.text.len() > MAX_PATH_BYTES {
            return None;
        }
        let typed = self.respell(&word.text);
        // Another drive, or a provider such as `Env:` or `HKLM:`.
        let is_foreign = self.dialect == Dialect::PowerShell
            && typed.split('/').next().is_some_and(|first| first.contains(':'));
        if is_foreign && !(self.workspace.windows && path::has_drive(&typed)) {
            return None;
        }
        // Before bash 5.2, `.*` matches `..`.
        let climbs = |part: &str| {
            part.starts_with('.')
                && part.chars().skip(1).all(|c| "*?.".contains(c))
                && part.contains(['*', '?'])
        };
        if word.kind == Kind::Glob && typed.rsplit('/').skip(1).any(climbs) {
            return None;
        }
        let rooted = typed.starts_with('/') || (self.workspace.windows && path::has_drive(&typed));
        let dirs =
            if rooted { std::slice::from_ref(&self.workspace.root) } else { &self.state.dirs };
        let is_set = (word.kind == Kind::Listed || word.set.is_some()) && !self.lacks_workspace();
        let selection = is_set.then(|| word.selection()).flatten();
        let selection = selection.map(|set| Arc::new(set.respelled(|path| self.respell(path))));
        let target = |dir: &String| Target {
            glob: word.kind == Kind::Glob,
            reach: if word.kind == Kind::Listed { Reach::Within } else { Reach::Path },
            set: selection.clone().map(|selection| FileSet { from: dir.clone(), selection }),
            ..self.workspace.target(dir, &typed)
        };
        (!dirs.is_empty()).then(|| dirs.iter().map(target).collect())
    }

    /// A path as this shell spells it, in the spelling of `workspace::path`.
    fn respell(&self, typed: &str) -> String {
        let mut typed = typed.to_owned();
        if self.dialect == Dialect::PowerShell {
            typed = typed.replace('\\', "/");
            if typed == "~" || typed.starts_with("~/") {
                typed.replace_range(..1, &user_home());
            }
        }
        // Git Bash, Cygwin and WSL each have their own way to spell a drive.
        if self.workspace.windows && (self.dialect == Dialect::Bash || typed.starts_with("/mnt/")) {
            let drive = pattern!("^(?:/mnt|/cygdrive)?/([a-zA-Z])(?:/|$)");
            typed = drive.replace(&typed, "$1:/").into_owned();
        }
        typed
    }

    fn is_device(&self, word: &Word) -> bool {
        word.exact().is_some_and(|text| {
            DEVICES.contains(&text) || (self.workspace.windows && text.eq_ignore_ascii_case("nul"))
        })
    }

    pub(super) fn read(&mut self, word: &Word) {
        let targets = self.seen(word);
        if targets.iter().any(|target| self.may_be_secret(target)) {
            self.note(Why::ReadsSecret);
        }
        self.effects.reads.extend(targets);
    }

    /// Sees the name, the size or the like, and no content.
    pub(super) fn look_at(&mut self, word: &Word) {
        let targets = self.seen(word);
        self.effects.looks.extend(targets);
    }

    fn seen(&mut self, word: &Word) -> Vec<Target> {
        if self.is_device(word) || !self.spend(1) {
            return Vec::new();
        }
        let targets = self.targets(word);
        if !targets
            .as_ref()
            .is_some_and(|all| all.iter().all(|one| self.workspace.is_readable(one)))
        {
            self.note(Why::ReadsOutside);
        }
        let targets = targets.into_iter().flatten();
        targets.map(|target| Target { reach: Reach::Path, ..target }).collect()
    }

    pub(super) fn mention(&mut self, word: &Word) {
        if word.set.is_some() {
            let targets = self.targets(word).into_iter().flatten();
            let targets: Vec<_> =
                targets.map(|target| Target { reach: Reach::Path, ..target }).collect();
            return self.effects.mentions.extend(targets);
        }
        let Some(text) = word.shape().filter(|text| text.len() < 256 && !text.contains('\n'))
        else {
            return;
        };
        // `--env-file=.env`, `-d @.env`
        let text = text.rsplit(['=', '@']).next().unwrap_or(text);
        if !text.is_empty() && !text.starts_with('-') && self.spend(1) {
            self.effects.mentions.extend(self.targets(&word.with_text(text)).unwrap_or_default());
        }
    }

    pub(super) fn write(&mut self, word: &Word, change: Change, reach: Reach) {
        // An empty word names no file.
        if self.is_device(word) || word.is("") || !self.spend(1) {
            return;
        }
        let targets = self.targets(word).filter(|_| word.kind != Kind::Numeric);
        self.note(if targets.is_none() { Why::WritesUnknown } else { Why::Writes });
        for target in targets.unwrap_or_default() {
            let widest = reach.max(target.reach);
            let implied = widest == Reach::Within && disk::is_dir(&target.path);
            let reach = match &target.set {
                Some(_) if reach == Reach::Tree => Reach::Tree,
                Some(_) => Reach::Path,
                None => widest,
            };
            self.effects.writes.push(Write::new(Target { reach, ..target }, change, implied));
        }
    }

    pub(super) fn write_file(&mut self, word: &Word) {
        self.write(word, Change::Content, Reach::Path);
    }

    /// Remembers what the command puts in a file.
    pub(super) fn note_content(&mut self, file: &Word, content: &Stream, appends: bool) {
        for target in self.targets(file).filter(|_| !self.is_device(file)).unwrap_or_default() {
            if let Stream::Words(names) = content {
                self.lists.entry(target.path.clone()).or_default().extend_from_slice(names);
            }
            let earlier = self.effects.texts.remove(&target.path);
            let Stream::Text(text) = content else { continue };
            let known = match earlier.filter(|_| appends) {
                Some(earlier) => KnownText { text: earlier.text + text, ..earlier },
                None => KnownText { text: text.clone(), is_appended: appends },
            };
            self.effects.texts.insert(target.path, known);
        }
    }

    /// The names that the command has listed into `file`, or else whatever that holds.
    pub(super) fn content_of(&self, file: Word) -> Stream {
        let targets = self.targets(&file).filter(|_| !self.lists.is_empty()).unwrap_or_default();
        let names = targets.first().and_then(|target| self.lists.get(&target.path));
        names.cloned().map_or(Stream::File(file), Stream::Words)
    }

    /// Runs the code in a file.
    pub(super) fn run_file(&mut self, word: &Word) {
        self.note(Why::Opaque);
        self.mention(word);
        let targets = self.targets(word).filter(|_| word.kind == Kind::Literal).unwrap_or_default();
        self.effects.scripts.extend(targets.into_iter().map(|target| target.path));
    }

    /// Whether `word` is a folder, on disk or made earlier in this command.
    pub(super) fn is_folder(&self, word: &Word) -> bool {
        let made = |folder: &str| {
            let mut made = self
                .effects
                .writes
                .iter()
                .rev()
                .take(256)
                .filter(|write| write.change == Change::Folder);
            made.any(|write| path::relative(folder, &write.target.path, false).is_some())
        };
        let plainly =
            word.text.ends_with(['/', '\\']) || matches!(path::name(&word.text), "." | "..");
        plainly
            || self
                .targets(word)
                .unwrap_or_default()
                .iter()
                .any(|target| disk::is_dir(&target.path) || made(&target.path))
    }

    /// Whether `word` is a folder on the disk as it is.
    pub(super) fn is_folder_now(&self, word: &Word) -> bool {
        self.targets(word).iter().flatten().any(|target| disk::is_dir(&target.path))
    }

    /// A workspace that is not on this disk, as `explain` allows, is taken to hold whatever a
    /// command names.
    pub(super) fn lacks_workspace(&self) -> bool {
        !disk::exists(&self.workspace.root)
    }

    pub(super) fn change_dir(&mut self, word: &Word) {
        self.look_at(word);
        let exists = self.is_folder(&word.with_text(word.text.trim_end_matches('/')))
            || self.lacks_workspace();
        self.failed_cd = (!exists).then(|| self.saved_state());
        let targets = self.targets(word).filter(|_| word.kind == Kind::Literal).unwrap_or_default();
        // A child's `..` starts from where a symlinked folder really is.
        let real = |target: Target| {
            let real = self.workspace.resolve(&target.path);
            let inside = path::relative(&self.workspace.real, &real, false)
                .map(|rest| self.workspace.absolute(rest));
            [inside.unwrap_or(real.into()), target.path]
        };
        let mut dirs: Vec<_> = targets.into_iter().flat_map(real).collect();
        dirs.dedup();
        self.state.dirs = if dirs.len() > MAX_DIRS { Vec::new() } else { dirs };
    }
}
