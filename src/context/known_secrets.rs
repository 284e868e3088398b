//! Which values a conversation knows to be secret, and how it learns them around each call.

use std::collections::BTreeSet;
use std::time::Instant;

use serde_json::Value;

use super::{CallContext, Context};
use crate::effects::Why;
use crate::effects::host_tools::ToolKind;
use crate::ledger::{FileChange, Record};
use crate::messages::secrets as say;
use crate::secrets::{self, Extent, Inventor, MAX_FILE_BYTES, Origin, Secret, Version, files};
use crate::session::problems::{Detail, Problem};
use crate::workspace::git::Repo;
use crate::workspace::{Cover, RealPath, disk, path};

/// Of the paths that one call names, this many are looked at for secret files.
const MAX_NAMED: usize = 64;

impl Context {
    /// Brings the known secrets up to date. It takes one `stat` for each secret file.
    pub(crate) fn learn_secrets(&self) {
        self.learn_secrets_in(&[]);
    }

    /// The same, where a new secret file may be among `files`.
    pub(crate) fn learn_secrets_in(&self, files: &[String]) {
        self.services.secrets.read_home(false, &|_| None);
        self.read_secret_files(files, &[], &|_| None);
    }

    fn read_secret_files(&self, files: &[String], folders: &[String], inventor: Inventor) {
        if self.is_remote() {
            return;
        }
        let (root, rules) =
            (&self.workspace.real, Vec::<&Cover>::from_iter(self.project.secrets()));
        if self.services.secrets.read_workspace(root, &rules, (files, folders), inventor) {
            self.warn_once(&say::incomplete());
        }
        self.services.secrets.learn_replaced(root, &rules, |Version { file, content }| {
            self.services.ledger.tracker(root).content(file, *content)
        });
    }

    /// Which kind of secret file this is, if any. A rule may cover it besides.
    pub(crate) fn secret_kind(&self, file: &str) -> Option<files::FileKind> {
        files::kind_in(&self.workspace.real, &Vec::from_iter(self.project.secrets()), file)
    }

    /// Notes the earlier versions of the secret files that `record` has changed, so that their
    /// values are still masked after a restart.
    pub(crate) fn note_replaced_secrets(&self, record: &Record) {
        let replaced = |change: &FileChange| {
            let before = change.before.filter(|old| old.version.size <= MAX_FILE_BYTES as u64)?;
            let file = record.workspace.join(&change.path);
            let is_secret_file = self.secret_kind(&file).is_some()
                || self.project.secrets().any(|cover| cover.covers(&file));
            is_secret_file.then_some(Version { file, content: before.version.id })
        };
        let versions = record.files.iter().filter_map(replaced).collect();
        self.services.secrets.note_replaced(&self.workspace.real, versions);
    }

    /// Whether this conversation's model wrote the value before it was known as a secret.
    pub(crate) fn has_invented(&self, secret: &Secret) -> bool {
        secret.invented_in.as_ref() == Some(&self.place.root)
    }

    /// Whether the person has committed the value. `likely` are the files to look in first, and
    /// `began` is when the first of several such questions was asked.
    pub(crate) fn has_person_committed(
        &self,
        secret: &Secret,
        likely: &[String],
        began: Instant,
    ) -> bool {
        let (store, root) = (&self.services.secrets, &self.workspace.real);
        !self.is_remote() && store.is_committed(root, &secret.value, likely, began)
    }

    /// Whether what the person has committed makes the value no secret. The rest is as above.
    pub(crate) fn is_public(&self, secret: &Secret, likely: &[String], began: Instant) -> bool {
        let is_under_rule = |file: &str| self.project.secrets().any(|cover| cover.covers(file));
        match secret.file() {
            None if secret.origin == Origin::Shape => {
                self.has_person_committed(secret, likely, began)
            }
            Some(file) if files::holds_defaults(file) && is_under_rule(file) => false,
            // An ignored config file is often a build's copy of a committed one.
            Some(file) if self.secret_kind(file) == Some(files::FileKind::Config) => {
                self.has_person_committed(secret, likely, began)
            }
            _ => {
                !self.is_remote()
                    && self.services.secrets.is_default(&self.workspace.real, &secret.value)
            }
        }
    }

