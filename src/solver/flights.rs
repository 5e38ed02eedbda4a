//! The moves of kings in all rows of a segment at once, with no list of them.
//!
//! Take one king out of a placement, and call the other pieces its *rest*. The rows that have the same rest make a board,
//! with a row on each square that the king can stand on. Along a diagonal it reaches the next square's row and, if it
//! flies, whatever it reaches from there. So two passes over that board serve every square, however far kings fly.

use std::array::from_fn;

use bytemuck::Zeroable;

use super::axis::Axis;
use crate::game::{Board, Direction, Square, SquareSet};
use crate::index::{Placement, Word, choose, choose_from, subsets};
use crate::matrix::{Chunk, prefetch};

/// The words of a vector. Where rows have fewer, the boards of several rests lie side by side in it.
const WORDS: usize = 8;
/// Most rows of a board are followed by those of the next, so they are asked for this many ahead.
pub(super) const PREFETCH_RESTS: usize = 2;
/// The index of any square beyond the edge.
const EDGE: usize = Square::COUNT;

/// The kings' moves of one segment.
#[derive(Debug)]
pub(super) struct Flights {
    board: &'static Board,
    men_sets: Vec<SquareSet>,
    kings: usize,
    kings_fly: bool,
    king_sets: usize,
    /// By square: the next two up the board, and the next two down it.
    neighbours: Vec<[[u8; 2]; 2]>,
}

impl Flights {
    /// Whether the moves of the kings of `own` can be found in this way.
    pub fn suit(own: &Axis) -> bool {
        own.index.army().kings > 0 && !own.index.has_runs()
    }

    /// Whether they are then quicker than steps that are listed already.
    pub fn outrun_lists(own: &Axis) -> bool {
        Self::suit(own) && own.variant.rules().flying_kings
    }

    /// Those of a `segment` of an axis that they suit.
    pub fn new(own: &Axis, segment: usize) -> Self {
        let board = own.variant.board();
        let king_sets = own.index.king_sets() as usize;
        let firsts = own.placements[own.segment_lanes(segment)].iter().step_by(king_sets);
        let ways = [[Direction::UpLeft, Direction::UpRight], [Direction::DownLeft, Direction::DownRight]];
        let next = |from, way| board.ray(from, way).first().map_or(EDGE, |next| next.index()) as u8;
        let neighbours = |from| ways.map(|ways| ways.map(|way| next(from, way)));
        Self {
            board,
            // Padding has no king.
            men_sets: firsts.filter(|first| !first.kings.is_empty()).map(|first| first.men).collect(),
            kings: own.index.army().kings.into(),
            kings_fly: own.variant.rules().flying_kings,
            king_sets,
            neighbours: board.all().iter().map(neighbours).collect(),
        }
    }

    /// Calls `visit`, which must be `#[inline(always)]`, with rows and with columns in which they have a move to a cell of
    /// `seen`. A row comes once for each king, and perhaps again with no column. `empty` is as [`Axis::empty`].
    #[inline(always)]
    pub fn each_reach<const W: usize>(
        &self,
        seen: &[Chunk<W>],
        empty: &[Chunk<W>],
        mut visit: impl FnMut(usize, Chunk<W>),
    ) {
        let boards = &mut Boards::zeroed();
        boards.start(&empty[..self.board.squares()], self.kings_fly);
        for (men_set, &men) in self.men_sets.iter().enumerate() {
            for kings in subsets(self.board.all() - men, self.kings - 1) {
                boards.add(Placement { men, kings }, men_set * self.king_sets, seen);
                if boards.rests == WORDS / W {
                    boards.finish(&self.neighbours, &mut visit);
                }
            }
        }
        if boards.rests > 0 {
            boards.finish(&self.neighbours, &mut visit);
        }
    }
}

/// The boards of some rests, each with `W` words of every vector. All is by square.
#[derive(Zeroable)]
#[repr(C, align(64))]
struct Boards<const W: usize> {
    /// The columns that leave it empty, and those in which the rest does too.
    empty: [Chunk<WORDS>; Square::COUNT],
    room: [Chunk<WORDS>; Square::COUNT],
    seen: [Chunk<WORDS>; Square::COUNT],
    /// For each of two ways: what a king reaches that enters it.
    onwards: [[Chunk<WORDS>; 2]; EDGE + 1],
    reach: [Chunk<WORDS>; Square::COUNT],
    /// All columns if kings fly, and else none.
    flying: Chunk<WORDS>,
    /// By rest: the row with the king there, or 0 where the rest has a piece. What follows the last square means nothing.
    rows: [[u32; 2 * Square::COUNT]; WORDS],
    squares: usize,
    rests: usize,
}

impl<const W: usize> Boards<W> {
    #[inline(always)]
    fn start(&mut self, empty: &[Chunk<W>], kings_fly: bool) {
        self.flying = if kings_fly { Chunk::FULL } else { Chunk::ZERO };
        self.squares = empty.len();
        for (square, empty) in empty.iter().enumerate() {
            self.empty[square] = Chunk(from_fn(|word| empty.0[word % W]));
            self.room[square] = self.empty[square];
        }
    }

    /// The first word of the board that has this number.
    #[inline(always)]
    fn word_of(board: usize) -> usize {
        board % (WORDS / W) * W
    }

