//! The commit that a revision such as `origin/main~2` or `stash@{1}` names.

use super::{BlobId, MAX_REF_BYTES, Objects, Repo};
use crate::workspace::{disk, path};

const PREFIXES: [&str; 5] = ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"];

impl Repo {
    /// `None` for a revision that does not exist, or that is spelled in a way not known here.
    pub(crate) fn revision(&self, objects: &Objects, typed: &str) -> Option<BlobId> {
        let (name, mut steps) = typed.split_at(typed.find(['~', '^']).unwrap_or(typed.len()));
        let mut commit = objects.peel(self.named(objects, name)?)?;
        while let Some((step, rest)) = steps.split_at_checked(1) {
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            let (number, rest) = rest.split_at(digits);
            let count: usize = if number.is_empty() { 1 } else { number.parse().ok()? };
            commit = match (step, count) {
                ("~", _) => (0..count).try_fold(commit, |child, _| objects.parent(child, 0))?,
                ("^", 0) => commit,
                ("^", _) => objects.parent(commit, count - 1)?,
                _ => return None,
            };
            steps = rest;
        }
        Some(commit)
    }

    fn named(&self, objects: &Objects, name: &str) -> Option<BlobId> {
        if let Some((name, back)) = name.strip_suffix('}').and_then(|rest| rest.split_once("@{")) {
            return match back {
                "u" | "upstream" => self.commit_of(&self.upstream_guess()?),
                _ => self.earlier(name, back.parse().ok()?),
            };
        }
        if name.contains("..") {
            return None;
        }
        let name = if name == "@" { "HEAD" } else { name };
        let refs = PREFIXES.iter().map(|prefix| format!("{prefix}{name}"));
        let mut refs = refs.chain([format!("refs/remotes/{name}/HEAD")]);
        refs.find_map(|full| self.commit_of(&full)).or_else(|| objects.by_prefix(name))
    }

    /// The branch of the same name at `origin`.
    fn upstream_guess(&self) -> Option<String> {
        let head = self.ref_text("HEAD")?;
        Some(format!("refs/remotes/origin/{}", head.strip_prefix("ref: refs/heads/")?))
    }

    /// Where a ref stood `back` moves ago.
    fn earlier(&self, name: &str, back: usize) -> Option<BlobId> {
        let file = match name {
            "" | "HEAD" => self.reflog_file(),
            "stash" => path::child(&self.common_dir, "logs/refs/stash"),
            branch => path::child(&self.common_dir, &format!("logs/refs/heads/{branch}")),
        };
        let log = disk::head(&file, MAX_REF_BYTES).ok()?;
        let text = String::from_utf8_lossy(&log);
        BlobId::from_hex(text.lines().nth_back(back)?.split(' ').nth(1)?)
    }
}
