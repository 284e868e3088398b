//! The order of the gates for each hook: cheap and certain before slow and probable, and the strictest answer wins.

#[cfg(all(test, unix))]
pub(crate) mod tests;

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use crate::audit::{self, Audit, Entry};
use crate::bounded::Bounded;
use crate::call::{Call, Context, Decision, ErrorInfo, Gate, Notice, Objection, Outcome, Place};
use crate::config::profile::Profile;
use crate::config::{Config, Row};
use crate::effects::{self, Scene};
use crate::gates::{Case, Services, critical, repeat, review, rules, syntax};
use crate::host::{Host, Request, warn};
use crate::messages::{self, Text};
use crate::project::Projects;
use crate::runtime::{blocking, lock};
use crate::session::conversation::Event;
use crate::session::{Sessions, Shared};
use crate::text::cut;
use crate::workspace::Workspace;

const PANEL_DECISIONS: usize = 30;

/// A call between its two hooks.
struct Pending {
    case: Case,
    objection: Option<Objection>,
    admission: critical::Admission,
    snapshot: Option<critical::watch::Snapshot>,
    originals: syntax::Originals,
}

/// Builds the [`Case`] for a call. The commands that run without dsh need no more of the engine than this.
pub(crate) struct Clerk {
    pub services: Arc<Services>,
    pub config: Mutex<Arc<Config>>,
    pub sessions: Mutex<Sessions>,
    pub projects: Projects,
}

impl Clerk {
    pub(crate) fn new(services: Arc<Services>, rows: &[Row], projects: Projects) -> Self {
        let config = Mutex::new(Arc::new(Config::new(rows, &services.home)));
        Self { services, config, sessions: Mutex::default(), projects }
    }

    fn session(&self, id: &str) -> Shared {
        lock(&self.sessions).get_or_insert_ref(id, Shared::default).clone()
    }

    pub(crate) async fn case(&self, call: Call) -> Case {
        let config = lock(&self.config).clone();
        let (session, root) = (self.session(&call.place.session), self.session(&call.place.root));
        let workspace = Workspace::new(&call.place.workspace);
        let project = self.projects.load(&workspace).await;
        let shell_dirs = shell_key(&call).and_then(|key| lock(&session).shells.get(key).cloned());
        let more_writers = config.gate.protected_tools.as_deref().unwrap_or_default();
        let effects =
            effects::of_call(&call, Scene { workspace: &workspace, shell_dirs, more_writers })
                .await;
        Case {
            services: self.services.clone(),
            config,
            call,
            workspace,
            project,
            effects,
            session,
            root,
        }
    }
}

/// Names the shell that a call runs in, if that shell outlives the call.
fn shell_key(call: &Call) -> Option<&str> {
    if call.tool == "terminal_send" {
        call.text("sessionId")
    } else {
        call.place.persistent_shell.then_some(&call.tool)
    }
}

pub(crate) struct Engine {
    pub clerk: Clerk,
    pub audit: Audit,
    pending: Mutex<Bounded<(String, String), Pending, 512>>,
    warned: Mutex<HashSet<String>>,
}

impl Engine {
    pub(crate) fn new(host: Arc<dyn Host>, home: &str) -> Self {
        let clerk =
            Clerk::new(Arc::new(Services::new(host, home.to_owned())), &[], Projects::warning());
        Self {
            clerk,
            audit: Audit::open(&crate::data_dir::under(home)),
            pending: Mutex::default(),
            warned: Mutex::default(),
        }
    }

    /// Takes the rows' config, and tells the person of each new problem in it.
    pub(crate) fn configure(&self, rows: &[Row], profile: Option<&str>) -> Arc<Config> {
        let mut config = Config::new(rows, &self.clerk.services.home);
        config.warnings.extend(profile.map(Profile::ignored_overrides).unwrap_or_default());
        let warnings: HashSet<_> = config.warnings.iter().map(Text::for_terminal).collect();
        let earlier = std::mem::replace(&mut *lock(&self.warned), warnings);
        for warning in config
            .warnings
            .iter()
            .map(Text::for_terminal)
            .filter(|warning| !earlier.contains(warning))
        {
            warn(&warning);
        }
        let config = Arc::new(config);
        *lock(&self.clerk.config) = config.clone();
        config
    }

    /// `false` means that the session's history must be replayed to [`Self::observe`].
    pub(crate) fn knows(&self, session: &str) -> bool {
        lock(&self.clerk.sessions).get(session).is_some_and(|session| lock(session).replayed)
    }

