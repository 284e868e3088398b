//! Tells the person's save of a rule file from a program's. A change while a call or a job runs is
//! taken for a program's, and the text from before it is held.

use std::sync::{Arc, Mutex};

use super::trust::{HeldRules, Saved, Trust};
use super::{FILES, Freshness, IsBusy, PERSONAL_FILES};
use crate::config::data_dir::DataDir;
use crate::config::store::ReadError;
use crate::sys::bounded::Bounded;
use crate::sys::runtime::lock;
use crate::workspace::{RealPath, disk, path};

const MAX_BYTES: usize = 64 << 10;
/// Past this many, the oldest stay, since they are the ones that the person wrote.
const MAX_HELD: usize = 16;

#[derive(Clone, PartialEq)]
pub(super) struct RuleFileText {
    pub name: &'static str,
    /// Or why it cannot be read.
    pub text: Result<Arc<str>, String>,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct RuleFileState {
    pub content: Option<RuleFileText>,
    /// Earlier texts whose rules stay in force.
    pub held: Vec<Arc<str>>,
}

#[derive(Clone, Default)]
struct WatchedFile {
    seen: RuleFileState,
    saved: Option<Saved>,
    /// `held` could not be stored.
    is_only_in_memory: bool,
}

pub(super) struct Watch {
    /// Locked for a whole look, which is a few system calls.
    known: Mutex<Bounded<RealPath, WatchedFile, 256>>,
    trust: Trust,
    /// The folder of the person's own file.
    pub personal: RealPath,
}

fn read(folder: &str, names: &[&'static str]) -> Option<RuleFileText> {
    names.iter().copied().find_map(|name| {
        match disk::read_text(&path::child(folder, name), MAX_BYTES) {
            Err(error) if disk::is_missing(&error) => None,
            read => Some(RuleFileText {
                name,
                text: read.map(Arc::from).map_err(|error| error.to_string()),
            }),
        }
    })
}

fn saved(folder: &str, names: &[&str]) -> Option<Saved> {
    let stamp = names.iter().find_map(|name| disk::stamp(&path::child(folder, name)))?;
    Some(Saved { size: stamp.size, modified: stamp.modified })
}

impl Watch {
    pub(super) fn new(data_dir: Arc<DataDir>) -> Self {
        let personal = disk::resolve(data_dir.path());
        Self { known: Mutex::default(), trust: Trust::new(data_dir), personal }
    }

    fn names(&self, folder: &RealPath) -> &'static [&'static str] {
        if *folder == self.personal { &PERSONAL_FILES } else { &FILES }
    }

    pub(super) fn scan(
        &self,
        folder: &RealPath,
        freshness: Freshness,
        is_busy: IsBusy,
    ) -> RuleFileState {
        let mut all = lock(&self.known);
        let (content, known) = (read(folder, self.names(folder)), all.get(folder).cloned());
        if let Some(WatchedFile { seen, .. }) = &known
            && freshness == Freshness::Recent
            && seen.content == content
            && seen.held.is_empty()
        {
            return seen.clone();
        }
        let now = content.as_ref().and_then(|_| saved(folder, self.names(folder)));
        let stored = match self.trust.read(folder) {
            Ok(stored) => Some(stored),
            Err(ReadError::Missing) => None,
            // A file that cannot be read must not pass for the person's acceptance of the change.
            Err(_) => known.clone().filter(|known| !known.seen.held.is_empty()).map(|mut known| {
                self.store(folder, &mut known);
                HeldRules { texts: known.seen.held, saved: known.saved }
            }),
        };
        let is_changed = |known: &WatchedFile| known.seen.content != content || known.saved != now;
        let mut next = WatchedFile { saved: now, ..WatchedFile::default() };
        match (stored, known) {
            (Some(stored), _) if stored.saved == now => next.seen.held = stored.texts,
            (None, None) => {}
            (None, Some(known)) if !is_changed(&known) => {
                // With nothing stored, the person has accepted the file.
                if known.is_only_in_memory {
                    next = known;
                }
            }
            (stored, known) if is_busy(folder) => {
                let known = known.unwrap_or_default().seen;
                let last = known.content.filter(|last| Some(last) != content.as_ref());
                let earlier = stored.into_iter().flat_map(|stored| stored.texts).chain(known.held);
                for text in earlier.chain(last.and_then(|last| last.text.ok())) {
                    if !next.seen.held.contains(&text) && next.seen.held.len() < MAX_HELD {
                        next.seen.held.push(text);
                    }
                }
                self.store(folder, &mut next);
            }
            _ => self.store(folder, &mut next),
        }
        next.seen.content = content;
        all.put(folder.clone(), next.clone());
        next.seen
    }

    pub(super) fn hold_only(&self, folder: &RealPath, held: Vec<Arc<str>>) {
        let mut all = lock(&self.known);
        let seen = RuleFileState { content: read(folder, self.names(folder)), held };
        let mut known = WatchedFile {
            seen,
            saved: saved(folder, self.names(folder)),
            is_only_in_memory: false,
        };
        self.store(folder, &mut known);
        all.put(folder.clone(), known);
    }

    fn store(&self, folder: &RealPath, known: &mut WatchedFile) {
        let held = HeldRules { texts: known.seen.held.clone(), saved: known.saved };
        known.is_only_in_memory = !self.trust.write(folder, held);
    }
}
