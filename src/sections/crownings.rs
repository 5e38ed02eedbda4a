//! The rows of solved sections that crownings lead to, which are kept apart from the rest.

use std::ops::Range;
use std::sync::Arc;

use super::{Form, Input, Read, Sections, held_bytes};
use crate::index::Section;
use crate::matrix::Pick;
use crate::solver::needs::{Rows, Window};
use crate::solver::{AxisPair, Gains, Planes, Values};
use crate::store::{Metric, TableError};

impl Sections {
    /// As [`Sections::keep`], and also keeps the rows for any crownings that the plan foresees.
    pub fn keep_solved<T: Values>(&self, section: Section, metric: Metric, values: T) -> Arc<T> {
        if self.cache.is_expected(Read((section, metric), Rows::Crownings)) {
            self.keep_crownings((section, metric), self.pick_crownings(section, &values));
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
        match self.cache.saved(Read(input, rows), None) {
            Some(planes) => Ok(self.keep_crownings(input, planes)),
            None => self.restore_crownings(input),
        }
    }

    fn restore_crownings(&self, input @ (section, metric): Input) -> Result<Arc<Planes>, TableError> {
        let is_held = self.cache.get::<Planes>(input, Form::Whole).is_some();
        if !is_held && section.slice.is_stored_in(self.cutter().variant) {
            let file = self.open(section, metric)?;
            let stored = &file.results[section.side()];
            if self.comes_in_bands(stored) {
                let pair = AxisPair::new(self.cutter(), section);
                let planes =
                    self.rows_from_bands(stored, pair.axes(), metric, &self.crowning_rows(section))?;
                let planes = self.keep_crownings(input, planes);
                self.cache.note_restored(Read(input, Rows::Crownings), &planes);
                return Ok(planes);
            }
        }
        let planes = self.pick_crownings(section, &*self.planes(section, metric)?);
        Ok(self.keep_crownings(input, planes))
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
        Ok(self.keep_crownings(input, self.pick_crownings(section, &*self.gains(section)?)))
    }

    /// Some `rows` of the results of `section`, whose threatened cells may mean nothing.
    pub fn unthreatened_rows(&self, section: Section, rows: Rows) -> Result<Arc<Planes>, TableError> {
        if rows == Rows::All {
            return self.unthreatened_planes(section);
        }
        if let Some(planes) = self.cache.get(Read((section, Metric::Wld), rows), Form::Whole) {
            return Ok(planes);
        }
        if self.cutter().is_oversize(section.unit().balance) {
            return self.rows_of_planes((section, Metric::Wld), rows);
        }
        Ok(Arc::new(self.pick_crownings(section, &*self.unthreatened_planes(section)?)))
    }

    fn crowning_rows(&self, section: Section) -> Vec<Range<usize>> {
        Read((section, Metric::Wld), Rows::Crownings).rows(self.cutter())
    }

    fn pick_crownings<T: Values>(&self, section: Section, whole: &T) -> T {
        let [columns, _] = self.cutter().lanes(section);
        let words = 0..columns.count() / 64;
        whole.picked(Pick { rows: &self.crowning_rows(section), words: &[words] })
    }

    fn keep_crownings<T: Values>(&self, input @ (section, metric): Input, values: T) -> Arc<T> {
        let bytes = held_bytes(Window::of(section).cells_in(self.cutter(), Rows::Crownings), metric);
        self.cache.insert(Read(input, Rows::Crownings), Form::Whole, values, bytes as u64)
    }
}
