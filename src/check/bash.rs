//! bash. The parser rejects a few valid forms, so an error counts only when `bash -n` agrees, where
//! there is a bash.

use std::time::Duration;

use super::{Diagnostic, Verdict};
use crate::effects::bash::parse::{self, Rejected};
use crate::messages;
use crate::sys::parse_guard::{self, LimitExceeded, Limits};
use crate::sys::process::{Children, Job};
use crate::sys::text::pattern;

pub(super) async fn check(children: &Children, text: &str) -> Result<Verdict, LimitExceeded> {
    let text = text.replace("\r\n", "\n");
    let script = text.clone();
    let Some(FirstError { rejected, nested }) =
        parse_guard::run(Limits::HEAVY, text.len(), move || first_error(&script))?
    else {
        return Ok(Verdict::Ok);
    };
    let argv = ["bash", "-O", "extglob", "-n"].map(str::to_owned).into();
    let job = Job {
        argv,
        env: vec![("LC_ALL", "C".to_owned())],
        stdin: text.clone(),
        timeout: Duration::from_secs(10),
        ..Job::default()
    };
    let said = children.run(job).await.ok();
    let confirmed = said.as_ref().and_then(|said| {
        let mut lines = pattern!(r"(?m)line (\d+): (.*)$").captures_iter(&said.stderr);
        let found = lines.find(|found| !found[2].starts_with("warning"))?;
        Some((found[1].parse::<usize>().ok()?, found[2].to_owned()))
    });
    let last_line = text.trim_end().lines().count();
    let (line, message) = match (confirmed, &said) {
        (Some(error), _) => error,
        (None, Some(said)) if said.code == 0 => return Ok(Verdict::Ok),
        _ if nested || pattern!(r"\bselect\b|\(\(|\$\([^)]*\bcase\b").is_match(&text) => {
            return Ok(Verdict::Undecided(messages::syntax::unconfirmed("bash")));
        }
        _ => (rejected.at.map_or(last_line, |at| at.line), rejected.message),
    };
    let column = rejected.at.filter(|at| at.line == line).map_or(1, |at| at.column);
    Ok(Verdict::Errors(vec![Diagnostic::at(&text, line.min(last_line), column, &message)]))
}

struct FirstError {
    rejected: Rejected,
    /// It lies inside a `$( )`.
    nested: bool,
}

fn first_error(text: &str) -> Result<Option<FirstError>, LimitExceeded> {
    parse_guard::scan(text)?;
    if let Err(rejected) = parse::program(text)? {
        return Ok(Some(FirstError { rejected, nested: false }));
    }
    let mut nested = parse::substitutions(text)
        .into_iter()
        .filter_map(|script| parse::program(&script).ok()?.err());
    Ok(nested
        .next()
        .map(|rejected| FirstError { rejected: Rejected { at: None, ..rejected }, nested: true }))
}
