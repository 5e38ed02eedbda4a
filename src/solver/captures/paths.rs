//! The routes of capturing pieces, followed for a batch of rows at once. Squares are as the mover sees them.

use super::jumps::{KINDS, ways};
use crate::game::{Crowning, Heading, Kind, Rules, Square, SquareSet};
use crate::index::{Army, ArmyIndex, Placement};
use crate::matrix::ones;
use crate::solver::axis::Axis;

/// The rows of a batch: one for each bit of a word.
pub(super) const BATCH_ROWS: usize = 64;

/// A piece that has just jumped, or has yet to start.
#[derive(Clone, Copy)]
pub(super) struct Path {
    /// The rows in which it has got this far.
    pub rows: u64,
    /// The squares that it has passed or jumped, and the first that it can land on. The foe has nothing left on them.
    pub crossed: SquareSet,
    /// That first square, and those behind it that a flying king can go on to.
    at: Square,
    beyond: &'static [Square],
    from: Square,
    /// What it was at the start, and what it was as it jumped.
    pub piece: Kind,
    pub jumper: Kind,
    /// The direction of its jump, as a bit.
    way: u8,
}

impl Path {
    /// The first square that it can land on.
    #[inline(always)]
    pub fn at(&self) -> Square {
        self.at
    }
}

/// The mover's placements in 64 rows.
pub(super) struct Batch<'a> {
    own: &'a Axis,
    rules: &'static Rules,
    placements: &'a [Placement],
    /// By kind and square: the rows that have that piece.
    holding: [[u64; Square::COUNT]; 2],
    /// By square: the rows that leave it empty. A piece that has been jumped stays in the way, in all rows.
    empty: [u64; Square::COUNT],
    /// By row: the lane of the first set of kings under its men.
    first_lanes: [u64; BATCH_ROWS],
    /// By the kinds before and after a capture, and by its ends: where its `lanes` start, once they are worked out.
    places: Vec<u32>,
    lanes: Vec<u64>,
}

/// The mover's lanes after a capture, for each row that has its piece.
pub(super) struct Lanes<'a> {
    rows: u64,
    lanes: &'a [u64],
}

impl Lanes<'_> {
    #[inline(always)]
    pub fn of(&self, row: usize) -> u64 {
        self.lanes[(self.rows & !(!0 << row)).count_ones() as usize]
    }
}

impl<'a> Batch<'a> {
    pub fn new(own: &'a Axis) -> Self {
        let rules = own.variant.rules();
        Self {
            own,
            rules,
            placements: &[],
            holding: [[0; Square::COUNT]; 2],
            empty: [0; Square::COUNT],
            first_lanes: [0; BATCH_ROWS],
            places: vec![0; 3 * rules.board.squares().pow(2)],
            lanes: Vec::new(),
        }
    }

    /// Turns to the batch that has this number.
    #[inline(always)]
    pub fn set(&mut self, batch: usize) {
        let own = self.own;
        self.placements = &own.placements[batch * BATCH_ROWS..][..BATCH_ROWS];
        // An axis has its squares as the foe sees them.
        for (square, turned) in (0..self.rules.board.squares()).rev().enumerate() {
            self.empty[square] = own.empty.row(turned)[batch];
            for (holding, of_axis) in self.holding.iter_mut().zip(&own.holding) {
                holding[square] = of_axis.row(turned)[batch];
            }
        }
        for (first_lane, placement) in self.first_lanes.iter_mut().zip(self.placements) {
            (_, *first_lane) = own.index.locate_men(placement.men);
        }
        self.places.fill(0);
        // No place is 0.
        self.lanes.resize(1, 0);
    }

    /// A path that has yet to start for each piece of the batch.
    pub fn starts(&self) -> impl Iterator<Item = Path> {
        let pieces =
            KINDS.into_iter().flat_map(|kind| self.rules.board.all().iter().map(move |at| (kind, at)));
        let start = |(piece, at): (Kind, Square)| Path {
            rows: self.holding[piece as usize][at.index()],
            crossed: SquareSet::of(at),
            at,
            beyond: &[],
            from: at,
            piece,
            jumper: piece,
            way: 0,
        };
        pieces.map(start).filter(|path| path.rows != 0)
    }

    #[inline(always)]
    pub fn has_lone_flying_king(&self) -> bool {
        self.rules.flying_kings && self.own.index.army() == Army { men: 0, kings: 1 }
    }

    /// The rows with a king on `square`.
    #[inline(always)]
    pub fn with_king_on(&self, square: Square) -> u64 {
        self.holding[Kind::King as usize][square.index()]
    }

