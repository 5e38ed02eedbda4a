//! A mapping that is shared out in runs of huge pages.

use std::ops::Range;
use std::ptr::NonNull;

use memmap2::{MmapMut, MmapRaw};

pub(super) const HUGE_PAGE: usize = 2 << 20;
/// Only Linux takes back a part of a mapping, and then has zeros there.
pub(super) const CAN_RELEASE: bool = cfg!(target_os = "linux");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Page {
    /// It takes no memory, and reads as zeros.
    Fresh,
    Used,
    /// It takes memory, and holds whatever its last user left.
    Idle,
}

pub(super) struct Region {
    map: MmapRaw,
    /// Where the first page is in the mapping.
    offset: usize,
    pub pages: Vec<Page>,
}

impl Region {
    /// One of about `most` pages, and of no fewer than `least`.
    pub fn new(least: usize, most: usize) -> Option<Self> {
        let bytes = most.max(least).checked_mul(HUGE_PAGE)?;
        let map = MmapRaw::from(MmapMut::map_anon(bytes).ok()?);
        // Only a hint: small pages work too.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        let offset = if most > least { map.as_ptr().addr().wrapping_neg() % HUGE_PAGE } else { 0 };
        Some(Self { map, offset, pages: vec![Page::Fresh; (bytes - offset) / HUGE_PAGE] })
    }

    pub fn is_unused(&self) -> bool {
        !self.pages.contains(&Page::Used)
    }

    /// The first `count` pages in a row that all `suit`.
    pub fn first_run(&self, count: usize, suit: impl Fn(Page) -> bool) -> Option<Range<usize>> {
        let mut start = 0;
        loop {
            match self.pages.get(start..start + count)?.iter().rposition(|&page| !suit(page)) {
                Some(last) => start += last + 1,
                None => return Some(start..start + count),
            }
        }
    }

    pub fn memory(&self, run: &Range<usize>) -> NonNull<[u8]> {
        let start = self.map.as_mut_ptr().wrapping_add(self.offset + run.start * HUGE_PAGE);
        NonNull::slice_from_raw_parts(NonNull::new(start).expect("it is mapped"), run.len() * HUGE_PAGE)
    }

    /// The reverse of [`Region::memory`], if that lies here.
    pub fn run_of(&self, memory: NonNull<[u8]>) -> Option<Range<usize>> {
        let start = memory.addr().get().checked_sub(self.map.as_ptr().addr() + self.offset)? / HUGE_PAGE;
        (start < self.pages.len()).then(|| start..start + memory.len() / HUGE_PAGE)
    }

    /// Gives the system up to `most` idle pages, from the last, and says how many it took.
    pub fn release(&mut self, most: usize) -> usize {
        let mut released = 0;
        let mut end = self.pages.len();
        while released < most
            && let Some(last) = self.pages[..end].iter().rposition(|&page| page == Page::Idle)
        {
            let idle = self.pages[..=last]
                .iter()
                .rev()
                .take(most - released)
                .take_while(|&&page| page == Page::Idle);
            end = last + 1 - idle.count();
            if !self.discard(end..last + 1) {
                break;
            }
            self.pages[end..=last].fill(Page::Fresh);
            released += last + 1 - end;
        }
        released
    }

    /// Says whether the system took these idle pages.
    #[cfg(target_os = "linux")]
    fn discard(&self, run: Range<usize>) -> bool {
        let advice = memmap2::UncheckedAdvice::DontNeed;
        let start = self.offset + run.start * HUGE_PAGE;
        // SAFETY: nothing refers to an idle page.
        unsafe { self.map.unchecked_advise_range(advice, start, run.len() * HUGE_PAGE) }.is_ok()
    }

    #[cfg(not(target_os = "linux"))]
    fn discard(&self, _: Range<usize>) -> bool {
        false
    }
}
