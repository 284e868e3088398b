//! A workspace's `.dsh/guard.yml`: read at every call, so that it takes effect on save.

pub(crate) mod rule_set;

use std::sync::{Arc, Mutex};

use rule_set::RuleSet;

use crate::messages::{self, Text};
use crate::sys::bounded::Bounded;
use crate::sys::host::warn;
use crate::sys::parse_guard::{self, Limits};
use crate::sys::runtime::lock;
use crate::workspace::globs::Globs;
use crate::workspace::{RelPath, Workspace, disk, path};

/// The first that exists counts.
pub(crate) const FILES: [&str; 2] = [".dsh/guard.yml", ".dsh/guard.yaml"];
const MAX_BYTES: usize = 64 << 10;

/// The file's name, and its text or why that cannot be read.
type Content = Option<(&'static str, Result<Arc<str>, String>)>;

/// The rules in force for one call.
#[derive(Clone, Default)]
pub(crate) struct Project {
    content: Content,
    /// The last good version of the file.
    good: Option<Arc<RuleSet>>,
    /// Versions from before a change that the person did not approve, and the file's stamp after
    /// that change.
    held: Option<(Vec<Arc<RuleSet>>, Option<disk::Stamp>)>,
    /// What is wrong with the file as it is now.
    pub error: Option<Text>,
}

impl Project {
    pub(crate) fn sets(&self) -> impl Iterator<Item = &RuleSet> {
        self.good.iter().chain(self.held.iter().flat_map(|(sets, _)| sets)).map(|set| &**set)
    }

    /// The error, when there is no good version to go on with.
    pub(crate) fn blocking_error(&self) -> Option<&Text> {
        self.error.as_ref().filter(|_| self.good.is_none())
    }

    /// Every list of globs in it.
    pub(crate) fn globs(&self) -> impl Iterator<Item = &Globs> {
        self.sets().flat_map(|set| {
            set.rules.iter().filter_map(|rule| rule.globs()).chain([&set.critical_paths])
        })
    }

    /// Whether a `read` rule covers the file.
    pub(crate) fn hides(&self, workspace: &Workspace, file: &RelPath) -> bool {
        self.sets().flat_map(|set| &set.rules).any(|rule| {
            let rule_set::Matches::Read(globs) = &rule.matches else { return false };
            workspace.covering(globs, file).is_some()
        })
    }

    pub(crate) fn exists(&self) -> bool {
        self.content.is_some()
    }
}

fn read(workspace: &Workspace) -> Content {
    FILES.into_iter().find_map(|name| {
        match disk::read_text(&path::child(&workspace.root, name), MAX_BYTES) {
            Err(error) if disk::is_missing(&error) => None,
            text => Some((name, text.map(Arc::from).map_err(|error| error.to_string()))),
        }
    })
}

fn stamp(workspace: &Workspace) -> Option<disk::Stamp> {
    FILES.into_iter().find_map(|name| disk::stamp(&path::child(&workspace.root, name)))
}

#[derive(Default)]
pub(crate) struct Projects {
    known: Mutex<Bounded<String, Project, 64>>,
}

impl Projects {
    pub(crate) async fn load(&self, workspace: &Workspace, warns: bool) -> Project {
        let content = read(workspace);
        let mut project = lock(&self.known).get(&workspace.root).cloned().unwrap_or_default();
        let released = project.held.take_if(|(_, then)| *then != stamp(workspace)).is_some();
        if project.content == content && !released {
            return project;
        }
        match content.clone() {
            None => (project.good, project.error) = (None, None),
            Some((name, text)) => match parse(text).await {
                Ok(set) => (project.good, project.error) = (Some(Arc::new(set)), None),
                Err(cause) => project.error = Some(messages::config::malformed(name, cause)),
            },
        }
        if let Some(error) = project.error.as_ref().filter(|_| warns) {
            warn(&error.for_terminal());
        }
        project.content = content;
        lock(&self.known).put(workspace.root.clone(), project.clone());
        project
    }

    /// If the file has changed since `earlier`, keeps the earlier rules in force until it is saved
    /// again.
    pub(crate) fn hold_if_changed(&self, workspace: &Workspace, earlier: &Project) -> bool {
        if read(workspace) == earlier.content {
            return false;
        }
        let held = earlier
            .held
            .iter()
            .flat_map(|(sets, _)| sets)
            .chain(&earlier.good)
            .take(8)
            .cloned()
            .collect();
        lock(&self.known).get_or_insert_mut(workspace.root.clone(), Project::default).held =
            Some((held, stamp(workspace)));
        true
    }
}

async fn parse(text: Result<Arc<str>, String>) -> Result<RuleSet, String> {
    let text = text?;
    let parsed = parse_guard::run(Limits::SOURCE, text.len(), move || {
        parse_guard::scan(&text).map(|()| RuleSet::parse(&text))
    })
    .await;
    parsed.map_err(|tripped| tripped.text().english().to_owned())?
}
