//! Listing the ways to choose some squares.

use super::binomial::choose;
use crate::game::SquareSet;

/// The subsets of `room` that have this `size`, in colexicographic order.
#[inline(always)]
pub(crate) fn subsets(room: SquareSet, size: usize) -> impl Iterator<Item = SquareSet> {
    subsets_from(room.iter().take(size).collect(), room, choose(room.len(), size))
}

/// The subsets of `room` from the `next` on, in colexicographic order. There must be as many as `count`.
#[inline(always)]
pub(super) fn subsets_from(
    mut next: SquareSet,
    room: SquareSet,
    count: u64,
) -> impl Iterator<Item = SquareSet> {
    (0..count).map(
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
