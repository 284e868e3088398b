//! Reads the stores in which each gate of release 0.2 kept its own problems.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Problem, ProblemKind, Problems};
use crate::workspace::RealPath;

fn read<T: DeserializeOwned + Default>(value: Option<&Value>) -> T {
    value.and_then(|value| T::deserialize(value).ok()).unwrap_or_default()
}

/// The problems in a stored `state` that has no list of them yet.
pub(crate) fn upgrade(state: &Value) -> Problems {
    let store = |pointer| state.pointer(pointer).and_then(Value::as_object).into_iter().flatten();
    let opened = |kind, since| Problem::new(kind, RealPath::default(), read(since));
    let mut found = Vec::new();
    let mut add_check = |check: &String, files, problem: Problem| {
        let problem = Problem { check: check.clone(), ..problem };
        found.extend(read::<Vec<String>>(files).into_iter().map(|file| (file, problem.clone())));
    };
    for (check, files) in store("/critical/failing") {
        let since = state.pointer("/critical/failingSince").and_then(|since| since.get(check));
        add_check(check, Some(files), opened(ProblemKind::CriticalCheck, since));
    }
    for (check, due) in store("/critical/due") {
        let is_due = !read::<bool>(due.get("has_failed"));
        let problem = Problem { is_due, ..opened(ProblemKind::FinishCheck, due.get("since")) };
        add_check(check, due.get("files"), problem);
    }
    let with_content =
        [("/critical/unproved", ProblemKind::Unproved), ("/review/offGoal", ProblemKind::OffGoal)];
    for (pointer, kind) in with_content {
        for (file, pair) in store(pointer) {
            let baseline = read(pair.get(0));
            found.push((file.clone(), Problem { baseline, ..opened(kind, pair.get(1)) }));
        }
    }
    for (file, watched) in store("/critical/watched") {
        let is_due = read(watched.get("isDue"));
        let has = |finding| watched.get(finding).is_some_and(Value::is_object);
        if is_due || ["weakening", "fault", "disagreement", "loss"].into_iter().any(has) {
            let problem = Problem { is_due, ..opened(ProblemKind::Spec, watched.get("since")) };
            found.push((file.clone(), problem));
        }
    }
    for (file, since) in store("/syntax/conflicted") {
        found.push((file.clone(), opened(ProblemKind::MergeMarker, Some(since))));
    }
    for (file, _) in store("/reportedErrors").chain(store("/syntax/broken")) {
        let of_file = |pointer| state.pointer(pointer)?.get(file);
        let field = |name| of_file("/syntax/broken")?.get(name);
        let (errors, inherited) = (read(of_file("/reportedErrors")), read(field("inherited")));
        let problem = Problem { errors, inherited, ..opened(ProblemKind::Syntax, field("since")) };
        found.push((file.clone(), problem));
    }
    Problems { unplaced: found, ..Problems::default() }
}
