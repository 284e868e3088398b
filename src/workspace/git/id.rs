//! git's name for content. The ledger uses it too, so a clean file is known without being read.
//!
//! The ledger's ids are always SHA-1. An id from a SHA-256 repository never equals one of them, so
//! compare it by [`BlobId::is_id_of`], or convert it by [`super::Objects::content_id`].

use std::fmt::{self, Display};
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use gix_hash::{Kind, ObjectId};
use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};
use sha2::Sha256;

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
        Self::of(&with_lf(bytes))
    }

    /// Whether [`with_crlf`] makes exactly `bytes` of the blob with this id.
    pub(crate) fn checks_out_as(self, bytes: &[u8]) -> bool {
        let stored = with_lf(bytes);
        Self::of(&stored) == self && with_crlf(&stored) == bytes
    }

    /// Whether this id, of either hash, is that of `bytes` as they are or with CRLF stored as LF.
    pub(crate) fn is_id_of(self, bytes: &[u8]) -> bool {
        let id_of = |bytes: &[u8]| {
            if self.0.kind() == Kind::Sha1 {
                return Self::of(bytes);
            }
            let hash = Sha256::new_with_prefix(format!("blob {}\0", bytes.len()));
            Self(ObjectId::Sha256(hash.chain_update(bytes).finalize().into()))
        };
        id_of(bytes) == self || id_of(&with_lf(bytes)) == self
    }

    pub(crate) fn from_hex(text: &str) -> Option<Self> {
        ObjectId::from_hex(text.as_bytes()).ok().map(Self)
    }
}

fn with_lf(bytes: &[u8]) -> Vec<u8> {
    let lines = bytes.split_inclusive(|byte| *byte == b'\n');
    let parts = lines.flat_map(|line| match line.strip_suffix(b"\r\n") {
        Some(text) => [text, b"\n"],
        None => [line, b""],
    });
    parts.collect::<Vec<_>>().concat()
}

/// The text as git checks it out under `core.autocrlf` or `eol=crlf`.
pub(crate) fn with_crlf(bytes: &[u8]) -> Vec<u8> {
    bytes.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(b"\r\n".as_slice())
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
