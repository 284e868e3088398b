//! The one way to read and write a small file in the data dir.
//!
//! Each file is a JSON object that starts with `"format": 1`, and is replaced whole. One policy
//! covers what cannot be read:
//!
//! - A file in a later format belongs to a later release. It is never overwritten, removed or set
//!   aside, and the person is told once.
//! - A damaged file is set aside as `<name>.damaged`, and the person is told. A cache is only
//!   replaced.
//! - An unknown word, which is a variant of an enum that this release lacks, costs only its own
//!   row. Nothing else is ever dropped, so a list of strings, such as the rules that stay in force
//!   or the words of a trusted command, is read whole or not at all. Keep it so: where losing a row
//!   would allow more, the row must hold no enum.

use std::io;
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use serde_path_to_error::Segment;

use super::data_dir::DataDir;
use crate::messages::{config as say, limits};
use crate::sys::private;
use crate::workspace::{disk, path};

const FORMAT: u64 = 1;
/// A file with more unknown words than this counts as damaged, since each costs a pass over it.
const MAX_DROPPED: usize = 1000;

/// Why a file gave no content.
#[derive(Debug)]
pub(crate) enum ReadError {
    Missing,
    /// A later release wrote it, in this format.
    LaterFormat(u64),
    /// With what is wrong in it.
    Damaged(String),
    /// The disk refused to give it.
    Io(io::Error),
}

impl std::fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Missing => write!(formatter, "there is no such file"),
            Self::LaterFormat(format) => {
                write!(formatter, "it has format {format}, and this release reads {FORMAT}")
            }
            Self::Damaged(cause) => cause.fmt(formatter),
            Self::Io(error) => error.fmt(formatter),
        }
    }
}

/// A file that holds a `T`, which is a struct. The store adds the field `format`.
pub(crate) struct StoredFile<'a, T> {
    data_dir: &'a DataDir,
    pub path: String,
    content: PhantomData<T>,
}

impl<'a, T: DeserializeOwned> StoredFile<'a, T> {
    pub(crate) fn at(data_dir: &'a DataDir, path: String) -> Self {
        Self { data_dir, path, content: PhantomData }
    }

    /// `name` is from the data dir.
    pub(crate) fn named(data_dir: &'a DataDir, name: &str) -> Self {
        Self::at(data_dir, data_dir.file(name))
    }

    /// The files in `folder`, without those that are set aside or still being written.
    pub(crate) fn all_in(data_dir: &'a DataDir, folder: &str) -> Vec<Self> {
        let names = disk::names_in(folder).into_iter().filter(|name| name.ends_with(".json"));
        names.map(|name| Self::at(data_dir, path::child(folder, &name))).collect()
    }

    /// Sets a damaged file aside, and tells the person of any error other than a missing file.
    pub(crate) fn read(&self) -> Result<T, ReadError> {
        peek(&self.path).inspect_err(|error| {
            let notice = match error {
                ReadError::Missing => return,
                ReadError::LaterFormat(format) => say::later_format(&self.path, format),
                ReadError::Damaged(cause) => match set_aside(&self.path) {
                    Ok(aside) => say::file_damaged(aside, cause),
                    Err(_) => limits::unreadable(&self.path, cause),
                },
                ReadError::Io(cause) => limits::unreadable(&self.path, cause),
            };
            self.data_dir.report_file(&self.path, notice);
        })
    }

    /// For a cache, whose loss is not worth a notice. The next write replaces a damaged one.
    pub(crate) fn read_cache(&self) -> Option<T> {
        peek(&self.path).ok()
    }

    /// Whether a file of this name has ever been found damaged.
    pub(crate) fn was_set_aside(&self) -> bool {
        disk::exists(&aside_name(&self.path))
    }

    /// It is no error if there is no file.
    pub(crate) fn remove(&self) -> io::Result<()> {
        self.refuse_later_format()?;
        if disk::exists(&self.path) { private::remove(&self.path) } else { Ok(()) }
    }

    fn refuse_later_format(&self) -> io::Result<()> {
        match peek::<IgnoredAny>(&self.path) {
            Err(error @ ReadError::LaterFormat(format)) => {
                self.data_dir.report_file(&self.path, say::later_format(&self.path, format));
                Err(io::Error::new(io::ErrorKind::AlreadyExists, error.to_string()))
            }
            _ => Ok(()),
        }
    }
}

impl<T: Serialize + DeserializeOwned> StoredFile<'_, T> {
    /// The file is not synced, so a power cut can lose the write or leave the file empty.
    pub(crate) fn write(&self, content: &T) -> io::Result<()> {
        self.refuse_later_format()?;
        private::replace(&self.path, &encode(content)?)
    }

    /// Writes `content`, or with `None` removes the file. Says whether it could, and tells the
    /// person if not.
    pub(crate) fn set_or_report(&self, content: Option<&T>) -> bool {
        // A later format has a notice of its own.
        if self.refuse_later_format().is_err() {
            return false;
        }
        let result = content.map_or_else(|| self.remove(), |content| self.write(content));
        if let Err(error) = &result {
            self.data_dir.report(say::file_unwritable(&self.path, error));
        }
        result.is_ok()
    }
}

