//! Building as large a fortress as some work and memory allow.

use std::sync::atomic::{AtomicBool, Ordering};

use super::axis::{Axis, LANE_BYTES};
use super::placement::{Placement, Role};
use super::plan::{self, Ending, Pieces, Scope};
use super::scouting::Scout;
use super::solving::Solving;
use super::strips::{Plane, STRIP};
use super::{Fortress, Held};
use crate::matrix::{Kernel, with_simd};
use crate::search::english::board::Board;
use crate::search::english::gaps::Gaps;
use crate::search::horizon::Horizon;
use crate::store::TableError;

/// Of each side. A fifth would give the attacker about ten times as many placements.
pub(in crate::search::english) const MOST_PIECES: usize = 4;
/// Less than this is too little for any fortress of seven pieces or eight.
pub(in crate::search::english) const LEAST_BYTES: usize = 64 << 20;

/// So many cells of the first ending take as long as a node of the prover, with their share of the smaller endings.
const CELLS_A_NODE: u64 = 700;
/// A row brings work that does not depend on the columns. It is about that of so many.
const ROW_OVERHEAD: usize = 40_000;

pub(in crate::search::english) struct Builder<'a> {
    pub horizon: Horizon<'a>,
    pub gaps: &'a Gaps,
    pub kernel: Kernel,
    pub bytes: usize,
    pub stop: &'a AtomicBool,
}

impl Builder<'_> {
    /// One for `board` that takes about as long as so many `nodes`, and the nodes that it is worth. There is none if
    /// the work or the memory is too little, or if it is stopped.
    pub fn build(&self, board: &Board, nodes: u64) -> Result<Option<(Fortress, u64)>, TableError> {
        let [attack, defence] = Placement::both(board);
        let columns = plan::reachable(attack, Role::Attacker);
        let column_count = columns[attack.count() - 1].len();
        let strip_nodes = (STRIP * (column_count + ROW_OVERHEAD)) as u64 / CELLS_A_NODE;
        let wanted_strips =
            usize::try_from(nodes.saturating_add(strip_nodes / 2) / strip_nodes).unwrap_or(usize::MAX);
        // This bounds the games. The exact need is only known once there are rows.
        let strips = wanted_strips.min(self.bytes / 2 / Plane::bytes_of(column_count + ROW_OVERHEAD, 1));
        if strips == 0 {
            return Ok(None);
        }
        let rows = Scout::new(self.horizon, self.gaps, nodes).rows(board, strips * STRIP, self.stop)?;
        let Some((endings, strips)) = self.fitting([attack.count(), defence.count()], &columns, &rows) else {
            return Ok(None);
        };
        Ok(self.solve(columns, endings).map(|fortress| (fortress, strips as u64 * strip_nodes)))
    }

    /// The endings of as many of the first `rows` as the memory allows, and the strips of those.
    fn fitting(
        &self,
        pieces: Pieces,
        columns: &[Vec<Placement>],
        rows: &[Placement],
    ) -> Option<(Vec<Ending>, usize)> {
        let mut strips = rows.len().div_ceil(STRIP);
        while strips > 0 && !self.stop.load(Ordering::Relaxed) {
            let endings = plan::endings(pieces, rows[..rows.len().min(strips * STRIP)].to_vec());
            let needed = peak_bytes(columns, &endings);
            if needed <= self.bytes {
                return Some((endings, strips));
            }
            strips = (strips as u64 * self.bytes as u64 / needed as u64) as usize;
        }
        None
    }

    /// Gives `None` if it is stopped.
    pub(super) fn solve(&self, columns: Vec<Vec<Placement>>, endings: Vec<Ending>) -> Option<Fortress> {
        let columns: Vec<Axis> = columns.into_iter().map(|it| Axis::new(it, Role::Attacker)).collect();
        let mut solving = Solving { columns: &columns, stop: self.stop, solved: Vec::new() };
        for ending in endings {
            with_simd!(self.kernel, simd => solving.add(simd, ending))?;
        }
        let endings = solving.solved.into_iter().filter_map(|solved| {
            Some(Held { pieces: solved.pieces, rows: solved.rows.lanes, plane: solved.held? })
        });
        let endings = endings.collect();
        Some(Fortress { columns: columns.into_iter().map(|axis| axis.lanes).collect(), endings })
    }
}

/// The most memory that solving takes.
fn peak_bytes(columns: &[Vec<Placement>], endings: &[Ending]) -> usize {
    let plane = |ending: &Ending| {
        let [columns, rows] =
            [&columns[ending.pieces[0] - 1], &ending.rows].map(|it| Axis::most_strips(it.len()));
        Plane::bytes_of(rows * STRIP, columns)
    };
    let planes = |ending: &Ending| plane(ending) * if ending.scope == Scope::Whole { 2 } else { 1 };
    // A tile has two planes of its own, and may be a whole ending.
    let tile = endings.iter().filter(|ending| ending.scope == Scope::Whole).map(planes).fold(0, usize::max);
    let lanes = columns.iter().chain(endings.iter().map(|ending| &ending.rows));
    let lanes: usize = lanes.map(|placements| Axis::most_strips(placements.len()) * STRIP).sum();
    endings.iter().map(planes).sum::<usize>() + tile + lanes * LANE_BYTES
}
