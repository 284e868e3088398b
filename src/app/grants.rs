//! `/guard allow` and `/guard revoke`. Each gives the lines of its answer.

use super::changes::followed_path;
use super::command::parse::{first_word, words};
use crate::context::Context;
use crate::effects::Granted;
use crate::effects::host_tools::{is_named_by, is_tool_pattern};
use crate::grants::lasting::{self, LastingGrant};
use crate::grants::{Grant, Scope};
use crate::journal::{Entry, Event};
use crate::messages::{Text, grants as say, ledger, overview};
use crate::project::spellings;
use crate::sys::text::{near_miss, some_of};
use crate::workspace::globs::{Globs, has_wildcard, is_rooted};
use crate::workspace::{disk, expand_home, path};

const MAX_GRANTS: usize = 100;
const MAX_NAMED: usize = 20;

pub(super) struct InForce {
    pub text: Text,
    /// The words after `/guard` that end this grant alone.
    pub revoke: String,
}

impl InForce {
    fn new(text: Text, typed: &str) -> Self {
        Self { text, revoke: format!("revoke {typed}") }
    }
}

pub(super) fn in_force(cx: &Context) -> Vec<InForce> {
    let own = |scope: &Scope| InForce::new(say::allowed(scope.describe()), &scope.typed());
    cx.grants.scopes.iter().map(own).chain(lasting_in_force(cx)).collect()
}

pub(super) fn lasting_in_force(cx: &Context) -> impl Iterator<Item = InForce> {
    let typed = |grant: &LastingGrant| format!("always run {}", grant.command.line);
    lasting::all(cx).into_iter().map(move |grant| InForce::new(grant.listed(cx), &typed(&grant)))
}

pub(super) fn list(cx: &Context) -> Vec<Text> {
    in_force(cx).into_iter().map(|grant| grant.text).collect()
}

/// Gives what is allowed from now on.
pub(super) fn allow(cx: &Context, typed: &str) -> Result<Vec<Text>, Text> {
    if let Some(rest) = after_word("always", typed) {
        let line = after_word("run", rest).ok_or_else(say::needs_run)?;
        let command = command(cx, line)?;
        let what = lasting::describe(&command.line);
        lasting::give(cx, command).map_err(say::not_stored)?;
        return Ok(vec![record(cx, Event::Granted, what, None)]);
    }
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
    Ok(scopes.iter().map(|one| record(cx, Event::Granted, one.describe(), Some(one))).collect())
}

/// With nothing typed it ends this conversation's grants, and with `all` the lasting ones too.
/// Gives those that it ended.
pub(super) fn revoke(cx: &Context, typed: &str) -> Result<Vec<Text>, Text> {
    let is_all = typed.eq_ignore_ascii_case("all");
    let (always, run) = (after_word("always", typed), after_word("run", typed));
    let line = always.unwrap_or(typed);
    let line = unquoted(after_word("run", line).unwrap_or(line));
    let named = read(cx, typed).unwrap_or_default();
    let mut scopes = cx.grants.scopes.clone();
    scopes.retain(|scope| match scope {
        _ if is_all || typed.is_empty() || scope.typed() == typed => true,
        _ if always.is_some() => false,
        Scope::Run(granted) => granted.line == line,
        Scope::Path(other) | Scope::Call(other) => named.contains(scope) || other == line,
    });
    // `run` is how a conversation's grant is typed, so it spares a lasting one beside that.
    let spares_lasting = run.is_some() && !scopes.is_empty();
    cx.state.update(|state| state.grants.retain(|grant| !scopes.contains(&grant.scope)));
    let mut ended: Vec<_> =
        scopes.iter().map(|one| record(cx, Event::Revoked, one.describe(), Some(one))).collect();
    let is_meant = |one: &&LastingGrant| is_all || (one.command.line == line && !spares_lasting);
    for grant in lasting::all(cx).iter().filter(is_meant) {
        grant.revoke(cx).map_err(say::not_stored)?;
        ended.push(record(cx, Event::Revoked, lasting::describe(&grant.command.line), None));
    }
    if ended.is_empty() && !is_all && !typed.is_empty() {
        Err(say::no_such(typed))
    } else {
        Ok(ended)
    }
}

/// The rest of `typed`, if its first word is `word`.
fn after_word<'a>(word: &str, typed: &'a str) -> Option<&'a str> {
    let (first, rest) = first_word(typed);
    (first == word).then_some(rest)
}

/// Logs that `what` was granted or revoked, and gives it back.
fn record(cx: &Context, event: Event, what: Text, scope: Option<&Scope>) -> Text {
    let paths = match scope {
        Some(Scope::Path(glob)) => vec![glob.clone()],
        _ => Vec::new(),
    };
    cx.record(Entry { paths, reason: cx.say(&what), ..cx.plain_entry(event) });
    what
}

