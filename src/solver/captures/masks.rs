//! Which positions have a capture at all. That follows from masks alone, with the larger army as lanes.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::jumps::{KINDS, all_ways, can_take, ways};
use crate::game::{Board, Heading, Kind, Rules, Square};
use crate::index::Placement;
use crate::matrix::{BitMatrix, Chunk, Simd, ones};
use crate::solver::axis::Axis;

/// The positions in which `own`, to move, has no capture, and those in which it has. Its placements are the rows.
pub(crate) fn quiet_and_capturing<S: Simd>(simd: S, own: &Axis, foe: &Axis) -> [BitMatrix; 2] {
    let by_foe = foe.lanes() < own.lanes();
    let (rows, columns) = if by_foe { (foe, own) } else { (own, foe) };
    let width = columns.width();
    let mut planes = [(); 2].map(|()| BitMatrix::stale(rows.lanes(), width));
    let [quiet, capturing] = planes.each_mut().map(|plane| plane.words_mut().par_chunks_mut(width));
    (&rows.placements, quiet, capturing).into_par_iter().with_min_len(4096 / width + 1).for_each_init(
        || vec![0; width],
        |path, (&placement, quiet, capturing)| {
            simd.run(
                #[inline(always)]
                || {
                    capturing.fill(0);
                    each_ray(
                        own.variant.rules(),
                        placement,
                        if by_foe { Role::Victim } else { Role::Attacker },
                        #[inline(always)]
                        |ray| ray.add_attacks(columns, path, capturing),
                    );
                    columns.legal_against(placement.pieces(), quiet);
                    for (legal, capturing) in quiet.iter_mut().zip(capturing) {
                        (*legal, *capturing) = (*legal & !*capturing, *legal & *capturing);
                    }
                },
            );
        },
    );
    if by_foe { planes.map(|plane| plane.transposed(simd)) } else { planes }
}

/// Who could capture, in the positions that any placement makes with the lanes of an axis. It keeps the lanes of each
/// [`Ray`] that it has met, since rows have far fewer of those between them than they have pieces.
pub(crate) struct Attacks<'a> {
    columns: &'a Axis,
    /// By [`Ray::number`].
    lanes: Vec<OnceLock<BitMatrix>>,
}

/// The lanes of the rays of one placement.
#[derive(Default)]
pub(crate) struct RowAttacks<'a> {
    /// Those in which it could take a piece, and those that could take one of its pieces.
    by_row: Vec<&'a [u64]>,
    on_row: Vec<&'a [u64]>,
}

impl RowAttacks<'_> {
    /// From `word` on: the lanes in which the placement could take a piece, and those that could take one of its.
    /// Lanes that make no position with it mean nothing.
    #[inline(always)]
    pub fn chunks(&self, word: usize) -> [Chunk<8>; 2] {
        let mut found = [Chunk::ZERO; 2];
        for (found, rays) in found.iter_mut().zip([&self.by_row, &self.on_row]) {
            for lanes in rays {
                *found = *found | Chunk::load(lanes, word);
            }
        }
        found
    }
}

impl<'a> Attacks<'a> {
    pub fn new(columns: &'a Axis) -> Self {
        let board = columns.variant.board();
        Self {
            columns,
            lanes: (0..4 * board.headings().len() * board.squares() * board.width())
                .map(|_| OnceLock::new())
                .collect(),
        }
    }

    /// Turns `found` to `placement`.
    #[inline(always)]
    pub fn find<'s>(&'s self, placement: Placement, found: &mut RowAttacks<'s>) {
        self.find_as(Role::Attacker, placement, &mut found.by_row);
        self.find_as(Role::Victim, placement, &mut found.on_row);
    }

    /// As [`Attacks::find`], for the placement's own captures alone.
    #[inline(always)]
    pub fn find_own<'s>(&'s self, placement: Placement, found: &mut RowAttacks<'s>) {
        self.find_as(Role::Attacker, placement, &mut found.by_row);
        found.on_row.clear();
    }

    #[inline(always)]
    fn find_as<'s>(&'s self, role: Role, placement: Placement, rays: &mut Vec<&'s [u64]>) {
        let rules = self.columns.variant.rules();
        rays.clear();
        each_ray(
            rules,
            placement,
            role,
            #[inline(always)]
            |ray| rays.push(self.lanes[ray.number(rules.board)].get_or_init(|| self.lanes_of(ray)).padded()),
        );
    }

    fn lanes_of(&self, ray: Ray) -> BitMatrix {
        let mut lanes = BitMatrix::new(1, self.columns.width());
        ray.add_attacks(self.columns, &mut vec![0; self.columns.width()], lanes.words_mut());
        lanes
    }
}

