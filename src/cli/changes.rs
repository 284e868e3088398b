//! `changes`: what agents' calls have changed in a workspace, by turn and call.

use super::output::Output;
use super::{Invocation, Outcome, ProjectOptions, absolute};
use crate::app::arguments::ChangeFilter;
use crate::app::change_list::{self, ListedTurn};
use crate::app::view::View;
use crate::context::Context;
use crate::ledger::undo::{Selection, SessionFilter};
use crate::sys::call::Place;
use crate::workspace::disk;

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    changes: WorkspaceChanges,
    /// Show each change as a unified diff
    #[arg(long)]
    diff: bool,
}

/// Which of a workspace's changes a command is about.
#[derive(clap::Args)]
pub(super) struct WorkspaceChanges {
    #[command(flatten)]
    filter: ChangeFilter,
    /// Only conversations whose id contains this
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    #[command(flatten)]
    scope: ProjectOptions,
}

impl WorkspaceChanges {
    pub(super) async fn context(&self, setting: &Invocation) -> Result<Context, String> {
        let scope = self.scope.nearest(setting)?;
        // The newest conversation knows what the ledger could not follow.
        let root = scope.conversation(setting, None)?;
        match scope.builder(setting)?.stored(Place { root, ..scope.place() }).await {
            Ok(cx) => Ok(cx),
            Err(_) => scope.context(setting).await,
        }
    }

    /// Paths are from the current folder, or from the workspace when that is elsewhere.
    pub(super) fn selection(&self, cx: &Context) -> Result<Selection, String> {
        let here = disk::resolve(&absolute("."));
        let from =
            if cx.workspace.real.name_of(&here).is_some() { &here } else { &cx.workspace.real };
        let sessions = self.session.clone().map_or(SessionFilter::All, SessionFilter::Like);
        self.filter.selection(cx, from, sessions).map_err(|why| why.for_terminal())
    }
}

pub(super) async fn run(options: &Options, output: &Output, setting: &Invocation) -> Outcome {
    let cx = options.changes.context(setting).await?;
    let view = View::in_terminal(&cx);
    let turns = change_list::of(view, &options.changes.selection(&cx)?, options.diff);
    if output.json {
        for change in turns.iter().flat_map(ListedTurn::changes) {
            output.value(change);
        }
    } else {
        for (tone, line) in change_list::lines(view, &turns) {
            output.line(tone, &line);
        }
    }
    Ok(false)
}
