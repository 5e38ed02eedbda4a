//! The rows of solved sections that crownings lead to, which are kept apart from the rest.

use std::ops::Range;
use std::slice;
use std::sync::Arc;

use super::{Form, Input, Read, Sections, held_bytes};
use crate::index::{Crownings, Section};
use crate::solver::needs::Rows;
use crate::solver::{Gains, Planes, Values};
use crate::store::{Metric, TableError};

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
        Ok(Arc::new(self.pick_crownings(section, &*self.unthreatened_planes(section)?).0))
    }

    /// With the number of their cells.
    fn pick_crownings<T: Values>(&self, section: Section, whole: &T) -> (T, u128) {
        let [mover, moved] = self.cutter().cuts(section.slice);
        let rows =
            Crownings::new(self.cutter().variant, section.slice.foe).lanes(moved.segments(section.foe_part));
        let columns = mover.lanes(section.mover_part).count();
        let cells = rows.iter().map(Range::len).sum::<usize>() as u128 * columns as u128;
        (whole.picked(&rows, slice::from_ref(&(0..columns / 64))), cells)
    }

    fn keep_crownings<T: Values>(&self, input @ (section, metric): Input, whole: &T) -> Arc<T> {
        let (values, cells) = self.pick_crownings(section, whole);
        self.cache.insert(Read(input, Rows::Crownings), Form::Whole, values, held_bytes(cells, metric) as u64)
    }
}
