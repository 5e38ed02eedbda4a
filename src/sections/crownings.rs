//! The rows of solved sections that crownings lead to, which are kept apart from the rest.

use std::ops::Range;
use std::sync::Arc;

use super::{Form, Input, Read, Sections, held_bytes};
use crate::index::{Crownings, Section};
use crate::solver::needs::Rows;
use crate::solver::{Gains, Planes};
use crate::store::{Metric, TableError};

/// The values of a solved section.
pub(crate) trait Values: Send + Sync + 'static {
    fn picked(&self, rows: &[Range<usize>]) -> Self;
}

impl Values for Planes {
    fn picked(&self, rows: &[Range<usize>]) -> Self {
        let (lost, not_won) = rayon::join(|| self.lost.picked(rows), || self.not_won.picked(rows));
        Self { lost, not_won }
    }
}

impl Values for Gains {
    fn picked(&self, rows: &[Range<usize>]) -> Self {
        Self::picked(self, rows)
    }
}

impl Sections {
    /// As [`Sections::keep`], and also keeps the rows for any crownings that the plan foresees.
    pub fn keep_solved<T: Values>(&self, section: Section, metric: Metric, values: T) -> Arc<T> {
        if self.cache.is_expected(Read((section, metric), Rows::Crownings)) {
            self.keep_crownings((section, metric), &values);
        }
        self.keep(section, metric, values)
    }

    /// Some `rows` of [`Sections::planes`].
    pub fn rows_of_planes(
        &self,
        input @ (section, metric): Input,
        rows: Rows,
    ) -> Result<Arc<Planes>, TableError> {
        if rows == Rows::All {
            return self.planes(section, metric);
        }
        if let Some(planes) = self.cache.get(Read(input, rows), Form::Whole) {
            return Ok(planes);
        }
        if let Some(planes) = self.cache.saved(Read(input, rows)) {
            let cells = planes.lost.words().len() as u128 * 64;
            return Ok(self.cache.insert(
                Read(input, rows),
                Form::Whole,
                planes,
                held_bytes(cells, metric) as u64,
            ));
        }
        Ok(self.keep_crownings(input, &*self.planes(section, metric)?))
    }

    /// Some `rows` of [`Sections::gains`].
    pub fn rows_of_gains(&self, section: Section, rows: Rows) -> Result<Arc<Gains>, TableError> {
        let input = (section, Metric::Dtw);
        if rows == Rows::All {
            return self.gains(section);
        }
        if let Some(gains) = self.cache.get(Read(input, rows), Form::Whole) {
            return Ok(gains);
        }
        Ok(self.keep_crownings(input, &*self.gains(section)?))
    }

    /// Some `rows` of the results of `section`, whose threatened cells may mean nothing.
    pub fn unthreatened_rows(&self, section: Section, rows: Rows) -> Result<Arc<Planes>, TableError> {
        if rows == Rows::All {
            return self.unthreatened_planes(section);
        }
        if let Some(planes) = self.cache.get(Read((section, Metric::Wld), rows), Form::Whole) {
            return Ok(planes);
        }
        Ok(Arc::new(self.unthreatened_planes(section)?.picked(&self.crowning_rows(section))))
    }

    fn crowning_rows(&self, section: Section) -> Vec<Range<usize>> {
        let [_, moved] = self.cutter().cuts(section.slice);
        Crownings::new(self.cutter().variant, section.slice.foe).lanes(moved.segments(section.foe_part))
    }

    fn keep_crownings<T: Values>(&self, input @ (section, metric): Input, whole: &T) -> Arc<T> {
        let rows = self.crowning_rows(section);
        let [columns, _] = self.cutter().lanes(section);
        let cells =
            rows.iter().map(Range::len).sum::<usize>() as u128 * u128::from(columns.end - columns.start);
        let bytes = held_bytes(cells, metric) as u64;
        self.cache.insert(Read(input, Rows::Crownings), Form::Whole, whole.picked(&rows), bytes)
    }
}
