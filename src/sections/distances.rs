//! Restoring distances.

use std::sync::Arc;

use rayon::prelude::*;

use super::Form;
use super::restore::BATCH;
use super::{Sections, decode, ended, restore};
use crate::codec::LeftOut;
use crate::game::Outcome;
use crate::index::Section;
use crate::matrix::{BitMatrix, Grid, Pick, Simd, with_simd};
use crate::solver::captures::{Pass, quiet_and_capturing};
use crate::solver::{Axes, AxisPair, Gains, Values, ply, score};
use crate::store::{Metric, StoredSection, TableError, UnitFile};

impl Sections {
    /// The dtw of a section, captures included.
    pub fn gains(&self, section: Section) -> Result<Arc<Gains>, TableError> {
        self.restore_gains(section, Form::Whole)
    }

    /// For a section that no plan foresees, since it is read only to restore another.
    fn lingering_gains(&self, section: Section, form: Form) -> Result<Arc<Gains>, TableError> {
        self.restore_gains(section, form).inspect(|_| self.cache.linger((section, Metric::Dtw)))
    }

    fn restore_gains(&self, section: Section, form: Form) -> Result<Arc<Gains>, TableError> {
        if let Some(gains) = self.cache.get((section, Metric::Dtw), form) {
            return Ok(gains);
        }
        if !section.slice.is_stored_in(self.cutter().variant) {
            return Ok(self.keep(section, Metric::Dtw, ended::gains(self.cutter(), section)));
        }
        let file = self.open(section, Metric::Dtw)?;
        let stored = &file.distances[section.side()];
        let pair = AxisPair::new(self.cutter(), section);
        let axes = pair.axes();
        let has_all = stored.left_out == LeftOut::Nothing;
        let gains = match self.cache.get((section, Metric::Dtw), Form::Stored).filter(|_| !has_all) {
            Some(gains) => gains,
            None => {
                let codes = self.codes(&self.open(section, Metric::Wld)?.results[section.side()], axes)?;
                let fetch =
                    |next, pick: Option<Pick>| Ok(self.lingering_gains(next, Form::Whole)?.narrowed(pick));
                let captures = Pass::new(self.kernel, axes).scores(fetch)?;
                let moves = self.stored_numbers(stored)?;
                let gains =
                    with_simd!(self.kernel, simd => restore::gains(simd, moves, has_all, codes, captures));
                self.keep_as(section, Metric::Dtw, if has_all { Form::Whole } else { Form::Stored }, gains)
            }
        };
        if has_all || form == Form::Stored {
            return Ok(gains);
        }
        let whole = with_simd!(self.kernel, simd => {
            let best = ply::dtw(simd, axes, |next| self.lingering_gains(next, Form::Stored))?;
            restore::with_wins(simd, &gains, best)
        });
        Ok(self.keep(section, Metric::Dtw, whole))
    }

    fn stored_numbers(&self, stored: &StoredSection) -> Result<Grid, TableError> {
        with_simd!(self.kernel, simd => decode::distances(simd, self.kernel.cpu(), self.cutter(), stored))
    }

    /// For each decisive quiet cell of a section, the number that `file` would store if it left none out. The mover's
    /// placements are the rows, as they are of the section's `codes`. The file need not be in place yet.
    pub fn numbers(
        &self,
        file: &UnitFile,
        axes: Axes,
        metric: Metric,
        [_, not_lost]: &[BitMatrix; 2],
    ) -> Result<Grid, TableError> {
        let stored = &file.distances[axes.section.side()];
        let result = match stored.left_out {
            LeftOut::Wins => Outcome::Win,
            LeftOut::Losses => Outcome::Loss,
            _ => return self.stored_numbers(stored),
        };
        with_simd!(self.kernel, simd => {
            let left_out = if metric == Metric::Dtw {
                self.winning_moves(simd, axes)?
            } else {
                self.left_out_dtc(simd, axes, metric, result, &file.distances[axes.section.reversed().side()])?
            };
            Ok(restore::merged(simd, self.stored_numbers(stored)?, &left_out, not_lost, result))
        })
    }

    /// Half the dtw of each quiet win.
    fn winning_moves<S: Simd>(&self, simd: S, axes: Axes) -> Result<Grid, TableError> {
        let mut scores = ply::dtw(simd, axes, |next| self.lingering_gains(next, Form::Stored))?;
        scores
            .groups_mut()
            .par_iter_mut()
            .with_min_len(BATCH)
            .for_each(|scores| scores.iter_mut().for_each(|score| *score = score::plies(*score) / 2));
        Ok(scores)
    }

    /// The dtc of the quiet cells with this `result`, from the `replies` of the reverse section.
    fn left_out_dtc<S: Simd>(
        &self,
        simd: S,
        axes: Axes,
        metric: Metric,
        result: Outcome,
        replies: &StoredSection,
    ) -> Result<Grid, TableError> {
        let mut replies = self.stored_numbers(replies)?;
        let [_, capturing] = quiet_and_capturing(simd, axes.foe, axes.own);
        let groups = replies.groups_mut().par_iter_mut().zip(capturing.words()).with_min_len(BATCH);
        groups.for_each(|(plies, &capturing)| {
            simd.run(
                #[inline(always)]
                || simd.assign(plies, capturing, 1),
            );
        });
        let turned = replies.transposed(simd);
        drop(replies);
        ply::dtc(simd, axes, result, &turned, |next| self.planes(next, metric.of_results()))
    }
}
