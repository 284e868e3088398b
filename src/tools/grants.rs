//! `/guard allow` and `/guard revoke`.

use super::changes::followed_path;
use crate::effects::Granted;
use crate::gates::Context;
use crate::gates::grants::{Grant, Scope};
use crate::journal::{Entry, Event};
use crate::messages::{Text, grants as say, ledger};
use crate::workspace::globs::Globs;
use crate::workspace::path;

const MAX_GRANTS: usize = 100;

/// Gives what is allowed from now on.
pub(super) fn allow(cx: &Context, typed: &str) -> Result<Vec<Scope>, Text> {
    let (scopes, after_turn) = (read(cx, typed)?, cx.turn());
    let is_kept = |grant: &Grant| grant.is_in_force(&cx.root) && !scopes.contains(&grant.scope);
    cx.state.update(|state| {
        let kept = state.grants.iter().filter(|grant| is_kept(grant)).cloned();
        let given = scopes.iter().map(|scope| Grant { scope: scope.clone(), after_turn });
        let grants: Vec<_> = kept.chain(given).collect();
        if grants.len() > MAX_GRANTS {
            return Err(say::too_many(MAX_GRANTS));
        }
        state.grants = grants;
        Ok(())
    })?;
    record(cx, Event::Granted, &scopes);
    Ok(scopes)
}

/// With nothing typed, it ends them all. Gives those that it ended.
pub(super) fn revoke(cx: &Context, typed: &str) -> Result<Vec<Scope>, Text> {
    let mut ended = cx.grants.scopes.clone();
    if !typed.is_empty() {
        let meant: Vec<_> = read(cx, typed)?.iter().map(Scope::typed).collect();
        ended.retain(|scope| meant.contains(&scope.typed()));
        if ended.is_empty() {
            return Err(say::no_such(typed));
        }
    }
    cx.state.update(|state| state.grants.retain(|grant| !ended.contains(&grant.scope)));
    record(cx, Event::Revoked, &ended);
    Ok(ended)
}

fn record(cx: &Context, event: Event, scopes: &[Scope]) {
    for scope in scopes {
        let paths = match scope {
            Scope::Path(glob) => vec![glob.clone()],
            _ => Vec::new(),
        };
        let (session, reason) = (cx.place.session.clone(), cx.say(&scope.describe()));
        cx.record(Entry { session, paths, reason, ..Entry::now(event) });
    }
}

fn read(cx: &Context, typed: &str) -> Result<Vec<Scope>, Text> {
    let (kind, rest) = super::command::first_word(typed);
    match kind.as_str() {
        "run" if rest.is_empty() => Err(say::needs_command()),
        "run" => {
            let folder = cx.workspace.absolute(&cx.place.cwd);
            Ok(vec![Scope::Run(Granted { line: unquoted(rest).to_owned(), folder })])
        }
        "call" if Scope::is_fingerprint(rest) => Ok(vec![Scope::Call(rest.to_lowercase())]),
        "call" => Err(say::needs_fingerprint()),
        _ => {
            let relative = |word: String| {
                if !word.starts_with('/') && !path::is_windows(&word) {
                    return Ok(word);
                }
                let file = followed_path(cx, &cx.workspace.root, &word)?;
                let name = cx.project.name_of(&file).map(|name| name.to_string());
                name.ok_or_else(|| ledger::outside_workspace(&word))
            };
            let words = super::command::words(cx, typed)?.into_iter();
            let words = words.map(|word| word.trim_matches(['`', ',']).to_owned());
            let globs = Globs::new(&words.map(relative).collect::<Result<Vec<_>, _>>()?)?;
            Ok(globs.patterns().iter().cloned().map(Scope::Path).collect())
        }
    }
}

/// People put quotes round a whole command.
fn unquoted(command: &str) -> &str {
    let within = |quote: char| {
        command.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote))
    };
    ['`', '"', '\''].into_iter().find_map(within).unwrap_or(command).trim()
}
