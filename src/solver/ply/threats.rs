//! What one ply says of the *threatened* cells: those in which the mover has no capture, but the foe would have one.
//!
//! A probe tries each *escape*, which is a move to a cell that is not threatened in its turn. Such a cell has a capture
//! or is stored, so the search ends there.

use std::sync::Arc;

use rayon::prelude::*;

use super::link::Link;
use super::replies::Replies;
use crate::index::Section;
use crate::matrix::{BitMatrix, Simd};
use crate::solver::blocked::add_blocked_wins;
use crate::solver::captures::Attacks;
use crate::solver::needs::{self, Rows};
use crate::solver::{Axes, Planes};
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
    /// `fetch` gives the results of the successors. Their threatened cells are not read.
    pub fn of<S: Simd>(
        simd: S,
        axes: Axes,
        fetch: impl Fn(Section, Rows) -> Result<Arc<Planes>, TableError>,
    ) -> Result<Self, TableError> {
        let width = axes.foe.width();
        let mut planes = [(); 3].map(|()| BitMatrix::new(axes.own.lanes(), width));
        let [won, held, _] = &mut planes;
        add_blocked_wins(axes, [won, held]);
        let attacks = Attacks::new(axes.foe);
        // The section's own reverse comes last, since its replies tell which cells are threatened.
        for successor in needs::successors(axes.cutter, axes.section).into_iter().rev() {
            let rows = Rows::of(axes.section, successor);
            let link = Link::new(axes, successor, rows);
            if !link.has_king_moves && !link.has_man_moves() {
                continue;
            }
            let replies = Replies::new(simd, axes, &link, &attacks, &*fetch(successor, rows)?);
            let [won, held, unsettled] = planes.each_mut().map(|plane| link.bands_of(plane.words_mut()));
            (link.bands(), won, held, unsettled).into_par_iter().for_each(|(band, won, held, unsettled)| {
                simd.run(
                    #[inline(always)]
                    || replies.play(band, [won, held, unsettled]),
                );
            });
        }
        let [won, held, settled] = planes;
        Ok(Self { won, held, settled })
    }

    /// Turns the stored `planes` of a section into its true ones.
    pub fn complete<S: Simd>(self, simd: S, planes: &Planes) -> Planes {
        let settled = self.settled.transposed(simd);
        let complete = |stored: &BitMatrix, better: BitMatrix| {
            let mut plane = better.transposed(simd);
            for ((word, stored), settled) in
                plane.words_mut().iter_mut().zip(stored.words()).zip(settled.words())
            {
                *word = (stored | settled) & !*word;
            }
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
        words.into_par_iter().with_min_len(1 << 16).for_each(|(exact, capped, settled, quiet, not_won)| {
            let free = *exact | settled;
            *capped &= not_won & !free;
            *exact = quiet & !(free | *capped);
        });
        [exact, capped]
    }
}
