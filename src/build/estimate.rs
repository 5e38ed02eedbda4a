//! What a build will cost, worked out without listing its tasks.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::PoisonError;

use super::cost::traffic;
use super::machine::available_cores;
use super::rates::{self, RESTORE_SHARE, rates};
use super::{BuildError, Builder, Layout};
use crate::index::Balance;
use crate::sections::{Scratch, held_bytes};
use crate::store::Metric;

/// The share of the time for which several cores are busy, as measured on English 6 to 8.
const BUSY_SHARE: f64 = 0.93;
/// A balance is read by those after it, which find it in memory only if this many like it fit.
const BALANCES_HELD: u128 = 4;
/// What a file's header takes.
const HEADER_BYTES: u128 = 200;

/// What a build still has to do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The positions to solve, counted once however many metrics they need.
    pub positions: u128,
    /// The files to write.
    pub files: u128,
    /// The least memory with which it can run, in bytes.
    pub memory_floor: u128,
    /// The disk needed beside the finished files, in bytes: the one that is being written and, for the compact layout,
    /// what the fast one takes more.
    pub scratch_bytes: u128,
    /// Roughly the free disk, in bytes, with which scratch has room for every section that waits.
    pub scratch_advised: u128,
    /// Roughly what the new files will take, in bytes.
    pub disk_bytes: u128,
    /// Roughly the time on one core, in seconds.
    pub core_seconds: f64,
    /// Roughly the time on the threads that it will use, in seconds, with the advised scratch on a solid-state disk.
    pub seconds: f64,
    /// The memory beyond which more gains little, in bytes.
    pub memory_advised: u128,
}

impl Builder {
    /// What is left to do, and roughly what it costs on this machine. It is quick for any size of build.
    pub fn estimate(&self) -> Result<Estimate, BuildError> {
        self.estimate_for(self.memory_for(0)?, self.thread_count().min(available_cores()), Layout::Fast)
    }

    /// The same for a machine that has just the memory and the threads that were given, whatever this one has, and
    /// with a repack if `layout` is the compact one.
    pub fn estimate_as_given(&self, layout: Layout) -> Result<Estimate, BuildError> {
        let memory = self.memory.map_or_else(|| self.memory_for(0), |given| Ok(given.into()))?;
        self.estimate_for(memory, self.threads.map_or_else(available_cores, Into::into), layout)
    }

    fn estimate_for(&self, memory: u128, cores: usize, layout: Layout) -> Result<Estimate, BuildError> {
        let cutter = self.directory.cutter;
        let mut built: BTreeMap<(Balance, Metric), u128> = BTreeMap::new();
        for (unit, metric) in self.directory.files()? {
            *built.entry((unit.balance, metric)).or_default() += 1;
        }
        let mut memo = self.memo.lock().unwrap_or_else(PoisonError::into_inner);
        let mut estimate = Estimate::default();
        let mut largest_file = 0;
        let mut packing_seconds = 0.0;
        let mut disk_seconds = 0.0;
        let balances = self.balances()?;
        for &balance in &balances {
            let [first, second] = cutter.parts(balance).map(u128::from);
            let positions = balance.positions(cutter.variant);
            let units = if balance.slices().count() == 1 { first * (first + 1) / 2 } else { first * second };
            let mut most_missing = 0;
            for &metric in &self.metrics {
                let missing = units - built.get(&(balance, metric)).unwrap_or(&0);
                if missing == 0 {
                    continue;
                }
                let (seconds, bytes) = rates(cutter, balance, metric);
                let share = positions as f64 * missing as f64 / units as f64;
                let to_hold = BALANCES_HELD * held_bytes(positions, metric);
                let floor = memo.floor(cutter, balance, metric);
                estimate.files += missing;
                // Only results go to scratch.
                let restores = metric == Metric::Dtw && to_hold > memory;
                estimate.core_seconds += share * seconds * if restores { 1.0 + RESTORE_SHARE } else { 1.0 };
                if metric.has_results() {
                    let cache_bytes = memory.saturating_sub(floor);
                    let [of_core, of_disk] = memo.demand(cutter, balance).seconds(cache_bytes);
                    packing_seconds += of_core * missing as f64 / units as f64;
                    disk_seconds += of_disk * missing as f64 / units as f64;
                }
                estimate.memory_floor = estimate.memory_floor.max(floor);
                // Past a few times the floor, scratch files serve nearly as well as memory.
                let advised = to_hold.clamp(2 * floor, BALANCES_HELD * floor);
                estimate.memory_advised = estimate.memory_advised.max(advised);
                let mut kept_bytes = bytes;
                if layout == Layout::Compact && metric == Metric::Wld {
                    let (repack_seconds, size_share) = rates::of_compact(cutter.variant);
                    estimate.core_seconds += share * repack_seconds;
                    kept_bytes *= size_share;
                }
                estimate.disk_bytes += (share * kept_bytes) as u128 + HEADER_BYTES * missing;
                estimate.scratch_bytes += (share * (bytes - kept_bytes)) as u128;
                largest_file = largest_file.max((positions as f64 * bytes) as u128 / units);
                most_missing = most_missing.max(missing);
            }
            estimate.positions += positions / units * most_missing + positions % units * most_missing / units;
        }
        estimate.scratch_bytes += largest_file;
        let busy_cores = (cores as f64 * BUSY_SHARE).max(1.0);
        // While one thread waits for the disk the others work, until it is the disk that they all wait for.
        let thread_seconds = estimate.core_seconds + packing_seconds + disk_seconds;
        estimate.seconds = (thread_seconds / busy_cores).max(disk_seconds);
        if estimate.files > 0 {
            let waiting_bytes = traffic::scratch_bytes(cutter, &balances, memory / 2);
            estimate.scratch_advised = (waiting_bytes / Scratch::SHARE_OF_DISK) as u128;
        }
        Ok(estimate)
    }

    /// Fails if the memory or the disk is too small for `estimate`.
    pub fn check_fit(&self, estimate: &Estimate) -> Result<(), BuildError> {
        self.memory_for(estimate.memory_floor)?;
        let path = self.directory.path();
        let existing = path.ancestors().find(|path| path.exists()).unwrap_or(Path::new("."));
        let needed = estimate.disk_bytes + estimate.scratch_bytes;
        match fs4::available_space(existing).map(u128::from) {
            Ok(free) if free < needed => Err(BuildError::Disk { path: path.to_owned(), needed, free }),
            _ => Ok(()),
        }
    }

    /// The most pieces, and then the most a side, of a smaller set than the one asked for that `fits`.
    pub fn largest_set_that(&self, fits: impl Fn(&Self) -> bool) -> Option<[usize; 2]> {
        let balances = self.balances().ok()?;
        let most_pieces = balances.iter().map(|balance| balance.pieces()).max()?;
        let most_per_side = balances.iter().map(|balance| balance.armies()[0].pieces()).max()?;
        let does_fit = |&[pieces, per_side]: &[usize; 2]| {
            fits(&self.clone().without_materials().pieces(pieces).per_side(per_side))
        };
        // Larger sets take longer to estimate, so this goes up until even the narrowest no longer fits.
        let narrowest = (2..=most_pieces).map(|pieces| [pieces, pieces.div_ceil(2)]);
        let [pieces, per_side] = narrowest.take_while(does_fit).last()?;
        let wider = (per_side + 1..pieces.min(most_per_side + 1)).map(|per_side| [pieces, per_side]);
        wider.take_while(does_fit).last().or(Some([pieces, per_side]))
    }
}
