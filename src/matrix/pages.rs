//! Large buffers, whose pages a build recycles: a fresh page costs more than solving the cells in it.

use std::ops::Range;
use std::ptr::NonNull;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::region::{CAN_RELEASE, HUGE_PAGE, Page, Region};

/// Each later region doubles the addresses that the pool has, as far as the ceiling allows.
const FIRST_REGION_PAGES: usize = (2 << 30) / HUGE_PAGE;
/// Where part of a region cannot be released: under a ceiling of this, no region is larger than its buffer.
const TIGHT_PAGES: usize = (1 << 30) / HUGE_PAGE;

/// All its sizes are in huge pages.
#[derive(Default)]
struct Pool {
    regions: Vec<Region>,
    /// The pages that take memory, idle or not.
    resident: usize,
    /// Idle pages go back to the system while more than this are resident.
    ceiling: usize,
}

fn pool() -> MutexGuard<'static, Pool> {
    static POOL: Mutex<Pool> = Mutex::new(Pool { regions: Vec::new(), resident: 0, ceiling: 0 });
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pool {
    /// As [`Pages::new`].
    fn take(&mut self, count: usize) -> Option<(NonNull<[u8]>, usize)> {
        let (region, run) = self.find(count).or_else(|| self.add_region(count))?;
        let region = &mut self.regions[region];
        let memory = region.memory(&run);
        let pages = &mut region.pages[run];
        let stale = pages.iter().rposition(|&page| page == Page::Idle).map_or(0, |last| last + 1);
        self.resident += pages.iter().filter(|&&page| page == Page::Fresh).count();
        pages.fill(Page::Used);
        self.trim();
        Some((memory, stale * HUGE_PAGE))
    }

    /// A region and `count` free pages in it. Taking the first that fit leaves the fewest gaps.
    fn find(&self, count: usize) -> Option<(usize, Range<usize>)> {
        let regions = self.regions.iter().enumerate();
        if CAN_RELEASE {
            let first = |suit: fn(Page) -> bool| {
                regions.clone().find_map(|(place, region)| Some((place, region.first_run(count, suit)?)))
            };
            return first(|page| page == Page::Idle).or_else(|| first(|page| page != Page::Used));
        }
        let most = if 4 * self.resident + TIGHT_PAGES < self.ceiling { 2 * count } else { count };
        let fitting =
            regions.filter(|(_, region)| (count..=most).contains(&region.pages.len()) && region.is_unused());
        fitting.min_by_key(|(_, region)| region.pages.len()).map(|(place, _)| (place, 0..count))
    }

    /// A region with room to spare lets the pages of small buffers join up for a large one.
    fn add_region(&mut self, count: usize) -> Option<(usize, Range<usize>)> {
        self.trim_to(self.ceiling.saturating_sub(count));
        let mapped: usize = self.regions.iter().map(|region| region.pages.len()).sum();
        let most = if CAN_RELEASE {
            self.ceiling.saturating_sub(mapped).min(mapped.max(FIRST_REGION_PAGES))
        } else {
            count
        };
        self.regions.push(Region::new(count, most).or_else(|| Region::new(count, count))?);
        Some((self.regions.len() - 1, 0..count))
    }

    fn give_back(&mut self, memory: NonNull<[u8]>) {
        let found = self.regions.iter_mut().find_map(|region| Some((region.run_of(memory)?, region)));
        let (run, region) = found.expect("the pool keeps every region that is in use");
        region.pages[run].fill(Page::Idle);
        self.trim();
    }

    fn trim(&mut self) {
        self.trim_to(self.ceiling);
    }

    /// The last pages go first, since they are the last to be taken again.
    fn trim_to(&mut self, most: usize) {
        for place in (0..self.regions.len()).rev() {
            if self.resident <= most {
                return;
            }
            let region = &mut self.regions[place];
            if region.is_unused() {
                self.resident -= region.pages.iter().filter(|&&page| page == Page::Idle).count();
                self.regions.remove(place);
            } else {
                self.resident -= region.release(self.resident - most);
            }
        }
    }
}

/// While this lives, dropped pages are kept for reuse as long as all pages together fit in its allowance.
#[cfg(feature = "build")]
#[derive(Debug)]
pub(crate) struct Recycling {
    pages: usize,
}

#[cfg(feature = "build")]
impl Recycling {
    pub fn within(bytes: u128) -> Self {
        let mut recycling = Self { pages: 0 };
        recycling.allow(bytes);
        recycling
    }

    pub fn allow(&mut self, bytes: u128) {
        let mut pool = pool();
        pool.ceiling -= self.pages;
        self.pages = usize::try_from(bytes).unwrap_or(usize::MAX) / HUGE_PAGE;
        pool.ceiling += self.pages;
        pool.trim();
    }
}

#[cfg(feature = "build")]
impl Drop for Recycling {
    fn drop(&mut self) {
        self.allow(0);
    }
}

/// Gives the system what the allocator has kept back, where that can be asked for.
#[cfg(feature = "build")]
pub(crate) fn trim_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only returns memory that is free, and takes the allocator's own locks.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Anonymous memory, on huge pages where the system has them. The pool keeps its region.
#[derive(Debug)]
pub(super) struct Pages(pub NonNull<[u8]>);

impl Pages {
    /// At least `bytes`, and how many of the first of them may not be zero.
    pub fn new(bytes: usize) -> Option<(Self, usize)> {
        let (memory, stale) = pool().take(bytes.div_ceil(HUGE_PAGE))?;
        Some((Self(memory), stale))
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        pool().give_back(self.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buffers_never_overlap_and_idle_pages_stay_under_the_ceiling() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut pool = Pool::default();
        let mut held: Vec<NonNull<[u8]>> = Vec::new();
        for turn in 0..2000 {
            if turn % 100 == 0 {
                pool.ceiling = random.usize(..60);
            }
            if random.usize(..12) < held.len() {
                pool.give_back(held.swap_remove(random.usize(..held.len())));
            } else {
                held.push(pool.take(random.usize(1..8)).unwrap().0);
            }
            held.sort_by_key(|memory| memory.addr());
            assert!(held.windows(2).all(|pair| pair[0].addr().get() + pair[0].len() <= pair[1].addr().get()));
            let used: usize = held.iter().map(|memory| memory.len() / HUGE_PAGE).sum();
            assert!((used..=used.max(pool.ceiling)).contains(&pool.resident));
        }
        held.into_iter().for_each(|memory| pool.give_back(memory));
        pool.trim_to(0);
        assert!(pool.regions.is_empty());
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn small_buffers_join_up_for_a_large_one_and_released_pages_are_zeros() {
        let mut pool = Pool { ceiling: 10, ..Pool::default() };
        let [_, first, second] = [1, 1, 2].map(|count| pool.take(count).unwrap().0);
        // SAFETY: the pool has just lent these pages.
        unsafe { second.cast::<u8>().write(7) };
        pool.give_back(first);
        pool.give_back(second);
        let (large, stale) = pool.take(4).unwrap();
        assert_eq!((large.addr(), stale, pool.resident), (first.addr(), 3 * HUGE_PAGE, 5));

        pool.give_back(large);
        pool.trim_to(2);
        let (again, stale) = pool.take(3).unwrap();
        assert_eq!((again.addr(), stale), (first.addr(), HUGE_PAGE));
        // SAFETY: those pages are part of `again`.
        assert_eq!(unsafe { second.cast::<u8>().read() }, 0);
    }
}
