//! The hooks: what happens before a call, as it starts, and after it.

mod cases;
mod changes;
mod decision;
mod ending;
mod lifting;
pub(crate) mod notices;
mod pending;
pub(crate) mod pipeline;
#[cfg(test)]
pub(crate) mod tests;
mod trail;

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::Duration;

pub(crate) use cases::Cases;
use decision::Decision;
use pending::Pending;

use crate::config::Row;
use crate::config::profile::Profile;
use crate::effects::{self, host_tools};
use crate::gates::{Case, Config, Ran, Services, Severity};
use crate::journal::Event;
use crate::ledger::{Capture, Changes};
use crate::messages::{Text, approval};
use crate::session::conversation;
use crate::sys::bounded::Bounded;
use crate::sys::call::{Call, Context, Outcome, Place};
use crate::sys::host::{Request, warn};
use crate::sys::runtime::{blocking, detached, leave_event_loop, lock};
use crate::sys::writer;
use crate::workspace::Workspace;

#[derive(PartialEq, Eq, Hash)]
struct CallKey {
    session: String,
    call: String,
}

impl CallKey {
    fn of(call: &Call) -> Self {
        Self { session: call.place.session.clone(), call: call.id.clone() }
    }
}

pub(crate) struct Engine {
    pub cases: Cases,
    pending: Mutex<Bounded<CallKey, Pending, 512>>,
    /// Read while a capture closes, so that the end of the process can wait for that.
    closing: Arc<RwLock<()>>,
    warned: Mutex<HashSet<String>>,
}

impl Engine {
    pub(crate) fn new(services: Services) -> Self {
        let services = Arc::new(services);
        services.log.start();
        Self {
            cases: Cases::new(services, &[]),
            pending: Mutex::default(),
            closing: Arc::default(),
            warned: Mutex::default(),
        }
    }

    /// Takes the rows' config, and tells the person of each new problem in it.
    pub(crate) fn configure(&self, rows: &[Row], profile: Option<&str>) -> Arc<Config> {
        let mut config = Config::new(rows, &self.cases.services.home);
        config.warnings.extend(profile.map(Profile::ignored_overrides).unwrap_or_default());
        let warnings: Vec<_> = config.warnings.iter().map(Text::for_terminal).collect();
        let mut warned = lock(&self.warned);
        for warning in warnings.iter().filter(|warning| !warned.contains(*warning)) {
            warn(warning);
        }
        *warned = warnings.into_iter().collect();
        let config = Arc::new(config);
        self.cases.set_config(config.clone());
        config
    }

    /// `false` means that the session's history must be replayed to [`Self::observe`].
    pub(crate) fn knows(&self, session: &str) -> bool {
        self.cases.sessions.knows(session)
    }

    pub(crate) fn observe(&self, session: &str, events: Vec<conversation::Event>) {
        let reviews = &self.cases.services.reviews;
        for event in &events {
            match event {
                conversation::Event::Assistant { calls, .. } => {
                    reviews.expect(session, calls.iter().map(|call| call.id.clone()));
                }
                conversation::Event::StepEnd => reviews.expect(session, std::iter::empty()),
                conversation::Event::TurnStart { .. } => self.cases.store.mistrust(session),
                conversation::Event::Prompted { call } => self.note_prompt(session, call),
                _ => {}
            }
        }
        let least_messages = self.cases.config().review.goal_messages;
        self.cases.sessions.get(session).with(|live| live.hear(events, least_messages));
    }

    fn note_prompt(&self, session: &str, call: &str) {
        let key = CallKey { session: session.to_owned(), call: call.to_owned() };
        if let Some(pending) = lock(&self.pending).get_mut(&key) {
            pending.was_prompted = true;
            if let Some(capture) = &pending.capture {
                capture.pause();
            }
        }
    }

    /// Starts the reviews of the calls that the model has just listed.
    pub(crate) async fn review_early(&self, place: Place) {
        let session = self.cases.sessions.get(&place.session);
        let announced = session.with(|live| std::mem::take(&mut live.step.announced));
        // The host brings a lone call at once.
        if announced.len() < 2 {
            return;
        }
        for listed in announced {
            let Ok(arguments) = blocking(|| serde_json::from_str(&listed.arguments)).await else {
                continue;
            };
            let (id, tool) = (listed.id, listed.name);
            let call = Call { place: place.clone(), root_id: id.clone(), id, tool, arguments };
            pipeline::start_early(&self.cases.of(call).await).await;
        }
    }

