//! Restoring results.

use std::sync::Arc;

use super::Form;
use super::{Sections, decode, ended, held_bytes, restore};
use crate::codec::LeftOut;
use crate::codec::model::{StoredCells, cells};
use crate::index::Section;
use crate::matrix::{BitMatrix, Pick, with_simd};
use crate::solver::captures::{Pass, quiet_and_capturing};
use crate::solver::ply::{self, Escapes};
use crate::solver::{Axes, AxisPair, Captures, Fetch, InnerManMoves, MoveLists, Planes, Values};
use crate::store::{Metric, StoredSection, TableError};
use crate::tactics::lanes::both_lanes;

/// A cache of this many sections holds all that the captures of a few units lead to, which their neighbours read too.
const LARGE_CACHE_SECTIONS: u128 = 1024;

impl Sections {
    /// What captures decide in a section, finished or not, in a metric that has results.
    pub fn captures(&self, axes: Axes, metric: Metric) -> Result<Captures, TableError> {
        self.pass(axes).results(self.intake, self.prey(metric)).inspect(|_| self.cache.shrink())
    }

    /// Gives a capture pass its inputs. Of a section that is in scratch, a small cache reads only what is picked.
    pub fn prey(&self, metric: Metric) -> impl Fetch<Planes> {
        let large_bytes = LARGE_CACHE_SECTIONS * held_bytes(self.cutter().section_cells(), metric);
        let is_small = u128::from(self.cache.allowed_bytes()) < large_bytes;
        move |section: Section, pick: Option<Pick>| {
            if pick.is_some()
                && is_small
                && self.cache.get::<Planes>((section, metric), Form::Whole).is_none()
                && let Some(picked) = self.cache.saved((section, metric), pick)
            {
                return Ok(Arc::new(picked));
            }
            Ok(self.planes(section, metric)?.narrowed(pick))
        }
    }

    /// As [`Sections::prey`], for the pass of a section that is being restored.
    pub(super) fn lingering_prey(&self, metric: Metric) -> impl Fetch<Planes> {
        move |section: Section, pick: Option<Pick>| {
            self.prey(metric)(section, pick).inspect(|_| self.cache.linger((section, metric)))
        }
    }

    /// The results of a section, captures included, in a metric that has results.
    pub fn planes(&self, section: Section, metric: Metric) -> Result<Arc<Planes>, TableError> {
        self.restore_planes(section, metric, Form::Whole)
    }

    /// As [`Sections::planes`] of results without a limit, but threatened cells may mean nothing. No plan foresees
    /// them, since they are read only to restore others.
    pub(super) fn unthreatened_planes(&self, section: Section) -> Result<Arc<Planes>, TableError> {
        self.restore_planes(section, Metric::Wld, Form::Stored)
            .inspect(|_| self.cache.linger((section, Metric::Wld)))
    }

    fn restore_planes(
        &self,
        section: Section,
        metric: Metric,
        form: Form,
    ) -> Result<Arc<Planes>, TableError> {
        if let Some(planes) = self.cache.get((section, metric), form) {
            return Ok(planes);
        }
        if !section.slice.is_stored_in(self.cutter().variant) {
            return Ok(self.keep(section, metric, ended::planes(self.cutter(), section)));
        }
        if let Some(planes) = self.cache.saved((section, metric), None) {
            return Ok(self.keep(section, metric, planes));
        }
        let planes = self.restore_from_file(section, metric, form)?;
        self.cache.note_restored((section, metric).into(), &planes);
        Ok(planes)
    }

    fn restore_from_file(
        &self,
        section: Section,
        metric: Metric,
        form: Form,
    ) -> Result<Arc<Planes>, TableError> {
        let file = self.open(section, metric)?;
        let stored = &file.results[section.side()];
        let pair = AxisPair::new(self.cutter(), section);
        let axes = pair.axes();
        let has_all = stored.left_out == LeftOut::Nothing;
        let as_stored = || match self.cache.get((section, metric), Form::Stored).filter(|_| !has_all) {
            Some(planes) => Ok(planes),
            None => {
                let planes = self.stored_planes(stored, axes, metric)?;
                Ok(self.keep_as(section, metric, if has_all { Form::Whole } else { Form::Stored }, planes))
            }
        };
        if has_all || form == Form::Stored {
            return as_stored();
        }
        // The escapes come first, so that less is held while their successors are restored.
        let escapes = self.escapes(axes)?;
        let planes = as_stored()?;
        Ok(self.keep(section, metric, with_simd!(self.kernel, simd => escapes.complete(simd, &planes))))
    }

    /// As [`Sections::planes`], but from `stored` itself, which need not be in place yet.
    pub fn planes_of(
        &self,
        stored: &StoredSection,
        axes: Axes,
        metric: Metric,
    ) -> Result<Planes, TableError> {
        let planes = self.stored_planes(stored, axes, metric)?;
        if stored.left_out == LeftOut::Nothing {
            return Ok(planes);
        }
        Ok(with_simd!(self.kernel, simd => self.escapes(axes)?.complete(simd, &planes)))
    }

