//! What is for the person alone: a call that would speak for them goes to them.

use super::say;
use crate::config::ROWS;
use crate::context::CallContext;
use crate::effects::host_tools::{self, ToolKind};
use crate::effects::{Change, Why, Write};
use crate::messages::Text;
use crate::sys::text::pattern;
use crate::workspace::{Reach, disk, path};

/// Of a script that the agent wrote, this much is searched.
const SCRIPT_BYTES: usize = 64 << 10;

/// What the call would do in the person's name.
pub(crate) fn reason(cx: &CallContext) -> Option<Text> {
    cx.facts.user_only.get_or_init(|| find_reason(cx)).clone()
}

fn find_reason(cx: &CallContext) -> Option<Text> {
    match cx.effects.persons_command() {
        Some("trust") => Some(say::runs_trust()),
        Some("init") => Some(say::runs_init()),
        Some(command) => Some(say::runs_undo(command)),
        None if switches_guard(cx) => Some(say::switches_guard()),
        None if writes_data_dir(cx) => Some(say::writes_data(cx.services.data_dir.path())),
        None => addresses_gui(cx).then(say::addresses_gui),
    }
}

/// Whether it disables, removes or replaces this plugin, or one of its rows.
fn switches_guard(cx: &CallContext) -> bool {
    let is_ours = |name: &str| ROWS.iter().any(|row| name.contains(row));
    if host_tools::find(&cx.call.tool).kind == ToolKind::ManagePlugins {
        return cx.effects.has_side_effects() && cx.call.text("target").is_none_or(is_ours);
    }
    cx.effects.runs.iter().filter(|run| run.program == "dsh").any(|run| {
        let mut words = run.arguments.iter().flatten().map(String::as_str);
        words.any(|word| word == "plugin")
            && words.any(|word| matches!(word, "remove" | "rm" | "uninstall" | "un" | "add"))
            && words.any(is_ours)
    })
}

fn writes_data_dir(cx: &CallContext) -> bool {
    let (effects, data_dir) = (&cx.effects, &cx.services.data_dir);
    // The shell's `DSH_HOME` is not followed, so such a path is known only by its text.
    let by_variable = pattern!(r#"DSH_HOME[}%"']*[/\\]rule-guard([^\s"']*)"#);
    let mut unknown = effects.concerns.iter().filter(|concern| concern.why == Why::WritesUnknown);
    let is_named =
        |part| by_variable.captures_iter(part).any(|found| !found[1].ends_with("RULES.md"));
    if unknown.any(|concern| is_named(&concern.part)) {
        return true;
    }
    if effects.writes.is_empty() {
        return false;
    }
    let (folder, folds_case) = (disk::resolve(data_dir.path()), cx.workspace.folds_case());
    let reaches = |write: &Write| {
        cx.workspace.resolved(&write.target).any(|file| {
            match path::relative(&folder, &file, folds_case) {
                Some("") => write.change != Change::Folder,
                Some(name) => name != "RULES.md",
                None => {
                    (write.change, write.target.reach) == (Change::Removal, Reach::Tree)
                        && write.target.set.is_none()
                        && path::relative(&file, &folder, folds_case).is_some()
                }
            }
        })
    };
    effects.writes.iter().any(reaches)
}

fn addresses_gui(cx: &CallContext) -> bool {
    let (call, effects) = (&cx.call, &cx.effects);
    let may_connect = [Why::Network, Why::Opaque, Why::Invisible]
        .iter()
        .any(|why| effects.concern(*why).is_some());
    if !may_connect || host_tools::find(&call.tool).writes_files() {
        return false;
    }
    let variable = pattern!(r#"(?:\$\{?|%|(?i-u:env)[:.(\["' ]+|environ[.a-z(\["']+)DSH_WEB_URL"#);
    let address = pattern!(r"(?:(?i-u:localhost)|127\.[0-9.]+|0\.0\.0\.0|\[::1?\])[:/ ]([0-9]+)");
    let names_it = |text: &str| {
        let mut ports = address.captures_iter(text).filter_map(|found| found[1].parse().ok());
        variable.is_match(text) || ports.any(|port| Some(port) == call.place.web_port)
    };
    let fields =
        call.arguments.as_object().into_iter().flatten().filter(|(key, _)| *key != "description");
    let is_own =
        |file: &&String| cx.state.read(|state| state.own_scripts.contains(&disk::resolve(file)));
    let mut scripts = effects
        .scripts
        .iter()
        .filter(is_own)
        .filter_map(|file| disk::head(file, SCRIPT_BYTES).ok());
    fields.filter_map(|(_, field)| field.as_str()).any(names_it)
        || scripts.any(|bytes| names_it(&String::from_utf8_lossy(&bytes)))
}
