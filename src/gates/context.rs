//! One call, with all that a gate may know of it.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::grants::Grants;
use super::{Config, OpenedAt, State, review};
use crate::check::lean::{Checked, Lean, Setting};
use crate::check::model::Answers;
use crate::config::data_dir::DataDir;
use crate::effects::{Effects, host_tools};
use crate::journal::log::Log;
use crate::journal::{self, Entry, Event, Work, mask};
use crate::ledger::{CallInfo, FileChange, Ledger};
use crate::messages::{Language, Text};
use crate::project::consent::Consents;
use crate::project::{Freshness, Project, Projects};
use crate::session::Session;
use crate::session::host_gaps::HostGaps;
use crate::session::stored::Stored;
use crate::sys::call::Call;
use crate::sys::host::{Host, warn};
use crate::sys::process::Children;
use crate::sys::runtime::blocking;
use crate::sys::text::{cut, digest};
use crate::workspace::{RealPath, Workspace, expand_home};

/// Paths in the entry of a call.
const MAX_LOGGED_PATHS: usize = 20;

/// What one engine's gates share.
pub(crate) struct Services {
    pub host: Arc<dyn Host>,
    /// `$DSH_HOME`.
    pub home: String,
    /// Where dsh looks for the rules that the person shares between agents.
    pub agents_home: Option<String>,
    pub data_dir: Arc<DataDir>,
    pub log: Arc<Log>,
    pub ledger: Ledger,
    pub projects: Projects,
    pub children: Children,
    pub lean: Lean,
    pub answers: Answers,
    pub consents: Consents,
    pub reviews: review::Reviews,
    pub host_gaps: HostGaps,
}

impl Services {
    /// `data_home` holds the data dir, where that is not dsh's `home`.
    pub(crate) fn new(host: Arc<dyn Host>, home: String, data_home: Option<&str>) -> Self {
        let data_dir = Arc::new(DataDir::under(data_home.unwrap_or(&home)));
        let agents_home =
            std::env::var("DSH_AGENTS_HOME").ok().filter(|set| !set.trim().is_empty());
        Self {
            host,
            home,
            agents_home: Some(expand_home(agents_home.as_deref().unwrap_or("~/.agents"))),
            log: Log::new(data_dir.clone()),
            ledger: Ledger::new(data_dir.clone()),
            projects: Projects::new(data_dir.clone()),
            consents: Consents(data_dir.clone()),
            reviews: review::Reviews::new(data_dir.clone()),
            host_gaps: HostGaps::new(data_dir.clone()),
            data_dir,
            answers: Answers::default(),
            children: Children::default(),
            lean: Lean::default(),
        }
    }

    /// `warns` says whether to tell the person of a new error in a rule file.
    pub(crate) async fn project(
        &self,
        workspace: &Workspace,
        freshness: Freshness,
        warns: bool,
    ) -> Project {
        let is_busy = |folder: &RealPath| self.ledger.is_busy(&workspace.real, folder);
        self.projects.load(workspace, freshness, &is_busy, warns).await
    }

    /// Call this just before a call or a job starts or stops counting as running.
    pub(crate) fn scan_rule_files(&self, workspace: &Workspace) {
        let is_busy = |folder: &RealPath| self.ledger.is_busy(&workspace.real, folder);
        self.projects.scan(&workspace.project, &is_busy);
    }
}

#[derive(Clone)]
pub(crate) struct CallContext {
    pub services: Arc<Services>,
    pub config: Arc<Config>,
    pub call: Call,
    pub workspace: Workspace,
    pub project: Project,
    pub effects: Effects,
    pub session: Session,
    /// The same as `session`, unless that is a subagent.
    pub root: Session,
    /// The root session's.
    pub state: Arc<Stored<State>>,
    pub grants: Grants,
    /// The same call without what the person has allowed of it, if they have allowed any.
    pub narrowed: Option<Arc<CallContext>>,
}

impl CallContext {
    pub(crate) fn language(&self) -> Language {
        self.root.with(|root| root.conversation.language)
    }

    /// In the person's language.
    pub(crate) fn say(&self, text: &Text) -> String {
        self.services.host_gaps.with_command_name(text.say(self.language()))
    }

    /// Counts the times that the person has spoken.
    pub(crate) fn revision(&self) -> u64 {
        self.root.with(|root| root.conversation.revision)
    }

    pub(crate) fn turn(&self) -> u64 {
        self.root.with(|root| root.turn())
    }

    pub(crate) fn now(&self) -> OpenedAt {
        OpenedAt { turn: self.turn(), revision: self.revision() }
    }

    /// Whether this is the first time in the conversation that `parts` are to be said.
    pub(crate) fn is_news(&self, parts: &[&str]) -> bool {
        let key = digest(parts);
        let was_told = self.state.read(|state| state.told.contains(&key));
        if !was_told {
            self.state.update(|state| state.told.put(key, true));
        }
        !was_told
    }

    /// The same, for the first time in this turn.
    pub(crate) fn is_news_this_turn(&self, parts: &[&str]) -> bool {
        self.is_news(&[&[self.turn().to_string().as_str()], parts].concat())
    }

