//! git's name for content. The ledger uses it too, so a clean file is known without being read.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use gix_hash::ObjectId;
use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct BlobId(pub(super) ObjectId);

impl BlobId {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        let hash = Sha1::new_with_prefix(format!("blob {}\0", bytes.len())).chain_update(bytes);
        Self(ObjectId::Sha1(hash.finalize().into()))
    }

    /// The same for a file of `size` bytes, which is not held in memory.
    pub(crate) fn of_file(file: &Path, size: u64) -> io::Result<Self> {
        let mut hash = Sha1::new_with_prefix(format!("blob {size}\0"));
        let mut reader = BufReader::with_capacity(1 << 16, File::open(file)?.take(size + 1));
        if io::copy(&mut reader, &mut hash)? != size {
            return Err(io::Error::other("it changed while it was read"));
        }
        Ok(Self(ObjectId::Sha1(hash.finalize().into())))
    }

    /// The id that git gives text when it stores CRLF as LF.
    pub(crate) fn of_with_lf(bytes: &[u8]) -> Self {
        let lines = bytes.split_inclusive(|byte| *byte == b'\n');
        let parts = lines.flat_map(|line| match line.strip_suffix(b"\r\n") {
            Some(text) => [text, b"\n"],
            None => [line, b""],
        });
        Self::of(&parts.collect::<Vec<_>>().concat())
    }

    pub(crate) fn from_hex(text: &str) -> Option<Self> {
        ObjectId::from_hex(text.as_bytes()).ok().map(Self)
    }

    pub(super) fn is_null(&self) -> bool {
        self.0.is_null()
    }
}

impl Display for BlobId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl From<BlobId> for String {
    fn from(id: BlobId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for BlobId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::from_hex(&text).ok_or_else(|| format!("`{text}` is no id"))
    }
}
