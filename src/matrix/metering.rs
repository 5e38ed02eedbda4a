//! Counting the memory that one thread allocates, for tests of the model of it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    /// While a meter runs: the bytes allocated and not freed, and the most that those have been.
    static BYTES: Cell<Option<[isize; 2]>> = const { Cell::new(None) };
}

struct Metered;

#[global_allocator]
static ALLOCATOR: Metered = Metered;

fn count(bytes: isize) {
    BYTES.set(BYTES.get().map(|[live, peak]| [live + bytes, peak.max(live + bytes)]));
}

// SAFETY: it passes each call on to the system's allocator.
unsafe impl GlobalAlloc for Metered {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Mappings are not counted, so there must be none while this holds.
pub(super) fn is_running() -> bool {
    BYTES.get().is_some()
}

/// The most bytes that `work` has allocated at once on this thread.
pub(crate) fn peak_bytes(work: impl FnOnce()) -> usize {
    BYTES.set(Some([0; 2]));
    work();
    let [_, peak] = BYTES.take().expect("the meter runs");
    peak as usize
}
