//! The bodies of the npm scripts, make targets and just recipes that an action runs.

use super::may_show;
use crate::context::CallContext;
use crate::effects::targets::Targets;
use crate::gates::review::prompt::Named;
use crate::ledger::Ownership;
use crate::sys::text::cut;

const MAX_SHOWN: usize = 4;
const MAX_CHARS: usize = 3000;

pub(in crate::gates::review) fn bodies(cx: &CallContext, ownership: &mut Ownership) -> Vec<Named> {
    let mut bodies: Vec<Named> = Vec::new();
    for targets in Targets::of(&cx.workspace, &cx.effects.runs) {
        let text = cut(&targets.bodies_in(&targets.text()), MAX_CHARS).into_owned();
        let is_new = !text.is_empty() && bodies.iter().all(|other| other.text != text);
        if is_new && bodies.len() < MAX_SHOWN && may_show(cx, ownership, &targets.file) {
            bodies.push(Named { name: cx.workspace.show(&targets.file).to_owned(), text });
        }
    }
    bodies
}
