//! The folder for the person's own rules and for all that the guard stores.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Write};
use std::sync::{Mutex, OnceLock};

use crate::messages::{self, Text};
use crate::sys::host::warn;
use crate::sys::private;
use crate::sys::runtime::lock;
use crate::workspace::{disk, path};

#[derive(Debug)]
pub(crate) struct DataDir {
    path: String,
    failure: OnceLock<Text>,
    /// The stored files that could not be read, and what was said of the first.
    unreadable_files: Mutex<HashSet<String>>,
    first_unreadable: OnceLock<Text>,
}

impl DataDir {
    pub(crate) fn under(home: &str) -> Self {
        Self {
            path: path::child(home, "rule-guard"),
            failure: OnceLock::new(),
            unreadable_files: Mutex::default(),
            first_unreadable: OnceLock::new(),
        }
    }

    pub(crate) fn path(&self) -> &str {
        &self.path
    }

    pub(crate) fn file(&self, name: &str) -> String {
        path::child(&self.path, name)
    }

    pub(crate) fn rules_file(&self) -> String {
        self.file("RULES.md")
    }

    /// Tells the person of the first write that failed. Later ones nearly always share its cause.
    pub(crate) fn report(&self, failure: Text) {
        self.failure.get_or_init(|| {
            warn(&failure.for_terminal());
            failure
        });
    }

    /// Tells the person of a stored file that cannot be read, once for each file.
    pub(super) fn report_file(&self, file: &str, notice: Text) {
        if lock(&self.unreadable_files).insert(file.to_owned()) {
            warn(&notice.for_terminal());
            self.first_unreadable.get_or_init(|| notice);
        }
    }

    /// The first write that failed, or else the first stored file that could not be read.
    pub(crate) fn failure(&self) -> Option<&Text> {
        self.failure.get().or(self.first_unreadable.get())
    }

    /// Writes the first-run files, none over an existing one. Says whether this was the first run.
    pub(crate) fn prepare(&self) -> io::Result<bool> {
        let marker = self.file(".first-run-done");
        if disk::exists(&marker) {
            return Ok(false);
        }
        private::create_folder(&self.path)?;
        let write_new = |file: &str, text: &str| match File::create_new(file) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            created => created?.write_all(text.as_bytes()).map(|()| true),
        };
        // A comment, so that the template is no rule.
        let template = messages::config::rules_template().both();
        write_new(&self.rules_file(), &format!("<!--\n{template}\n-->\n"))?;
        let notice = messages::config::install_notice(self.rules_file()).both();
        write_new(&self.file("INSTALL-NOTICE.txt"), &format!("{notice}\n"))?;
        write_new(&marker, "")
    }
}
