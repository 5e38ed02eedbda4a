//! The checks of one unit, in order.

use std::sync::Arc;

use rayon::prelude::*;

use super::cycles::Attack;
use super::distances::{Distances, into_gains};
use super::quiet::Quiet;
use super::results::{Codes, Results, check_outline};
use super::side::Side;
use super::subject::Subject;
use super::values::Gains;
use super::{captures, words};
use crate::build::Task;
use crate::matrix::{Grid, with_simd};
use crate::sections::Leaves;
use crate::sections::Sections;
use crate::solver::{AxisPair, Planes};
use crate::store::{Metric, Summary, UnitFile};
use crate::verify::journal::Proven;
use crate::verify::{Problem, counts};

/// Proves every value of `task`, and its statistics, given the claims of the sections that its moves lead to.
pub(in crate::verify) fn prove(
    sections: &Sections,
    task: Task,
    wants_leaves: bool,
) -> Result<Proven, Problem> {
    let cutter = sections.cutter();
    let file = UnitFile::open(&sections.directory, task.unit, task.metric)?;
    let mut results = Vec::new();
    for section in task.unit.sections() {
        results.push(Planes::claimed(sections, section, task.metric)?);
    }
    let cuts = cutter.cuts(task.unit.first_section().slice);
    let sides: Vec<Side> = (0..results.len())
        .into_par_iter()
        .map(|side| Side::new(cutter.variant, cuts[side], task.unit.parts[side]))
        .collect();
    let foe_of = |side: usize| &sides[reverse(side, &sides)];
    let quiet = Quiet::of_unit(sections.kernel, &sides);
    let subject = |(side, section)| Subject {
        sections,
        section,
        metric: task.metric,
        mover: &sides[side],
        foe: foe_of(side),
        quiet: &quiet[side],
    };
    let mut proof = Proof {
        subjects: task.unit.sections().enumerate().map(subject).collect(),
        axes: AxisPair::of_unit(cutter, task.unit),
        file,
        results,
        codes: Vec::new(),
        numbers: Vec::new(),
    };
    proof.check_captures()?;
    let totals = if task.metric == Metric::Wld { proof.check_results()? } else { proof.check_distances()? };
    counts::check(&proof.file, &totals)?;
    let leaves = |(side, subject): (usize, &Subject)| {
        Leaves::new(sections, subject.section, &proof.codes[side], proof.numbers.get(side))
    };
    Ok(Proven {
        values: totals.iter().map(|total| total.positions).sum(),
        leaves: proof.subjects.iter().enumerate().filter(|_| wants_leaves).map(leaves).collect(),
    })
}

/// The other side of a unit with these `sections`. A unit of one section is its own reverse.
fn reverse<T>(side: usize, sections: &[T]) -> usize {
    sections.len() - 1 - side
}

/// Each list is by side.
struct Proof<'a> {
    subjects: Vec<Subject<'a>>,
    axes: AxisPair,
    file: UnitFile,
    results: Vec<Arc<Planes>>,
    /// The results again with the mover's lanes as rows, and once checked with 0 in all cells that are not quiet.
    codes: Vec<Codes>,
    numbers: Vec<Grid>,
}

impl Proof<'_> {
    fn check_captures(&self) -> Result<(), Problem> {
        for (side, &subject) in self.subjects.iter().enumerate() {
            let Subject { sections, section, metric, .. } = subject;
            let quiet = self.subjects[reverse(side, &self.subjects)].quiet;
            if metric == Metric::Dtw {
                captures::check(subject, &*Grid::claimed(sections, section, metric)?, quiet)?;
            } else if metric.has_results() {
                captures::check(subject, &*self.results[side], quiet)?;
                // A code would not show a cell that is both lost and won.
                let Planes { lost, not_won } = &*self.results[side];
                let both = lost
                    .words()
                    .iter()
                    .zip(not_won.words())
                    .fold(0, |both, (lost, not_won)| both | lost & !not_won);
                if both != 0 {
                    return Err(self.file.results[side].malformed().into());
                }
            }
        }
        Ok(())
    }

    fn claimed_codes(&self, side: usize) -> Codes {
        with_simd!(self.subjects[side].sections.kernel, simd => self.results[side].codes(simd))
    }

    fn stored_codes(&self, side: usize) -> Result<Codes, Problem> {
        let axes = self.axes.both_ways()[side];
        Ok(self.subjects[side].sections.stored_codes(&self.file.results[side], axes)?)
    }

    fn only_quiet(&self, side: usize, mut codes: Codes) -> Codes {
        let quiet = self.subjects[side].quiet.for_rows.words();
        codes.par_iter_mut().for_each(|plane| words::keep(plane.words_mut(), quiet));
        codes
    }

    fn check_results(&mut self) -> Result<Vec<Summary>, Problem> {
        let mut totals = Vec::new();
        let mut wins_by_kings = Vec::new();
        for (side, &subject) in self.subjects.iter().enumerate() {
            let claimed = self.claimed_codes(side);
            let section = &self.file.results[side];
            let replies = &self.results[reverse(side, &self.subjects)];
            let stored = &self.stored_codes(side)?;
            let (counts, wins) = Results { subject, claimed: &claimed, replies, section, stored }.check()?;
            let codes = self.only_quiet(side, claimed);
            check_outline(section, &codes)?;
            self.codes.push(codes);
            totals.push(counts);
            wins_by_kings.push(wins);
        }
        for (side, (&subject, wins)) in self.subjects.iter().zip(&wins_by_kings).enumerate() {
            let other = reverse(side, &self.subjects);
            Attack { subject, wins, lost: &self.results[other].lost, replies: &self.codes[other] }.check()?;
        }
        Ok(totals)
    }

    fn check_distances(&mut self) -> Result<Vec<Summary>, Problem> {
        let Subject { sections, metric, .. } = self.subjects[0];
        let claimed: Vec<Codes> = (0..self.subjects.len()).map(|side| self.claimed_codes(side)).collect();
        for (axes, codes) in self.axes.both_ways().into_iter().zip(&claimed) {
            self.numbers.push(sections.numbers(&self.file, axes, metric, codes)?);
        }
        let mut totals = Vec::new();
        for (side, (&subject, results)) in self.subjects.iter().zip(claimed).enumerate() {
            let other = reverse(side, &self.subjects);
            let (replies, gains) = if metric == Metric::Dtw {
                let own = Grid::claimed(sections, subject.section, metric)?;
                let replies = Grid::claimed(sections, subject.section.reversed(), metric)?;
                (replies, Some(Gains::transposed(&*own, sections.kernel)))
            } else {
                let numbers = Gains::transposed(&self.numbers[other], sections.kernel);
                let quiet = subject.quiet.for_columns.words();
                (Arc::new(into_gains(subject, numbers, &self.results[other], quiet)), None)
            };
            let numbers = &self.numbers[side];
            let distances =
                Distances { subject, results: &results, numbers, replies: &replies, gains: gains.as_ref() };
            totals.push(distances.check()?);
            let codes = self.only_quiet(side, results);
            if metric.has_results() {
                let stored = self.only_quiet(side, self.stored_codes(side)?);
                if stored.iter().zip(&codes).any(|(stored, claimed)| stored.words() != claimed.words()) {
                    return Err(self.file.results[side].malformed().into());
                }
            }
            self.codes.push(codes);
        }
        Ok(totals)
    }
}
