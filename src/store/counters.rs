//! Counting lookups without making threads wait for each other.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

/// The first threads have a stripe each, which saves them an atomic addition. Later ones share as many again.
const OWN_STRIPES: usize = 64;
const NO_PLACE: usize = usize::MAX;

thread_local! {
    /// The threads that counted before this one first did.
    static PLACE: Cell<usize> = const { Cell::new(NO_PLACE) };
}

/// How often probes found their block in memory, and how often they had to read it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheCounters {
    /// Lookups of a block that was preloaded, cached or read before.
    pub hits: u64,
    /// Lookups that had to decode a block, or to read a page of a file for the first time.
    pub misses: u64,
}

/// Aligned so that threads do not share a cache line.
#[derive(Debug, Default)]
#[repr(align(128))]
struct Stripe {
    hits: AtomicU64,
    misses: AtomicU64,
}

impl Stripe {
    #[inline(always)]
    fn counter(&self, hit: bool) -> &AtomicU64 {
        if hit { &self.hits } else { &self.misses }
    }
}

#[derive(Debug)]
pub(crate) struct Counters {
    stripes: Box<[Stripe; 2 * OWN_STRIPES]>,
}

impl Counters {
    pub fn new() -> Self {
        Self { stripes: Box::new(std::array::from_fn(|_| Stripe::default())) }
    }

    /// Counts a lookup, on a counter that other threads seldom share.
    #[inline(always)]
    pub fn count(&self, hit: bool) {
        let place = PLACE.get();
        if place >= OWN_STRIPES {
            return self.count_in_turn(hit);
        }
        let counter = self.stripes[place].counter(hit);
        counter.store(counter.load(Relaxed) + 1, Relaxed);
    }

    /// Counts a thread's first lookup, or any of a thread that shares its stripe.
    #[cold]
    fn count_in_turn(&self, hit: bool) {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        if PLACE.get() == NO_PLACE {
            PLACE.set(THREADS.fetch_add(1, Relaxed));
        }
        let first = if PLACE.get() < OWN_STRIPES { 0 } else { OWN_STRIPES };
        self.stripes[first + PLACE.get() % OWN_STRIPES].counter(hit).fetch_add(1, Relaxed);
    }

    pub fn totals(&self) -> CacheCounters {
        CacheCounters {
            hits: self.stripes.iter().map(|stripe| stripe.hits.load(Relaxed)).sum(),
            misses: self.stripes.iter().map(|stripe| stripe.misses.load(Relaxed)).sum(),
        }
    }
}
