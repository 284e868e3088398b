//! The effects of a call, by what the table of host tools says of its tool.

use std::sync::Arc;

use serde_json::Value;

use super::analysis::{Analysis, Dialect};
use super::host_tools::{self, ToolKind};
use super::unset::{self, Unset};
use super::value::{Stream, Word};
use super::{Effects, Granted, Run, Why, other_tools, patch, programs};
use crate::sys::budget;
use crate::sys::call::Call;
use crate::sys::parse_guard::{self, LimitExceeded, Limits};
use crate::sys::text::pattern;
use crate::workspace::{RealPath, Workspace, expand_home, path};

const LOOKING_AT_THE_DESKTOP: &[&str] = &["screenshot", "controls", "windows", "focus", "move"];

/// Whether the agent wrote this script in an earlier call.
pub(crate) type IsOwnScript = Arc<dyn Fn(&RealPath) -> bool + Send + Sync>;

/// What the effects of a call depend on, beside the call.
pub(crate) struct Environment<'a> {
    pub workspace: &'a Workspace,
    /// Where a shell that lives on from earlier calls may stand.
    pub shell_dirs: Option<Vec<String>>,
    /// The variables that earlier calls have set in that shell.
    pub shell_variables: Vec<String>,
    /// Tools of other plugins that the person has named as writing their `file_path`.
    pub more_writers: &'a [String],
    pub is_own_script: IsOwnScript,
    pub granted: Vec<Granted>,
}

impl<'a> Environment<'a> {
    pub(crate) fn of(workspace: &'a Workspace) -> Self {
        Self {
            workspace,
            shell_dirs: None,
            shell_variables: Vec::new(),
            more_writers: &[],
            is_own_script: Arc::new(|_| false),
            granted: Vec::new(),
        }
    }
}

/// Names the shell that a call runs in, if that shell outlives the call.
pub(crate) fn long_lived_shell(call: &Call) -> Option<&str> {
    match host_tools::find(&call.tool).kind {
        ToolKind::SendToTerminal => call.text("sessionId"),
        ToolKind::Shell(_) if call.place.persistent_shell => Some(&call.tool),
        _ => None,
    }
}

pub(crate) fn of_call(call: &Call, environment: Environment<'_>) -> Effects {
    let workspace = environment.workspace;
    let cwd = workspace.absolute(&call.place.cwd);
    let kind = host_tools::find(&call.tool).kind;
    let (dialect, script) = match kind {
        ToolKind::Shell(dialect) => (dialect, call.text("command")),
        ToolKind::SendToTerminal if workspace.windows => (Dialect::PowerShell, call.text("text")),
        ToolKind::SendToTerminal => (Dialect::Bash, call.text("text")),
        ToolKind::RunCode if let Some(program) = call.text("code") => {
            return of_program(workspace, cwd, environment.is_own_script, program);
        }
        _ => {
            let mut analysis = Analysis::new(workspace, vec![cwd], environment.is_own_script);
            other_tool(&mut analysis, call, kind, environment.more_writers);
            return analysis.finish();
        }
    };
    let workdir = call.text("workdir").filter(|workdir| !workdir.is_empty());
    let Environment { shell_dirs, shell_variables, is_own_script, granted, .. } = environment;
    let mut unset = Unset::default();
    unset.inherited.extend(shell_variables);
    unset.is_in_doubt = shell_dirs.is_some() || call.place.remote;
    let dirs = match (shell_dirs, workdir) {
        // A shell that lives on ignores `workdir`.
        (Some(dirs), _) => dirs,
        (None, Some(workdir)) => vec![workspace.target(&cwd, &expand_home(workdir)).path],
        (None, None) => vec![cwd],
    };
    let mut effects = match script {
        Some(script) if granted.iter().any(|granted| granted.is_script(script, &dirs)) => {
            Effects { granted: vec![script.to_owned()], ..Effects::default() }
        }
        Some(script) => of_script(workspace, dirs, unset, is_own_script, granted, dialect, script),
        None => unread(&call.tool, None),
    };
    // A terminal may be running any program.
    if kind == ToolKind::SendToTerminal {
        effects.concerns.extend(unread(&call.tool, None).concerns);
    }
    effects.shell = true;
    effects.may_write_more = effects.has_side_effects();
    effects
}

