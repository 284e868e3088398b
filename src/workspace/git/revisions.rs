//! The commit that a revision such as `origin/main~2` or `stash@{1}` names.

use super::refs::STASH;
use super::{BlobId, Objects, Repo};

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
        let name = if name == "@" { "HEAD" } else { name };
        self.commit_of(name).or_else(|| objects.by_prefix(name))
    }

    /// The branch of the same name at `origin`.
    fn upstream_guess(&self) -> Option<String> {
        let branch = self.branch();
        (branch != "HEAD").then(|| format!("refs/remotes/origin/{branch}"))
    }

    /// Where a ref stood `back` moves ago.
    fn earlier(&self, name: &str, back: usize) -> Option<BlobId> {
        let name = match name {
            "" | "HEAD" => "HEAD".to_owned(),
            "stash" => STASH.to_owned(),
            branch => format!("refs/heads/{branch}"),
        };
        self.moves_since(&name, 0).iter().nth_back(back)?.to
    }
}
