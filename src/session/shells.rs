//! Where each shell that outlives its calls stands, and which variables it has.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::sys::bounded::Bounded;

const MAX_VARIABLES: usize = 64;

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
    /// The names of the variables that calls have set.
    #[serde(default)]
    variables: Vec<String>,
}

/// Tells this dsh from an earlier one, which in a container may have had the same pid.
static PROCESS: LazyLock<String> =
    LazyLock::new(|| format!("{} {}", std::process::id(), jiff::Timestamp::now()));

impl Shells {
    /// Every folder that the shell may stand in; empty when that is unknown.
    pub(crate) fn folders(&self, shell: &str, cwd: &str) -> Vec<String> {
        let Some(Shell { folders, process, .. }) = self.known.peek(shell) else {
            return if self.lost { Vec::new() } else { vec![cwd.to_owned()] };
        };
        let mut folders = folders.clone();
        // Another dsh may have started the shell afresh.
        if *process != *PROCESS && !folders.is_empty() && !folders.iter().any(|at| at == cwd) {
            folders.push(cwd.to_owned());
        }
        folders
    }

    pub(crate) fn variables(&self, shell: &str) -> Vec<String> {
        let known = self.known.peek(shell).filter(|known| known.process == *PROCESS);
        known.map(|known| known.variables.clone()).unwrap_or_default()
    }

    /// `set` are the variables that the call has given it.
    pub(crate) fn moved_to(&mut self, shell: String, folders: Vec<String>, set: &[String]) {
        let mut variables = self.variables(&shell);
        variables.retain(|name| !set.contains(name));
        variables.extend_from_slice(set);
        variables.drain(..variables.len().saturating_sub(MAX_VARIABLES));
        let now = Shell { folders, process: PROCESS.clone(), variables };
        let pushed_out = self.known.push(shell.clone(), now);
        self.lost |= pushed_out.is_some_and(|(other, _)| other != shell);
    }
}