fn of_script(
    workspace: &Workspace,
    dirs: Vec<String>,
    unset: Unset,
    is_own_script: IsOwnScript,
    granted: Vec<Granted>,
    dialect: Dialect,
    script: &str,
) -> Effects {
    let (workspace, text) = (workspace.clone(), script.to_owned());
    let follow = move |unset| {
        let mut analysis = Analysis::new(&workspace, dirs.clone(), is_own_script.clone());
        (analysis.granted, analysis.unset) = (&granted, unset);
        // A command that names no path may still look at the folder it starts in.
        if analysis.state.dirs != [workspace.root.as_str()] {
            analysis.part = analysis.state.dirs.join(" ");
            analysis.look_at(&Word::literal("."));
        }
        analysis.script(dialect, &text, &Stream::Nothing);
        let unset = std::mem::take(&mut analysis.unset);
        (analysis.finish(), unset)
    };
    let work = move || Ok(unset::follow_each_way(&unset, follow));
    let effects = parse_guard::run(Limits::HEAVY, script.len(), budget::shared_with(work));
    effects.unwrap_or_else(|exceeded| unread(script, Some(exceeded)))
}

/// The runs of a line that starts in an unknown folder, outside any workspace. A variable that
/// the line does not set stays as `$NAME`, so that the rest of its word can still be read.
pub(super) fn runs_of_line(dialect: Dialect, line: &str) -> Vec<Run> {
    let text = line.to_owned();
    let work = move || {
        let nowhere = Workspace::new("/nonexistent/workspace");
        let mut analysis = Analysis::new(&nowhere, Vec::new(), Arc::new(|_| false));
        for found in pattern!(r"\$\{?([A-Za-z0-9_]+)").captures_iter(&text) {
            let (_, [name]) = found.extract();
            let value = vec![Word::literal(format!("${name}"))];
            analysis.state.variables.insert(name.to_owned(), value);
        }
        analysis.script(dialect, &text, &Stream::Nothing);
        Ok(analysis.effects.runs)
    };
    parse_guard::run(Limits::HEAVY, line.len(), work).unwrap_or_default()
}

fn of_program(
    workspace: &Workspace,
    cwd: String,
    is_own_script: IsOwnScript,
    program: &str,
) -> Effects {
    let (workspace, text) = (workspace.clone(), program.to_owned());
    let work = move || {
        let mut analysis = Analysis::new(&workspace, vec![cwd], is_own_script);
        analysis.follow_program(&text);
        Ok(analysis.finish())
    };
    let followed = parse_guard::run(Limits::SOURCE, program.len(), budget::shared_with(work));
    let effects = followed.unwrap_or_else(|exceeded| unread("run_code", Some(exceeded)));
    Effects { may_write_more: effects.has_side_effects(), ..effects }
}

fn unread(part: &str, exceeded: Option<LimitExceeded>) -> Effects {
    let concern =
        super::Concern { why: Why::Opaque, part: crate::sys::text::cut(part, 160).into_owned() };
    Effects { concerns: vec![concern], exceeded, ..Effects::default() }
}

