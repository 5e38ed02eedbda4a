//! The lanes of an army's placements, looked up straight from a board with gaps. That takes fewer steps than
//! counting them, and no branch.

use std::array::from_fn;
use std::sync::OnceLock;

use super::shifts::Geometry;
use crate::game::{Color, SquareSet};
use crate::index::{Army, ArmyIndex, MAX_PIECES, Word, choose, subsets};

/// An army with more men or more kings than this has no table.
const MOST_OF_A_KIND: usize = 5;
/// Nor has one with more than 2 to this power sets of men. So a table takes up to 2 MiB.
const MEN_SET_BITS: u32 = 18;
/// Room for any count of pieces.
const COUNTS: usize = (MAX_PIECES + 1).next_power_of_two();

/// For each piece of a kind from the lowest bit on, and by any count of bits: its share of a rank. The rows after the
/// last piece are all 0.
type Shares = [[u32; u128::BITS as usize + 1]; MOST_OF_A_KIND];

/// For one army of one colour.
#[derive(Debug)]
pub(super) struct LaneTable {
    /// The army's [`Army::slot`].
    pub slot: usize,
    /// By the rank of the men: their first lane, and in the lowest [`MEN_SET_BITS`] their segment.
    men_sets: Box<[u64]>,
    /// By a man's bit.
    men: Shares,
    /// By the squares without a man up to and including a king's.
    kings: Shares,
}

impl LaneTable {
    fn new(geometry: &Geometry, color: Color, army: Army) -> Option<Self> {
        let board = geometry.variant.board();
        let [men, kings] = [army.men, army.kings].map(usize::from);
        let men_squares = board.all() - board.crowning_row(color);
        if men.max(kings) > MOST_OF_A_KIND || choose(men_squares.len(), men) > 1 << MEN_SET_BITS {
            return None;
        }
        let index = ArmyIndex::of(geometry.variant, army);
        let men_set = |set: SquareSet| {
            let (segment, lane) = index.locate_men(board.as_seen_by(color, set));
            lane << MEN_SET_BITS | segment
        };
        let man_share = |man, bit| choose(men_squares.0.count_below(geometry.index(bit)), man + 1);
        let free_squares = board.squares() - men;
        let king_share = |king: usize, count: usize| {
            // The other side counts its kings, and the squares, from the far end.
            let place = count.clamp(1, free_squares);
            if color == geometry.rising {
                choose(place - 1, king + 1)
            } else {
                choose(free_squares - place, kings - king)
            }
        };
        Some(Self {
            slot: army.slot(),
            men_sets: subsets(men_squares, men).map(men_set).collect(),
            men: shares(men, man_share),
            kings: shares(kings, king_share),
        })
    }

    /// The segment and the lane of `men` and `kings` on a board with these `squares`.
    #[inline(always)]
    pub fn locate<W: Word>(&self, squares: W, mut men: W, mut kings: W) -> (u64, u64) {
        let free = squares & !men;
        let mut men_rank = 0;
        for shares in &self.men {
            men_rank += shares[men.trailing_zeros() as usize];
            men = men.without_lowest();
        }
        let mut king_rank = 0;
        for shares in &self.kings {
            king_rank += shares[(free & kings.through_lowest()).count_ones() as usize];
            kings = kings.without_lowest();
        }
        let men_set = self.men_sets[men_rank as usize];
        (men_set % (1 << MEN_SET_BITS), (men_set >> MEN_SET_BITS) + u64::from(king_rank))
    }
}

fn shares(pieces: usize, share: impl Fn(usize, usize) -> u64) -> Shares {
    from_fn(|piece| from_fn(|count| if piece < pieces { share(piece, count) as u32 } else { 0 }))
}

/// Those of one variant, by colour and army.
#[derive(Debug)]
pub(super) struct LaneTables(Box<[Entry; 2 * COUNTS * COUNTS]>);

type Entry = OnceLock<Option<Box<LaneTable>>>;

impl LaneTables {
    pub fn new() -> Self {
        Self(Box::new(from_fn(|_| OnceLock::new())))
    }

    #[inline(always)]
    fn entry(&self, color: Color, Army { men, kings }: Army) -> &Entry {
        let army = (usize::from(men) * COUNTS + usize::from(kings)) % (COUNTS * COUNTS);
        &self.0[color as usize * COUNTS * COUNTS + army]
    }

    /// That of an `army` of up to [`MAX_PIECES`], if it has been made.
    #[inline(always)]
    pub fn get(&self, color: Color, army: Army) -> Option<&LaneTable> {
        self.entry(color, army).get()?.as_deref()
    }

    /// Makes that of `army`, unless it is made or can have none.
    pub fn make(&self, geometry: &Geometry, color: Color, army: Army) {
        self.entry(color, army).get_or_init(|| LaneTable::new(geometry, color, army).map(Box::new));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Position, Variant};
    use crate::index::Placement;
    use crate::matrix::Cpu;
    use crate::probe::shifts::with_shifts;

    fn assert_agrees(table: &LaneTable, geometry: &Geometry, index: &ArmyIndex, position: &Position) {
        let found = with_shifts!(geometry, Cpu::detect(), shifts => {
            let spread = shifts.spread(position);
            table.locate(shifts.squares(), spread.own & !spread.kings, spread.kings)
        });
        let [placement, _] = Placement::both(position);
        assert_eq!(found, (index.locate_men(placement.men).0, index.lane(placement)), "{position}");
    }

    #[test]
    fn tables_give_the_lanes_that_counting_does() {
        let mut random = fastrand::Rng::with_seed(4);
        let mut armies_without = 0;
        for variant in [Variant::English, Variant::Spanish, Variant::Frisian, Variant::Canadian] {
            let geometry = &Geometry::new(variant);
            for army in (0..7 * 7)
                .map(|number| Army { men: number / 7, kings: number % 7 })
                .filter(|army| (1..8).contains(&army.pieces()))
            {
                let index = ArmyIndex::of(variant, army);
                let color = if random.bool() { Color::White } else { Color::Black };
                let Some(table) = LaneTable::new(geometry, color, army) else {
                    armies_without += 1;
                    continue;
                };
                let lanes = (0..200).map(|_| random.u64(..index.lanes())).chain([0]);
                for (placement, _) in lanes.filter_map(|lane| index.contents(lane)) {
                    let white = placement.against(Placement::default(), variant).unwrap();
                    let position = if color == Color::White { white } else { white.swap_colors() };
                    assert_agrees(&table, geometry, index, &position);
                }
            }
        }
        assert!((16..40).contains(&armies_without), "{armies_without}");
    }
}
