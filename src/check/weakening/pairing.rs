//! Tells which test after a change is which test from before it, through moves and renames.

use std::collections::{HashMap, HashSet};

use super::outline::{Outline, Test};

/// A test whose words are this much like those of a new one was renamed.
const SAME_BODY: f32 = 0.8;
/// So was one with a name this much like the new one's, and half of its body.
const SIMILAR_NAME: f64 = 0.7;
/// The words of a test that are compared.
const MAX_WORDS: usize = 400;
/// Past this many pairs of tests, only equal bodies are looked for.
const MAX_COMPARED: usize = 100_000;
/// Of the tests that share a name, this many are compared to find the nearest.
const MAX_NAMESAKES: usize = 16;

/// A test, and the file that it is in.
pub(super) type Placed<'a> = (&'a Outline<'a>, &'a Test);

pub(super) struct Pairing<'a> {
    /// Before and after.
    pub pairs: Vec<(Placed<'a>, Placed<'a>)>,
    pub removed: Vec<Placed<'a>>,
    pub added: Vec<Placed<'a>>,
}

impl<'a> Pairing<'a> {
    /// `files` has the outline of each file before and after.
    pub(super) fn of(files: &'a [[Outline<'a>; 2]]) -> Self {
        let placed = |outline: &'a Outline| outline.tests.iter().map(move |test| (outline, test));
        let mut pairing = Self {
            pairs: Vec::new(),
            removed: files.iter().flat_map(|[old, _]| placed(old)).collect(),
            added: files.iter().flat_map(|[_, new]| placed(new)).collect(),
        };
        // From the surest sign that two are one test to the least sure.
        pairing.pair_by(|(place, test)| format!("{} {} {:?}", place.file, test.name, test.words));
        pairing.pair_by(|(place, test)| format!("{} {}", place.file, test.name));
        pairing.pair_by(|(_, test)| test.name.clone());
        pairing
            .pair_by(|(_, one)| if one.is_group { one.name.clone() } else { one.words.join(" ") });
        pairing.removed.retain(|(_, test)| !test.is_group);
        if pairing.removed.len() * pairing.added.len() <= MAX_COMPARED {
            pairing.pair_similar();
        }
        pairing
    }

    fn pair_by(&mut self, key: fn(&Placed) -> String) {
        let mut waiting = HashMap::<_, Vec<_>>::new();
        for one in self.added.drain(..) {
            waiting.entry((one.1.is_group, key(&one))).or_default().push(one);
        }
        self.removed.retain(|one| {
            let twins = waiting.get_mut(&(one.1.is_group, key(one)));
            let Some(twins) = twins.filter(|twins| !twins.is_empty()) else { return true };
            let rivals = if twins.len() > 1 { MAX_NAMESAKES } else { 0 };
            let nearest = nearest(one.1, twins.iter().take(rivals));
            self.pairs.push((*one, twins.remove(nearest.map_or(0, |(place, _)| place))));
            false
        });
        self.added = waiting.into_values().flatten().collect();
        self.added.sort_by_key(|(place, test)| (place.file, test.lines.start));
    }

    fn pair_similar(&mut self) {
        // A test that is new, or that has gained parameters, may have taken in several old ones.
        let grown = self
            .pairs
            .iter()
            .filter(|((_, old), (_, new))| new.parameters.len() > old.parameters.len());
        let heirs: Vec<_> = self.added.iter().copied().chain(grown.map(|pair| pair.1)).collect();
        self.removed.retain(|one| {
            let best = nearest(one.1, self.added.iter()).filter(|(_, score)| *score >= SAME_BODY);
            self.pairs.extend(best.map(|(place, _)| (*one, self.added.remove(place))));
            best.is_none()
        });
        self.removed.retain(|one| {
            let mut beside = heirs.iter().filter(|(place, _)| place.file == one.0.file);
            let heir = beside.find(|(_, other)| is_absorbed(one.1, other));
            self.pairs.extend(heir.map(|heir| (*one, *heir)));
            heir.is_none()
        });
    }
}

/// The place of the first among the tests most like `test`, and how much like it that is.
fn nearest<'a>(test: &Test, others: impl Iterator<Item = &'a Placed<'a>>) -> Option<(usize, f32)> {
    let scores = others.map(|(_, other)| likeness(test, other)).enumerate();
    scores.min_by(|one, other| other.1.total_cmp(&one.1))
}

/// Whether a new test does what an old one did, and more: as when several become one with
/// parameters.
fn is_absorbed(old: &Test, new: &Test) -> bool {
    let has: HashSet<_> = new.words.iter().chain(&new.parameters).collect();
    let has_most = |words: &[String]| {
        let words: HashSet<_> = words.iter().collect();
        !words.is_empty() && words.intersection(&has).count() * 3 >= words.len() * 2
    };
    !new.is_group && has_most(&old.words) && has_most(&old.calls)
}

fn likeness(one: &Test, other: &Test) -> f32 {
    let [old, new] = [one, other].map(|test| test.words.get(..MAX_WORDS).unwrap_or(&test.words));
    if other.is_group || old.len().min(new.len()) * 3 < old.len().max(new.len()) {
        return 0.0;
    }
    let ratio = crate::diff::similarity(old, new);
    let is_named_alike = strsim::sorensen_dice(&one.name, &other.name) >= SIMILAR_NAME;
    if is_named_alike { ratio + SAME_BODY - 0.5 } else { ratio }
}