fn other_tool(analysis: &mut Analysis, call: &Call, kind: ToolKind, more_writers: &[String]) {
    let tool = call.tool.as_str();
    analysis.part =
        format!("{tool} {}", crate::sys::text::cut(call.file().unwrap_or_default(), 200));
    let read = |analysis: &mut Analysis, typed: &str| {
        analysis.read(&Word::literal(typed));
        if typed.starts_with('~') {
            analysis.read(&Word::literal(expand_home(typed)));
        }
    };
    let write = |analysis: &mut Analysis, typed: Option<&str>| {
        analysis.write_file(&typed.map_or_else(Word::unknown, Word::literal));
    };
    let folder = call.text("path").unwrap_or(".");
    match kind {
        ToolKind::Read => read(analysis, call.file().unwrap_or(".")),
        ToolKind::Editor if call.text("command") == Some("view") => read(analysis, folder),
        ToolKind::Editor => write(analysis, call.text("path")),
        ToolKind::Write | ToolKind::Edit => write(analysis, call.file()),
        ToolKind::Search => {
            read(analysis, folder);
            if let Some(filter) = call.text("include") {
                analysis.use_file(filter);
                for files in programs::searched_by_tool(folder, filter) {
                    analysis.mention(&files);
                }
            }
        }
        ToolKind::List => {
            analysis.look_at(&Word::literal(expand_home(folder)));
            let pattern = call.text("pattern").unwrap_or_default();
            if pattern.starts_with('/') || pattern.contains("..") || path::has_drive(pattern) {
                let joined = path::join(folder, pattern, analysis.workspace.windows);
                analysis.look_at(&Word::pattern(joined));
            }
        }
        ToolKind::ChangeFolder => {
            if let Some(folder) = call.text("cd") {
                analysis.look_at(&Word::literal(expand_home(folder)));
            }
        }
        ToolKind::CheckFiles => {
            let files = call.text("path").unwrap_or_default().split(',').map(str::trim);
            for file in files.filter(|file| !file.is_empty()) {
                read(analysis, file);
            }
        }
        ToolKind::Patch => {
            let values = call.arguments.as_object().into_iter().flat_map(|fields| fields.values());
            let texts: Vec<_> = values.chain([&call.arguments]).filter_map(Value::as_str).collect();
            patch::follow(analysis, &texts.join("\n"), 1);
        }
        ToolKind::OpenTerminal => {
            analysis.note(Why::Changes);
            if let Some(folder) = call.text("cwd") {
                analysis.change_dir(&Word::literal(folder));
            }
        }
        ToolKind::Document if other_tools::only_reads_document(tool, &call.arguments) => {
            other_tools::follow(analysis, tool, &call.arguments, false);
        }
        ToolKind::ReadResource => {
            analysis.note(Why::Network);
            other_tools::follow(analysis, tool, &call.arguments, false);
        }
        ToolKind::ManagePlugins
            if call.text("action").is_some_and(|is| is.starts_with("list_")) => {}
        ToolKind::Fetch => analysis.note(Why::Network),
        ToolKind::Control | ToolKind::CloseTerminal | ToolKind::ManagePlugins => {
            analysis.note(Why::Changes);
        }
        ToolKind::Delegate => analysis.note(Why::Opaque),
        ToolKind::Bookkeeping | ToolKind::Poll | ToolKind::AskQuestion | ToolKind::AskApproval => {}
        ToolKind::Unknown if only_looks(call) => {}
        ToolKind::Unknown
        | ToolKind::Document
        | ToolKind::RunCode
        | ToolKind::Shell(_)
        | ToolKind::SendToTerminal => {
            analysis.note(Why::Opaque);
            analysis.effects.may_write_more = true;
            other_tools::follow(analysis, tool, &call.arguments, more_writers.contains(&call.tool));
        }
    }
}

/// A desktop call whose every action only looks.
fn only_looks(call: &Call) -> bool {
    let name = |action: &'_ Value| {
        action
            .as_str()
            .or_else(|| action.get("action").or(action.get("type"))?.as_str())
            .map(str::to_owned)
    };
    let mut actions: Vec<_> = call.arguments.get("action").into_iter().map(name).collect();
    for list in ["actions", "steps"].iter().filter_map(|key| call.arguments.get(key)) {
        actions.extend(list.as_array().map_or(vec![None], |list| list.iter().map(name).collect()));
    }
    let desktop = call.tool.starts_with("desktop") || call.tool.starts_with("computer");
    desktop
        && !actions.is_empty()
        && actions.iter().all(|action| {
            action.as_ref().is_some_and(|name| LOOKING_AT_THE_DESKTOP.contains(&name.as_str()))
        })
}

/// The text that a file tool would leave in a file that now holds `current`.
pub(crate) fn proposed_text(call: &Call, current: &str) -> Option<String> {
    let replace = |old: &str, new: &str| {
        // The host matches an edit whatever the file's line ends are.
        let [current, old, new] = [current, old, new].map(|text| text.replace("\r\n", "\n"));
        let everywhere = call.arguments.get("replace_all") == Some(&Value::Bool(true));
        (!old.is_empty() && (everywhere || current.matches(&old).count() == 1))
            .then(|| current.replace(&old, &new))
    };
    match (host_tools::find(&call.tool).kind, call.text("command")) {
        (ToolKind::Write, _) => call.text("content").map(str::to_owned),
        (ToolKind::Edit, _) => replace(call.text("old_string")?, call.text("new_string")?),
        (ToolKind::Editor, Some("create")) => call.text("file_text").map(str::to_owned),
        (ToolKind::Editor, Some("str_replace")) => {
            replace(call.text("old_str")?, call.text("new_str").unwrap_or_default())
        }
        (ToolKind::Editor, Some("insert")) => {
            let mut lines: Vec<_> = current.split('\n').collect();
            let at = usize::try_from(call.arguments.get("insert_line")?.as_u64()?)
                .ok()
                .filter(|at| *at <= lines.len())?;
            lines.insert(at, call.text("new_str")?);
            Some(lines.join("\n"))
        }
        _ => None,
    }
}
