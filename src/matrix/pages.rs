//! Large mappings, which a build recycles: a fresh page costs more than solving the cells in it.

use std::num::NonZero;
use std::ptr::NonNull;
use std::sync::{Mutex, MutexGuard, PoisonError};

use memmap2::MmapMut;

pub(super) const HUGE_PAGE: usize = 2 << 20;
/// Only Linux changes the size of a mapping.
const CAN_RESIZE: bool = cfg!(target_os = "linux");
/// Elsewhere, under a ceiling of this, no mapping is larger than it has to be.
const TIGHT_BYTES: usize = 1 << 30;

struct Mapping {
    map: MmapMut,
    start: NonZero<usize>,
    /// Those that its [`Pages`] have, or 0 while it is idle. The rest are spare.
    used_bytes: usize,
}

struct Pool {
    /// Those that were taken or given back longest ago are first.
    mappings: Vec<Mapping>,
    /// The bytes of all mappings, idle or not.
    mapped: usize,
    /// Spare bytes go back to the system while `mapped` is above this.
    ceiling: usize,
}

fn pool() -> MutexGuard<'static, Pool> {
    static POOL: Mutex<Pool> = Mutex::new(Pool { mappings: Vec::new(), mapped: 0, ceiling: 0 });
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pool {
    /// Takes out the idle mapping that suits `bytes` best, if any does. At least so many count as mapped from now on.
    fn claim(&mut self, bytes: usize) -> Option<MmapMut> {
        let may_have_spare = CAN_RESIZE || 4 * self.mapped + TIGHT_BYTES < self.ceiling;
        let most = if may_have_spare { 2 * bytes } else { bytes };
        let lengths = self.mappings.iter().enumerate().filter(|(_, mapping)| mapping.used_bytes == 0);
        let lengths = lengths.map(|(at, mapping)| (at, mapping.map.len())).filter(|&(_, len)| len <= most);
        let best = lengths.min_by_key(|&(_, len)| (len < bytes, len.abs_diff(bytes)));
        let map = best.map(|(at, _)| self.mappings.remove(at).map);
        self.mapped += bytes.saturating_sub(map.as_ref().map_or(0, |map| map.len()));
        self.trim();
        map
    }

    /// The oldest spare bytes go first. Most are the ends of sections that have gone into the cache to stay.
    fn trim(&mut self) {
        let Self { mappings, mapped, ceiling } = self;
        if mapped <= ceiling {
            return;
        }
        mappings.retain_mut(|Mapping { map, used_bytes, .. }| {
            let spare = map.len() - *used_bytes;
            if mapped <= ceiling || spare == 0 {
                return true;
            }
            if *used_bytes == 0 || resize(map, *used_bytes) {
                *mapped -= spare;
            }
            *used_bytes > 0
        });
    }
}

/// While this lives, dropped mappings are kept for reuse as long as all mappings together fit in its bytes.
#[cfg(feature = "build")]
#[derive(Debug)]
pub(crate) struct Recycling(usize);

#[cfg(feature = "build")]
impl Recycling {
    pub fn within(bytes: u128) -> Self {
        let mut pool = pool();
        let bytes = usize::try_from(bytes).unwrap_or(usize::MAX).min(usize::MAX - pool.ceiling);
        pool.ceiling += bytes;
        Self(bytes)
    }
}

#[cfg(feature = "build")]
impl Drop for Recycling {
    fn drop(&mut self) {
        let mut pool = pool();
        pool.ceiling -= self.0;
        pool.trim();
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

/// Anonymous memory, on huge pages where the system has them. The pool keeps its mapping.
#[derive(Debug)]
pub(super) struct Pages(pub NonNull<[u8]>);

impl Pages {
    /// At least `bytes`, and how many of the first of them may not be zero.
    pub fn new(bytes: usize) -> Option<(Self, usize)> {
        let bytes = bytes.next_multiple_of(HUGE_PAGE);
        let mut used = pool().claim(bytes);
        used.take_if(|map| map.len() < bytes && !CAN_RESIZE);
        let stale = used.as_ref().map_or(0, |map| map.len());
        let map = match used {
            Some(mut map) => (stale >= bytes || resize(&mut map, bytes)).then_some(map),
            None => fresh(bytes),
        };
        let mut pool = pool();
        let Some(mut map) = map else {
            pool.mapped -= bytes;
            return None;
        };
        let pages = Self(NonNull::from(&mut map[..bytes]));
        pool.mappings.push(Mapping { map, start: pages.0.addr(), used_bytes: bytes });
        pool.trim();
        Some((pages, stale))
    }
}

fn fresh(bytes: usize) -> Option<MmapMut> {
    let map = MmapMut::map_anon(bytes).ok()?;
    // Only a hint: small pages work too.
    #[cfg(target_os = "linux")]
    let _ = map.advise(memmap2::Advice::HugePage);
    Some(map)
}

/// Says whether it could. Only a mapping that grows may move.
#[cfg(target_os = "linux")]
fn resize(map: &mut MmapMut, bytes: usize) -> bool {
    let options = memmap2::RemapOptions::new().may_move(bytes > map.len());
    // SAFETY: the mapping is anonymous, so there is no file for it to outgrow. None grows while it is in use.
    unsafe { map.remap(bytes, options) }.is_ok()
}

#[cfg(not(target_os = "linux"))]
fn resize(_: &mut MmapMut, _: usize) -> bool {
    false
}

impl Drop for Pages {
    fn drop(&mut self) {
        let mut pool = pool();
        let at = pool.mappings.iter().rposition(|mapping| mapping.start == self.0.addr());
        let mapping = pool.mappings.remove(at.expect("the pool keeps every mapping"));
        pool.mappings.push(Mapping { used_bytes: 0, ..mapping });
        pool.trim();
    }
}