    /// Adds the board of a `rest`, whose men have the rows of `seen` from `first_row` on.
    #[inline(always)]
    fn add(&mut self, rest: Placement, first_row: usize, seen: &[Chunk<W>]) {
        let word = Self::word_of(self.rests);
        let rows = &mut self.rows[self.rests];
        list_rows(rest, first_row as u64, rows);
        for piece in rest.pieces() {
            rows[piece.index()] = 0;
            Chunk::<W>::ZERO.store(&mut self.room[piece.index()].0, word);
        }
        for (cells, &row) in self.seen.iter_mut().zip(&rows[..self.squares]) {
            seen[row as usize].store(&mut cells.0, word);
            prefetch(seen, row as usize + PREFETCH_RESTS, usize::from(W == WORDS));
        }
        self.rests += 1;
    }

    /// Gives `visit` what the king reaches from each square of each board, and starts afresh.
    #[inline(always)]
    fn finish(&mut self, neighbours: &[[[u8; 2]; 2]], visit: &mut impl FnMut(usize, Chunk<W>)) {
        for (square, &[above, _]) in neighbours.iter().enumerate() {
            self.reach[square] = self.fly(square, above);
        }
        for (square, &[_, below]) in neighbours.iter().enumerate().rev() {
            let downwards = self.fly(square, below);
            self.reach[square] = self.room[square] & (self.reach[square] | downwards);
            self.room[square] = self.empty[square];
        }
        for (board, rows) in self.rows[..self.rests].iter().enumerate() {
            for (&row, reach) in rows[..self.squares].iter().zip(&self.reach) {
                visit(row as usize, Chunk::load(&reach.0, Self::word_of(board)));
            }
        }
        self.rests = 0;
    }

    /// What a king on `square` reaches by way of two neighbours, whose turn has come before.
    #[inline(always)]
    fn fly(&mut self, square: usize, [left, right]: [u8; 2]) -> Chunk<WORDS> {
        let by_left = self.onwards[usize::from(left)][0];
        let by_right = self.onwards[usize::from(right)][1];
        let room = self.room[square];
        let seen = self.seen[square];
        self.onwards[square] =
            [room & (seen | by_left & self.flying), room & (seen | by_right & self.flying)];
        by_left | by_right
    }
}

/// Sets `rows`, by each square that `rest` leaves, to `first_row` plus the rank of its kings with one more there.
#[inline(always)]
fn list_rows(rest: Placement, first_row: u64, rows: &mut [u32; 2 * Square::COUNT]) {
    // Each piece starts a new run of ranks. Writing a whole board's length each time takes no branch.
    let mut write_from = |square: usize, others: u64, shares: &[u32; Square::COUNT]| {
        for (row, share) in rows[square..][..Square::COUNT].iter_mut().zip(shares) {
            *row = share.wrapping_add(others as u32);
        }
    };
    let slot = |square: Square| square.index() - rest.men.0.count_below(square.index());
    let shares = rest.kings.iter().enumerate().map(|(below, king)| choose(slot(king), below + 2));
    let mut others = first_row + shares.sum::<u64>();
    write_from(0, others, choose_from(0, 1));
    let mut men = 0;
    let mut kings = 0;
    for piece in rest.pieces() {
        if rest.men.contains(piece) {
            men += 1;
        } else {
            // This king comes before the added one from here on.
            kings += 1;
            others += choose(piece.index() - men, kings);
            others -= choose(piece.index() - men, kings + 1);
        }
        write_from(piece.index() + 1, others, choose_from(piece.index() + 1 - men, kings + 1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Variant;
    use crate::index::{Army, ArmyIndex};
    use crate::matrix::Kernel;
    use crate::solver::move_lists::{InnerManMoves, Lister};

    fn assert_agree<const W: usize>(own: &Axis, random: &mut fastrand::Rng) {
        let rows = own.segment_lanes(0).len();
        let mut draw = || Chunk::<W>(from_fn(|_| random.u64(..)));
        let seen: Vec<_> = (0..rows).map(|_| draw() & draw() & draw() & draw()).collect();
        let empty: Vec<_> = (0..Square::COUNT).map(|_| draw() | draw()).collect();
        let mut flown = vec![Chunk::ZERO; rows];
        Flights::new(own, 0).each_reach(&seen, &empty, |row, reach| flown[row] = flown[row] | reach);

        let lister = Lister { kernel: Kernel::from_env().unwrap(), own, inner: InnerManMoves::Exits };
        let steps = lister.steps(0, &vec![!0; rows / 64]);
        for (row, (flown, placement)) in flown.into_iter().zip(&own.placements).enumerate() {
            let mut listed = Chunk::ZERO;
            let mut path = Chunk::FULL;
            for step in steps.of_band(row / 64)(row % 64) {
                path = (path | step.restart()) & empty[step.to()];
                listed = listed | path & seen[step.row()];
            }
            // Where a king's own square is taken, the cell is no position.
            let legal = placement.kings.iter().fold(Chunk::FULL, |legal, king| legal & empty[king.index()]);
            assert_eq!(flown & legal, listed & legal, "{placement:?}");
        }
    }

    #[test]
    fn flights_reach_what_the_listed_steps_do() {
        let mut random = fastrand::Rng::with_seed(1);
        for variant in
            [Variant::English, Variant::Russian, Variant::Spanish, Variant::International, Variant::Canadian]
        {
            for (men, kings) in [(0, 1), (3, 1), (0, 2), (2, 2), (0, 3), (1, 3)] {
                let army = Army { men, kings };
                let segments = ArmyIndex::of(variant, army).segments();
                for segment in [0, random.u64(..segments), segments - 1] {
                    let own = Axis::new(variant, army, segment..segment + 1);
                    assert_agree::<1>(&own, &mut random);
                    assert_agree::<2>(&own, &mut random);
                    assert_agree::<8>(&own, &mut random);
                }
            }
        }
    }
}
