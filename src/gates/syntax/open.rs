//! The syntax errors and merge markers that the agent has left, checked afresh.

use serde::{Deserialize, Serialize};

use super::{check_file, configured, messages as say};
use crate::check::damage;
use crate::gates::{CallContext, OpenedAt, ProblemQuery};
use crate::messages::Text;
use crate::sys::bounded::Bounded;
use crate::sys::runtime::blocking;
use crate::workspace::{RealPath, RelPath, disk};

const MAX_BYTES: usize = 2 << 20;

/// By file, when the agent broke it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    pub(super) broken: Bounded<RealPath, Broken, 128>,
    pub(super) conflicted: Bounded<RelPath, OpenedAt, 128>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Broken {
    pub since: OpenedAt,
    /// The errors that the file came with, by their messages.
    pub inherited: Vec<String>,
}

pub(super) async fn problems(cx: &CallContext, query: ProblemQuery) -> Vec<Text> {
    let (state, mut problems) = (cx.state.read(|state| state.syntax.clone()), Vec::new());
    let mut conflicted = Vec::new();
    for (name, _) in state.conflicted.iter().rev().filter(|(_, since)| query.takes(cx, **since)) {
        let file = cx.workspace.real.join(name);
        let bytes = blocking(|| disk::head(&file, MAX_BYTES)).await.unwrap_or_default();
        match damage::merge_markers(&bytes).first() {
            Some(line) => {
                problems.push(say::still_conflicted(name, line));
                conflicted.push(file);
            }
            None => {
                cx.state.update(|state| state.syntax.conflicted.pop(name));
            }
        }
    }
    for (file, broken) in state.broken.iter().rev() {
        // A scratch file outside the workspace is nobody's loss.
        if !query.takes(cx, broken.since)
            || conflicted.contains(file)
            || cx.workspace.relative(file).is_none()
        {
            continue;
        }
        let name = cx.workspace.show(file);
        if query == ProblemQuery::Status && configured(cx, file).is_some() && disk::is_file(file) {
            problems.push(say::still_unparsed(name));
            continue;
        }
        let verdict = check_file(cx, file, None).await;
        let mut inherited = broken.inherited.clone();
        let mut is_inherited = |message: &String| {
            inherited
                .iter()
                .position(|known| known == message)
                .map(|at| inherited.swap_remove(at))
                .is_some()
        };
        match verdict.errors().iter().find(|error| !is_inherited(&error.message)) {
            Some(error) if cx.project.hides(file) => {
                problems.push(say::still_unparsed(format!("{name}:{}", error.line)));
            }
            Some(error) => problems
                .push(say::still_unparsed(error.heading(name).lines().next().unwrap_or_default())),
            None => {
                cx.state.update(|state| state.syntax.broken.pop(file));
            }
        }
    }
    problems
}