    pub(crate) fn observe(&self, session: &str, events: Vec<Event>) {
        let least_messages = lock(&self.clerk.config).review.goal_messages;
        let session = self.clerk.session(session);
        let mut session = lock(&session);
        session.replayed = true;
        for event in events {
            session.conversation.hear(&event, least_messages);
            match event {
                Event::Assistant { calls, .. } => {
                    session.step =
                        (session.step.0 + 1, calls.iter().map(|call| call.id.clone()).collect());
                    session.review.announce(calls);
                }
                Event::StepEnd => session.review.announce(Vec::new()),
                _ => {}
            }
        }
    }

    /// Starts the reviews of the calls that the model has just listed, except those that a cheaper gate may stop.
    pub(crate) async fn review_early(&self, place: Place) {
        let announced = lock(&self.clerk.session(&place.session)).review.take_announced();
        // The host brings a lone call at once.
        for listed in announced.iter().filter(|_| announced.len() > 1) {
            let Ok(arguments) = blocking(|| serde_json::from_str(&listed.arguments)).await else {
                continue;
            };
            let call = Call {
                place: place.clone(),
                id: listed.id.clone(),
                root_id: listed.id.clone(),
                tool: listed.name.clone(),
                arguments,
            };
            let case = self.clerk.case(call).await;
            let reviewed = case.config.review.enabled
                && review::is_needed(&case)
                && review::certain(&case).is_none();
            if reviewed
                && rules::before(&case).await.is_none()
                && blocking(|| critical::is_open(&case)).await
            {
                review::start_early(&case).await;
            }
        }
    }

    pub(crate) async fn before(&self, call: Call) -> Decision {
        let case = self.clerk.case(call).await;
        let mut admission = critical::Admission::default();
        let mut entry = Entry { event: "skip", ..entry_for(&case) };
        let mut objection = judge(&case, &mut admission, &mut entry).await;
        if let Some(objection) = objection.as_mut().filter(|objection| objection.ask) {
            let prompts = Request::Prompts { session: case.call.place.session.clone() };
            if self.clerk.services.host.ask(prompts).await != Ok(true) {
                (objection.ask, objection.fix) =
                    (false, Text::lines([objection.fix.clone(), messages::review::prompts_off()]));
            }
        }
        let language = case.root().conversation.language;
        let decision = objection.as_ref().map_or(Decision::Allow, |objection| {
            let Objection { gate, code, ask, .. } = *objection;
            (entry.reason, entry.fix) =
                (objection.reason.say(language).to_owned(), objection.fix.say(language).to_owned());
            (entry.gate, entry.code) = (Some(gate), Some(code));
            entry.event = if ask {
                "ask"
            } else if entry.event == "cache-hit-deny" {
                entry.event
            } else {
                "deny"
            };
            match ask {
                true => Decision::Ask { reason: format!("{} {}", gate.tag(), entry.reason) },
                false => Decision::Deny {
                    reason: format!("{} {}\n{}\n({code})", gate.tag(), entry.reason, entry.fix),
                    info: ErrorInfo { name: "StrictGuardDenial", code },
                },
            }
        });
        self.record(&case, entry);
        let (mut snapshot, mut originals) = (None, syntax::Originals::default());
        if !matches!(decision, Decision::Deny { .. }) {
            (snapshot, originals) =
                (critical::watch::before(&case).await, syntax::before(&case).await);
        }
        let key = (case.call.place.session.clone(), case.call.id.clone());
        lock(&self.pending).put(key, Pending { case, objection, admission, snapshot, originals });
        decision
    }

    /// `call` needs only its session and id, unless [`Self::before`] never saw it.
    pub(crate) async fn after(&self, call: Call, mut outcome: Outcome) -> Vec<Context> {
        let pending = lock(&self.pending).pop(&(call.place.session.clone(), call.id.clone()));
        let Pending { case, objection, admission, snapshot, originals } = match pending {
            Some(pending) => pending,
            None => Pending {
                case: self.clerk.case(call).await,
                objection: None,
                admission: critical::Admission::default(),
                snapshot: None,
                originals: syntax::Originals::default(),
            },
        };
        let mut notices = Vec::new();
        match &objection {
            // Not every host passes the code on.
            Some(objection) if !objection.ask => outcome.code = Some(objection.code.to_owned()),
            // The host tells the model only that the call was rejected.
            Some(objection) if outcome.was_not_approved() => {
                notices.push(Notice {
                    gate: objection.gate,
                    event: "not-approved",
                    text: messages::review::not_approved(&objection.reason, &objection.fix),
                });
            }
            Some(_) => case.session().review.end_streak(),
            None => {}
        }
        if outcome.is_error {
            critical::refund(&case, &admission);
        } else {
            let shell = outcome
                .terminal
                .as_deref()
                .or(shell_key(&case.call).filter(|_| case.effects.shell));
            if let Some(key) = shell {
                drop(case.session().shells.put(key.to_owned(), case.effects.ends_in.clone()))
            }
            notices.extend(critical::after(&case, admission).await);
        }
        notices.extend(critical::watch::after(&case, snapshot).await);
        notices.extend(rules::after(&case, &self.clerk.projects, objection.as_ref()));
        notices.extend(syntax::after(&case, &originals, &outcome).await);
        notices.extend(repeat::after(&case, &outcome).await);
        self.deliver(&case, notices, outcome.late)
    }

