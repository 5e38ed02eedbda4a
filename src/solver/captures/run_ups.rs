//! The first jumps of a lone flying king.
//!
//! It has no other piece, so all that follows such a jump is the same from every square of its *run-up*. A walk follows
//! only the path from the nearest, and the others get its result where their way there is clear.

use super::paths::{Batch, Path};
use crate::game::Square;

/// The further starts of the paths over one first victim.
#[derive(Default)]
pub(super) struct RunUps(Vec<RunUp>);

struct RunUp {
    /// That of the nearest start, as a bit.
    row: u64,
    /// The squares behind that start, nearest first.
    squares: &'static [Square],
}

impl RunUps {
    /// Turns to these first jumps over one victim, and drops those of the `paths` that it stands for.
    #[inline(always)]
    pub fn take_from(&mut self, batch: &Batch, paths: &mut Vec<Path>) {
        self.0.clear();
        if !batch.has_lone_flying_king() {
            return;
        }
        paths.sort_unstable_by_key(|path| (path.at(), path.crossed.len()));
        paths.dedup_by_key(|path| path.at());
        self.0.extend(paths.iter().map(|path| RunUp { row: path.rows, squares: batch.behind_start(path) }));
    }

    /// For each of the `rows` that has a run-up: that row, and the squares of it up to a piece that has been jumped.
    #[inline(always)]
    pub fn of(
        &self,
        batch: &Batch,
        rows: u64,
    ) -> impl Iterator<Item = (usize, impl Iterator<Item = Square>)> {
        self.0.iter().filter(move |run_up| run_up.row & rows != 0).map(move |RunUp { row, squares }| {
            (
                row.trailing_zeros() as usize,
                squares.iter().copied().take_while(move |&square| !batch.is_blocked(square)),
            )
        })
    }

    /// These `rows`, and those that share their paths if the foe's only piece is on `target`.
    #[inline(always)]
    pub fn with_further_rows(&self, batch: &Batch, rows: u64, target: Square) -> u64 {
        let starts =
            self.of(batch, rows).flat_map(|(_, squares)| squares.take_while(move |&square| square != target));
        starts.fold(rows, |rows, start| rows | batch.with_king_on(start))
    }
}
