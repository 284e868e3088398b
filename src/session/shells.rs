//! Where each shell that outlives its calls stands.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::sys::bounded::Bounded;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Shells {
    known: Bounded<String, Shell, 256>,
    /// A folder has been forgotten, so a shell that is not known may stand anywhere.
    pub lost: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Shell {
    folders: Vec<String>,
    process: String,
}

/// Tells this dsh from an earlier one, which in a container may have had the same pid.
static PROCESS: LazyLock<String> =
    LazyLock::new(|| format!("{} {}", std::process::id(), jiff::Timestamp::now()));

impl Shells {
    /// Every folder that the shell may stand in; empty when that is unknown.
    pub(crate) fn folders(&self, shell: &str, cwd: &str) -> Vec<String> {
        let Some(Shell { folders, process }) = self.known.peek(shell) else {
            return if self.lost { Vec::new() } else { vec![cwd.to_owned()] };
        };
        let mut folders = folders.clone();
        // Another dsh may have started the shell afresh.
        if *process != *PROCESS && !folders.is_empty() && !folders.iter().any(|at| at == cwd) {
            folders.push(cwd.to_owned());
        }
        folders
    }

    pub(crate) fn moved_to(&mut self, shell: String, folders: Vec<String>) {
        let pushed_out =
            self.known.push(shell.clone(), Shell { folders, process: PROCESS.clone() });
        self.lost |= pushed_out.is_some_and(|(other, _)| other != shell);
    }
}
