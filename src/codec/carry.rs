//! What both range coders do when the bottom of their range overflows.

/// Adds 1 to the big-endian number that has been `written` so far.
#[cold]
pub(super) fn carry(written: &mut [u8]) {
    for byte in written.iter_mut().rev() {
        *byte = byte.wrapping_add(1);
        if *byte != 0 {
            return;
        }
    }
}
