//! The arguments of `changes`, `undo`, `rewind` and `redo` that `/guard` and the command line
//! share. The comments on the fields are the command line's help.

use std::num::ParseIntError;

use super::changes::followed_path;
use super::take_back::UndoCommand;
use crate::context::Context;
use crate::ledger::change::UndoKind;
use crate::ledger::undo::{Choices, Selection, SessionFilter};
use crate::messages::Text;
use crate::workspace::RealPath;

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
    /// Leave this file or folder as it is
    #[arg(long, value_name = "PATH")]
    skip: Vec<String>,
    /// Here, take back the changes that may not be the agent's too
    #[arg(long, value_name = "PATH")]
    also: Vec<String>,
    /// On a conflict here, keep your lines and take back the rest
    #[arg(long, value_name = "PATH")]
    keep_mine: Vec<String>,
    /// On a conflict here, copy your version and restore the file anyway
    #[arg(long, value_name = "PATH")]
    force: Vec<String>,
    /// Of its file, take back only this hunk. `undo PATH --dry-run` lists them
    #[arg(long, value_name = "ID")]
    hunk: Vec<String>,
    /// Do exactly what the preview with this token showed, or nothing. The GUI gives it
    #[arg(long, value_name = "TOKEN", hide = true)]
    shown: Option<String>,
}

/// What `rewind` and `redo` share, since both change all files or none.
#[derive(clap::Args)]
struct WholeArguments {
    /// Do the rest, even if a file has a conflict or lacks a copy
    #[arg(long)]
    partial: bool,
    #[command(flatten)]
    undo: UndoArguments,
}

#[derive(clap::Args)]
pub(crate) struct RedoArguments {
    /// Only these files and folders, each from the last rewind or undo that changed it
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    #[command(flatten)]
    whole: WholeArguments,
}

#[derive(clap::Args)]
pub(crate) struct RewindArguments {
    /// Take back this turn and all after it
    #[arg(long, value_name = "N", value_parser = turn_number)]
    to: Option<u64>,
    #[command(flatten)]
    whole: WholeArguments,
}

/// People write a turn as `3` or as `#3`.
pub(super) fn turn_number(typed: &str) -> Result<u64, ParseIntError> {
    typed.trim_start_matches('#').parse()
}

/// Here and below, relative paths start at the folder `from`.
fn paths(cx: &Context, from: &str, typed: &[String]) -> Result<Vec<RealPath>, Text> {
    typed.iter().map(|typed| followed_path(cx, from, typed)).collect()
}

impl ChangeFilter {
    pub(crate) fn selection(
        &self,
        cx: &Context,
        from: &str,
        sessions: SessionFilter,
    ) -> Result<Selection, Text> {
        let paths = paths(cx, from, &self.paths)?;
        Ok(Selection { sessions, calls: self.call.clone(), turn: None, paths })
    }
}

impl UndoArguments {
    pub(crate) fn command(
        &self,
        cx: &Context,
        from: &str,
        selection: Selection,
    ) -> Result<UndoCommand, Text> {
        let choices = Choices {
            skip: paths(cx, from, &self.skip)?,
            also: paths(cx, from, &self.also)?,
            keep_mine: paths(cx, from, &self.keep_mine)?,
            force: paths(cx, from, &self.force)?,
            hunks: self.hunk.clone(),
        };
        let (shown, is_dry_run) = (self.shown.clone(), self.dry_run);
        Ok(UndoCommand { selection, choices, shown, is_dry_run, ..UndoCommand::default() })
    }
}

impl RedoArguments {
    pub(crate) fn command(
        &self,
        cx: &Context,
        from: &str,
        sessions: SessionFilter,
    ) -> Result<UndoCommand, Text> {
        let paths = paths(cx, from, &self.paths)?;
        let selection = Selection { sessions, paths, ..Selection::default() };
        let undo = self.whole.undo.command(cx, from, selection)?;
        Ok(UndoCommand { kind: UndoKind::Redo, is_partial: self.whole.partial, ..undo })
    }
}

impl RewindArguments {
    pub(crate) fn command(
        &self,
        cx: &Context,
        from: &str,
        sessions: SessionFilter,
    ) -> Result<UndoCommand, Text> {
        let undo =
            self.whole.undo.command(cx, from, Selection { sessions, ..Selection::default() })?;
        let is_partial = self.whole.partial;
        Ok(UndoCommand { kind: UndoKind::Rewind, to: self.to, is_partial, ..undo })
    }
}