    /// Tells the person, on stderr and in the journal, and says whether this was the first time.
    pub(crate) fn warn_once(&self, text: &Text) -> bool {
        let is_news = self.is_news(&[text.english()]);
        if is_news {
            warn(&text.for_terminal());
            self.record(Entry { reason: self.say(text), ..self.entry(Event::Warning) });
        }
        is_news
    }

    pub(crate) fn count(&self, work: Work) {
        self.state.update_lazily(|state| state.history.count(work));
    }

    /// An entry about this call.
    pub(crate) fn entry(&self, event: Event) -> Entry {
        let (call, effects) = (&self.call, &self.effects);
        let written = effects.writes.iter().map(|write| &write.target);
        let read = effects.reads.iter().chain(&effects.looks).filter(|_| effects.writes.is_empty());
        let targets = written.chain(read).take(MAX_LOGGED_PATHS);
        let granted =
            self.narrowed.as_ref().filter(|narrowed| narrowed.effects.concerns.is_empty());
        let why = match effects.concerns.first() {
            _ if granted.is_some() => "allowed by the user".to_owned(),
            Some(concern) => format!("{}: {}", concern.why.text().english(), concern.part),
            None => "read-only".to_owned(),
        };
        Entry {
            tool: cut(&call.tool, 80).into_owned(),
            session: call.place.session.clone(),
            call: call.id.clone(),
            paths: targets
                .map(|target| cut(self.workspace.show(&target.path), 400).into_owned())
                .collect(),
            digest: journal::digest(&logged_arguments(call)),
            why,
            ..Entry::now(event)
        }
    }

    /// The one way into the counters, the panel and the audit log.
    pub(crate) fn record(&self, entry: Entry) {
        let entry = Arc::new(entry);
        self.state.update_lazily(|state| state.history.add(&entry));
        if self.config.log_allows || !matches!(entry.event, Event::Skip | Event::Allow) {
            self.services.log.append(entry);
        }
    }

    /// This call, as the ledger records it.
    pub(crate) fn call_info(&self) -> CallInfo {
        let call = &self.call;
        let subject = call.text("command").filter(|_| self.effects.shell).or(call.file());
        let first_line = subject.unwrap_or_default().lines().next().unwrap_or_default();
        CallInfo {
            id: call.id.clone(),
            started: jiff::Timestamp::now(),
            session: call.place.root.clone(),
            turn: Some(self.turn()),
            tool: cut(&call.tool, 80).into_owned(),
            summary: cut(&mask(&cut(first_line, 800)), 200).into_owned(),
        }
    }

    /// Whether the person has allowed this change, by its path or with the call that names it.
    pub(crate) fn is_granted(&self, change: &FileChange) -> bool {
        let is_all_granted = |narrowed: &Arc<Self>| narrowed.effects.writes.is_empty();
        self.grants.has_file(&self.workspace.real.join(&change.path))
            || (change.named && self.narrowed.as_ref().is_some_and(is_all_granted))
    }

    /// Whether the content of a changed file must reach no model, log or panel.
    pub(crate) fn is_secret(&self, change: &FileChange) -> bool {
        self.is_secret_in(&self.workspace.real, change)
    }

    /// The same, for a change that is recorded under `root`.
    pub(crate) fn is_secret_in(&self, root: &RealPath, change: &FileChange) -> bool {
        change.ignored || self.project.hides(&root.join(&change.path))
    }

    /// The session's files are on another machine, so this disk says nothing of them.
    pub(crate) fn is_remote(&self) -> bool {
        self.call.place.remote
    }

    /// The folder that the session started in, from which the ledger finds all its records.
    pub(crate) fn started_in(&self) -> RealPath {
        Workspace::new(&self.call.place.workspace).real
    }

    pub(crate) fn lean_setting(&self, timeout: Duration) -> Setting<'_> {
        Setting {
            children: &self.services.children,
            host: &*self.services.host,
            config: &self.config.lean,
            session: &self.call.place.session,
            root: &self.workspace.root,
            timeout,
        }
    }

    pub(crate) async fn check_spec(&self, spec: &str, timeout: Duration) -> Checked {
        self.services.lean.check(&self.lean_setting(timeout), spec).await
    }

    /// Judges paths: on the spot when they are few and plain, else off the event loop.
    pub(crate) async fn on_disk<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.effects.is_wide() { blocking(work).await } else { work() }
    }
}

/// What a file tool writes may be a secret, and the ledger has it anyway.
fn logged_arguments(call: &Call) -> Cow<'_, Value> {
    let fields = call.arguments.as_object().filter(|_| host_tools::find(&call.tool).writes_files());
    let Some(fields) = fields else { return Cow::Borrowed(&call.arguments) };
    let kept =
        fields.iter().filter(|(key, _)| matches!(key.as_str(), "file_path" | "path" | "command"));
    Cow::Owned(kept.map(|(key, value)| (key.clone(), value.clone())).collect())
}