/// The bytes of a file that holds `content`.
pub(crate) fn encode<T: Serialize>(content: &T) -> serde_json::Result<Vec<u8>> {
    #[derive(Serialize)]
    struct WithFormat<'a, T> {
        format: u64,
        #[serde(flatten)]
        content: &'a T,
    }
    serde_json::to_vec(&WithFormat { format: FORMAT, content })
}

fn is_current_format(bytes: &[u8]) -> bool {
    bytes.starts_with(format!("{{\"format\":{FORMAT},").as_bytes())
}

/// Reads a file, but changes nothing and tells nobody.
pub(crate) fn peek<T: DeserializeOwned>(file: &str) -> Result<T, ReadError> {
    let bytes = disk::head(file, usize::MAX).map_err(|error| {
        if disk::is_missing(&error) { ReadError::Missing } else { ReadError::Io(error) }
    })?;
    // Nearly every file is sound, and is read in this one pass.
    if is_current_format(&bytes)
        && let Ok(content) = serde_json::from_slice(&bytes)
    {
        return Ok(content);
    }
    let mut json: Value =
        serde_json::from_slice(&bytes).map_err(|error| ReadError::Damaged(error.to_string()))?;
    match json.get("format").and_then(Value::as_u64) {
        Some(FORMAT) => without_unknown_rows(&mut json),
        Some(format) if format > FORMAT => Err(ReadError::LaterFormat(format)),
        _ => Err(ReadError::Damaged("it has no format number".to_owned())),
    }
}

fn aside_name(file: &str) -> String {
    format!("{file}.damaged")
}

/// Moves a damaged file out of the way, and gives its new name.
pub(crate) fn set_aside(file: &str) -> io::Result<String> {
    let aside = aside_name(file);
    std::fs::rename(file, &aside).map(|()| aside)
}

/// Reads `json`, from which it first drops each row that holds an unknown word. The row is the
/// innermost list item around the word, or where there is none, the innermost entry that its
/// object can do without.
pub(crate) fn without_unknown_rows<T: DeserializeOwned>(json: &mut Value) -> Result<T, ReadError> {
    // The list or object that has just lost a part, and may be invalid without it.
    let mut shortened = None;
    for _ in 0..=MAX_DROPPED {
        let error = match serde_path_to_error::deserialize(&*json) {
            Ok(content) => return Ok(content),
            Err(error) => error,
        };
        let mut steps: Vec<_> = error.path().iter().cloned().collect();
        if let Some(word) = unknown_word(error.inner()) {
            // Where the word is the key of an entry, the path does not name it.
            if let Some(last @ Segment::Unknown) = steps.last_mut() {
                *last = Segment::Map { key: word };
            }
            let item = steps.iter().rposition(|step| matches!(step, Segment::Seq { .. }));
            steps.truncate(item.map_or(steps.len(), |item| item + 1));
        } else if shortened != Some(pointer(&steps)) {
            return Err(ReadError::Damaged(error.to_string()));
        }
        shortened = drop_part(json, &steps);
        if shortened.is_none() {
            return Err(ReadError::Damaged(error.to_string()));
        }
    }
    Err(ReadError::Damaged(format!("it has more than {MAX_DROPPED} unknown words")))
}

/// serde gives the word only in its message.
fn unknown_word(error: &serde_json::Error) -> Option<String> {
    let message = error.to_string();
    Some(message.strip_prefix("unknown variant `")?.split_once("`, ")?.0.to_owned())
}

/// Removes what `steps` lead to, and gives the pointer to what held it.
fn drop_part(json: &mut Value, steps: &[Segment]) -> Option<String> {
    let (last, outer) = steps.split_last()?;
    let outer = pointer(outer);
    match (json.pointer_mut(&outer)?, last) {
        (Value::Array(items), Segment::Seq { index }) if *index < items.len() => {
            items.remove(*index);
        }
        (Value::Object(entries), Segment::Map { key } | Segment::Enum { variant: key }) => {
            // The order of entries is data: a `Bounded` is stored from its oldest to its newest.
            entries.shift_remove(key)?;
        }
        _ => return None,
    }
    Some(outer)
}

/// The path as a JSON Pointer (RFC 6901).
fn pointer(steps: &[Segment]) -> String {
    let token = |step: &Segment| match step {
        Segment::Seq { index } => format!("/{index}"),
        Segment::Map { key } | Segment::Enum { variant: key } => {
            format!("/{}", key.replace('~', "~0").replace('/', "~1"))
        }
        Segment::Unknown => "/?".to_owned(),
    };
    steps.iter().map(token).collect()
}

#[cfg(test)]
#[path = "store_tests.rs"]
mod tests;