    fn deliver(&self, case: &Case, notices: Vec<Notice>, late: bool) -> Vec<Context> {
        let language = case.root().conversation.language;
        let mut contexts = std::mem::take(&mut case.session().waiting);
        for Notice { gate, event, text } in notices {
            let text = text.say(language);
            self.record(
                case,
                Entry { event, gate: Some(gate), reason: text.to_owned(), ..entry_for(case) },
            );
            contexts.push(Context {
                text: format!("{} {text}", gate.tag()),
                summary: cut(text.lines().next().unwrap_or_default(), 110).into_owned(),
            });
        }
        if late {
            case.session().waiting = contexts.drain(..).take(8).collect();
        }
        contexts
    }

    fn record(&self, case: &Case, entry: Entry) {
        if entry.event != "skip" {
            let decisions = &mut case.root().decisions;
            decisions.truncate(PANEL_DECISIONS - 1);
            decisions.push_front(entry.clone());
        }
        if case.config.review.log_allows || !matches!(entry.event, "skip" | "allow") {
            self.audit.record(entry);
        }
    }

    /// Ends every child process and review, and writes out the log.
    pub(crate) fn close(&self) {
        self.clerk.services.children.kill_all();
        lock(&self.pending).clear();
        for (_, session) in std::mem::take(&mut *lock(&self.clerk.sessions)).iter() {
            lock(session).review.announce(Vec::new());
        }
        self.audit.close();
    }
}

/// Hard rules, then critical paths, then goal review.
async fn judge(
    case: &Case,
    admission: &mut critical::Admission,
    entry: &mut Entry,
) -> Option<Objection> {
    let by_rule = rules::before(case).await;
    case.session().counters.rule_stops += u64::from(by_rule.is_some());
    if by_rule.as_ref().is_some_and(|objection| !objection.ask) {
        return by_rule;
    }
    match critical::before(case).await {
        Ok(admitted) => *admission = admitted,
        Err(objection) => return Some(objection),
    }
    let enabled = case.config.review.enabled;
    if !enabled || !review::is_needed(case) {
        case.session().counters.skips += u64::from(enabled);
        return by_rule;
    }
    // A call that goes to the person needs no model's opinion.
    match (review::certain(case), by_rule) {
        (Some(objection), _) if !objection.ask => return Some(objection),
        (Some(objection), Some(by_rule)) => {
            return Some(Objection {
                reason: Text::lines([by_rule.reason, objection.reason]),
                ..objection
            });
        }
        (Some(objection), None) | (None, Some(objection)) => return Some(objection),
        (None, None) => {}
    }
    let (objection, record) = review::by_model(case).await;
    (entry.event, entry.gate) =
        (if record.cached { "cache-hit-deny" } else { "allow" }, Some(Gate::GoalReview));
    (entry.reason, entry.ms, entry.tokens) =
        (record.reason, record.cost.map(|(ms, _)| ms), record.cost.map(|(_, tokens)| tokens));
    objection
}

fn entry_for(case: &Case) -> Entry {
    let (call, effects) = (&case.call, &case.effects);
    let written = effects.writes.iter().map(|write| &write.target);
    let targets =
        written.chain(effects.reads.iter().filter(|_| effects.writes.is_empty())).take(20);
    Entry {
        tool: cut(&call.tool, 80).into_owned(),
        session: call.place.session.clone(),
        call: call.id.clone(),
        paths: targets
            .map(|target| cut(case.workspace.show(&target.path), 400).into_owned())
            .collect(),
        digest: audit::digest(&call.arguments),
        why: effects.concerns.first().map_or_else(
            || "read-only".to_owned(),
            |concern| format!("{}: {}", concern.why.text().english(), concern.part),
        ),
        ..Entry::default()
    }
}