    /// The squares behind the start of a `path` that has made one jump, nearest first.
    #[inline(always)]
    pub fn behind_start(&self, path: &Path) -> &'static [Square] {
        self.rules.board.ray_along(path.from, Heading::ALL[path.way.trailing_zeros() as usize].opposite())
    }

    /// Whether no row leaves `square` empty.
    #[inline(always)]
    pub fn is_blocked(&self, square: Square) -> bool {
        self.empty[square.index()] == 0
    }

    /// Puts a jumped piece in the way on `square`, and gives what [`Batch::unblock`] needs.
    #[inline(always)]
    pub fn block(&mut self, square: Square) -> u64 {
        std::mem::take(&mut self.empty[square.index()])
    }

    #[inline(always)]
    pub fn unblock(&mut self, square: Square, rows: u64) {
        self.empty[square.index()] = rows;
    }

    /// The rows in which the piece of `path` can enter `square`.
    #[inline(always)]
    fn open_to(&self, path: &Path, square: Square) -> u64 {
        if square == path.from { !0 } else { self.empty[square.index()] }
    }

    /// What the piece is if its capture ends with this jump.
    #[inline(always)]
    pub fn ends_as(&self, path: &Path) -> Kind {
        let crowns = self.rules.board.top_row().contains(path.at);
        if crowns { Kind::King } else { path.jumper }
    }

    /// The square after the first `passed` of `path.beyond`, and those of the `rows` that can land on it.
    #[inline(always)]
    pub fn next_landing(&self, path: &Path, passed: usize, rows: u64) -> Option<(Square, u64)> {
        let &landing = path.beyond.get(passed)?;
        let rows = rows & self.open_to(path, landing);
        (rows != 0).then_some((landing, rows))
    }

    /// Calls `visit`, which must be `#[inline(always)]`, with each square that the piece could jump next, and its path
    /// once it has.
    #[inline(always)]
    pub fn each_jump(&self, path: &Path, mut visit: impl FnMut(Square, Path)) {
        let jumper = if self.rules.crowning == Crowning::AtOnce { self.ends_as(path) } else { path.jumper };
        let flies = jumper == Kind::King && self.rules.flying_kings;
        // The piece just jumped bars the way back. Opposite directions are at opposite ends of their four bits.
        let mut ways = ways(self.rules, jumper) & !path.way.reverse_bits().rotate_left(4);
        let mut landed = *path;
        for passed in 0.. {
            for way in ones(ways.into()) {
                let mut ray = self.rules.board.ray_along(landed.at, Heading::ALL[way]);
                let mut rows = landed.rows;
                let mut crossed = landed.crossed;
                while let [target, at, beyond @ ..] = ray {
                    rows &= self.open_to(path, *target) & self.open_to(path, *at);
                    if rows == 0 {
                        break;
                    }
                    let was_crossed = crossed.contains(*target);
                    crossed = crossed.with(*target);
                    if !was_crossed {
                        let beyond = if flies { beyond } else { &[] };
                        let crossed = crossed.with(*at);
                        visit(
                            *target,
                            Path { rows, crossed, at: *at, beyond, jumper, way: 1 << way, ..*path },
                        );
                    }
                    ray = if flies { &ray[1..] } else { &[] };
                }
            }
            let Some((landing, rows)) = self.next_landing(path, passed, landed.rows) else { break };
            landed = Path { rows, crossed: landed.crossed.with(landing), at: landing, ..landed };
            // Going straight on is the same move from every landing square.
            ways &= !path.way;
        }
    }

    /// The lanes once the piece of `path` has stopped on `landing` as this `kind`.
    #[inline(always)]
    pub fn lanes_after(&mut self, path: &Path, kind: Kind, landing: Square) -> Lanes<'_> {
        let squares = self.rules.board.squares();
        let kinds = path.piece as usize + kind as usize;
        let place = &mut self.places[(kinds * squares + path.from.index()) * squares + landing.index()];
        let rows = self.holding[path.piece as usize][path.from.index()];
        if *place == 0 {
            *place = self.lanes.len() as u32;
            let crowned = self.own.index.army().crowned().filter(|_| kind != path.piece);
            let index = crowned.map_or(self.own.index, |army| ArmyIndex::of(self.own.variant, army));
            for row in ones(rows) {
                let rest = self.placements[row].without(path.from);
                let after = if kind == Kind::Man { rest.with_man(landing) } else { rest.with_king(landing) };
                self.lanes.push(match path.piece {
                    _ if rest.pieces().contains(landing) => u64::MAX,
                    Kind::King => self.first_lanes[row] + ArmyIndex::king_rank(after),
                    Kind::Man => index.lane(after),
                });
            }
        }
        Lanes { rows, lanes: &self.lanes[*place as usize..] }
    }
}
