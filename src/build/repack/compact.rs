//! Putting one file of results into the compact layout.
//!
//! Every choice goes by the size that a section has as runs, so the bytes are the same from either format.

use std::cell::{LazyCell, OnceCell};

use tempfile::NamedTempFile;

use super::replacement::{Replacement, require_equal};
use super::sides::{Sides, is_left_out};
use crate::build::{BuildError, Task};
use crate::codec::model::cells::{self, Codes, Symbols};
use crate::codec::model::{Outline, StoredCells, encode};
use crate::codec::{Coded, Coding, runs};
use crate::game::Outcome;
use crate::index::{Balance, Cutter, Unit};
use crate::matrix::{BitMatrix, with_simd};
use crate::sections::Sections;
use crate::solver::captures::quiet_and_capturing;
use crate::solver::{Axes, AxisPair};
use crate::store::{Metric, NewSection, StoredSection, TableError, UnitFile};
use crate::tactics::lanes::both_lanes;

/// A section whose runs take less than a byte for this many cells keeps them: a model would save next to nothing.
const SPARSE_CELLS: u64 = 2048;
/// So does one whose runs take fewer bytes than this.
const SMALL_BYTES: u64 = 1024;

/// What a section holds.
struct Original<'a> {
    sections: &'a Sections,
    axes: Axes<'a>,
    codes: Codes,
    quiet: BitMatrix,
    runs: OnceCell<Coded>,
}

impl<'a> Original<'a> {
    fn read(sections: &'a Sections, stored: &StoredSection, axes: Axes<'a>) -> Result<Self, TableError> {
        let codes = sections.codes(stored, axes)?;
        let [quiet, _] = with_simd!(sections.kernel, simd => quiet_and_capturing(simd, axes.own, axes.foe));
        Ok(Self { sections, axes, codes, quiet, runs: OnceCell::new() })
    }

    fn runs(&self) -> &Coded {
        let encode =
            || with_simd!(self.sections.kernel, simd => runs::encode(simd, &self.codes, &self.quiet));
        self.runs.get_or_init(encode)
    }
}

/// Whether the units of `balance` have to be [weighed](weigh) by jobs of their own. A lone one is weighed as it is converted.
pub(super) fn needs_weighing(cutter: Cutter, sides: &Sides, balance: Balance) -> bool {
    sides.is_open(balance) && cutter.units(balance).nth(1).is_some()
}

/// Weighs both sides of `unit`.
pub(super) fn weigh(sections: &Sections, unit: Unit, sides: &Sides) -> Result<(), TableError> {
    let pair = LazyCell::new(|| AxisPair::of_unit(sections.cutter(), unit));
    for (side, stored) in UnitFile::open(&sections.directory, unit, Metric::Wld)?.results.iter().enumerate() {
        let bytes = match stored.coding {
            Coding::Runs => stored.stored_bytes(),
            _ => Original::read(sections, stored, pair.both_ways()[side])?.runs().stored_bytes(),
        };
        sides.weigh(unit.balance, side, bytes);
    }
    Ok(())
}

/// The file of `task` in the compact layout, under another name. `None` if the file that it has is just that.
pub(super) fn convert(
    sections: &Sections,
    task: Task,
    sides: &Sides,
) -> Result<Option<NamedTempFile>, BuildError> {
    let balance = task.unit.balance;
    let old = UnitFile::open(&sections.directory, task.unit, Metric::Wld)?;
    let pair = AxisPair::of_unit(sections.cutter(), task.unit);
    let read = |(stored, axes)| Original::read(sections, stored, axes);
    let originals: Vec<Original> =
        old.results.iter().zip(pair.both_ways()).map(read).collect::<Result<_, _>>()?;
    if sides.is_open(balance) && !needs_weighing(sections.cutter(), sides, balance) {
        for (side, original) in originals.iter().enumerate() {
            sides.weigh(balance, side, original.runs().stored_bytes());
        }
    }
    let left_out = sides.left_out(balance);
    let mut made = Vec::new();
    for (stored, original) in old.results.iter().zip(&originals) {
        let stored_cells = match left_out {
            Some(_) if originals.len() == 1 => StoredCells::Triangle,
            Some(side) if side == original.axes.section.side() => StoredCells::Nothing,
            _ => StoredCells::Everything,
        };
        made.push(NewSection { summary: stored.summary.clone(), coded: smallest(original, stored_cells) });
    }
    if old.version() == 1 && made.iter().all(|section| section.coded.coding == Coding::Runs) {
        return Ok(None);
    }
    let new = Replacement::write(&sections.directory, task, &made)?;
    let mut pairs: Vec<_> = new.file.results.iter().zip(originals).collect();
    // A side that is left out takes more memory to check, so the other goes first.
    pairs.sort_by_key(|(stored, _)| is_left_out(stored));
    for (stored, original) in pairs {
        let axes = original.axes;
        // Moves within the unit read the old file, whose stored cells are compared too.
        let codes = if is_left_out(stored) {
            sections.left_out_codes(axes, |section| sections.planes(section, Metric::Wld))?
        } else {
            sections.stored_codes(stored, axes)?
        };
        require_equal(cells::agree(&codes, &original.codes, &original.quiet), &sections.directory, task)?;
    }
    Ok(Some(new.approved()))
}

/// The smallest coding of a section that has to hold these `stored_cells`.
fn smallest(original: &Original, stored_cells: StoredCells) -> Coded {
    let Original { sections, axes, codes, quiet, .. } = original;
    let cpu = sections.kernel.cpu();
    let census_of = |cells| with_simd!(sections.kernel, simd => cells::census(simd, codes, cells));
    let census = census_of(quiet);
    let best = census.iter().rfind(|(count, _)| *count > 0).map_or(Outcome::Loss, |&(_, outcome)| outcome);
    let outline = Outline { stored_cells, best };
    if stored_cells == StoredCells::Nothing {
        return encode::left_out(outline);
    }
    let runs = original.runs();
    let run_bytes = runs.stored_bytes();
    if run_bytes < SMALL_BYTES.max(64 * quiet.words().len() as u64 / SPARSE_CELLS) {
        return runs.clone();
    }
    let lanes = both_lanes(sections.cutter(), axes.section);
    let triangle = (stored_cells == StoredCells::Triangle).then(|| {
        let mut triangle = quiet.clone();
        let words = triangle.words_mut();
        cells::each_triangle_word(&lanes[0], |word, inside| words[word] &= inside);
        triangle
    });
    let census = triangle.as_ref().map_or(census, census_of);
    let symbols = Symbols {
        lanes,
        cpu,
        codes,
        cells: triangle.as_ref().unwrap_or(quiet),
        count: census.iter().map(|(count, _)| count).sum(),
        common: census.iter().max().map_or(Outcome::Draw, |&(_, outcome)| outcome),
    };
    let modelled = encode::modelled(sections.cutter(), &symbols, outline, run_bytes);
    let bytes = modelled.shared.len() + modelled.blocks.payloads().len() + 8 * modelled.blocks.len();
    if (bytes as u64) < run_bytes { modelled } else { runs.clone() }
}
