//! Notes that a command reads a file or a variable of a kind that holds secrets.

use super::Why;
use super::analysis::Analysis;
use crate::secrets::files::is_secret_file;
use crate::secrets::names::is_secret_variable;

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
        if is_secret_file(file) {
            self.note(Why::ReadsSecret);
        }
    }
}