    /// Notes the commits since the last time. They are the agent's if `has_run` says that one of
    /// its calls has just run, or if another call or a job is running. Gives the files in which
    /// those have added a secret.
    pub(crate) fn note_commits(&self, has_run: bool) -> BTreeSet<String> {
        let root = &self.workspace.real;
        if self.is_remote() {
            return BTreeSet::new();
        }
        let by_agent = has_run || self.services.ledger.is_busy(root, root);
        self.services.secrets.note_commits(root, by_agent)
    }
}

impl CallContext {
    /// The call may move or change a secret file, so the values are learned first.
    pub(crate) fn learn_secrets_before(&self) {
        self.learn_named_secrets(&|_| None);
        if !self.effects.has_side_effects() {
            return;
        }
        self.note_commits(false);
        let store = &self.services.secrets;
        for text in texts_in(&self.call.arguments) {
            let hits = store.masker().find(text);
            for hit in hits {
                if hit.secret.origin == Origin::Shape && !store.masker().knows(&hit.secret.value) {
                    store.learn_shape(&hit.secret, Some(self.place.root.clone()));
                }
            }
        }
    }

    /// A new value that the call spells out is the model's own.
    pub(crate) fn learn_secrets_after(&self) {
        let arguments = texts_in(&self.call.arguments);
        self.learn_named_secrets(&|value| {
            arguments.iter().any(|text| text.contains(value)).then(|| self.place.root.clone())
        });
        if self.effects.has_side_effects() {
            for file in self.note_commits(true) {
                self.suspect_history(disk::resolve(&file));
            }
        }
    }

    /// The call has committed a secret in `file`. This has the history looked at, unless a problem
    /// about the file's content or a question before the commit covers that.
    fn suspect_history(&self, file: RealPath) {
        let repo = Repo::around(&self.workspace.real);
        let is_message = repo.is_some_and(|repo| secrets::commit_message(&repo) == *file);
        let was_asked = self.effects.runs.iter().any(|run| run.git_subcommand() == Some("commit"));
        let bytes = disk::head(&file, MAX_FILE_BYTES).unwrap_or_default();
        let is_gone = self.services.secrets.masker().secrets_in(&bytes).is_empty();
        if is_message || is_gone || (!was_asked && self.secret_kind(&file).is_some()) {
            let problem = Problem::new(file, self.now(), Detail::Secret { before: None });
            self.state.update(|state| state.problems.open(Problem { is_due: true, ..problem }));
        }
    }

    /// The paths that the call names, under the workspace's real root.
    pub(crate) fn named_paths(&self) -> Vec<String> {
        let effects = &self.effects;
        let written = effects.writes.iter().map(|write| &write.target);
        let targets = effects.reads.iter().chain(written).chain(&effects.mentions).take(MAX_NAMED);
        targets.map(|target| self.workspace.under_real_root(&target.path).into_owned()).collect()
    }

    fn learn_named_secrets(&self, inventor: Inventor) {
        // A plain read inside the workspace cannot reach the home folder.
        self.services.secrets.read_home(!self.effects.concerns.is_empty(), inventor);
        self.find_new_secret_files();
        let named = self.named_paths();
        let folder = |named: &String| {
            let is_glob = path::name(named).contains(['*', '?']);
            path::parent(named).filter(|_| is_glob).unwrap_or(named).to_owned()
        };
        let folders: Vec<_> = named.iter().map(folder).collect();
        self.read_secret_files(&named, &folders, inventor);
    }

    /// A program or a job may read any file, and a search or a glob those beneath its folder. One
    /// of them may be a secret file that has only just been saved.
    fn find_new_secret_files(&self) {
        if self.is_remote() {
            return;
        }
        let (effects, rules) = (&self.effects, Vec::from_iter(self.project.secrets()));
        let find = |extent: Extent| {
            self.services.secrets.find_new_files(&self.workspace.real, &rules, extent);
        };
        let may_read_any = self.tool_kind() == ToolKind::Poll
            || effects.concerns.iter().any(|concern| concern.why != Why::Writes);
        if may_read_any {
            return find(Extent::Everywhere);
        }
        let wide = effects.reads.iter().filter(|read| read.is_wide() || disk::is_dir(&read.path));
        let folders =
            wide.filter_map(|wide| path::ancestors(&wide.path).find(|up| disk::is_dir(up)));
        let folders: Vec<_> = folders.map(disk::resolve).collect();
        if !folders.is_empty() {
            find(Extent::Beneath(&folders));
        }
    }
}

/// The strings in a call's arguments, whose depth the binding has limited.
fn texts_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(fields) => fields.values().flat_map(texts_in).collect(),
        _ => Vec::new(),
    }
}
