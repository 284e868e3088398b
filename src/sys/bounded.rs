//! The map behind all state that could otherwise grow without end.

use std::hash::Hash;
use std::num::NonZeroUsize;
use std::ops::{Deref, DerefMut};

use lru::LruCache;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A map that drops its least recently used entry past `N`, and allocates only as it fills.
#[derive(Debug)]
pub(crate) struct Bounded<K: Hash + Eq, V, const N: usize>(LruCache<K, V>);

impl<K: Hash + Eq, V, const N: usize> Default for Bounded<K, V, N> {
    fn default() -> Self {
        let mut map = LruCache::unbounded();
        map.resize(NonZeroUsize::new(N).unwrap_or(NonZeroUsize::MIN));
        Self(map)
    }
}

impl<K: Hash + Eq, V, const N: usize> Deref for Bounded<K, V, N> {
    type Target = LruCache<K, V>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<K: Hash + Eq, V, const N: usize> DerefMut for Bounded<K, V, N> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<K: Hash + Eq + Clone, V: Clone, const N: usize> Clone for Bounded<K, V, N> {
    fn clone(&self) -> Self {
        // `LruCache::clone` would allocate for `N` entries.
        let mut copy = Self::default();
        for (key, value) in self.iter().rev() {
            copy.put(key.clone(), value.clone());
        }
        copy
    }
}

/// As a JSON object, least recently used first.
impl<K: Hash + Eq + Serialize, V: Serialize, const N: usize> Serialize for Bounded<K, V, N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().rev())
    }
}

impl<'de, K, V, const N: usize> Deserialize<'de> for Bounded<K, V, N>
where
    K: Hash + Eq + Deserialize<'de>,
    V: Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

/// An empty map fills itself entry by entry, so that an error has the path of its entry.
impl<'de, K, V, const N: usize> Visitor<'de> for Bounded<K, V, N>
where
    K: Hash + Eq + Deserialize<'de>,
    V: Deserialize<'de>,
{
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = entries.next_entry()? {
            self.put(key, value);
        }
        Ok(self)
    }
}
