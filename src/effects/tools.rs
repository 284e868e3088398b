//! The effects of the host's tools. A new tool is taught here.

use serde_json::Value;

use super::analysis::{Analysis, Dialect, Halt};
use super::value::{Stream, Word};
use super::{Effects, Why, patch};
use crate::call::Call;
use crate::parse_guard::{self, Limits, Tripped};
use crate::runtime::blocking;
use crate::workspace::{Workspace, expand_home, path};

pub(crate) const FILE_WRITERS: [&str; 4] = ["write", "edit", "str_replace_editor", "apply_patch"];
#[rustfmt::skip]
const BOOKKEEPING: &[&str] = &[
    "list_agents", "job_list", "job_output", "get_goal", "todo_write", "ask_user_question", "skill",
    "exit_plan_mode", "strict_gate_status", "terminal_read", "terminal_list", "schedule_list",
];
#[rustfmt::skip]
const CHANGING: &[&str] = &[
    "create_goal", "update_goal", "job_kill", "interrupt_agent", "send_message", "terminal_signal",
    "terminal_close", "schedule_create", "schedule_update", "schedule_delete",
];
const LOOKING_AT_THE_DESKTOP: &[&str] = &["screenshot", "controls", "windows", "focus", "move"];

/// What the effects of a call depend on, beside the call.
pub(crate) struct Scene<'a> {
    pub workspace: &'a Workspace,
    /// Where a shell that lives on from earlier calls may stand.
    pub shell_dirs: Option<Vec<String>>,
    /// Tools of other plugins that the person has named as writing their `file_path`.
    pub more_writers: &'a [String],
}

pub(crate) async fn of_call(call: &Call, scene: Scene<'_>) -> Effects {
    let workspace = scene.workspace;
    let cwd = workspace.absolute(&call.place.cwd);
    let (dialect, script) = match call.tool.as_str() {
        "bash" => (Dialect::Bash, call.text("command")),
        "pwsh" | "powershell" => (Dialect::PowerShell, call.text("command")),
        "terminal_send" => {
            (if workspace.windows { Dialect::PowerShell } else { Dialect::Bash }, call.text("text"))
        }
        _ => {
            let follow = |on_worker| {
                let mut analysis = Analysis::new(workspace, vec![cwd.clone()], on_worker);
                other_tool(&mut analysis, call, scene.more_writers);
                conclude(analysis)
            };
            return match follow(false) {
                Some(effects) => effects,
                None => blocking(|| follow(true)).await.unwrap_or_default(),
            };
        }
    };
    let mut dirs = scene.shell_dirs.unwrap_or_else(|| vec![cwd.clone()]);
    if let Some(workdir) = call.text("workdir").filter(|workdir| !workdir.is_empty()) {
        dirs = vec![workspace.target(&cwd, &expand_home(workdir)).path];
    }
    let mut effects = match script {
        Some(script) => of_script(workspace, dirs, dialect, script).await,
        None => unread(&call.tool, None),
    };
    effects.shell = true;
    // A terminal may be running any program.
    if call.tool == "terminal_send" {
        effects.concerns.extend(unread(&call.tool, None).concerns);
    }
    effects
}

async fn of_script(
    workspace: &Workspace,
    dirs: Vec<String>,
    dialect: Dialect,
    script: &str,
) -> Effects {
    let follow = move |workspace: &Workspace, dirs, script: &str, on_worker| {
        let mut analysis = Analysis::new(workspace, dirs, on_worker);
        // A command that names no path may still look at the folder it starts in.
        if analysis.state.dirs != [workspace.root.as_str()] {
            analysis.part = analysis.state.dirs.join(" ");
            analysis.read_here();
        }
        analysis.script(dialect, script, &Stream::Nothing);
        conclude(analysis)
    };
    let effects =
        match parse_guard::catch(|| follow(workspace, dirs.clone(), script, false)).transpose() {
            Some(done) => done,
            None => {
                let (workspace, text) = (workspace.clone(), script.to_owned());
                let work = move || follow(&workspace, dirs, &text, true).ok_or(Tripped::Crashed);
                parse_guard::run(Limits::HEAVY, script.len(), work).await
            }
        };
    effects.unwrap_or_else(|tripped| unread(script, Some(tripped)))
}

