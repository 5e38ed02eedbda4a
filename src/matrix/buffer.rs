//! Buffers of words.

use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::atomic::AtomicU64;

use super::pages::Pages;
#[cfg(feature = "build")]
use super::region::HUGE_PAGE;

/// Below this the allocator is quicker than a mapping, and what it keeps back does not matter.
const MAPPED_BYTES: usize = 1 << 20;
const LINE_BYTES: usize = 64;

#[derive(Debug)]
#[expect(dead_code, reason = "the fields only keep the memory alive")]
enum Owner {
    Heap(Vec<u64>),
    Mapped(Pages),
}

/// Words on the heap or, if they are many, in a mapping. They start on a cache line. Reaching them takes no branch.
#[derive(Debug)]
pub(crate) struct Words {
    words: NonNull<[u64]>,
    _owner: Owner,
}

// SAFETY: it owns its words, as a `Vec` does.
unsafe impl Send for Words {}
// SAFETY: as above.
unsafe impl Sync for Words {}

impl Words {
    pub fn zeroed(len: usize) -> Self {
        let (mut words, stale) = Self::allocate(len);
        words[..stale].fill(0);
        words
    }

    /// The memory that so many words take.
    #[cfg(feature = "build")]
    pub fn memory_bytes(len: usize) -> usize {
        if len * 8 >= MAPPED_BYTES { (len * 8).next_multiple_of(HUGE_PAGE) } else { len * 8 }
    }

    /// Words that the caller will overwrite, so they hold whatever they held.
    #[cfg(feature = "build")]
    pub fn stale(len: usize) -> Self {
        let (mut words, _) = Self::allocate(len);
        if cfg!(debug_assertions) {
            // So that tests notice a word that is not overwritten.
            words.fill(0x5A5A_3C3C_6969_F00F);
        }
        words
    }

    /// The words, and how many of the first may not be zero.
    fn allocate(len: usize) -> (Self, usize) {
        let is_mapped = len * 8 >= MAPPED_BYTES;
        #[cfg(test)]
        let is_mapped = is_mapped && !super::metering::is_running();
        if is_mapped && let Some((pages, stale)) = Pages::new(len * 8) {
            let words = NonNull::slice_from_raw_parts(pages.0.cast(), len);
            return (Self { words, _owner: Owner::Mapped(pages) }, len.min(stale / 8));
        }
        let mut heap = vec![0u64; len + LINE_BYTES / 8 - 1];
        let first = heap.as_ptr().addr().wrapping_neg() % LINE_BYTES / 8;
        (Self { words: NonNull::from(&mut heap[first..][..len]), _owner: Owner::Heap(heap) }, 0)
    }
}

impl Deref for Words {
    type Target = [u64];

    #[inline(always)]
    fn deref(&self) -> &[u64] {
        // SAFETY: the owner keeps the words in place, and nothing else reaches them.
        unsafe { self.words.as_ref() }
    }
}

impl DerefMut for Words {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u64] {
        // SAFETY: as in `deref`.
        unsafe { self.words.as_mut() }
    }
}

/// Zeroed words that threads share. Pages that are never touched take no memory.
#[derive(Debug)]
pub(crate) struct AtomicWords(Words);

impl AtomicWords {
    pub fn zeroed(len: usize) -> Self {
        let words = Words::zeroed(len);
        assert!(words.as_ptr().cast::<AtomicU64>().is_aligned());
        Self(words)
    }
}

impl Deref for AtomicWords {
    type Target = [AtomicU64];

    #[inline(always)]
    fn deref(&self) -> &[AtomicU64] {
        // SAFETY: the memory is aligned, initialised and owned by `self`, which only ever reaches it through
        // these atomics.
        unsafe { std::slice::from_raw_parts(self.0.words.as_ptr().cast(), self.0.words.len()) }
    }
}