    fn stored_planes(
        &self,
        stored: &StoredSection,
        axes: Axes,
        metric: Metric,
    ) -> Result<Planes, TableError> {
        if self.comes_in_bands(stored) {
            let rows = 0..axes.foe.lanes();
            return self.rows_from_bands(stored, axes, metric, &[rows]);
        }
        let captures = Pass::new(self.kernel, axes).results(self.intake, self.lingering_prey(metric))?;
        self.cache.shrink();
        let codes = self.stored_codes(stored, axes)?;
        Ok(with_simd!(self.kernel, simd => restore::planes(simd, axes, codes, captures)))
    }

    /// What one ply says of the threatened cells of a section whose successors are all finished.
    pub fn escapes(&self, axes: Axes) -> Result<Escapes, TableError> {
        let moves = MoveLists::new(self.kernel, axes, InnerManMoves::Steps);
        let fetch = |next, rows| self.unthreatened_rows(next, rows);
        with_simd!(self.kernel, simd => Escapes::of(simd, axes, &moves, fetch))
    }

    /// As [`Sections::codes`] for the results that go with `metric`, with 0 in all cells that are not quiet.
    pub fn quiet_codes(&self, axes: Axes, metric: Metric) -> Result<[BitMatrix; 2], TableError> {
        let file = self.open(axes.section, metric.of_results())?;
        let codes = self.codes(&file.results[axes.section.side()], axes)?;
        let [quiet, _] = with_simd!(self.kernel, simd => quiet_and_capturing(simd, axes.own, axes.foe));
        Ok(codes.map(|plane| plane.keep(&quiet, true)))
    }

    /// The low and high bits of the codes of the quiet cells of `stored`, with the mover's placements as rows.
    pub fn codes(&self, stored: &StoredSection, axes: Axes) -> Result<[BitMatrix; 2], TableError> {
        if stored.left_out == LeftOut::Nothing && stored.outline.is_none() {
            return self.stored_codes(stored, axes);
        }
        // Through the cache, so that a section which others are worked out from is restored only once.
        let planes = self.planes(axes.section, Metric::Wld)?;
        Ok(with_simd!(self.kernel, simd => planes.codes(simd)))
    }

    /// As [`Sections::codes`], but from `stored` itself, and without any threats that it leaves out.
    pub fn stored_codes(&self, stored: &StoredSection, axes: Axes) -> Result<[BitMatrix; 2], TableError> {
        let decode =
            || with_simd!(self.kernel, simd => decode::codes(simd, self.kernel.cpu(), self.cutter(), stored));
        match stored_cells(stored) {
            StoredCells::Everything => decode(),
            StoredCells::Nothing => self.left_out_codes(axes, |next| self.successor(stored, next)),
            StoredCells::Triangle => self.fill_triangle(stored, axes, decode()?),
        }
    }

    /// The codes that one ply gives, from the successors that `fetch` gives.
    pub fn left_out_codes(
        &self,
        axes: Axes,
        fetch: impl Fn(Section) -> Result<Arc<Planes>, TableError>,
    ) -> Result<[BitMatrix; 2], TableError> {
        with_simd!(self.kernel, simd => ply::results(simd, axes, fetch))
    }

    /// The results of a section that the moves of `stored` lead to.
    fn successor(&self, stored: &StoredSection, next: Section) -> Result<Arc<Planes>, TableError> {
        // Only a crowning may lead to cells that are left out too, or else this would never end.
        if next.slice == stored.section.slice.reversed() {
            let file = self.open(next, Metric::Wld)?;
            if stored_cells(&file.results[next.side()]) != StoredCells::Everything {
                return Err(stored.malformed());
            }
        }
        self.planes(next, Metric::Wld)
    }

    /// All codes of a section that is its own reverse, from those of its `triangle`.
    fn fill_triangle(
        &self,
        stored: &StoredSection,
        axes: Axes,
        triangle: [BitMatrix; 2],
    ) -> Result<[BitMatrix; 2], TableError> {
        let captures = self.captures(axes, Metric::Wld)?;
        let own = Arc::new(
            with_simd!(self.kernel, simd => restore::planes(simd, axes, triangle.clone(), captures)),
        );
        let fetch = |next| if next == axes.section { Ok(own.clone()) } else { self.successor(stored, next) };
        let mut codes = self.left_out_codes(axes, fetch)?;
        let [lanes, _] = both_lanes(self.cutter(), axes.section);
        for (plane, triangle) in codes.iter_mut().zip(&triangle) {
            let words = plane.words_mut();
            cells::each_triangle_word(&lanes, |word, inside| {
                words[word] = words[word] & !inside | triangle.words()[word] & inside;
            });
        }
        Ok(codes)
    }
}

/// Whether the compact layout leaves a side, or half of one, out of `stored`.
fn stored_cells(stored: &StoredSection) -> StoredCells {
    stored.outline.map_or(StoredCells::Everything, |outline| outline.stored_cells)
}
