//! The choice of an intake, and the floor on memory that follows from it.

use crate::build::Task;
use crate::index::{Balance, Cutter, Unit};
use crate::sections::held_bytes;
use crate::solver::captures::Intake;
use crate::store::Metric;

/// The program itself, its threads, and what the allocator keeps back.
pub(crate) const BASE_BYTES: u128 = 48 << 20;

/// An intake is worth having if the memory is this many times as much.
const INTAKES_IN_MEMORY: u128 = 3;

/// A balance with up to the first of these has every unit visited. One past the second is beyond any machine, and
/// needs no fine figure.
const FEW_UNITS: u64 = 256;
const MANY_UNITS: u64 = 100_000;

/// What tasks and their cache may plan to use of `memory`. The rest is for coded files, mapped ones, and heaps that
/// do not shrink, which came to a tenth on English 8.
pub(crate) fn usable(memory: u128) -> u128 {
    (memory / 8 * 7).saturating_sub(BASE_BYTES)
}

/// Works out footprints.
#[derive(Clone, Copy)]
pub(crate) struct Model {
    pub cutter: Cutter,
    pub intake: Intake,
}

impl Model {
    /// That of workers, repacking and proofs, and of a build that has the memory.
    pub fn ample(cutter: Cutter) -> Self {
        Self { cutter, intake: Intake::AMPLE }
    }

    /// The quickest in which all `tasks` fit in `memory`, with room for a cache.
    pub fn within(cutter: Cutter, memory: u128, tasks: &[Task]) -> Self {
        let fits = |model: &Self| {
            INTAKES_IN_MEMORY * held_bytes(model.intake.cells(cutter), Metric::Wld) <= memory
                && tasks.iter().all(|&task| BASE_BYTES + model.footprint(task).peak <= memory)
        };
        Intake::ALL
            .map(|intake| Self { cutter, intake })
            .into_iter()
            .find(fits)
            .unwrap_or(Self::least(cutter))
    }

    pub fn least(cutter: Cutter) -> Self {
        Self { cutter, intake: Intake::LEAST }
    }

    /// The largest footprint among a spread of the units of `balance`, which may have too many to visit.
    pub fn sampled_peak(self, balance: Balance, metric: Metric) -> u128 {
        let (units, has_all) = sampled_units(self.cutter, balance);
        let peak =
            units.into_iter().map(|unit| self.footprint(Task { unit, metric }).peak).max().unwrap_or(0);
        // The largest may be among those skipped.
        if has_all { peak } else { peak + peak / 8 }
    }
}

/// A spread of the units of `balance`, and whether that is all of them.
pub(super) fn sampled_units(cutter: Cutter, balance: Balance) -> (Vec<Unit>, bool) {
    let parts = cutter.parts(balance);
    let count = parts[0].saturating_mul(parts[1]);
    if count <= FEW_UNITS {
        return (cutter.units(balance).collect(), true);
    }
    let samples = if count <= MANY_UNITS { 12 } else { 3 };
    let [first, second] = parts.map(|parts| (0..parts).step_by(parts.div_ceil(samples) as usize));
    let units = first.flat_map(|i| second.clone().map(move |j| Unit { balance, parts: [i, j] }));
    (units.filter(|&unit| cutter.has(unit)).collect(), false)
}
