//! Shares out what a scan has found among the calls and jobs that were running since the last one.

use std::collections::HashMap;
use std::sync::Arc;

use super::Doubt;
use super::identify::CLOCK_TICK;
use super::tracker::RunningCall;
use super::tree::Difference;
use super::watch::Step;
use crate::sys::runtime::lock;
use crate::workspace::RelPath;

/// Who may have changed files since the last scan.
pub(super) struct PossibleAuthors {
    /// The one whose scan this is comes last.
    pub calls: Vec<Arc<RunningCall>>,
    pub jobs: Vec<Arc<RunningCall>>,
    pub other_process: bool,
}

/// The call or job under which a change is recorded.
#[derive(Clone, Copy)]
pub(super) struct Claim<'a> {
    pub running: &'a Arc<RunningCall>,
    /// `None` if the change is the agent's.
    pub doubt: Option<Doubt>,
    /// It is one of the writes that the call's text shows.
    pub is_foreseen: bool,
}

pub(super) struct Claimed<'a> {
    pub difference: Difference,
    pub claim: Claim<'a>,
}

fn writes(running: &RunningCall, file: &RelPath) -> bool {
    let coverage = lock(&running.coverage);
    coverage.writes(file) || coverage.leads_to_write(file)
}

impl PossibleAuthors {
    pub(super) fn all(&self) -> impl Iterator<Item = &Arc<RunningCall>> {
        self.calls.iter().chain(&self.jobs)
    }

    pub(super) fn sessions_beside(&self, running: &RunningCall) -> Vec<String> {
        let sessions = self.all().map(|other| &other.call.session);
        sessions.filter(|session| **session != running.call.session).cloned().collect()
    }

    /// The changes in rounds. A file that several authors have changed in turn is in several, and
    /// any other only in the first. The person's changes are left out.
    pub(super) fn share_out(&self, differences: &[Difference]) -> Vec<Vec<Claimed<'_>>> {
        let mut rounds = vec![Vec::new()];
        for difference in differences {
            for (place, claimed) in self.steps_of(difference).into_iter().enumerate() {
                match rounds.get_mut(place) {
                    Some(round) => round.push(claimed),
                    None => rounds.push(vec![claimed]),
                }
            }
        }
        rounds
    }

    fn steps_of(&self, whole: &Difference) -> Vec<Claimed<'_>> {
        // A glob that the call spells out also matches a file which the person made meanwhile.
        let is_its_write = |Claim { running, .. }: &Claim| {
            running.foreseen.writes(&whole.path) || running.doubt(whole).is_none()
        };
        let writer = self.writer_of(&whole.path).filter(is_its_write);
        // Each watch must hear of the scan, also if the change is another call's.
        let mut watched = None;
        for running in &self.calls {
            let steps = running.watch.steps_of(whole);
            if writer.is_some_and(|writer| Arc::ptr_eq(writer.running, running)) {
                watched = steps;
            }
        }
        let Some((steps, writer)) = watched.zip(writer) else {
            let by_rules = |running: &RunningCall| running.doubt(whole);
            let claim = writer.or_else(|| self.unforeseen(&whole.path, by_rules));
            return Vec::from_iter(claim.map(|claim| Claimed { difference: whole.clone(), claim }));
        };
        let claim = |Step { difference, is_foreseen }| {
            // The text of the call points at this file, so that tells nothing of a further change.
            let is_deletion = difference.after.is_none();
            let by_time = |running: &RunningCall| running.doubt_by_time().filter(|_| !is_deletion);
            let own = || Claim { doubt: by_time(writer.running), is_foreseen: false, ..writer };
            let claim = if is_foreseen {
                writer
            } else {
                self.unforeseen(&whole.path, by_time).unwrap_or_else(own)
            };
            Claimed { difference, claim }
        };
        steps.into_iter().map(claim).collect()
    }

    /// For a change that counts as the call's however long that ran, such as a deleted folder or a
    /// moved ref. `None` for the person's.
    pub(super) fn of_sure_change(&self, path: &RelPath) -> Option<Claim<'_>> {
        self.writer_of(path).or_else(|| self.unforeseen(path, |_| None))
    }

    pub(super) fn of_new_folder(&self, path: &RelPath) -> Option<Claim<'_>> {
        self.writer_of(path).or_else(|| self.unforeseen(path, RunningCall::doubt_by_time))
    }

    fn writer_of(&self, path: &RelPath) -> Option<Claim<'_>> {
        let running = self.calls.iter().rfind(|running| writes(running, path))?;
        Some(Claim { running, doubt: None, is_foreseen: true })
    }

    /// For a change that no running call's text accounts for. Of one conversation's calls, it goes
    /// to the one that is likeliest to have made it.
    fn unforeseen(
        &self,
        path: &RelPath,
        doubt: impl Fn(&RunningCall) -> Option<Doubt>,
    ) -> Option<Claim<'_>> {
        let claim = |running, doubt| Claim { running, doubt, is_foreseen: false };
        let open = || self.calls.iter().rev().filter(|running| running.foreseen.whole);
        if let Some(last) = open().next() {
            if self.other_process || open().any(|other| other.call.session != last.call.session) {
                return Some(claim(last, Some(Doubt::Concurrent)));
            }
            let claims = open().map(|running| claim(running, doubt(running)));
            return claims.min_by_key(|claim| claim.doubt);
        }
        match self.jobs.iter().rfind(|running| writes(running, path)) {
            // A job that goes on to run a server may be long done with the files that it names.
            Some(running) => {
                let doubt = running.foreseen.whole.then_some(Doubt::Concurrent);
                Some(Claim { running, doubt, is_foreseen: true })
            }
            None => Some(claim(self.jobs.last()?, Some(Doubt::Concurrent))),
        }
    }
}

/// Gives both ends of each rename one attribution, or an undo would leave two files or none. The
/// new name decides, unless the call named the old one. `born` gives the time at which a file was
/// made, and `since` is that of the last scan.
pub(super) fn join_renames(
    round: &mut [Claimed],
    born: impl Fn(&RelPath) -> Option<i64>,
    since: i64,
) {
    let (mut by_content, mut by_inode) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
    for (place, Claimed { difference, .. }) in round.iter().enumerate() {
        let (Some(old), None) = (difference.before, difference.after) else { continue };
        if old.size > 0 {
            by_content.entry(old.id).or_default().push(place);
        }
        // Windows gives no inode.
        if difference.inode != 0 {
            by_inode.insert(difference.inode, place);
        }
    }
    let mut renames = Vec::new();
    for (place, Claimed { difference, .. }) in round.iter().enumerate() {
        let Some(new) = difference.after else { continue };
        // A file that has just been made often gets the inode of one that has just been deleted.
        let is_older = |_: &usize| born(&difference.path).is_some_and(|at| at < since - CLOCK_TICK);
        let edited_too = || by_inode.get(&difference.inode).copied().filter(is_older);
        let from = by_content.get_mut(&new.id).and_then(Vec::pop).or_else(edited_too);
        renames.extend(from.map(|from| [from, place]));
    }
    for ends in renames {
        let Ok([Claimed { claim: from, .. }, Claimed { claim: to, .. }]) =
            round.get_disjoint_mut(ends)
        else {
            continue;
        };
        match (from.is_foreseen, to.is_foreseen) {
            (true, true) => {}
            (true, false) => (to.running, to.doubt) = (from.running, from.doubt),
            (false, _) => (from.running, from.doubt) = (to.running, to.doubt),
        }
    }
}
