//! The map behind all state that could otherwise grow without end.

use std::hash::Hash;
use std::num::NonZeroUsize;
use std::ops::{Deref, DerefMut};

use lru::LruCache;
use serde::de::DeserializeOwned;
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
    K: Hash + Eq + DeserializeOwned,
    V: DeserializeOwned,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut map = Self::default();
        for (key, value) in serde_json::Map::deserialize(deserializer)? {
            let key = serde_json::from_value(key.into()).map_err(serde::de::Error::custom)?;
            map.put(key, serde_json::from_value(value).map_err(serde::de::Error::custom)?);
        }
        Ok(map)
    }
}
