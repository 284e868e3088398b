//! Reads the stores in which each gate of release 0.2 kept its own problems.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Detail, FailingCheck, OffGoal, Problem, Problems, SyntaxErrors};
use crate::workspace::RealPath;

fn read<T: DeserializeOwned + Default>(value: Option<&Value>) -> T {
    value.and_then(|value| T::deserialize(value).ok()).unwrap_or_default()
}

/// The problems in a stored `state` that has no list of them yet.
pub(crate) fn upgrade(state: &Value) -> Problems {
    let store = |pointer| state.pointer(pointer).and_then(Value::as_object).into_iter().flatten();
    let opened = |detail, since| Problem::new(RealPath::default(), read(since), detail);
    let check = |id: &String| FailingCheck { id: id.clone(), inputs: None };
    let mut found = Vec::new();
    let mut add_for_each = |files, problem: Problem| {
        found.extend(read::<Vec<String>>(files).into_iter().map(|file| (file, problem.clone())));
    };
    for (id, files) in store("/critical/failing") {
        let since = state.pointer("/critical/failingSince").and_then(|since| since.get(id));
        add_for_each(Some(files), opened(Detail::CriticalCheck(check(id)), since));
    }
    for (id, due) in store("/critical/due") {
        let is_due = !read::<bool>(due.get("has_failed"));
        let problem = opened(Detail::FinishCheck(check(id)), due.get("since"));
        add_for_each(due.get("files"), Problem { is_due, ..problem });
    }
    for (file, pair) in store("/critical/unproved") {
        let detail = Detail::Unproved { before: read(pair.get(0)) };
        found.push((file.clone(), opened(detail, pair.get(1))));
    }
    for (file, pair) in store("/review/offGoal") {
        let detail = Detail::OffGoal(OffGoal::Call { after: read(pair.get(0)) });
        found.push((file.clone(), opened(detail, pair.get(1))));
    }
    for (file, watched) in store("/critical/watched") {
        let is_due = read(watched.get("isDue"));
        let has = |finding| watched.get(finding).is_some_and(Value::is_object);
        if is_due || ["weakening", "fault", "disagreement", "loss"].into_iter().any(has) {
            let problem = Problem { is_due, ..opened(Detail::Spec, watched.get("since")) };
            found.push((file.clone(), problem));
        }
    }
    for (file, since) in store("/syntax/conflicted") {
        found.push((file.clone(), opened(Detail::MergeMarker { content: None }, Some(since))));
    }
    for (file, _) in store("/reportedErrors").chain(store("/syntax/broken")) {
        let of_file = |pointer| state.pointer(pointer)?.get(file);
        let field = |name| of_file("/syntax/broken")?.get(name);
        let (errors, inherited) = (read(of_file("/reportedErrors")), read(field("inherited")));
        let detail = Detail::Syntax(SyntaxErrors { errors, inherited, ..SyntaxErrors::default() });
        found.push((file.clone(), opened(detail, field("since"))));
    }
    Problems { unplaced: found, ..Problems::default() }
}
