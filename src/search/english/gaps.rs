//! How many pieces must go before the tables take over.

use super::board::Board;
use crate::search::horizon::Horizon;
use crate::search::proof_numbers::ProofNumbers;
use crate::store::TableError;

/// A side has fewer pieces than this.
const PIECES: usize = 33;
/// A gap that is wider than this, or that cannot be closed, counts as this.
pub(super) const WIDEST: u8 = 5;

/// Three ways from some material into the tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Gap {
    /// The exchanges of one for one that it takes.
    pub exchanges: u8,
    /// The pieces that the side to move would have to give up.
    pub own_losses: u8,
    /// The pieces that it would have to win.
    pub foe_losses: u8,
}

/// The gaps to one set of tables, by the pieces of the side to move and of its foe.
#[derive(Debug)]
pub(in crate::search) struct Gaps([[Gap; PIECES]; PIECES]);

impl Gaps {
    /// `has_tables` says whether there are any with so many pieces a side.
    pub fn new(has_tables: impl Fn(usize, usize) -> bool) -> Self {
        let width = |steps: Option<usize>| steps.map_or(WIDEST, |steps| WIDEST.min(steps as u8));
        let gap = |own: usize, foe: usize| {
            let to_the_end = own.min(foe);
            let exchanges = (0..to_the_end).find(|gone| has_tables(own - gone, foe - gone));
            Gap {
                exchanges: width(exchanges.or(Some(to_the_end))),
                own_losses: width((0..own).find(|gone| has_tables(own - gone, foe))),
                foe_losses: width((0..foe).find(|gone| has_tables(own, foe - gone))),
            }
        };
        Self(std::array::from_fn(|own| std::array::from_fn(|foe| gap(own, foe))))
    }

    #[inline(always)]
    pub(super) fn of(&self, board: &Board) -> Gap {
        self.0[board.own.count_ones() as usize][board.foes.count_ones() as usize]
    }

    /// Whether the tables may have `board`, or a side has no piece left.
    #[inline(always)]
    pub(super) fn is_closed(&self, board: &Board) -> bool {
        self.of(board).exchanges == 0
    }

    /// What [`Horizon::settle`] says of `board`. The gap spares most boards the change to a position.
    #[inline(always)]
    pub(super) fn settle(&self, horizon: Horizon, board: &Board) -> Result<Option<ProofNumbers>, TableError> {
        if self.is_closed(board) {
            horizon.settle(&board.position(), !board.is_defending())
        } else {
            Ok(None)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fifth_piece_must_go_if_the_tables_have_four_a_side() {
        let gaps = Gaps::new(|own, foe| own.max(foe) <= 4);
        let of = |own: usize, foe: usize| {
            let Gap { exchanges, own_losses, foe_losses } = gaps.0[own][foe];
            [exchanges, own_losses, foe_losses]
        };
        assert_eq!(of(4, 4), [0, 0, 0]);
        assert_eq!(of(5, 2), [1, 1, WIDEST]);
        assert_eq!(of(3, 6), [2, WIDEST, 2]);
        assert_eq!(of(7, 1), [1, 3, WIDEST]);
        assert_eq!(of(12, 12), [WIDEST; 3]);
        assert_eq!(of(5, 0)[0], 0);
    }
}
