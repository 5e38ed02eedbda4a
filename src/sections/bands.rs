//! Restoring the results of an oversize section band by band, which takes little more memory than what is kept of them.

use std::ops::Range;

use super::{Sections, decode, restore};
use crate::codec::{Coding, LeftOut, Order};
use crate::matrix::{BitMatrix, Pick, with_simd};
use crate::solver::captures::Pass;
use crate::solver::{Axes, Planes, Values};
use crate::store::{Metric, StoredSection, TableError};

impl Sections {
    /// Whether `stored` is oversize, and as a build codes that. Other codings have to be restored whole.
    pub(super) fn comes_in_bands(&self, stored: &StoredSection) -> bool {
        self.cutter().is_oversize(stored.section.unit().balance)
            && (stored.coding, stored.order, stored.left_out)
                == (Coding::Spans, Order::MoverRows, LeftOut::Nothing)
    }

    /// These `rows` of [`Sections::planes`], from a section that [comes in bands](Sections::comes_in_bands).
    pub(super) fn rows_from_bands(
        &self,
        stored: &StoredSection,
        axes: Axes,
        metric: Metric,
        rows: &[Range<usize>],
    ) -> Result<Planes, TableError> {
        let pass = Pass::new(self.kernel, axes).ready(self.intake, self.lingering_prey(metric))?;
        let plane = || BitMatrix::stale(rows.iter().map(Range::len).sum(), axes.own.width());
        let mut planes = Planes { lost: plane(), not_won: plane() };
        for lanes in axes.bands() {
            let own = &axes.own.band(lanes.clone());
            let band = with_simd!(self.kernel, simd => {
                let codes = decode::rows_of_codes(simd, self.kernel.cpu(), stored, lanes.clone())?;
                restore::planes(simd, Axes { own, ..axes }, codes, pass.results(own))
            });
            let words = 0..own.width();
            let band = band.picked(Pick { rows, words: &[words] });
            planes.lost.paste([0, lanes.start / 64], &band.lost);
            planes.not_won.paste([0, lanes.start / 64], &band.not_won);
        }
        Ok(planes)
    }
}
