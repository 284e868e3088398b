//! The map behind all state that could otherwise grow without end.

use std::hash::Hash;
use std::num::NonZeroUsize;
use std::ops::{Deref, DerefMut};

use lru::LruCache;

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
