//! What one ply says of the *threatened* cells: those in which the mover has no capture, but the foe would have one.
//!
//! A probe tries each *escape*, which is a move to a cell that is not threatened in its turn. Such a cell has a capture
//! or is stored, so the search ends there.

use std::sync::Arc;

use rayon::prelude::*;

use super::findings::{Findings, LinkMoves};
use super::link::Link;
use crate::index::Section;
use crate::matrix::{BitMatrix, PARALLEL_WORDS, Simd};
use crate::solver::blocked::{add_blocked_wins, blocked_side_wins};
use crate::solver::needs::{self, Rows};
use crate::solver::{Axes, MoveLists, Planes};
use crate::store::TableError;

/// Sets of the threatened cells of a section.
pub(crate) struct Escapes {
    /// Those with an escape that wins.
    pub won: BitMatrix,
    /// Those with one that does not lose.
    pub held: BitMatrix,
    /// Those in which every move is an escape, so that what is stored does not count.
    pub settled: BitMatrix,
}

impl Escapes {
    /// `lists` are those of the section, and `fetch` gives the results of the successors. Their threatened cells
    /// are not read.
    pub fn of<S: Simd>(
        simd: S,
        axes: Axes,
        lists: &MoveLists,
        fetch: impl Fn(Section, Rows) -> Result<Arc<Planes>, TableError>,
    ) -> Result<Self, TableError> {
        let rows = axes.own.lanes();
        let has_blocked_wins = blocked_side_wins(axes.own);
        let plane = if has_blocked_wins { BitMatrix::new } else { BitMatrix::stale };
        let planes = [(); 3].map(|()| plane(rows, axes.foe.width()));
        let mut findings = Findings { planes, has_row: vec![has_blocked_wins; rows] };
        let [won, held, _] = &mut findings.planes;
        add_blocked_wins(axes, [won, held]);
        // The section's own reverse comes last, since its replies tell which cells are threatened.
        for successor in needs::successors(axes.cutter, axes.section).into_iter().rev() {
            let rows = Rows::of(axes.section, successor);
            let link = Link::new(axes, successor, rows);
            let source = lists.source_of(successor);
            if link.has_king_moves || source.is_some() {
                let planes = fetch(successor, rows)?;
                LinkMoves { axes, link: &link, lists, source }.play(simd, &planes, &mut findings);
            }
        }
        let [won, held, settled] = findings.planes;
        Ok(Self { won, held, settled })
    }

    /// Turns the stored `planes` of a section into its true ones.
    pub fn complete<S: Simd>(self, simd: S, planes: &Planes) -> Planes {
        let settled = self.settled.transposed(simd);
        let complete = |stored: &BitMatrix, better: BitMatrix| {
            let mut plane = better.transposed(simd);
            let words = (plane.words_mut(), stored.words(), settled.words());
            let words = words.into_par_iter().with_min_len(PARALLEL_WORDS);
            words.for_each(|(word, stored, settled)| *word = (stored | settled) & !*word);
            plane
        };
        drop(self.settled);
        Planes { lost: complete(&planes.lost, self.held), not_won: complete(&planes.not_won, self.won) }
    }

    /// Of the `quiet` cells, whose true results are `not_won`: those that must be stored as they are, and the draws
    /// that may be stored as losses too.
    pub fn needed(self, quiet: &BitMatrix, not_won: &BitMatrix) -> [BitMatrix; 2] {
        let Self { won: mut exact, held: mut capped, settled } = self;
        let words = (exact.words_mut(), capped.words_mut(), settled.words(), quiet.words(), not_won.words());
        words.into_par_iter().with_min_len(PARALLEL_WORDS).for_each(
            |(exact, capped, settled, quiet, not_won)| {
                let free = *exact | settled;
                *capped &= not_won & !free;
                *exact = quiet & !(free | *capped);
            },
        );
        [exact, capped]
    }
}
