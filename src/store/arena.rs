//! Memory for what is worked out from preloaded sections. It is one piece, so that they all share huge pages.

use std::array::from_fn;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::matrix::{AtomicWords, prefetch};

/// Hands out plots, one after another. Only those take memory.
pub(crate) struct Arena {
    words: Arc<AtomicWords>,
    used: usize,
}

/// Some words of an arena, which never change.
#[derive(Debug)]
pub(super) struct Plot {
    words: Arc<AtomicWords>,
    first: usize,
}

impl Arena {
    pub fn new(bytes: usize) -> Self {
        Self { words: Arc::new(AtomicWords::zeroed(bytes / 8)), used: 0 }
    }

    pub fn used_bytes(&self) -> usize {
        8 * self.used
    }

    pub(super) fn free_words(&self) -> usize {
        self.words.len() - self.used
    }

    /// A plot that has all words pushed from now on.
    pub(super) fn plot(&self) -> Plot {
        Plot { words: self.words.clone(), first: self.used }
    }

    /// There must be room for the `words`.
    pub(super) fn push(&mut self, words: &[u64]) {
        for (place, &word) in self.words[self.used..][..words.len()].iter().zip(words) {
            place.store(word, Relaxed);
        }
        self.used += words.len();
    }
}

impl Plot {
    /// The item that has this `number`, if each has `N` words.
    #[inline(always)]
    pub fn item<const N: usize>(&self, number: usize) -> [u64; N] {
        let words = &self.words[self.first + N * number..][..N];
        from_fn(|word| words[word].load(Relaxed))
    }

    /// Asks for a [`Plot::item`].
    #[inline(always)]
    pub fn prefetch<const N: usize>(&self, number: usize) {
        prefetch(&self.words, self.first + N * number, N);
    }
}
