//! Notes that a command reads a file or a variable of a kind that holds secrets.

use super::Why;
use super::analysis::Analysis;
use crate::secrets::files::is_secret_file;
use crate::secrets::names::is_secret_variable;
use crate::workspace::globs::name_matcher;
use crate::workspace::{Target, disk, path};

impl Analysis<'_> {
    /// The command uses the value of a variable that it has not set itself.
    pub(super) fn use_variable(&mut self, name: &str) {
        // `[ -n "$KEY" ]` prints nothing.
        let is_test = self.part.starts_with('[') || self.part.starts_with("test ");
        if !is_test && !self.state.variables.contains_key(name) && is_secret_variable(name) {
            self.note(Why::ReadsSecret);
        }
    }

    pub(super) fn use_file(&mut self, file: &str) {
        if is_secret_file(file) || is_aimed_at_env(file) {
            self.note(Why::ReadsSecret);
        }
    }

    pub(super) fn may_be_secret(&self, target: &Target) -> bool {
        // A virtual environment is often called `.env` too.
        let is_secret = |file: &String| is_secret_file(file) && !disk::is_dir(file);
        is_secret(&target.path)
            || match target.set {
                _ if !target.glob => false,
                // A search of a whole folder runs, with its secrets masked.
                Some(_) => is_aimed_at_env(&target.path),
                // It is reviewed for lying outside, so there is no need to list it.
                None if !self.workspace.is_readable(target) => false,
                None => disk::expand(&target.path, self.workspace.folds_case())
                    .map_or(true, |files| files.iter().any(is_secret)),
            }
    }
}

/// Whether a glob that a program matches at any depth picks out `.env`, as `.en*` does.
fn is_aimed_at_env(glob: &str) -> bool {
    let name = path::name(glob);
    name.starts_with('.') && name_matcher(name, false)(".env")
}
