//! Hazards that `strict_check` points out in a command. They are advice: no gate acts on them.

use crate::effects::{Effects, Why};
use crate::messages::{Text, effects, tools as say};
use crate::project::rule_set::CommandPattern;

/// Commands as a hard rule would name them, what is wrong with them, and whether that rejects the command.
type Hazard = (&'static [&'static str], fn() -> Text, bool);

const HAZARDS: [Hazard; 6] = [
    (
        &[
            "rm -rf",
            "rm -Rf",
            "rm --recursive --force",
            "rm -r --force",
            "rm --recursive -f",
            "remove-item -Recurse -Force",
            "remove-item -r -fo",
        ],
        say::forced_delete,
        true,
    ),
    (&["git reset --hard", "git clean -f", "git checkout -f"], say::discards_work, true),
    (&["git push --force", "git push -f"], say::rewrites_remote, true),
    (
        &["mkfs*", "format-volume", "dd of=/dev/[shnv]d*", "dd * of=/dev/[shnv]d*"],
        say::wipes_device,
        true,
    ),
    (&["chmod 777", "chmod a+w"], say::opens_permissions, false),
    (&["sudo", "doas"], say::elevates, false),
];

/// Each hazard, and whether it is severe.
pub(super) fn find(effects: &Effects) -> Vec<(Text, bool)> {
    let runs = |command: &&str| {
        CommandPattern::new(command)
            .is_ok_and(|pattern| effects.runs.iter().any(|run| pattern.matches(run)))
    };
    let found = HAZARDS
        .iter()
        .filter(|(commands, ..)| commands.iter().any(runs))
        .map(|(_, text, severe)| (text(), *severe));
    found.chain(effects.concern(Why::Invisible).map(|_| (effects::invisible(), true))).collect()
}
