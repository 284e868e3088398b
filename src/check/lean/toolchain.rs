//! Finds Lean.

use std::path::Path;

use semver::Version;

use super::LeanConfig;
use crate::workspace::{disk, expand_home, path, user_home};

pub(crate) const OLDEST: Version = Version::new(4, 33, 0);
pub(crate) const ADVISED: Version = Version::new(4, 33, 1);

/// The version in `lean --version`, or in the name of an elan toolchain's folder.
pub(super) fn version_in(text: &str) -> Option<Version> {
    Version::parse(crate::sys::text::pattern!(r"\d+\.\d+\.\d+(-[\w.-]+)?").find(text)?.as_str())
        .ok()
}

/// `leanPath`, else the newest elan toolchain, else PATH.
pub(super) fn find(config: &LeanConfig) -> Option<String> {
    let runnable =
        |program: &str| which::which(program).ok().map(|found| path::from_native(&found));
    if !config.lean_path.is_empty() {
        let given = expand_home(&config.lean_path);
        return ["", "/lean", "/bin/lean"]
            .iter()
            .find_map(|rest| runnable(&format!("{given}{rest}")));
    }
    let beside_elan = Path::new(&config.elan_path).ancestors().nth(2).map(path::from_native);
    let homes =
        [beside_elan, std::env::var("ELAN_HOME").ok(), Some(path::child(&user_home(), ".elan"))];
    let newest = |home: String| {
        let folder = path::child(&home, "toolchains");
        let toolchains = disk::names_in(&folder).into_iter().filter_map(|name| {
            Some((version_in(&name), runnable(&format!("{folder}/{name}/bin/lean"))?))
        });
        toolchains.max().map(|(_, lean)| lean)
    };
    homes
        .into_iter()
        .flatten()
        .filter(|home| !home.is_empty())
        .find_map(newest)
        .or_else(|| runnable("lean"))
}

/// Where a Lake project keeps its built libraries. Lake itself is never run: a lakefile is code
/// that the agent can edit.
pub(super) fn libraries(project: &str) -> Vec<String> {
    if project.is_empty() {
        return Vec::new();
    }
    let project = expand_home(project);
    let packages = disk::names_in(&format!("{project}/.lake/packages"))
        .into_iter()
        .map(|name| format!("{project}/.lake/packages/{name}"));
    [project.clone()]
        .into_iter()
        .chain(packages)
        .map(|root| format!("{root}/.lake/build/lib/lean"))
        .filter(|folder| disk::is_dir(folder))
        .collect()
}
