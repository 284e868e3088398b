//! The hooks: what happens before a call, as it starts, and after it.

mod action_history;
mod apply_grants;
mod builder;
mod changes;
mod decision;
mod ending;
pub(crate) mod notices;
mod pending;
pub(crate) mod pipeline;
#[cfg(test)]
pub(crate) mod tests;

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::Duration;

pub(crate) use builder::ContextBuilder;
use decision::Decision;
use pending::Pending;

use crate::config::Row;
use crate::config::profile::Profile;
use crate::effects::{self, host_tools};
use crate::gates::{CallContext, Config, Ran, Services, Severity};
use crate::journal::Event;
use crate::ledger::{Capture, Changes};
use crate::messages::{Text, approval};
use crate::session::conversation;
use crate::sys::bounded::Bounded;
use crate::sys::call::{Call, HostNotice, Outcome, Place};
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
    pub builder: ContextBuilder,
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
            builder: ContextBuilder::new(services, &[]),
            pending: Mutex::default(),
            closing: Arc::default(),
            warned: Mutex::default(),
        }
    }

    /// Takes the rows' config, and tells the person of each new problem in it.
    pub(crate) fn configure(&self, rows: &[Row], profile: Option<&str>) -> Arc<Config> {
        let mut config = Config::new(rows, &self.builder.services.home);
        config.warnings.extend(profile.map(Profile::ignored_overrides).unwrap_or_default());
        let warnings: Vec<_> = config.warnings.iter().map(Text::for_terminal).collect();
        let mut warned = lock(&self.warned);
        for warning in warnings.iter().filter(|warning| !warned.contains(*warning)) {
            warn(warning);
        }
        *warned = warnings.into_iter().collect();
        let config = Arc::new(config);
        self.builder.set_config(config.clone());
        config
    }

    /// `false` means that the session's history must be replayed to [`Self::observe`].
    pub(crate) fn knows(&self, session: &str) -> bool {
        self.builder.sessions.knows(session)
    }

    pub(crate) fn observe(&self, session: &str, events: Vec<conversation::Event>) {
        let reviews = &self.builder.services.reviews;
        for event in &events {
            match event {
                conversation::Event::Assistant { calls, .. } => {
                    reviews.expect(session, calls.iter().map(|call| call.id.clone()));
                }
                conversation::Event::StepEnd => reviews.expect(session, std::iter::empty()),
                conversation::Event::TurnStart { .. } => self.builder.store.invalidate(session),
                conversation::Event::Prompted { call } => self.note_prompt(session, call),
                _ => {}
            }
        }
        let least_messages = self.builder.config().review.goal_messages;
        self.builder.sessions.get(session).with(|live| live.apply_events(events, least_messages));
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
        let session = self.builder.sessions.get(&place.session);
        let announced = session.with(|live| std::mem::take(&mut live.step.announced));
        // The host sends a single call straight on, so its review has no head start to gain.
        if announced.len() < 2 {
            return;
        }
        for listed in announced {
            let Ok(arguments) = blocking(|| serde_json::from_str(&listed.arguments)).await else {
                continue;
            };
            let (id, tool) = (listed.id, listed.name);
            let call = Call { place: place.clone(), root_id: id.clone(), id, tool, arguments };
            pipeline::start_early(&self.builder.of(call).await).await;
        }
    }

    pub(crate) async fn before(&self, call: Call) -> Decision {
        let cx = Arc::new(self.builder.of(call).await);
        let warm_up = || {
            if cx.effects.may_write_more && !cx.is_remote() {
                let cx = cx.clone();
                drop(detached(move || changes::capture(&cx).warm_up()));
            }
        };
        let mut ruling = pipeline::judge(&cx, warm_up).await;
        if let Some(objection) =
            ruling.objection.as_mut().filter(|objection| objection.severity == Severity::Ask)
        {
            let prompts = Request::Prompts { session: cx.call.place.session.clone() };
            if cx.services.host.ask(prompts).await != Ok(true) {
                objection.severity = Severity::Deny;
                objection.fix = Text::lines([objection.fix.clone(), approval::prompts_off()]);
            }
        }
        if ruling.objection.as_ref().is_some_and(|objection| pipeline::heeds_grants(objection.gate))
        {
            ruling.lift = apply_grants::line_for(&cx).await;
        }
        cx.record(ruling.entry(&cx));

        let mut capture = None;
        if ruling.severity() != Some(Severity::Deny) && changes::may_change_files(&cx) {
            let begun = blocking(|| begin(&cx, changes::capture(&cx))).await;
            if ruling.severity() == Some(Severity::Ask) {
                begun.pause();
            }
            capture = Some(begun);
        }
        cx.state.flush().await;
        cx.services.log.catch_up().await;
        let decision = match &ruling.objection {
            Some(objection) => Decision::of(&cx, objection, ruling.lift.as_deref()),
            None => Decision::Allow { followed: capture.is_some() },
        };
        let pending =
            Pending { cx: cx.clone(), ruling, capture, was_prompted: false, was_approved: false };
        lock(&self.pending).put(CallKey::of(&cx.call), pending);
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
                blocking(|| begin(&pending.cx, capture)).await
            } else {
                capture
            });
        }
        lock(&self.pending).put(key, pending);
        decision
    }

    /// `call` needs only its session and id, unless [`Self::before`] never saw it.
    pub(crate) async fn after(&self, call: Call, mut outcome: Outcome) -> Vec<HostNotice> {
        let pending = lock(&self.pending).pop(&CallKey::of(&call));
        let mut pending = match pending {
            Some(pending) => pending,
            None => Pending::unjudged(self.builder.of(call).await),
        };
        let mut said = Vec::from_iter(pending.apply_outcome(&mut outcome));
        let Pending { cx, ruling, capture, was_approved, .. } = pending;
        let changes = match capture {
            Some(capture) => self.close_capture(&cx, capture, &outcome).await,
            None => changes::of_jobs(&cx).await,
        };
        if !outcome.is_error {
            note_where_shell_stands(&cx, &outcome);
        }
        changes::note_scripts(&cx, &changes);
        if !changes.files.is_empty() || (cx.call.tool == host_tools::UNDO && !outcome.is_error) {
            ending::note_change(&cx);
        }
        let ran = Ran { outcome, changes, was_approved };
        let refusal = ruling.objection.clone().filter(|_| !was_approved);
        said.extend(pipeline::after(&cx, &ran, ruling).await);
        action_history::note(&cx, &ran.outcome, refusal.as_ref(), &said).await;
        let tells_of_changes =
            |event| matches!(event, Event::ProtectedChange | Event::OffGoalChange);
        let protected = said.iter().filter(|said| tells_of_changes(said.notice.event));
        let covered: Vec<_> = protected.flat_map(|said| &said.notice.paths).collect();
        let unnamed = changes::report(&cx, &ran.changes, &covered);
        said.extend(unnamed);

        let contexts = notices::deliver(&cx, said, ran.outcome.late);
        cx.state.flush().await;
        contexts
    }

    /// It starts at once and cannot be cancelled, or the call's changes would pass for the
    /// person's.
    fn close_capture(
        &self,
        cx: &Arc<CallContext>,
        capture: Capture,
        outcome: &Outcome,
    ) -> impl Future<Output = Changes> + use<> {
        let (cx, closing, job) = (cx.clone(), self.closing.clone(), changes::job_left(cx, outcome));
        let closed = detached(move || {
            let _closing = closing.read().unwrap_or_else(PoisonError::into_inner);
            let ledger = &cx.services.ledger;
            cx.services.scan_rule_files(&cx.workspace);
            let changes = capture.close(&cx.workspace, &cx.effects.writes, job.clone());
            if let Some(job) = job.filter(|job| ledger.has_ended(job)) {
                ledger.tracker(&cx.workspace.real).scan_jobs(Some(&job));
            }
            changes
        });
        async { closed.await.unwrap_or_default() }
    }

    pub(crate) async fn job_ended(&self, job: String) {
        if let Some(tracker) = self.builder.services.ledger.job_ended(&job) {
            self.builder.services.scan_rule_files(&Workspace::new(&tracker.root));
            blocking(|| tracker.scan_jobs(Some(&job))).await;
        }
    }

    /// Gives what to send the agent back with, if anything.
    pub(crate) async fn turn_stopping(&self, place: Place) -> Option<HostNotice> {
        leave_event_loop().await;
        let call = Call { place, tool: host_tools::STATUS.to_owned(), ..Call::default() };
        let cx = self.builder.of(call).await;
        let tracker = cx.services.ledger.existing(&cx.workspace.real);
        // dsh may end with the turn, so what jobs have changed is recorded now.
        if let Some(tracker) = tracker.filter(|tracker| tracker.has_jobs()) {
            cx.services.scan_rule_files(&cx.workspace);
            blocking(|| tracker.scan_jobs(None)).await;
        }
        ending::send_back(&cx).await
    }

    /// Ends every child process and review. What is unwritten is handed to the writer.
    pub(crate) fn close(&self) {
        let services = &self.builder.services;
        services.children.kill_all();
        services.reviews.cancel_all();
        for workspace in services.ledger.busy_workspaces() {
            services.scan_rule_files(&Workspace::new(&workspace));
        }
        let mut pending = std::mem::take(&mut *lock(&self.pending));
        let closing = self.closing.clone();
        writer::later(Duration::ZERO, move || {
            while let Some((_, Pending { cx, capture, .. })) = pending.pop_lru() {
                if let Some(capture) = capture.filter(Capture::is_running) {
                    cx.services.scan_rule_files(&cx.workspace);
                    capture.close(&cx.workspace, &cx.effects.writes, None);
                }
            }
            drop(closing.write());
        });
        writer::hurry();
    }
}

/// Blocks on the disk.
fn begin(cx: &CallContext, mut capture: Capture) -> Capture {
    // Until now the call has only waited, whatever an earlier start said.
    capture.pause();
    cx.services.scan_rule_files(&cx.workspace);
    capture.begin(&cx.effects.writes);
    capture
}

/// The next command in a long-lived shell starts where this one ended.
fn note_where_shell_stands(cx: &CallContext, outcome: &Outcome) {
    let Some(shell) = outcome.terminal.as_deref().or(effects::long_lived_shell(&cx.call)) else {
        return;
    };
    let (key, ends_in) = (builder::shell_key(&cx.call, shell), &cx.effects.ends_in);
    let cwd = cx.workspace.absolute(&cx.call.place.cwd);
    if cx.state.read(|state| state.shells.folders(&key, &cwd)) != *ends_in {
        cx.state.update(|state| state.shells.moved_to(key, ends_in.clone()));
    }
}
