//! Leads from the workspace that a conversation started in to the others that it has changed files
//! in. Each link is a file `links/<hash>.json` beside that workspace's records. A link to the
//! workspace itself says, by its time, when the conversation was last at work.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::records::Records;
use super::{Ledger, Record};
use crate::config::store::StoredFile;
use crate::sys::private;
use crate::sys::text::digest;
use crate::workspace::{RealPath, disk, path};

#[derive(Serialize, Deserialize)]
struct WorkspaceLink {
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
}

impl Ledger {
    fn records_in(&self, workspace: &RealPath) -> Records {
        Records::of(&self.blobs.store, workspace)
    }

    /// The links that lead from `workspace`, each with when it was last used. Oldest first.
    fn links(&self, workspace: &RealPath) -> Vec<(i64, WorkspaceLink)> {
        let folder = self.records_in(workspace).links_folder();
        let read = |file: StoredFile<WorkspaceLink>| {
            Some((disk::stamp(&file.path)?.modified, file.read().ok()?))
        };
        let files = StoredFile::all_in(&self.blobs.data_dir, &folder);
        let mut links: Vec<_> = files.into_iter().filter_map(read).collect();
        links.sort_by_key(|(used, _)| *used);
        links
    }

    /// The root `session`, which started in `from`, is at work in `to`.
    pub(crate) fn link(&self, from: &RealPath, to: &RealPath, session: &str) {
        let file = self.records_in(from).link_file(to, session);
        if private::touch(&file).is_ok() {
            return;
        }
        let link = WorkspaceLink { workspace: to.clone(), session: session.to_owned() };
        if let Err(error) = StoredFile::at(&self.blobs.data_dir, file).write(&link) {
            self.blobs.report(&error);
        }
    }

    /// `workspace`, and the others that conversations have gone on to from there.
    pub(crate) fn reached_from(&self, workspace: &RealPath) -> Vec<RealPath> {
        let mut others: Vec<_> =
            self.links(workspace).into_iter().map(|(_, link)| link.workspace).collect();
        others.retain(|other| other != workspace);
        others.sort();
        others.dedup();
        [vec![workspace.clone()], others].concat()
    }

    /// The root sessions that have worked in `workspace`, the most recent first.
    pub(crate) fn conversations(&self, workspace: &RealPath) -> Vec<String> {
        let (records, links) = (self.records_in(workspace), self.links(workspace));
        // Early releases wrote no links, so the records from before the oldest link are read too.
        // A record's name starts with its time.
        let oldest_link = format!("{:020}", links.first().map_or(i64::MAX, |(used, _)| *used));
        let earlier = records.names().into_iter().take_while(|name| *name < oldest_link);
        let earlier = earlier.filter_map(|name| records.read(&name)).filter(|one| !one.is_outside);
        let mut sessions: Vec<_> = earlier.map(|record| record.call.session).collect();
        sessions.extend(links.into_iter().map(|(_, link)| link.session));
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
        let links = self.links(workspace);
        for (_, link) in links.iter().filter(|(_, link)| link.workspace != *workspace) {
            records.extend(all_in(&link.workspace).filter(|one| one.call.session == link.session));
        }
        records.sort_by(|one, other| one.name.cmp(&other.name));
        records
    }
}
