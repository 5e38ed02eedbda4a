//! Kings alone play the same on a board that is mirrored in either diagonal, so their placements come in fours.

use super::axis::Axis;
use crate::game::{Board, Square};
use crate::index::{ArmyIndex, Placement};

/// A mirror is a bit for each diagonal, so one after another is their XOR.
pub(super) const MIRRORS: usize = 4;
/// A block is whole strips of a tile.
const BLOCK_STEP: usize = 512;

/// The placements of an army of kings, in a block for each mirror. The first block has one of each four, and the others
/// its images. A placement that is its own image comes twice.
pub(super) struct Fold {
    pub axis: Axis,
    /// By its lane: the army's. Padding has none.
    pub army_lanes: Vec<Option<u32>>,
    /// By lane of the army: one of its own.
    pub lanes: Vec<Option<u32>>,
}

impl Fold {
    pub fn new(army: &Axis) -> Self {
        let board = army.variant.board();
        let image = |lane: u32, mirror: usize| {
            let kings = army.placements[lane as usize].kings.iter().map(|king| mirrored(board, king, mirror));
            ArmyIndex::king_rank(Placement { kings: kings.collect(), ..Placement::default() }) as u32
        };
        let is_first = |&lane: &u32| (1..MIRRORS).all(|mirror| lane <= image(lane, mirror));
        let firsts: Vec<u32> = (0..army.index.king_sets() as u32).filter(is_first).collect();
        let mut army_lanes = Vec::new();
        for mirror in 0..MIRRORS {
            army_lanes.extend(firsts.iter().map(|&lane| Some(image(lane, mirror))));
            army_lanes.resize(army_lanes.len().next_multiple_of(BLOCK_STEP), None);
        }
        let mut lanes = vec![None; army.lanes()];
        for (lane, army_lane) in (0..).zip(&army_lanes) {
            army_lane.inspect(|&army_lane| lanes[army_lane as usize] = Some(lane));
        }
        let axis = army.picked(army_lanes.iter().map(|lane| lane.map(|lane| lane as usize)));
        Self { axis, army_lanes, lanes }
    }

    /// The lanes of each block.
    pub fn block(&self) -> usize {
        self.army_lanes.len() / MIRRORS
    }
}

/// At least the lanes of a block of an army with so many `lanes`, if that is large.
pub(crate) fn most_block_lanes(lanes: u64) -> u64 {
    (lanes / MIRRORS as u64 + lanes / 128).next_multiple_of(BLOCK_STEP as u64)
}

fn mirrored(board: &Board, square: Square, mirror: usize) -> Square {
    let last = board.width() - 1;
    let [mut row, mut column] = [board.row(square), board.column(square)];
    if mirror & 1 != 0 {
        [row, column] = [column, row];
    }
    if mirror & 2 != 0 {
        [row, column] = [last - column, last - row];
    }
    board.square_at(row, column).expect("a mirror keeps a square's colour")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Variant;
    use crate::index::Army;

    #[test]
    fn a_fold_has_every_placement_in_no_more_lanes_than_the_model_says() {
        for (variant, kings) in [(Variant::English, 4), (Variant::International, 3), (Variant::Canadian, 2)] {
            let army = Axis::new(variant, Army { men: 0, kings }, 0..1);
            let fold = Fold::new(&army);
            for (placement, lane) in army.placements.iter().zip(&fold.lanes) {
                let found = lane.map_or_else(Placement::default, |lane| fold.axis.placements[lane as usize]);
                assert_eq!(found, *placement);
            }
            assert!(fold.block() as u64 <= most_block_lanes(army.lanes() as u64));
        }
    }
}
