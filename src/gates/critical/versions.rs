//! A subject's spec as it is now, and as the person last had it. All of this blocks on the disk.

use std::io;

use crate::check::lean::place::{candidates, spec_of};
use crate::check::lean::{Report, Sources, read_from_disk};
use crate::gates::Case;
use crate::ledger::{Persons, Pins};
use crate::workspace::{disk, path};

pub(super) struct Version {
    pub spec: String,
    /// `None` if it cannot be read, or no copy of it is left.
    pub text: Option<String>,
    pub sources: Result<Sources, Report>,
}

pub(super) struct Versions {
    pub now: Option<Version>,
    /// The last that the agent did not write, or that the person approved.
    pub persons: Option<Version>,
    /// Where a spec may stand.
    places: [String; 3],
}

impl Version {
    fn files(&self) -> Vec<(&str, &str)> {
        match &self.sources {
            Ok(sources) => sources.files().collect(),
            Err(_) => vec![(&self.spec, self.text.as_deref().unwrap_or_default())],
        }
    }
}

impl Versions {
    pub(super) fn of(case: &Case, subject: &str) -> Self {
        let tracker = case.services.ledger.tracker(&case.workspace.real);
        // Or what a job has just written would pass for the person's.
        if tracker.has_jobs() {
            tracker.look_at_jobs(None);
        }
        let pins = Pins::of(&tracker, None);
        let read_persons = |file: &str| match pins.replaced(&case.workspace.under_real_root(file)) {
            None => read_from_disk(file),
            Some(Persons::Absent) => None,
            Some(Persons::Text(text)) => Some(Ok(text)),
            Some(Persons::Unknown) => Some(Err(io::ErrorKind::NotFound.into())),
        };
        let version = |spec: String, read: &dyn Fn(&str) -> Option<io::Result<String>>| Version {
            text: read(&spec).and_then(Result::ok),
            sources: Sources::gather(&spec, &case.workspace.root, read),
            spec,
        };
        let places = candidates(subject);
        let persons = places.iter().find(|spec| read_persons(spec).is_some());
        Self {
            now: spec_of(subject).map(|spec| version(spec, &read_from_disk)),
            persons: persons.map(|spec| version(spec.clone(), &read_persons)),
            places,
        }
    }

    /// Whether the spec and its imports are as the person left them.
    pub(super) fn is_persons(&self) -> bool {
        self.now.as_ref().map(Version::files) == self.persons.as_ref().map(Version::files)
    }

    /// The `.lean` files that decide either version, whether they exist or not.
    pub(super) fn files(&self) -> Vec<String> {
        let read = self.now.iter().chain(&self.persons).flat_map(Version::files);
        let mut files: Vec<_> = read.map(|(file, _)| file.to_owned()).collect();
        files.extend(self.places.clone());
        files.sort();
        files.dedup();
        files
    }

    /// `changed` are real paths.
    pub(super) fn rest_on(&self, case: &Case, changed: &[String]) -> bool {
        let is_changed = |file: &str| {
            changed
                .iter()
                .any(|one| path::relative(one, file, case.workspace.folds_case()) == Some(""))
        };
        let files = self.files();
        files.iter().any(|file| {
            is_changed(&case.workspace.under_real_root(file)) || is_changed(&disk::resolve(file))
        })
    }
}