    pub(crate) async fn before(&self, call: Call) -> Decision {
        let case = Arc::new(self.cases.of(call).await);
        let warm_up = || {
            if case.effects.may_write_more && !case.is_remote() {
                let case = case.clone();
                drop(detached(move || changes::capture(&case).warm_up()));
            }
        };
        let mut ruling = pipeline::judge(&case, warm_up).await;
        if let Some(objection) =
            ruling.objection.as_mut().filter(|objection| objection.severity == Severity::Ask)
        {
            let prompts = Request::Prompts { session: case.call.place.session.clone() };
            if case.services.host.ask(prompts).await != Ok(true) {
                objection.severity = Severity::Deny;
                objection.fix = Text::lines([objection.fix.clone(), approval::prompts_off()]);
            }
        }
        if ruling.objection.as_ref().is_some_and(|objection| pipeline::heeds_grants(objection.gate))
        {
            ruling.lift = lifting::line_for(&case).await;
        }
        case.record(ruling.entry(&case));

        let mut capture = None;
        if ruling.severity() != Some(Severity::Deny) && changes::may_change_files(&case) {
            let begun = blocking(|| begin(&case, changes::capture(&case))).await;
            if ruling.severity() == Some(Severity::Ask) {
                begun.pause();
            }
            capture = Some(begun);
        }
        case.state.settle().await;
        case.services.log.catch_up().await;
        let decision = match &ruling.objection {
            Some(objection) => Decision::of(&case, objection, ruling.lift.as_deref()),
            None => Decision::Allow { followed: capture.is_some() },
        };
        let pending = Pending {
            case: case.clone(),
            ruling,
            capture,
            was_prompted: false,
            was_approved: false,
        };
        lock(&self.pending).put(CallKey::of(&case.call), pending);
        decision
    }

    /// The host is about to run a call that [`Self::before`] has judged. A plugin ahead of this
    /// one may have changed the decision, so this gives the last word.
    pub(crate) async fn start(&self, call: Call) -> Decision {
        let key = CallKey::of(&call);
        let is_stale =
            |pending: &Pending| pending.capture.as_ref().is_some_and(|capture| !capture.is_fresh());
        let needs_scan = lock(&self.pending).peek(&key).is_some_and(is_stale);
        if needs_scan {
            // Nothing suspends after this, so a cancellation cannot lose the call.
            leave_event_loop().await;
        }
        let Some(mut pending) = lock(&self.pending).pop(&key) else {
            return Decision::Allow { followed: false };
        };
        let decision = pending.confirm();
        if let Some(capture) = pending.capture.take() {
            pending.capture = Some(if needs_scan {
                blocking(|| begin(&pending.case, capture)).await
            } else {
                capture
            });
        }
        lock(&self.pending).put(key, pending);
        decision
    }

    /// `call` needs only its session and id, unless [`Self::before`] never saw it.
    pub(crate) async fn after(&self, call: Call, mut outcome: Outcome) -> Vec<Context> {
        let pending = lock(&self.pending).pop(&CallKey::of(&call));
        let mut pending = match pending {
            Some(pending) => pending,
            None => Pending::unjudged(self.cases.of(call).await),
        };
        let mut said = Vec::from_iter(pending.hear_outcome(&mut outcome));
        let Pending { case, ruling, capture, was_approved, .. } = pending;
        let changes = match capture {
            Some(capture) => self.close_capture(&case, capture, &outcome).await,
            None => changes::of_jobs(&case).await,
        };
        if !outcome.is_error {
            note_where_shell_stands(&case, &outcome);
        }
        changes::note_scripts(&case, &changes);
        if !changes.files.is_empty() || (case.call.tool == host_tools::UNDO && !outcome.is_error) {
            ending::note_change(&case);
        }
        let ran = Ran { outcome, changes, was_approved };
        let refusal = ruling.objection.clone().filter(|_| !was_approved);
        said.extend(pipeline::after(&case, &ran, ruling).await);
        trail::note(&case, &ran.outcome, refusal.as_ref(), &said).await;
        let tells_of_changes =
            |event| matches!(event, Event::ProtectedChange | Event::OffGoalChange);
        let protected = said.iter().filter(|said| tells_of_changes(said.notice.event));
        let covered: Vec<_> = protected.flat_map(|said| &said.notice.paths).collect();
        let unnamed = changes::report(&case, &ran.changes, &covered);
        said.extend(unnamed);

        let contexts = notices::deliver(&case, said, ran.outcome.late);
        case.state.settle().await;
        contexts
    }

