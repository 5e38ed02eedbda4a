//! What a build that is short of memory writes to scratch, and reads back from there.

use super::model::sampled_units;
use crate::build::rates::{self, PACK_SECONDS, UNPACK_SECONDS};
use crate::index::{Balance, Cutter, Section, Unit};
use crate::sections::held_bytes;
use crate::solver::needs::{self, Rows, Window};
use crate::store::Metric;

/// What a solid-state disk is taken to read in a second, for all threads together.
const BYTES_A_SECOND: f64 = 2e9;
/// The cache holds what neighbouring units share only if it has room for the inputs of this many.
const UNITS_IN_CACHE: f64 = 3.0;

fn cells_of(cutter: Cutter, balance: Balance) -> u128 {
    let lanes = |slice| cutter.cuts(slice).iter().map(|cut| u128::from(cut.index.lanes())).product::<u128>();
    balance.slices().map(lanes).sum()
}

fn packed_bytes(cutter: Cutter, balance: Balance) -> f64 {
    balance.positions(cutter.variant) as f64 * rates::packed_bytes(cutter.variant, balance)
}

/// Roughly the most that a build of these `balances` has in scratch at once, beside a cache of so many bytes. What
/// waits is all that captures lead to, and what a man's move has yet to read.
pub(crate) fn scratch_bytes(cutter: Cutter, balances: &[Balance], cache_bytes: u128) -> f64 {
    let most_pieces = balances.iter().map(|balance| balance.pieces()).max();
    let (largest, smaller): (Vec<Balance>, Vec<Balance>) =
        balances.iter().partition(|balance| Some(balance.pieces()) == most_pieces);
    let waiting = |bytes: &dyn Fn(Balance) -> f64| {
        let of_largest = largest.iter().copied().map(bytes).fold(0.0, f64::max);
        smaller.iter().copied().map(bytes).sum::<f64>() + of_largest / 2.0
    };
    let unpacked = waiting(&|balance| held_bytes(cells_of(cutter, balance), Metric::Wld) as f64);
    waiting(&|balance| packed_bytes(cutter, balance)) * (1.0 - cache_bytes as f64 / unpacked).max(0.0)
}

/// What a spread of the units of a balance takes in.
#[derive(Debug)]
pub(crate) struct Demand {
    cutter: Cutter,
    balance: Balance,
    /// For each unit, the cells of its inputs and about how many of them it reads.
    units: Vec<[f64; 2]>,
    /// The cells of those units themselves.
    cells: f64,
}

impl Demand {
    pub fn of(cutter: Cutter, balance: Balance) -> Self {
        let (units, _) = sampled_units(cutter, balance);
        let of_unit = |unit: &Unit| {
            let of_sections = unit.sections().map(|section| input_cells(cutter, section));
            of_sections.fold([0.0; 2], |sums, [inputs, read]| [sums[0] + inputs, sums[1] + read])
        };
        let sections = units.iter().flat_map(|unit| unit.sections());
        let cells = sections.map(|section| cutter.cells(section) as f64).sum();
        Self { cutter, balance, units: units.iter().map(of_unit).collect(), cells }
    }

    /// Roughly the seconds of a core and of the disk that scratch adds to the balance's results, beside a cache of so
    /// many bytes.
    pub fn seconds(&self, cache_bytes: u128) -> [f64; 2] {
        let missed = |&[inputs, read]: &[f64; 2]| {
            let cached = cache_bytes as f64 * 4.0 / (UNITS_IN_CACHE * inputs);
            read * (1.0 - cached).max(0.0)
        };
        let times_read = self.units.iter().map(missed).sum::<f64>() / self.cells;
        let times_written = times_read.min(1.0);
        let unpacked = held_bytes(cells_of(self.cutter, self.balance), Metric::Wld) as f64;
        [
            unpacked * (times_read * UNPACK_SECONDS + times_written * PACK_SECONDS),
            packed_bytes(self.cutter, self.balance) * times_read / BYTES_A_SECOND,
        ]
    }
}

/// The cells of the inputs of `section`, and about how many of them it reads.
fn input_cells(cutter: Cutter, section: Section) -> [f64; 2] {
    let rows =
        |window: &Window| if window.slice.foe == section.slice.mover { Rows::All } else { Rows::Crownings };
    let windows = needs::of_man_moves(cutter, section).into_iter().flatten();
    let of_man_moves = windows.map(|window| window.cells_in(cutter, rows(&window))).sum::<u128>() as f64;
    let of_captures = needs::capture_cells(cutter, section) as f64;
    // Within a factor of 1.6 of the picks of English 8 to 10 and International 8, counted on samples.
    let picked = 1.5 * (of_captures * cutter.cells(section) as f64).sqrt();
    [of_man_moves + of_captures, of_man_moves + picked.min(of_captures)]
}
