//! Which pages of a mapped file can be read without waiting for the disk.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// No system has smaller pages.
const PAGE_BYTES: usize = 4096;

/// A bit for each page that this process has read. Clones share them.
#[derive(Clone, Debug)]
pub(super) struct Residence(Arc<[AtomicU64]>);

impl Residence {
    pub fn new(file_bytes: usize) -> Self {
        Self((0..=file_bytes / PAGE_BYTES / 64).map(|_| AtomicU64::new(0)).collect())
    }

    /// The word and the bit of each page of `bytes`.
    #[inline(always)]
    fn pages(&self, bytes: Range<usize>) -> impl Iterator<Item = (&AtomicU64, u64)> {
        (bytes.start / PAGE_BYTES..bytes.end.div_ceil(PAGE_BYTES))
            .map(|page| (&self.0[page / 64], 1 << (page % 64)))
    }

    /// Notes that `bytes` are being read, and says whether they have been before.
    #[inline(always)]
    pub fn mark(&self, bytes: Range<usize>) -> bool {
        let page = bytes.start / PAGE_BYTES;
        let is_one_page = bytes.start % PAGE_BYTES + (bytes.end - bytes.start) <= PAGE_BYTES;
        is_one_page && self.0[page / 64].load(Relaxed) >> (page % 64) & 1 == 1 || self.mark_each(bytes)
    }

    #[inline(never)]
    fn mark_each(&self, bytes: Range<usize>) -> bool {
        let mut is_known = true;
        for (word, bit) in self.pages(bytes) {
            // Writing only once keeps the word in every thread's cache.
            if word.load(Relaxed) & bit == 0 {
                word.fetch_or(bit, Relaxed);
                is_known = false;
            }
        }
        is_known
    }

    /// If the system holds the whole file at `path`, makes the `len` bytes of its mapping at `start` quick to reach, and
    /// counts them as read.
    pub fn settle(&self, path: &Path, start: *const u8, len: usize) {
        if map_in_core(path, start, len) {
            self.mark(0..len);
        }
    }

    /// Whether `bytes` of the mapping at `start` have been read, and the system has not taken them back since.
    #[inline(never)]
    pub fn holds(&self, start: *const u8, bytes: Range<usize>) -> bool {
        self.pages(bytes.clone()).all(|(word, bit)| word.load(Relaxed) & bit != 0) && is_in_core(start, bytes)
    }
}

#[cfg(unix)]
fn is_in_core(start: *const u8, bytes: Range<usize>) -> bool {
    // SAFETY: it only reads a setting.
    let page_bytes = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let first = bytes.start / page_bytes * page_bytes;
    let mut states: smallvec::SmallVec<[u8; 2]> =
        smallvec::smallvec![0; (bytes.end - first).div_ceil(page_bytes)];
    let address = start.wrapping_add(first).cast_mut();
    // SAFETY: it writes one byte for each page, and reads no memory.
    let status = unsafe { libc::mincore(address.cast(), bytes.end - first, states.as_mut_ptr().cast()) };
    status == 0 && states.iter().all(|state| state & 1 == 1)
}

/// Other systems are not asked, so there a page that has been read counts as present.
#[cfg(not(unix))]
fn is_in_core(_: *const u8, _: Range<usize>) -> bool {
    true
}

/// Fills the page tables of a mapping that is all in memory, with huge pages where the kernel can. That spares probes
/// their page faults, and some of their waits for those tables. Says whether it has.
#[cfg(target_os = "linux")]
fn map_in_core(path: &Path, start: *const u8, len: usize) -> bool {
    use std::os::unix::fs::MetadataExt;
    /// `libc` has it for only some C libraries.
    const MADV_COLLAPSE: libc::c_int = 25;
    // SAFETY: neither piece of advice changes what the mapping holds.
    let advise = |advice| unsafe { libc::madvise(start.cast_mut().cast(), len, advice) == 0 };
    // SAFETY: it only reads a setting.
    let user = unsafe { libc::geteuid() };
    // Others may be told that all is in memory when it is not, and would then read the whole file.
    let is_owner = path.metadata().is_ok_and(|file| file.uid() == user);
    if !is_owner || !is_in_core(start, 0..len) {
        return false;
    }
    // Only a hint: small pages work too.
    advise(MADV_COLLAPSE);
    advise(libc::MADV_POPULATE_READ)
}

#[cfg(not(target_os = "linux"))]
fn map_in_core(_: &Path, _: *const u8, _: usize) -> bool {
    false
}
