//! Which package manager keeps which lock file.

use super::Effects;
use crate::workspace::path;

struct Manager {
    programs: &'static [&'static str],
    lock_files: &'static [&'static str],
}

const MANAGERS: &[Manager] = &[
    Manager {
        programs: &["npm", "npx"],
        lock_files: &["package-lock.json", "npm-shrinkwrap.json"],
    },
    Manager { programs: &["pnpm"], lock_files: &["pnpm-lock.yaml"] },
    Manager { programs: &["yarn"], lock_files: &["yarn.lock"] },
    Manager { programs: &["bun", "bunx"], lock_files: &["bun.lock", "bun.lockb"] },
    Manager { programs: &["deno"], lock_files: &["deno.lock"] },
    Manager { programs: &["cargo"], lock_files: &["Cargo.lock"] },
    Manager { programs: &["go"], lock_files: &["go.sum", "go.work.sum"] },
    Manager { programs: &["uv"], lock_files: &["uv.lock"] },
    Manager { programs: &["poetry"], lock_files: &["poetry.lock"] },
    Manager { programs: &["pipenv"], lock_files: &["Pipfile.lock"] },
    Manager { programs: &["pdm"], lock_files: &["pdm.lock"] },
    Manager { programs: &["pixi"], lock_files: &["pixi.lock"] },
    Manager { programs: &["bundle", "bundler"], lock_files: &["Gemfile.lock"] },
    Manager { programs: &["composer"], lock_files: &["composer.lock"] },
    Manager { programs: &["mix"], lock_files: &["mix.lock"] },
    Manager { programs: &["dart", "flutter"], lock_files: &["pubspec.lock"] },
    Manager { programs: &["dotnet", "nuget"], lock_files: &["packages.lock.json"] },
    Manager { programs: &["gradle", "gradlew"], lock_files: &["gradle.lockfile"] },
    Manager { programs: &["pod"], lock_files: &["Podfile.lock"] },
    Manager { programs: &["swift"], lock_files: &["Package.resolved"] },
    Manager { programs: &["lake"], lock_files: &["lake-manifest.json"] },
    Manager { programs: &["nix"], lock_files: &["flake.lock"] },
];

/// Whether a change to the file calls for packages to be installed again.
pub(crate) fn lists_dependencies(file: &str) -> bool {
    let name = path::name(file);
    let manifests = ["package.json", "requirements.txt", "Pipfile", "Gemfile", "composer.json"];
    manifests.contains(&name) || MANAGERS.iter().any(|manager| manager.lock_files.contains(&name))
}

/// The programs that keep `file`, if it is a lock file.
pub(crate) fn keepers(file: &str) -> impl Iterator<Item = &'static str> {
    let managers = MANAGERS.iter().filter(|manager| manager.lock_files.contains(&path::name(file)));
    managers.flat_map(|manager| manager.programs).copied()
}

/// Each file that lists dependencies, with the programs that add to it.
const MANIFESTS: &[(&str, &[&str])] = &[
    ("package.json", &["npm", "pnpm", "yarn", "bun"]),
    ("Cargo.toml", &["cargo"]),
    ("go.mod", &["go"]),
    ("pyproject.toml", &["uv", "poetry", "pdm"]),
    ("Pipfile", &["pipenv"]),
    ("Gemfile", &["bundle"]),
    ("composer.json", &["composer"]),
];
#[rustfmt::skip]
const MANAGING: &[&str] = &[
    "add", "install", "i", "get", "mod", "require", "remove", "rm", "uninstall", "update",
    "upgrade", "up",
];

impl Effects {
    /// Whether the call adds, removes or updates packages, which are listed in `file`.
    pub(crate) fn edits_manifest(&self, file: &str) -> bool {
        let programs = MANIFESTS
            .iter()
            .find(|(name, _)| *name == path::name(file))
            .map_or(&[][..], |row| row.1);
        self.runs.iter().filter(|run| programs.contains(&run.program.as_str())).any(|run| {
            run.operands().first().copied().flatten().is_some_and(|verb| MANAGING.contains(&verb))
        })
    }

    /// Whether `file` is the lock file of a package manager that the call runs.
    pub(crate) fn keeps_lock_file(&self, file: &str) -> bool {
        keepers(file).any(|keeper| self.runs.iter().any(|run| run.program == keeper))
    }
}
