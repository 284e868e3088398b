//! Gathers what the reviewer must see. All of this blocks on the disk.

use super::facts::{self, History, Shown};
use super::prompt::{self, Material, Named, Prompt};
use super::{Config, rule_files, say};
use crate::effects::host_tools::{self, Does};
use crate::gates::Case;
use crate::ledger::Stakes;
use crate::messages::Text;
use crate::sys::text::{cut, digest, without_bom};
use crate::workspace::disk;

const MAX_SCRIPTS: usize = 4;
/// Of the files that the person has told the agent to carry out, the latest are shown.
const MAX_DOCUMENTS: usize = 3;

/// Why there can be no review, and the way out.
pub(crate) struct Unreviewable {
    pub cause: Text,
    pub fix: Text,
}

/// For an action that has yet to run.
pub(crate) fn prompt(case: &Case) -> Result<Prompt, Unreviewable> {
    let config = &case.config.review;
    let tracker = case.services.ledger.tracker(&case.workspace.real);
    let stakes = &mut Stakes::new(&tracker, &case.config.ledger);
    let Shown { arguments, diffs } = Shown::of(case, stakes);
    let arguments = prompt::arguments(&case.call.tool, &arguments);
    if config.deny_on_truncated_args && arguments.chars().nth(config.max_args).is_some() {
        let (cause, fix) = (say::action_too_long(config.max_args), say::split_action());
        return Err(Unreviewable { cause, fix });
    }
    let files = facts::describe_files(case, stakes);
    let mut material = common(case, stakes, &arguments)?;
    let rules_named = [facts::rules_named(case), facts::specs(case), facts::granted(case)].concat();

    // An edit does the same wherever its step's other edits have moved its lines.
    let is_edit = host_tools::find(&case.call.tool).does == Does::Edit;
    let whole = prompt::arguments(&case.call.tool, &case.call.arguments);
    let mut essence = vec![whole, files.holds_persons_work.to_string(), rules_named.join("\n")];
    if !is_edit {
        essence.extend(diffs.iter().map(|diff| diff.text.clone()).chain(files.lines.clone()));
    }
    let Config { provider, model, .. } = config;
    essence.push(format!("{} {provider:?} {model:?}", case.revision()));

    material.facts = [files.lines, rules_named].concat().join("\n");
    material.diffs = diffs;
    Ok(material.prompt(&digest(&essence)))
}

/// For the changes that an action has made without naming them.
pub(super) fn prompt_afterwards(
    case: &Case,
    list: &str,
    diffs: &[Named],
) -> Result<Prompt, Unreviewable> {
    let tracker = case.services.ledger.tracker(&case.workspace.real);
    let stakes = &mut Stakes::new(&tracker, &case.config.ledger);
    let common = common(case, stakes, &prompt::arguments(&case.call.tool, &case.call.arguments))?;
    let material = Material { facts: list.to_owned(), diffs: diffs.to_vec(), ..common };
    let mut prompt = material.prompt(&digest([list]));
    prompt.text += say::AFTERWARDS;
    Ok(prompt)
}

fn common(case: &Case, stakes: &mut Stakes, arguments: &str) -> Result<Material, Unreviewable> {
    let goal = goal(case, stakes);
    if goal.is_empty() {
        return Err(Unreviewable { cause: say::no_goal(), fix: say::how_to_grant() });
    }
    Ok(Material {
        workspace: case.workspace.root.clone(),
        rules: rule_files::gather(case)?,
        goal,
        history: History::of(case),
        cwd: case.call.place.cwd.clone(),
        tool: case.call.tool.clone(),
        arguments: cut(arguments, case.config.review.max_args).into_owned(),
        scripts: scripts(case, stakes),
        targets: facts::target_bodies(case, stakes),
        diffs: Vec::new(),
        facts: String::new(),
    })
}

fn goal(case: &Case, stakes: &mut Stakes) -> String {
    let (set_goal, said) = case.root.with(|root| {
        (root.conversation.goal.clone(), root.conversation.said().cloned().collect::<Vec<_>>())
    });
    let (mut parts, mut room) = (Vec::new(), MAX_DOCUMENTS);
    for said in said.iter().rev() {
        let mut documents = facts::documents_of(case, stakes, said);
        documents.truncate(room);
        room -= documents.len();
        parts.push(prompt::said(said, &documents));
    }
    parts.extend(set_goal.as_deref().map(prompt::set_goal));
    parts.reverse();
    if !parts.is_empty() && case.call.place.root != case.call.place.session {
        parts.push(case.session.with(|live| prompt::task(&live.conversation)));
    }
    parts.concat()
}

/// A script that the agent wrote holds nothing of the person's, wherever it lies.
fn scripts(case: &Case, stakes: &mut Stakes) -> Vec<Named> {
    let peek = |file: &String| {
        let real = disk::resolve(file);
        let is_own = case.state.read(|state| state.own_scripts.contains(&real))
            && !case.project.hides(&real);
        let bytes = disk::head(file, case.config.review.script_peek_bytes).ok();
        let bytes = bytes.filter(|bytes| !bytes.is_empty() && !bytes.contains(&0))?;
        let text = if is_own || facts::may_show(case, stakes, file) {
            without_bom(&String::from_utf8_lossy(&bytes)).to_owned()
        } else {
            "(Not shown: it is ignored, outside the workspace, or under a read rule.)".to_owned()
        };
        Some(Named { name: case.workspace.show(file).to_owned(), text })
    };
    let scripts = case.effects.scripts.iter().filter(|_| !case.is_remote());
    scripts.filter_map(peek).take(MAX_SCRIPTS).collect()
}
