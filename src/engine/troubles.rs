//! What keeps the guard from doing its job, as opposed to what is wrong with the agent's work.

use serde::Serialize;

use super::pipeline;
use crate::config::profile::Profile;
use crate::context::host_gaps::Gap;
use crate::context::{Context, check_starts};
use crate::gates::critical::inspect;
use crate::gates::review;
use crate::journal::GateName;
use crate::messages::{Text, host, trust};

/// The names are printed by `status --json`.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum TroubleKind {
    Config,
    Host,
    Ledger,
    Storage,
    /// A check cannot start.
    Check,
    /// A check waits for the person's trust. Scripts know that by the name of this gate.
    #[serde(rename = "critical-paths")]
    Untrusted,
    /// The reviewer is down. Scripts know that by the name of its gate too.
    #[serde(rename = "goal-review")]
    Outage,
    #[serde(untagged)]
    Gate(GateName),
}

impl TroubleKind {
    /// The gate that it keeps from working.
    pub(crate) fn gate(self) -> Option<GateName> {
        match self {
            Self::Gate(name) => Some(name),
            Self::Outage => Some(GateName::GoalReview),
            _ => None,
        }
    }
}

pub(crate) fn troubles(cx: &Context, gaps: Vec<Gap>) -> Vec<(TroubleKind, Text)> {
    let of_host = gaps.into_iter().map(Gap::text).chain(cx.is_remote().then(host::remote));
    let (of_ledger, mut of_storage) =
        cx.state.read(|state| (state.ledger_limitations.clone(), state.warnings.clone()));
    of_storage.extend(cx.services.data_dir.failure().cloned());
    let ignored = cx.config.profile_folder.as_deref().map(Profile::ignored_overrides);
    let of_config = [cx.config.warnings.clone(), ignored.unwrap_or_default()].concat();
    let of_gates =
        pipeline::gates().map(|(name, gate)| (TroubleKind::Gate(name), gate.troubles(cx)));
    let groups = [(TroubleKind::Config, of_config), (TroubleKind::Host, of_host.collect())];
    let untrusted = inspect::untrusted_checks(cx).into_iter().map(|one| trust::waits(one.text));
    let with_way_on = [
        (TroubleKind::Outage, Vec::from_iter(review::outage(cx))),
        (TroubleKind::Untrusted, untrusted.collect()),
        (TroubleKind::Check, check_starts::warnings(cx)),
    ];
    let groups = groups.into_iter().chain(of_gates).chain(with_way_on);
    let groups =
        groups.chain([(TroubleKind::Ledger, of_ledger), (TroubleKind::Storage, of_storage)]);
    groups.flat_map(|(kind, texts)| texts.into_iter().map(move |text| (kind, text))).collect()
}

/// A warning that some changes went unchecked cannot be resolved by any check. It is shown for one
/// whole turn, and dropped at the end of the next.
pub(super) fn expire_warnings(cx: &Context) {
    let turn = cx.turn();
    if cx.state.read(|state| !state.warnings.is_empty() || !state.problems.overflow.is_empty()) {
        cx.state.update(|state| {
            if *state.warned_in.get_or_insert(turn) < turn {
                state.drop_warnings();
            }
        });
    }
}