/// `None` when the work must be done again on a worker.
fn conclude(mut analysis: Analysis) -> Option<Effects> {
    match analysis.halt {
        Some(Halt::NeedsWorker) => return None,
        Some(Halt::Tripped(tripped)) => {
            analysis.effects.tripped = Some(tripped);
            analysis.note(Why::Opaque);
        }
        None => {}
    }
    Some(analysis.finish())
}

fn unread(part: &str, tripped: Option<Tripped>) -> Effects {
    let concern =
        super::Concern { why: Why::Opaque, part: crate::text::cut(part, 160).into_owned() };
    Effects { concerns: vec![concern], tripped, ..Effects::default() }
}

fn other_tool(analysis: &mut Analysis, call: &Call, more_writers: &[String]) {
    let tool = call.tool.as_str();
    analysis.part = format!("{tool} {}", crate::text::cut(call.file().unwrap_or_default(), 200));
    let file = call.file().map(Word::literal);
    let read = |analysis: &mut Analysis, typed: &str| {
        analysis.read(&Word::literal(typed));
        if typed.starts_with('~') {
            analysis.read(&Word::literal(expand_home(typed)));
        }
    };
    match tool {
        "read" | "read_image" | "lsp" => read(analysis, call.file().unwrap_or(".")),
        "str_replace_editor" if call.text("command") == Some("view") => {
            read(analysis, call.text("path").unwrap_or("."))
        }
        "str_replace_editor" => {
            analysis.write_file(&call.text("path").map_or_else(Word::unknown, Word::literal))
        }
        "grep" | "glob" => {
            let folder = call.text("path").unwrap_or(".");
            read(analysis, folder);
            if let Some(pattern) = call.text("pattern").filter(|pattern| {
                tool == "glob"
                    && (pattern.starts_with('/')
                        || pattern.contains("..")
                        || path::has_drive(pattern))
            }) {
                analysis.read(&Word::pattern(path::join(
                    folder,
                    pattern,
                    analysis.workspace.windows,
                )));
            }
            if let Some(filter) = call.text("include") {
                analysis.read_matching(&Word::literal(filter));
            }
        }
        "working_directory" => {
            if let Some(folder) = call.text("cd") {
                read(analysis, folder);
            }
        }
        "strict_check" => {
            let paths = call.text("path").unwrap_or_default().split(',').map(str::trim);
            for path in paths.filter(|path| !path.is_empty()) {
                read(analysis, path);
            }
        }
        "apply_patch" => {
            let texts =
                call.arguments.as_object().into_iter().flat_map(|arguments| arguments.values());
            let texts: Vec<_> = texts.chain([&call.arguments]).filter_map(Value::as_str).collect();
            if texts.iter().map(|text| text.len()).sum::<usize>() < 32 << 10
                || analysis.may_be_slow()
            {
                patch::follow(analysis, &texts.join("\n"), 1);
            }
        }
        "write" | "edit" => analysis.write_file(&file.unwrap_or_else(Word::unknown)),
        "terminal_open" => {
            analysis.note(Why::Changes);
            if let Some(folder) = call.text("cwd") {
                analysis.change_dir(&Word::literal(folder));
            }
        }
        "web_search" | "web_fetch" => analysis.note(Why::Network),
        _ if BOOKKEEPING.contains(&tool) || only_looks(call) => {}
        _ if CHANGING.contains(&tool) => analysis.note(Why::Changes),
        _ => {
            analysis.note(Why::Opaque);
            match file {
                Some(file) if more_writers.iter().any(|writer| writer == tool) => {
                    analysis.write_file(&file)
                }
                Some(file) => analysis.mention(&file),
                None => {}
            }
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
    match (call.tool.as_str(), call.text("command")) {
        ("write", _) => call.text("content").map(str::to_owned),
        ("edit", _) => replace(call.text("old_string")?, call.text("new_string")?),
        ("str_replace_editor", Some("create")) => call.text("file_text").map(str::to_owned),
        ("str_replace_editor", Some("str_replace")) => {
            replace(call.text("old_str")?, call.text("new_str").unwrap_or_default())
        }
        ("str_replace_editor", Some("insert")) => {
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