fn command(cx: &Context, typed: &str) -> Result<Granted, Text> {
    match unquoted(typed) {
        "" | "..." => Err(say::needs_command()),
        line if let Some(why) = why_dead(cx, line) => Err(why),
        line => Ok(Granted { line: line.to_owned(), folder: cx.workspace.absolute(&cx.place.cwd) }),
    }
}

/// Why a `run` grant for `line` could match no call.
fn why_dead(cx: &Context, line: &str) -> Option<Text> {
    // A server or its tool is easily named without the prefix that dsh gives it.
    let is_meant = |tool: &&String| {
        tool.strip_prefix("mcp__").is_some_and(|name| name.split("__").any(|part| part == line))
    };
    let meant: Vec<_> = cx.place.tools.keys().filter(is_meant).collect();
    let is_itself = || cx.place.tools.contains_key(line) || which::which(line).is_ok();
    if !meant.is_empty() && !is_itself() {
        return Some(say::no_such_tool(line, say::mcp_tools(some_of(&meant, MAX_NAMED))));
    }
    let Some(glob) = spellings::tool(line) else {
        // Unlike a rule, a grant takes no wildcard in a command.
        let (program, _) = first_word(line);
        let is_pattern = (program.contains('*') && !program.contains('=')) || line.ends_with(":*");
        return (is_pattern || spellings::names_a_tool(line)).then(|| say::matches_nothing(line));
    };
    let tools = cx.place.tools.keys();
    let is_no_program = is_tool_pattern(line) || has_wildcard(&glob);
    if !is_no_program || tools.len() == 0 || tools.clone().any(|tool| is_named_by(tool, line)) {
        return None;
    }
    let of_servers: Vec<_> = tools.filter(|tool| tool.starts_with("mcp__")).collect();
    let known = match of_servers.as_slice() {
        [] => say::no_mcp_tools(),
        names => say::mcp_tools(some_of(names, MAX_NAMED)),
    };
    Some(say::no_such_tool(line, known))
}

pub(super) fn read(cx: &Context, typed: &str) -> Result<Vec<Scope>, Text> {
    let (kind, rest) = first_word(typed);
    match kind.as_str() {
        "run" => Ok(vec![Scope::Run(command(cx, rest)?)]),
        "call" if Scope::is_fingerprint(rest) => Ok(vec![Scope::Call(rest.to_lowercase())]),
        "call" => Err(say::needs_fingerprint()),
        _ if kind.starts_with('-') || kind == "help" => Err(overview::help_allow()),
        _ if first_word(rest).0 == "run" && near_miss(&kind, ["always"]).is_some() => {
            Err(overview::did_you_mean(overview::unknown_argument(kind), format!("always {rest}")))
        }
        _ => Ok(paths(cx, typed)?.into_iter().map(Scope::Path).collect()),
    }
}

/// A sentence or a command must not pass for a list of files.
fn paths(cx: &Context, typed: &str) -> Result<Vec<String>, Text> {
    let is_known = |name: &str| {
        let was_named = |entry: &Entry| entry.paths.iter().any(|path| path == name);
        disk::exists(&cx.workspace.absolute(name))
            || cx.state.read(|state| state.history.decisions.iter().any(|entry| was_named(entry)))
    };
    // A folder such as `dist` may be made only by the write that is to be allowed.
    let is_in_rule = |name: &str| {
        let mut globs = cx.project.covers().flat_map(|cover| cover.globs.patterns());
        globs.any(|glob| glob.split('/').next() == Some(name))
    };
    let (words, mut globs) = (words(cx, typed)?, Vec::new());
    for word in &words {
        let mut name = word.trim_matches(['`', ',']).to_owned();
        if is_rooted(&name) || path::is_windows(&name) {
            let file = followed_path(cx, &cx.workspace.root, &expand_home(&name))?;
            name = cx
                .project
                .name_of(&file)
                .ok_or_else(|| ledger::outside_workspace(word))?
                .to_string();
        }
        let is_tool = || name.starts_with("mcp__") || cx.place.tools.contains_key(&name);
        let is_bare = !name.contains(['/', '.', '*', ',']);
        let is_quoted = typed.contains(&format!("'{name}'"));
        if is_known(&name) || (is_quoted && !is_bare) {
            globs.extend_from_slice(Globs::one_each(&[name])?.patterns());
        } else if matches!(&*typed.to_lowercase(), "all" | "everything" | "全部" | "所有") {
            return Err(say::all_of_what());
        } else if is_tool() || (is_bare && (words.len() > 1 || !is_in_rule(&name))) {
            return Err(say::not_a_path(name, typed));
        } else {
            globs.extend_from_slice(Globs::new(&[name])?.patterns());
        }
    }
    Ok(globs)
}

/// People put quotes round a whole command.
fn unquoted(command: &str) -> &str {
    let within = |quote: char| {
        command.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote))
    };
    ['`', '"', '\''].into_iter().find_map(within).unwrap_or(command).trim()
}
