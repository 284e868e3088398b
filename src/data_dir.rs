//! The folder for the person's own rules and the audit log, and what the first run puts in it.

use std::fs::{DirBuilder, File};
use std::io::{self, Write};

use crate::messages;
use crate::workspace::{disk, path};

pub(crate) fn under(home: &str) -> String {
    path::child(home, "rule-guard")
}

pub(crate) fn rules_file(data_dir: &str) -> String {
    path::child(data_dir, "RULES.md")
}

pub(crate) fn create(data_dir: &str) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(data_dir)
}

/// Writes the first-run files, none over an existing one, and says whether this was the first run.
pub(crate) fn prepare(data_dir: &str) -> io::Result<bool> {
    let marker = path::child(data_dir, ".first-run-done");
    if disk::exists(&marker) {
        return Ok(false);
    }
    create(data_dir)?;
    let write_new = |file: &str, text: &str| match File::create_new(file) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        created => created?.write_all(text.as_bytes()).map(|()| true),
    };
    // A comment, so that the template is no rule.
    write_new(
        &rules_file(data_dir),
        &format!("<!--\n{}\n-->\n", messages::config::rules_template().both()),
    )?;
    write_new(
        &path::child(data_dir, "INSTALL-NOTICE.txt"),
        &(messages::config::install_notice(rules_file(data_dir)).both() + "\n"),
    )?;
    write_new(&marker, "")
}
