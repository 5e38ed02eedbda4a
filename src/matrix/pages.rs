//! Large mappings, which a build recycles: a fresh page costs more than solving the cells in it.

use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, PoisonError};

use memmap2::MmapMut;

pub(super) const HUGE_PAGE: usize = 2 << 20;
/// Under a ceiling of this, no mapping is larger than it has to be.
const TIGHT_BYTES: usize = 1 << 30;

struct Pool {
    idle: Vec<MmapMut>,
    /// The bytes of all mappings, idle or not.
    mapped: usize,
    /// Idle mappings are given back while `mapped` is above this.
    ceiling: usize,
}

fn pool() -> MutexGuard<'static, Pool> {
    static POOL: Mutex<Pool> = Mutex::new(Pool { idle: Vec::new(), mapped: 0, ceiling: 0 });
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pool {
    /// Takes out the idle mapping that is nearest to `bytes`, unless all are far larger, and gives the size that it
    /// is to have, which now counts as mapped.
    fn claim(&mut self, bytes: usize) -> (Option<MmapMut>, usize) {
        let distance = |len: usize| if len < bytes { 4 * (bytes - len) } else { len - bytes };
        let candidates = self.idle.iter().enumerate().filter(|(_, map)| map.len() <= 2 * bytes);
        let nearest = candidates.min_by_key(|(_, map)| distance(map.len())).map(|(at, _)| at);
        let map = nearest.map(|at| self.idle.swap_remove(at));
        let had = map.as_ref().map_or(0, |map| map.len());
        // With memory to spare, spare pages stay for the next user.
        let bytes = if 4 * self.mapped + TIGHT_BYTES < self.ceiling { bytes.max(had) } else { bytes };
        self.mapped = self.mapped + bytes - had;
        self.trim();
        (map, bytes)
    }

    fn trim(&mut self) {
        while self.mapped > self.ceiling && !self.idle.is_empty() {
            self.mapped -= self.idle.remove(0).len();
        }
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

/// Anonymous memory, on huge pages where the system has them.
#[derive(Debug)]
pub(super) struct Pages(Option<MmapMut>);

impl Pages {
    /// At least `bytes`, and how many of the first of them may not be zero.
    pub fn new(bytes: usize) -> Option<(Self, usize)> {
        let (used, bytes) = pool().claim(bytes.next_multiple_of(HUGE_PAGE));
        let stale = used.as_ref().map_or(0, |map| map.len());
        if let Some(map) = used.and_then(|map| resized(map, bytes)) {
            return Some((Self(Some(map)), stale));
        }
        let map = MmapMut::map_anon(bytes).inspect_err(|_| pool().mapped -= bytes).ok()?;
        // Only a hint: small pages work too.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Some((Self(Some(map)), 0))
    }
}

#[cfg(target_os = "linux")]
fn resized(mut map: MmapMut, bytes: usize) -> Option<MmapMut> {
    // SAFETY: the mapping is anonymous, so there is no file for it to outgrow.
    unsafe { map.remap(bytes, memmap2::RemapOptions::new().may_move(true)) }.ok().map(|()| map)
}

#[cfg(not(target_os = "linux"))]
fn resized(map: MmapMut, bytes: usize) -> Option<MmapMut> {
    (map.len() == bytes).then_some(map)
}

impl Drop for Pages {
    fn drop(&mut self) {
        let mut pool = pool();
        pool.idle.extend(self.0.take());
        pool.trim();
    }
}

impl Deref for Pages {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl DerefMut for Pages {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        self.0.as_deref_mut().unwrap_or_default()
    }
}
