//! Gathers from the disk what the reviewer must see: the rule files, and the scripts that the
//! action runs.

use super::prompt::{self, Material, Named, Prompt};
use super::say;
use crate::gates::Case;
use crate::messages::{self, Text};
use crate::sys::text::{cut, without_bom};
use crate::workspace::{Reach, disk, expand_home, path};

const FOLDER_RULES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
const MAX_RULE_FILE_BYTES: usize = 16 << 20;
const MAX_SCRIPTS: usize = 4;

/// Why there can be no review, and the way out.
pub(super) struct Unreviewable {
    pub cause: Text,
    pub fix: Text,
}

/// The files whose rules always apply, in order.
pub(crate) fn rule_files(case: &Case) -> Vec<String> {
    let project =
        FOLDER_RULES.into_iter().chain([".dsh/rules.md"]).map(|name| case.workspace.absolute(name));
    let configured = case
        .config
        .review
        .rules_files
        .iter()
        .map(|file| case.workspace.absolute(&expand_home(file)));
    project.chain([case.services.data_dir.rules_file()]).chain(configured).collect()
}

/// The rule files in the folders between the workspace and what the action touches.
fn nested_rule_files(case: &Case) -> Vec<String> {
    let cwd = case.workspace.absolute(&case.call.place.cwd);
    let written = case.effects.writes.iter().take(200).flat_map(|write| {
        case.workspace.resolved(&write.target).map(String::from).chain([write.target.path.clone()])
    });
    let places = written
        .chain(case.effects.scripts.iter().cloned())
        .chain(case.effects.ends_in.iter().filter(|_| case.effects.shell).cloned());
    let mut folders = std::collections::BTreeSet::new();
    for place in places.chain(case.effects.shell.then_some(cwd)) {
        let relative = case.workspace.relative(&place).filter(|relative| !relative.is_empty());
        folders.extend(
            std::iter::successors(relative, |folder| path::parent(folder))
                .map(|folder| case.workspace.absolute(folder)),
        );
    }
    folders.iter().flat_map(|folder| FOLDER_RULES.map(|name| path::child(folder, name))).collect()
}

/// One rule file as any editor saves it; empty when it does not exist.
pub(crate) fn read_rules(file: &str) -> Result<String, Text> {
    match disk::read_text(file, MAX_RULE_FILE_BYTES) {
        Ok(text) => {
            let lines = text
                .lines()
                .map(str::trim_end)
                .filter(|line| !line.is_empty())
                .collect::<Vec<_>>()
                .join("\n");
            let template = lines
                .strip_prefix("<!--")
                .filter(|_| path::name(file) == "RULES.md")
                .and_then(|rest| rest.split_once("-->"));
            Ok(template.map_or(lines.as_str(), |(_, rules)| rules.trim_start()).to_owned())
        }
        Err(error) if disk::is_missing(&error) => Ok(String::new()),
        Err(error) => Err(messages::limits::unreadable(file, error)),
    }
}

/// The rule files and guard config that the action writes.
fn guard_files(case: &Case, rule_files: &[String]) -> Vec<String> {
    let (workspace, home) = (&case.workspace, disk::resolve(&case.services.home));
    let own: Vec<_> = rule_files
        .iter()
        .cloned()
        .chain(case.project.layers.iter().flat_map(|layer| layer.places()))
        .map(|file| disk::resolve(&file))
        .collect();
    let is_guard_file = |target: &crate::workspace::Target| {
        workspace.resolved(target).map(String::from).chain([target.path.clone()]).any(|file| {
            let holds = |other: &crate::workspace::RealPath| {
                path::relative(&file, other, true).is_some_and(|rest| {
                    rest.is_empty() || (target.reach == Reach::Tree && disk::exists(other))
                })
            };
            let in_home = path::relative(&home, &file, true).is_some_and(|rest| {
                matches!(
                    rest.split('/').next().unwrap_or_default(),
                    "profiles" | "rule-guard" | "settings.yaml"
                ) || rest.is_empty()
            });
            matches!(
                path::name(&file).to_lowercase().as_str(),
                "agents.md" | "claude.md" | "cordis.patch.yml" | "cordis.yml"
            ) || in_home
                || own.iter().any(holds)
        })
    };
    let targets = case.effects.writes.iter().map(|write| &write.target);
    let written = targets.filter(|target| is_guard_file(target));
    written.map(|target| workspace.show(&target.path).to_owned()).collect()
}

/// Blocks on the disk.
pub(super) fn prompt(case: &Case) -> Result<Prompt, Unreviewable> {
    let config = &case.config.review;
    let mut goal = case.root.with(|root| prompt::goal(&root.conversation));
    if goal.is_empty() {
        return Err(Unreviewable { cause: say::no_goal(), fix: say::how_to_grant() });
    }
    if case.call.place.root != case.call.place.session {
        goal += &case.session.with(|live| prompt::task(&live.conversation));
    }
    let arguments = prompt::arguments(&case.call.arguments);
    if config.deny_on_truncated_args && arguments.chars().nth(config.max_args).is_some() {
        return Err(Unreviewable {
            cause: say::action_too_long(config.max_args),
            fix: say::split_action(),
        });
    }

    let always = rule_files(case);
    let guard_files = guard_files(case, &always);
    let only_guard_files =
        !guard_files.is_empty() && guard_files.len() == case.effects.writes.len();
    let (mut room, mut seen) = (config.max_rules, Vec::new());
    // An edit to a rule file is reviewed whatever state the rules are in, or they could never be
    // mended.
    let mut take =
        |name: &str, text: Result<String, Text>| -> Result<Option<Named>, Unreviewable> {
            let text = text.or_else(|cause| {
                if only_guard_files {
                    Ok(String::new())
                } else {
                    Err(Unreviewable { cause, fix: say::mend_rules() })
                }
            })?;
            if text.is_empty() || seen.contains(&text) {
                return Ok(None);
            }
            let length = text.chars().count();
            if length > room && config.deny_on_truncated_rules && !only_guard_files {
                return Err(Unreviewable {
                    cause: say::rules_too_long(config.max_rules, name),
                    fix: say::mend_rules(),
                });
            }
            let shown = cut(&text, room).into_owned();
            room = room.saturating_sub(length);
            seen.push(text);
            Ok(Some(Named { name: name.to_owned(), text: shown }))
        };
    let (mut rules, mut nested_rules) = (Vec::new(), Vec::new());
    for file in &always {
        rules.extend(take(case.workspace.show(file), read_rules(file))?);
    }
    rules.extend(take("extraRules", Ok(config.extra_rules.clone()))?);
    for file in &nested_rule_files(case) {
        nested_rules.extend(take(case.workspace.show(file), read_rules(file))?);
    }

    let peek = |file: &String| {
        let bytes = disk::head(file, config.script_peek_bytes)
            .ok()
            .filter(|bytes| !bytes.is_empty() && !bytes.contains(&0))?;
        let text = without_bom(&String::from_utf8_lossy(&bytes)).to_owned();
        Some(Named { name: case.workspace.show(file).to_owned(), text })
    };
    let scripts: Vec<_> = case.effects.scripts.iter().filter_map(peek).take(MAX_SCRIPTS).collect();
    let material = Material {
        rules: &rules,
        goal: &goal,
        nested_rules: &nested_rules,
        workspace: &case.workspace.root,
        cwd: &case.call.place.cwd,
        tool: &case.call.tool,
        arguments: &cut(&arguments, config.max_args),
        scripts: &scripts,
        guard_files: &guard_files,
    };
    Ok(material.prompt())
}