/// The part that a row's piece plays in a capture.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Attacker,
    Victim,
}

/// A piece of a row, and the squares that the row's other pieces leave open to it in one direction.
#[derive(Clone, Copy)]
struct Ray {
    role: Role,
    kind: Kind,
    at: Square,
    way: usize,
    length: usize,
}

/// Calls `visit`, which must be `#[inline(always)]`, with each ray along which a piece of `placement` could be in a capture.
#[inline(always)]
fn each_ray(rules: &Rules, placement: Placement, role: Role, mut visit: impl FnMut(Ray)) {
    let is_open = |square: &&Square| !placement.pieces().contains(**square);
    for (kind, squares) in [(Kind::Man, placement.men), (Kind::King, placement.kings)] {
        // An attacker needs its victim's square and the next. A victim needs its attacker's, and one behind itself.
        let (ways, least) =
            if role == Role::Attacker { (ways(rules, kind), 2) } else { (all_ways(rules), 1) };
        let flies = rules.flying_kings && (kind == Kind::King || role == Role::Victim);
        let most = if flies { usize::MAX } else { least };
        for at in squares {
            for way in ones(ways.into()) {
                let direction = Heading::ALL[way];
                let length =
                    rules.board.ray_along(at, direction).iter().take(most).take_while(is_open).count();
                let behind = rules.board.ray_along(at, direction.opposite()).first().filter(is_open);
                if length >= least && (role == Role::Attacker || behind.is_some()) {
                    visit(Ray { role, kind, at, way, length });
                }
            }
        }
    }
}

impl Ray {
    #[inline(always)]
    fn number(self, board: &Board) -> usize {
        let sort = 4 * self.way + 2 * self.role as usize + self.kind as usize;
        (sort * board.squares() + self.at.index()) * board.width() + self.length
    }

    /// Adds to `attacks` the lanes of `columns` that make a capture with it. `path` is scratch.
    #[inline(always)]
    fn add_attacks(self, columns: &Axis, path: &mut [u64], attacks: &mut [u64]) {
        let rules = columns.variant.rules();
        let direction = Heading::ALL[self.way];
        let squares = &rules.board.ray_along(self.at, direction)[..self.length];
        let mask = |is_set: bool| if is_set { !0 } else { 0 };
        if self.role == Role::Attacker {
            path.fill(!0);
        } else {
            path.copy_from_slice(
                columns.empty.row(rules.board.ray_along(self.at, direction.opposite())[0].index()),
            );
        }
        for (distance, square) in squares.iter().enumerate() {
            // Which of the columns' pieces count on this square, and a row that must be empty for them to.
            let (counts, landing) = match self.role {
                Role::Attacker => {
                    let Some(landing) = squares.get(distance + 1) else { break };
                    (KINDS.map(|victim| can_take(rules, self.kind, victim)), Some(landing))
                }
                // With the board turned round, the attacker stands in the direction in which it jumps.
                Role::Victim => {
                    let jumps =
                        |kind| ways(rules, kind) >> self.way & 1 == 1 && can_take(rules, kind, self.kind);
                    ([distance == 0 && jumps(Kind::Man), jumps(Kind::King)], None)
                }
            };
            let [men_count, kings_count] = counts.map(mask);
            let no_landing = mask(landing.is_none());
            let [men, kings] = [0, 1].map(|kind| columns.holding[kind].row(square.index()));
            let cells = men.iter().zip(kings).zip(columns.empty.row(landing.unwrap_or(square).index()));
            for ((attacks, path), ((men, kings), landing)) in attacks.iter_mut().zip(&mut *path).zip(cells) {
                *attacks |= *path & (men & men_count | kings & kings_count) & (landing | no_landing);
                *path &= !(men | kings);
            }
        }
    }
}