    /// It starts at once and cannot be cancelled, or the call's changes would pass for the
    /// person's.
    fn close_capture(
        &self,
        case: &Arc<Case>,
        capture: Capture,
        outcome: &Outcome,
    ) -> impl Future<Output = Changes> + use<> {
        let (case, closing, job) =
            (case.clone(), self.closing.clone(), changes::job_left(case, outcome));
        let closed = detached(move || {
            let _closing = closing.read().unwrap_or_else(PoisonError::into_inner);
            let ledger = &case.services.ledger;
            case.services.look_at_rule_files(&case.workspace);
            let changes = capture.close(&case.workspace, &case.effects.writes, job.clone());
            if let Some(job) = job.filter(|job| ledger.has_ended(job)) {
                ledger.tracker(&case.workspace.real).look_at_jobs(Some(&job));
            }
            changes
        });
        async { closed.await.unwrap_or_default() }
    }

    pub(crate) async fn job_ended(&self, job: String) {
        if let Some(tracker) = self.cases.services.ledger.job_ended(&job) {
            self.cases.services.look_at_rule_files(&Workspace::new(&tracker.root));
            blocking(|| tracker.look_at_jobs(Some(&job))).await;
        }
    }

    /// Gives what to send the agent back with, if anything.
    pub(crate) async fn turn_stopping(&self, place: Place) -> Option<Context> {
        leave_event_loop().await;
        let call = Call { place, tool: host_tools::STATUS.to_owned(), ..Call::default() };
        let case = self.cases.of(call).await;
        let tracker = case.services.ledger.existing(&case.workspace.real);
        // dsh may end with the turn, so what jobs have changed is recorded now.
        if let Some(tracker) = tracker.filter(|tracker| tracker.has_jobs()) {
            case.services.look_at_rule_files(&case.workspace);
            blocking(|| tracker.look_at_jobs(None)).await;
        }
        ending::send_back(&case).await
    }

    /// Ends every child process and review. What is unwritten is handed to the writer.
    pub(crate) fn close(&self) {
        let services = &self.cases.services;
        services.children.kill_all();
        services.reviews.cancel_all();
        for workspace in services.ledger.busy_workspaces() {
            services.look_at_rule_files(&Workspace::new(&workspace));
        }
        let mut pending = std::mem::take(&mut *lock(&self.pending));
        let closing = self.closing.clone();
        writer::later(Duration::ZERO, move || {
            while let Some((_, Pending { case, capture, .. })) = pending.pop_lru() {
                if let Some(capture) = capture.filter(Capture::is_running) {
                    case.services.look_at_rule_files(&case.workspace);
                    capture.close(&case.workspace, &case.effects.writes, None);
                }
            }
            drop(closing.write());
        });
        writer::hurry();
    }
}

/// Blocks on the disk.
fn begin(case: &Case, mut capture: Capture) -> Capture {
    // Until now the call has only waited, whatever an earlier start said.
    capture.pause();
    case.services.look_at_rule_files(&case.workspace);
    capture.begin(&case.effects.writes);
    capture
}

/// The next command in a long-lived shell starts where this one ended.
fn note_where_shell_stands(case: &Case, outcome: &Outcome) {
    let Some(shell) = outcome.terminal.as_deref().or(effects::long_lived_shell(&case.call)) else {
        return;
    };
    let (key, ends_in) = (cases::shell_key(&case.call, shell), &case.effects.ends_in);
    let cwd = case.workspace.absolute(&case.call.place.cwd);
    if case.state.read(|state| state.shells.folders(&key, &cwd)) != *ends_in {
        case.state.update(|state| state.shells.moved_to(key, ends_in.clone()));
    }
}
