//! On a disk that ignores case, `button.js` and `Button.js` are one place. A rename from one to the
//! other is still recorded as a deletion and an addition, and an undo must not take the file that
//! it finds for both of them. Such names are namesakes.

use std::collections::{HashMap, HashSet};

use crate::workspace::spelling::folded;
use crate::workspace::{RealPath, RelPath, disk};

/// The paths of one undo that differ from another of its paths only in case or in Unicode form.
pub(super) struct Namesakes(HashSet<String>);

/// What the disk has in the place of a recorded name.
pub(super) enum Occupant {
    /// That very name, or nothing.
    Itself,
    /// The same file, which has been given this spelling since.
    Respelled(RelPath),
    /// This other one, so that the recorded name counts as absent.
    Namesake(RelPath),
}

impl Namesakes {
    pub(super) fn among(paths: impl Iterator<Item = RealPath>) -> Self {
        let mut spellings = HashMap::<_, HashSet<_>>::new();
        for path in paths {
            spellings.entry(folded(&path)).or_default().insert(path);
        }
        Self(spellings.into_iter().filter(|(_, all)| all.len() > 1).map(|(key, _)| key).collect())
    }

    pub(super) fn occupant(&self, root: &RealPath, name: &RelPath) -> Occupant {
        let path = root.join(name);
        match disk::exists(&path).then(|| root.stored(name)).filter(|stored| stored != name) {
            None => Occupant::Itself,
            Some(stored) if self.0.contains(&folded(&path)) => Occupant::Namesake(stored),
            Some(stored) => Occupant::Respelled(stored),
        }
    }

    /// Whether a namesake is in the place of `name`.
    pub(super) fn displace(&self, root: &RealPath, name: &RelPath) -> bool {
        !self.0.is_empty() && matches!(self.occupant(root, name), Occupant::Namesake(_))
    }
}
