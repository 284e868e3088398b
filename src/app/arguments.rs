//! The arguments of `changes`, `undo`, `rewind` and `redo` that `/guard` and the command line
//! share. The comments on the fields are the command line's help.

use std::num::ParseIntError;

use super::changes::followed_path;
use super::take_back::UndoCommand;
use crate::context::Context;
use crate::ledger::change::UndoKind;
use crate::ledger::undo::{Selection, SessionFilter};
use crate::messages::Text;

#[derive(clap::Args)]
pub(crate) struct ChangeFilter {
    /// Only these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Only this call; may be given several times
    #[arg(long, value_name = "ID")]
    call: Vec<String>,
}

#[derive(clap::Args)]
pub(crate) struct UndoArguments {
    /// Say what would be put back, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
pub(crate) struct RedoArguments {
    /// Do the rest, even if a file has a conflict or lacks a copy
    #[arg(long)]
    partial: bool,
    #[command(flatten)]
    undo: UndoArguments,
}

#[derive(clap::Args)]
pub(crate) struct RewindArguments {
    /// Take back this turn and all after it
    #[arg(long, value_name = "N", value_parser = turn_number)]
    to: Option<u64>,
    #[command(flatten)]
    redo: RedoArguments,
}

/// People write a turn as `3` or as `#3`.
pub(super) fn turn_number(typed: &str) -> Result<u64, ParseIntError> {
    typed.trim_start_matches('#').parse()
}

impl ChangeFilter {
    /// Relative paths start at the folder `from`.
    pub(crate) fn selection(
        &self,
        cx: &Context,
        from: &str,
        sessions: SessionFilter,
    ) -> Result<Selection, Text> {
        let paths = self.paths.iter().map(|typed| followed_path(cx, from, typed));
        let paths = paths.collect::<Result<_, _>>()?;
        Ok(Selection { sessions, calls: self.call.clone(), turn: None, paths })
    }
}

impl UndoArguments {
    pub(crate) fn command(&self, selection: Selection) -> UndoCommand {
        UndoCommand { selection, is_dry_run: self.dry_run, ..UndoCommand::default() }
    }
}

impl RedoArguments {
    pub(crate) fn command(&self, sessions: SessionFilter) -> UndoCommand {
        let undo = self.undo.command(Selection { sessions, ..Selection::default() });
        UndoCommand { kind: UndoKind::Redo, is_partial: self.partial, ..undo }
    }
}

impl RewindArguments {
    pub(crate) fn command(&self, sessions: SessionFilter) -> UndoCommand {
        UndoCommand { kind: UndoKind::Rewind, to: self.to, ..self.redo.command(sessions) }
    }
}
