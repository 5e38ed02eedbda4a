//! Listing the ways to choose some squares.

use super::binomial::choose;
use crate::game::SquareSet;

/// The subsets of `room` that have this `size`, in colexicographic order.
#[inline(always)]
pub(crate) fn subsets(room: SquareSet, size: usize) -> impl Iterator<Item = SquareSet> {
    let mut next: SquareSet = room.iter().take(size).collect();
    (0..choose(room.len(), size)).map(
        #[inline(always)]
        move |_| {
            let set = next;
            next = next_subset(set, room);
            set
        },
    )
}

/// The subset of `room` of the same size that follows `set` in colexicographic order.
#[inline(always)]
fn next_subset(set: SquareSet, room: SquareSet) -> SquareSet {
    // The lowest run of members carries into the next free square; all but one of them restart at the bottom.
    let carried = (set.0 | !room.0).wrapping_add(set.0 & set.0.wrapping_neg()) & room.0;
    let mut run = set.0 & !carried;
    let mut unused = room.0;
    loop {
        run &= run.wrapping_sub(1);
        if run == 0 {
            return SquareSet(carried | room.0 & !unused);
        }
        unused &= unused - 1;
    }
}
