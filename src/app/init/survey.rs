//! What a project shows of itself: its files, its scripts and its tests.

use serde_json::Value;

use crate::context::Context;
use crate::sys::text::pattern;
use crate::workspace::git::ignores::Ignores;
use crate::workspace::git::{Repo, Tracked};
use crate::workspace::walk::{Enter, Kind, TooManyFiles, Walk, WalkEntry};
use crate::workspace::{RealPath, disk, path};

const MAX_FILE_BYTES: usize = 1 << 20;

pub(super) struct Survey {
    pub root: RealPath,
    /// In order, without those in ignored folders.
    pub files: Vec<ProjectFile>,
    pub scripts: Vec<Script>,
    ignores: Ignores,
}

pub(super) struct ProjectFile {
    pub name: String,
    pub is_ignored: bool,
    pub is_tracked: bool,
}

/// An npm script, a make target or a just recipe.
pub(super) struct Script {
    pub name: String,
    /// The ways to run it, the usual one first.
    pub commands: Vec<String>,
    /// Empty for a target or a recipe.
    pub body: String,
    file: &'static str,
}

pub(super) struct Tests {
    pub command: Vec<String>,
    /// Globs of the files whose change calls for them.
    pub sources: Vec<String>,
    /// The file that tells of them.
    pub file: &'static str,
}

impl Survey {
    pub(super) fn of(cx: &Context) -> Result<Self, TooManyFiles> {
        let (root, mut files) = (cx.workspace.real.clone(), Vec::new());
        let repo = Repo::around(&root);
        let above = repo.as_ref().map(|repo| Ignores::above(&root, repo)).unwrap_or_default();
        let tracked = repo.as_ref().map(|repo| (repo, Tracked::of(repo)));
        let is_tracked = |file: &str| {
            tracked.iter().any(|(repo, all)| repo.name_of(file).is_some_and(|name| all.has(name)))
        };
        let ignore_files = [".gitignore".to_owned()];
        let walk = Walk { ignore_files: &ignore_files, ignores: above.clone(), ..Walk::default() };
        walk.run(&root, |WalkEntry { path, kind, is_ignored, .. }| {
            if let Some(name) = root.name_of(path).filter(|_| *kind != Kind::Folder) {
                let (name, is_tracked) = (name.as_str().to_owned(), is_tracked(path));
                files.push(ProjectFile { name, is_ignored: *is_ignored, is_tracked });
            }
            if *is_ignored { Enter::No } else { Enter::Usually }
        })?;
        files.sort_by(|one, other| one.name.cmp(&other.name));
        let mut survey = Self { ignores: above.enter(&root), root, files, scripts: Vec::new() };
        survey.scripts = survey.npm_scripts();
        survey.scripts.extend(survey.recipes("Makefile", "make"));
        survey.scripts.extend(survey.recipes("justfile", "just"));
        Ok(survey)
    }

    /// Empty if there is no such file.
    pub(super) fn text(&self, name: &str) -> String {
        disk::read_text(&path::child(&self.root, name), MAX_FILE_BYTES).unwrap_or_default()
    }

    pub(super) fn has(&self, name: &str) -> bool {
        disk::is_file(&path::child(&self.root, name))
    }

    pub(super) fn has_folder(&self, name: &str) -> bool {
        disk::is_dir(&path::child(&self.root, name))
    }

    pub(super) fn ignores(&self, name: &str, is_folder: bool) -> bool {
        self.ignores.ignores(&path::child(&self.root, name), is_folder)
    }

    fn npm_scripts(&self) -> Vec<Script> {
        let package: Value = serde_json::from_str(&self.text("package.json")).unwrap_or_default();
        let declared = package.get("packageManager").and_then(Value::as_str).unwrap_or_default();
        let locks = [("pnpm", "pnpm-lock.yaml"), ("yarn", "yarn.lock"), ("bun", "bun.lock")];
        let other =
            locks.into_iter().find(|(name, lock)| self.has(lock) || declared.starts_with(name));
        let script = |(name, body): (&String, &Value)| {
            let commands = match other {
                None if name == "test" => vec!["npm test".to_owned(), "npm run test".to_owned()],
                None => vec![format!("npm run {name}")],
                Some((manager, _)) => {
                    vec![format!("{manager} run {name}"), format!("{manager} {name}")]
                }
            };
            let is_plain = pattern!(r"^\w[\w:.-]*$").is_match(name);
            let (name, body) = (name.clone(), body.as_str()?.to_owned());
            is_plain.then_some(Script { name, commands, body, file: "package.json" })
        };
        let scripts = package.get("scripts").and_then(Value::as_object);
        scripts.into_iter().flatten().filter_map(script).collect()
    }

    fn recipes(&self, file: &'static str, program: &str) -> Vec<Script> {
        let recipe = |found: regex::Captures| {
            let (name, commands) = (found[1].to_owned(), vec![format!("{program} {}", &found[1])]);
            Script { name, commands, body: String::new(), file }
        };
        pattern!(r"(?m)^(\w[\w-]*) *:(?:[^=]|$)")
            .captures_iter(&self.text(file))
            .map(recipe)
            .collect()
    }

    pub(super) fn tests(&self) -> Option<Tests> {
        let never_passes = pattern!(r"no test specified|--watch(?:All)?(?: |$)");
        let script =
            self.scripts.iter().find(|one| one.name == "test" && !never_passes.is_match(&one.body));
        let mut configs = ["pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini"].into_iter();
        let (command, file) = match script {
            Some(script) => (script.commands.first()?.as_str(), script.file),
            None if self.has("Cargo.toml") => ("cargo test", "Cargo.toml"),
            None if self.has("go.mod") => ("go test ./...", "go.mod"),
            None => {
                let file = configs.find(|file| self.text(file).contains("pytest"))?;
                match () {
                    () if self.has("uv.lock") => ("uv run pytest", file),
                    () if self.has("poetry.lock") => ("poetry run pytest", file),
                    () => ("pytest", file),
                }
            }
        };
        let is_code =
            pattern!(r"^(?:[cm]?[jt]sx?|vue|svelte|py|rs|go|java|kt|rb|php|cs|c|cc|cpp|h|sh)$");
        let kinds = self.files.iter().map(|file| path::extension(&file.name));
        let kinds: std::collections::BTreeSet<_> =
            kinds.filter(|kind| is_code.is_match(kind)).collect();
        let sources = kinds.iter().map(|kind| format!("**/*.{kind}")).chain([file.to_owned()]);
        let command = command.split(' ').map(str::to_owned).collect();
        Some(Tests { command, sources: sources.collect(), file })
    }
}
