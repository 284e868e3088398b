//! The audit log: one JSON object a line, written off the event loop and shared safely between dsh processes.

mod mask;

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub(crate) use mask::mask;
use serde::Serialize;
use serde_json::Value;

use crate::call::Gate;
use crate::host::{Usage, warn};
use crate::runtime::lock;
use crate::text::cut;
use crate::workspace::path;
use crate::{data_dir, messages};

const FILE: &str = "rule-guard.log";
const MAX_BYTES: u64 = 5 << 20;
/// Older files kept, as `rule-guard.log.1` and so on.
const KEPT: usize = 5;
const QUEUE: usize = 4096;
const DIGEST_CHARS: usize = 400;
/// The longest that a call, or unloading, waits for a stalled disk.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Entry {
    pub ts: Time,
    pub event: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate: Option<Gate>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub tool: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub session: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub call: String,
    pub paths: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub digest: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<&'static str>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub fix: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub why: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<Usage>,
    pub version: Version,
}

/// Now, by default.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Time(jiff::Timestamp);

impl Default for Time {
    fn default() -> Self {
        Self(jiff::Timestamp::now())
    }
}

impl Serialize for Time {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:.3}", self.0))
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Version;

impl Serialize for Version {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(crate::VERSION)
    }
}

impl Entry {
    /// Masks first and cuts after, so that a cut cannot leave half a secret unrecognised.
    pub(crate) fn masked(mut self) -> Self {
        for (text, limit) in [
            (&mut self.digest, DIGEST_CHARS),
            (&mut self.reason, 2000),
            (&mut self.fix, 2000),
            (&mut self.why, 400),
        ] {
            *text = cut(&mask(text), limit).into_owned();
        }
        self
    }
}

/// The start of the arguments as JSON, at a cost that does not depend on their size.
pub(crate) fn digest(arguments: &Value) -> String {
    fn shorten(value: &Value) -> Value {
        match value {
            Value::String(text) => cut(text, 2 * DIGEST_CHARS).into(),
            Value::Array(items) => items.iter().take(16).map(shorten).collect(),
            Value::Object(fields) => {
                fields.iter().take(16).map(|(key, value)| (cut(key, 80), shorten(value))).collect()
            }
            other => other.clone(),
        }
    }
    cut(&shorten(arguments).to_string(), 2 * DIGEST_CHARS).into_owned()
}

/// The log's files, oldest first.
pub(crate) fn files(data_dir: &str) -> Vec<String> {
    let current = path::child(data_dir, FILE);
    (1..=KEPT).rev().map(|age| format!("{current}.{age}")).chain([current.clone()]).collect()
}

pub(crate) struct Audit {
    /// The queue, and what tells that the writer has finished.
    writer: Mutex<Option<(SyncSender<Entry>, Receiver<()>)>>,
    stalled: AtomicBool,
    trouble: Arc<Trouble>,
}

/// A log that cannot be written changes no decision, and is reported once.
pub(crate) struct Trouble {
    data_dir: String,
    cause: Mutex<Option<String>>,
}

impl Trouble {
    fn report(&self, cause: &str) {
        if lock(&self.cause).replace(cause.to_owned()).is_none() {
            warn(&messages::config::data_dir_unwritable(&self.data_dir, cause).for_terminal());
        }
    }
}

impl Audit {
    /// Prepares the data dir and logs the load.
    pub(crate) fn open(data_dir: &str) -> Self {
        let trouble = Arc::new(Trouble { data_dir: data_dir.to_owned(), cause: Mutex::default() });
        let (sender, entries) = mpsc::sync_channel(QUEUE);
        let (alive, finished) = mpsc::channel();
        let audit = Self {
            writer: Mutex::new(Some((sender, finished))),
            stalled: AtomicBool::new(false),
            trouble: trouble.clone(),
        };
        let started =
            std::thread::Builder::new().name("strict-guard-log".to_owned()).spawn(move || {
                write_all(&entries, &trouble);
                drop(alive);
            });
        audit.record(Entry { event: "plugin-loaded", ..Entry::default() });
        match started.and_then(|_| data_dir::prepare(data_dir)) {
            Ok(true) => audit.record(Entry { event: "first-run-notice", ..Entry::default() }),
            Ok(false) => {}
            Err(error) => audit.trouble.report(&error.to_string()),
        }
        audit
    }

    pub(crate) fn record(&self, mut entry: Entry) {
        let Some(sender) = lock(&self.writer).as_ref().map(|(sender, _)| sender.clone()) else {
            return;
        };
        let started = Instant::now();
        while let Err(TrySendError::Full(unsent)) = sender.try_send(entry) {
            if self.stalled.load(Ordering::Relaxed) || started.elapsed() > PATIENCE {
                self.stalled.store(true, Ordering::Relaxed);
                return self.trouble.report("the disk does not keep up");
            }
            entry = unsent;
            std::thread::sleep(Duration::from_micros(200));
        }
        self.stalled.store(false, Ordering::Relaxed);
    }

    /// Why the log is not being written, if it is not.
    pub(crate) fn trouble(&self) -> Option<messages::Text> {
        lock(&self.trouble.cause)
            .as_ref()
            .map(|cause| messages::config::data_dir_unwritable(&self.trouble.data_dir, cause))
    }

    /// Writes what is queued.
    pub(crate) fn close(&self) {
        let Some((sender, finished)) = lock(&self.writer).take() else { return };
        drop(sender);
        let _ = finished.recv_timeout(PATIENCE);
    }
}

fn write_all(entries: &Receiver<Entry>, trouble: &Trouble) {
    while let Ok(first) = entries.recv() {
        let mut lines = Vec::new();
        for entry in [first].into_iter().chain(entries.try_iter().take(255)) {
            if serde_json::to_writer(&mut lines, &entry.masked()).is_ok() {
                lines.push(b'\n');
            }
        }
        if let Err(error) = append(&trouble.data_dir, &lines) {
            trouble.report(&error.to_string());
        }
        // While this thread sleeps, a call queues its entry without the cost of waking it.
        if lines.len() < 16 << 10 {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

fn open_private(file: &str) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).read(true).append(true).open(file)
}

fn append(data_dir: &str, lines: &[u8]) -> io::Result<()> {
    data_dir::create(data_dir)?;
    // A file of its own, since the log itself is renamed. Closing it releases the lock.
    let turn = open_private(&path::child(data_dir, ".log.lock"))?;
    turn.lock()?;
    let current = path::child(data_dir, FILE);
    if fs::metadata(&current).is_ok_and(|log| log.len() + lines.len() as u64 > MAX_BYTES) {
        let files = files(data_dir);
        for (older, newer) in files
            .iter()
            .zip(files.iter().skip(1))
            .filter(|(_, newer)| fs::exists(newer).unwrap_or(false))
        {
            fs::rename(newer, older)?;
        }
    }
    let mut log = open_private(&current)?;
    let length = log.metadata()?.len();
    // A full disk must not leave half a line for the next one to join.
    log.write_all(lines).inspect_err(|_| drop(log.set_len(length)))
}
