//! Putting one file of results into the compact layout.
//!
//! Every choice goes by the size that a section has as runs, so the bytes are the same from either format.

use std::cell::{LazyCell, OnceCell};

use tempfile::NamedTempFile;

use super::replacement::{Replacement, require_equal};
use crate::build::{BuildError, Task};
use crate::codec::model::cells::{self, Codes, Symbols};
use crate::codec::model::{Outline, StoredCells, encode};
use crate::codec::{Coded, Coding, runs};
use crate::game::Outcome;
use crate::matrix::{BitMatrix, with_simd};
use crate::sections::Sections;
use crate::solver::captures::quiet_and_capturing;
use crate::solver::{Axes, AxisPair};
use crate::store::{Metric, NewSection, StoredSection, TableError, UnitFile};
use crate::tactics::lanes::both_lanes;

/// Balances of up to this many pieces keep both sides to move. They are tiny, and most searches end in them.
const WHOLE_PIECES: usize = 3;
/// A section whose runs take less than a byte for this many cells keeps them: a model would save next to nothing.
const SPARSE_CELLS: u64 = 2048;
/// So does one whose runs take fewer bytes than this.
const SMALL_BYTES: u64 = 1024;

/// What a section holds.
pub(super) struct Original<'a> {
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

/// The side to move that the units of a balance, which must be complete, leave out where they have two. `known` are
/// the sections of one of them.
pub(super) fn side_left_out(sections: &Sections, known: &[Original]) -> Result<Option<usize>, TableError> {
    let known_unit = known[0].axes.section.unit();
    let balance = known_unit.balance;
    if balance.pieces() <= WHOLE_PIECES {
        return Ok(None);
    }
    // Between equal armies the mover's men must be the earlier ones, so that its moves lead to stored cells.
    if balance.slices().count() == 1 {
        return Ok(Some(0));
    }
    let open = |unit| UnitFile::open(&sections.directory, unit, Metric::Wld);
    // A repack that was stopped has chosen already.
    for unit in sections.cutter().units(balance) {
        if let Some(side) = open(unit)?.results.iter().position(is_left_out) {
            return Ok(Some(side));
        }
    }
    let mut bytes = [0; 2];
    for unit in sections.cutter().units(balance) {
        let pair = LazyCell::new(|| AxisPair::of_unit(sections.cutter(), unit));
        for (side, stored) in open(unit)?.results.iter().enumerate() {
            bytes[side] += match stored.coding {
                Coding::Runs => stored.stored_bytes(),
                _ if unit == known_unit => known[side].runs().stored_bytes(),
                _ => Original::read(sections, stored, pair.both_ways()[side])?.runs().stored_bytes(),
            };
        }
    }
    Ok(Some(usize::from(bytes[1] >= bytes[0])))
}

fn is_left_out(stored: &StoredSection) -> bool {
    stored.outline.is_some_and(|outline| outline.stored_cells == StoredCells::Nothing)
}

/// The file of `task` in the compact layout, under another name. `None` if the file that it has is just that.
/// `choose` gives the [`side_left_out`].
pub(super) fn convert(
    sections: &Sections,
    task: Task,
    choose: impl FnOnce(&[Original]) -> Result<Option<usize>, TableError>,
) -> Result<Option<NamedTempFile>, BuildError> {
    let old = UnitFile::open(&sections.directory, task.unit, Metric::Wld)?;
    let pair = AxisPair::of_unit(sections.cutter(), task.unit);
    let read = |(stored, axes)| Original::read(sections, stored, axes);
    let originals: Vec<Original> =
        old.results.iter().zip(pair.both_ways()).map(read).collect::<Result<_, _>>()?;
    let left_out = choose(&originals)?;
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
    for (stored, original) in new.file.results.iter().zip(originals) {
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
    let mut census = cells::census(cpu, codes, quiet);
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
        census = cells::census(cpu, codes, &triangle);
        triangle
    });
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
