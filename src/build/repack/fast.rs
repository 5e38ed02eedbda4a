//! Putting one file into the fast layout of format 2, with the bytes that a build would give it.

use rayon::prelude::*;
use tempfile::NamedTempFile;

use super::replacement::{Replacement, require_equal};
use crate::build::{BuildError, Task, code};
use crate::codec::Coded;
use crate::matrix::{BitMatrix, Grid, Simd, with_simd};
use crate::sections::Sections;
use crate::solver::captures::quiet_and_capturing;
use crate::solver::{Axes, AxisPair};
use crate::store::{Metric, NewSection, StoredSection, TableError, UnitFile};

/// The file of `task` in the fast layout, under another name.
pub(super) fn convert(sections: &Sections, task: Task) -> Result<NamedTempFile, BuildError> {
    let old = UnitFile::open(&sections.directory, task.unit, task.metric)?;
    let pair = AxisPair::of_unit(sections.cutter(), task.unit);
    with_simd!(sections.kernel, simd => Conversion { simd, sections, task, old, sides: pair.both_ways() }.run())
}

struct Conversion<'a, S> {
    simd: S,
    sections: &'a Sections,
    task: Task,
    old: UnitFile,
    sides: Vec<Axes<'a>>,
}

/// The distances of a section, with the mover's placements as rows.
struct Distances {
    /// Of its quiet cells. The others are 0.
    codes: [BitMatrix; 2],
    /// One more than the number of each decisive quiet cell, and 0 elsewhere.
    numbers: Grid,
}

impl<S: Simd> Conversion<'_, S> {
    fn run(&self) -> Result<NamedTempFile, BuildError> {
        let results =
            self.old.results.iter().zip(&self.sides).map(|(stored, &axes)| self.code_results(stored, axes));
        let mut coded = results.collect::<Result<Vec<_>, _>>()?;
        let with_distances = self.sides.iter().take(self.old.distances.len());
        let distances =
            with_distances.map(|&axes| self.read_distances(axes)).collect::<Result<Vec<_>, _>>()?;
        coded.extend(self.code_distances(&distances));
        let summaries = self.old.sections().map(|stored| stored.summary.clone());
        let made: Vec<_> =
            summaries.zip(coded).map(|(summary, coded)| NewSection { summary, coded }).collect();

        // What the new file leaves out is worked out from the old files. Their stored cells are compared too.
        let new = Replacement::write(&self.sections.directory, self.task, &made)?;
        for (stored, &axes) in new.file.results.iter().zip(&self.sides) {
            let found = self.sections.planes_of(stored, axes, self.task.metric)?;
            let truth = self.sections.planes(axes.section, self.task.metric)?;
            self.require(
                found.lost.words() == truth.lost.words() && found.not_won.words() == truth.not_won.words(),
            )?;
        }
        for (truth, &axes) in distances.iter().zip(&self.sides) {
            let found = self.sections.numbers(&new.file, axes, self.task.metric, &truth.codes)?;
            self.require(self.marked(found, &truth.codes[0]).groups() == truth.numbers.groups())?;
        }
        Ok(new.approved())
    }

    fn require(&self, is_equal: bool) -> Result<(), BuildError> {
        require_equal(is_equal, &self.sections.directory, self.task)
    }

    fn code_results(&self, stored: &StoredSection, axes: Axes) -> Result<Coded, BuildError> {
        let planes = self.sections.planes(axes.section, self.task.metric)?;
        let [quiet, _] = quiet_and_capturing(self.simd, axes.own, axes.foe);
        let escapes = || self.sections.escapes(axes);
        let summary = code::summary(axes.positions(self.simd), planes.counts(axes));
        let coded = code::results(self.simd, axes, self.task.metric, &planes, &quiet, escapes)?;
        // The counts date from the build, so they check whatever was worked out from other files.
        self.require(summary.positions == stored.summary.positions)?;
        self.require(summary.losses.count == stored.summary.losses.count)?;
        self.require(summary.wins.count == stored.summary.wins.count)?;
        Ok(coded)
    }

    fn read_distances(&self, axes: Axes) -> Result<Distances, TableError> {
        let codes = self.sections.quiet_codes(axes, self.task.metric)?;
        let numbers = self.sections.numbers(&self.old, axes, self.task.metric, &codes)?;
        Ok(Distances { numbers: self.marked(numbers, &codes[0]), codes })
    }

    /// One more than `numbers` in the `decisive` cells, and 0 elsewhere.
    fn marked(&self, mut numbers: Grid, decisive: &BitMatrix) -> Grid {
        let simd = self.simd;
        numbers.groups_mut().par_iter_mut().zip(decisive.words()).with_min_len(1 << 10).for_each(
            |(lanes, decisive)| {
                simd.run(
                    #[inline(always)]
                    || {
                        lanes.iter_mut().for_each(|lane| *lane = lane.wrapping_add(1));
                        simd.assign(lanes, !decisive, 0);
                    },
                );
            },
        );
        numbers
    }

    fn code_distances(&self, sides: &[Distances]) -> Vec<Coded> {
        let sources = sides.iter().map(|Distances { codes: [_, not_lost], numbers }| code::Distances {
            size: [not_lost.rows() / 64, not_lost.width()],
            lanes: move |word: usize| numbers.groups()[word],
            lost: move |word: usize| !not_lost.words()[word],
        });
        code::distances(
            self.sections.kernel,
            self.simd,
            &sources.collect::<Vec<_>>(),
            self.task.metric != Metric::Dtw,
        )
    }
}
