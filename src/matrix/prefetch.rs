//! Asking for memory before it is needed.

/// A loop over pieces that lie far apart asks for about this many lines ahead. With a quarter of that, memory takes
/// twice as long.
#[cfg(feature = "build")]
pub(crate) const PREFETCH_LINES: usize = 120;

/// Asks for the `count` words from `at`, in up to two lines, to be brought into the cache. They need not exist.
#[inline(always)]
pub(crate) fn prefetch<W>(words: &[W], at: usize, count: usize) {
    for word in [at, at + count - 1].into_iter().take(count) {
        let address = words.as_ptr().wrapping_add(word);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch reads nothing, and never faults.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
        }
        #[cfg(target_arch = "aarch64")]
        // SAFETY: as above.
        unsafe {
            std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
        }
        let _ = address;
    }
}
