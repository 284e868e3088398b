//! Leads from the workspace that a conversation started in to the others that it has changed files
//! in. Each link is a file `links/<hash>.json` beside that workspace's records, in format 1. A link
//! to the workspace itself says, by its time, when the conversation was last at work.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::records::Records;
use super::{FORMAT, Ledger, Record};
use crate::sys::private;
use crate::sys::text::digest;
use crate::workspace::{RealPath, disk, path};

#[derive(Serialize, Deserialize)]
struct WorkspaceLink {
    format: u32,
    workspace: RealPath,
    session: String,
}

impl Records {
    pub(super) fn links_folder(&self) -> String {
        path::child(&self.folder, "links")
    }

    fn link_file(&self, to: &RealPath, session: &str) -> String {
        format!("{}/{:.32}.json", self.links_folder(), digest([&**to, session]))
    }

    /// Oldest first.
    fn links(&self) -> Vec<WorkspaceLink> {
        let folder = self.links_folder();
        let read = |name: &String| {
            let link: WorkspaceLink =
                serde_json::from_slice(&std::fs::read(path::child(&folder, name)).ok()?).ok()?;
            (link.format == FORMAT).then_some(link)
        };
        let mut names = disk::names_in(&folder);
        names.sort_by_cached_key(|name| {
            disk::stamp(&path::child(&folder, name)).map(|s| s.modified)
        });
        names.iter().filter_map(read).collect()
    }
}

impl Ledger {
    fn records_in(&self, workspace: &RealPath) -> Records {
        Records::of(&self.blobs.store, workspace)
    }

    /// The root `session`, which started in `from`, is at work in `to`.
    pub(crate) fn link(&self, from: &RealPath, to: &RealPath, session: &str) {
        let file = self.records_in(from).link_file(to, session);
        if private::touch(&file).is_ok() {
            return;
        }
        let link =
            WorkspaceLink { format: FORMAT, workspace: to.clone(), session: session.to_owned() };
        if let Err(error) = private::replace_json(file, &link) {
            self.blobs.report(&error);
        }
    }

    /// `workspace`, and the others that conversations have gone on to from there.
    pub(crate) fn reached_from(&self, workspace: &RealPath) -> Vec<RealPath> {
        let mut others: Vec<_> =
            self.records_in(workspace).links().into_iter().map(|link| link.workspace).collect();
        others.retain(|other| other != workspace);
        others.sort();
        others.dedup();
        [vec![workspace.clone()], others].concat()
    }

    /// The root sessions that have worked in `workspace`, the most recent first.
    pub(crate) fn conversations(&self, workspace: &RealPath) -> Vec<String> {
        let records = self.records_in(workspace);
        let mut sessions: Vec<_> = records
            .since("")
            .into_iter()
            .filter(|one| !one.is_outside)
            .map(|one| one.call.session)
            .collect();
        sessions.extend(records.links().into_iter().map(|link| link.session));
        sessions.reverse();
        let mut met = HashSet::from([String::new()]);
        sessions.retain(|session| met.insert(session.clone()));
        sessions
    }

    /// Differs once one of [`Self::records_from`] has come or gone.
    pub(crate) fn stamp_from(&self, workspace: &RealPath) -> String {
        let roots = self.reached_from(workspace);
        let names: Vec<_> = roots.iter().flat_map(|root| self.records_in(root).names()).collect();
        format!("{} {}", names.len(), names.iter().max().map_or("", String::as_str))
    }

    /// The records of `workspace`, with what its conversations did elsewhere. Oldest first.
    pub(crate) fn records_from(&self, workspace: &RealPath) -> Vec<Record> {
        self.records_since(workspace, "")
    }

    /// The same, from the record of this name on.
    pub(crate) fn records_since(&self, workspace: &RealPath, first: &str) -> Vec<Record> {
        // The folder that holds a record says whose it is, whatever the record says itself.
        let all_in = |root: &RealPath| {
            let (records, workspace) = (self.records_in(root).since(first), root.clone());
            records.into_iter().map(move |one| Record { workspace: workspace.clone(), ..one })
        };
        let mut records: Vec<_> = all_in(workspace).filter(|one| !one.is_outside).collect();
        let links = self.records_in(workspace).links();
        for link in links.iter().filter(|link| link.workspace != *workspace) {
            records.extend(all_in(&link.workspace).filter(|one| one.call.session == link.session));
        }
        records.sort_by(|one, other| one.name.cmp(&other.name));
        records
    }
}
