//! Our tables, answering as a Kingsrow driver does.

use std::ffi::{c_char, c_int, c_void};
use std::fmt::Display;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use super::bitboards::Bitboards;
use crate::ffi::fault::{Fault, NOT_IN_CACHE, Status, c_text, guard, last_error};
use crate::ffi::reach::check_files;
use crate::ffi::types::{self, result_code};
use crate::game::{Position, SquareSet, Variant};
use crate::probe::{Extent, Tables};
use crate::store::{Directories, Directory, Metric, TableError};

pub(super) const UNKNOWN: c_int = 0;
const UNAVAILABLE: c_int = -2;
/// Conversions nearer than this are all reported as `MTC_BELOW_THRESHOLD`.
const MTC_THRESHOLD: u16 = 10;
const MTC_BELOW_THRESHOLD: c_int = 1;
/// Kingsrow's drivers, too, take this much if they are given less.
const LEAST_CACHE_MB: c_int = 10;

/// The engine's callback for messages.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Log(Option<unsafe extern "C" fn(*const c_char)>);

impl Log {
    pub fn say(self, message: impl Display) {
        if let Some(callback) = self.0 {
            // SAFETY: the callback takes one string, and this one outlives the call.
            unsafe { callback(c_text(format_args!("{message}\n")).as_ptr()) }
        }
    }
}

/// The tables that an engine's path stands for.
pub(super) struct Found {
    pub directory: Directory,
    pub metric: Metric,
    pub extent: Extent,
}

impl Found {
    /// The first of `variants` that has tables at `path`, up to `pieces` pieces if that is above 0. Kingsrow keeps
    /// distances in directories of their own, so a last part `mtc` or `dtw`, which need not exist, asks for them.
    pub fn at(path: &Path, variants: &[Variant], pieces: c_int) -> Result<Self, Fault> {
        let names = |name: &str| path.file_name().is_some_and(|last| last.eq_ignore_ascii_case(name));
        let distances =
            [("mtc", Metric::Dtc), ("dtw", Metric::Dtw)].into_iter().find(|(name, _)| names(name));
        let metric = distances.map_or(Metric::Wld, |(_, metric)| metric);
        let parent = distances.and(path.parent());
        let most = usize::try_from(pieces).ok().filter(|&pieces| pieces > 0).unwrap_or(usize::MAX);
        for home in [path].into_iter().chain(parent) {
            for &variant in variants {
                let tables = match Tables::open_with_cache(Directories::from_list(home), variant, 0) {
                    Err(TableError::WrongVariant { .. }) => continue,
                    tables => tables?,
                };
                let extent = tables.coverage(metric)?.extent(most);
                if extent.pieces > 0 {
                    return Ok(Self { directory: tables.directory().clone(), metric, extent });
                }
            }
        }
        let title = variants[0].full_title();
        let path = path.display();
        Err(Fault::new(Status::NotCovered, format_args!("there are no {metric} tables of {title} in {path}")))
    }
}

/// `EGDB_STATS`. The 8x8 interface knows only the integers.
#[derive(Default)]
#[repr(C)]
pub(super) struct Stats {
    cache_hits: AtomicU32,
    cache_loads: AtomicU32,
    preloaded_hits: AtomicU32,
    requests: AtomicU32,
    answers: AtomicU32,
    absent: AtomicU32,
    unused: f32,
}

pub(super) struct Driver {
    pub found: Found,
    pub log: Log,
    tables: Tables,
    bitboards: Bitboards,
    stats: Stats,
    /// The lookups that gave no value and were not for an absent position.
    declined: AtomicU32,
    /// The cache's hits and misses at the last reset.
    counted_from: [AtomicU32; 2],
    has_complained: AtomicBool,
}

impl Driver {
    pub fn open(found: Found, bitboards: Bitboards, cache_mb: c_int, log: Log) -> Result<Self, Fault> {
        let cache_bytes = (cache_mb.max(LEAST_CACHE_MB) as usize).saturating_mul(1 << 20);
        let tables = Tables::in_directory(found.directory.clone(), cache_bytes);
        if found.metric == Metric::Wld {
            // Conditional lookups would otherwise find nothing until full ones had been made.
            tables.preload(found.extent.pieces)?;
        }
        let metric = found.metric;
        let path = found.directory.path().display();
        log.say(format_args!("Crownhead {metric} tables of up to {} pieces, in {path}", found.extent.pieces));
        let driver = Self {
            found,
            log,
            tables,
            bitboards,
            stats: Stats::default(),
            declined: AtomicU32::default(),
            counted_from: Default::default(),
            has_complained: AtomicBool::default(),
        };
        driver.reset_stats();
        Ok(driver)
    }

    /// White's pieces, Black's and the kings.
    ///
    /// # Safety
    /// `position` points to bitboards of the kind that the driver was opened for.
    #[inline(always)]
    pub unsafe fn read(&self, position: *const c_void) -> [SquareSet; 3] {
        // SAFETY: as above.
        unsafe { self.bitboards.read(position, self.tables.variant()) }
    }

    #[inline(always)]
    pub fn lookup(&self, sets: [SquareSet; 3], color: c_int, cached_only: bool) -> c_int {
        let value = guard(|| {
            let variant = self.tables.variant();
            let Some(position) = &types::position_if_valid(variant, color, sets) else {
                return Err(types::position_fault(variant, color, sets));
            };
            let is_over = sets[0].is_empty() || sets[1].is_empty();
            if position.occupied().len() > self.found.extent.pieces && !is_over {
                return Ok(UNAVAILABLE);
            }
            Ok(self.value(position, cached_only)?)
        });
        let value = value.unwrap_or_else(|Fault(status)| {
            if status != Status::NotCovered && !self.has_complained.swap(true, Relaxed) {
                self.log.say(last_error());
            }
            UNAVAILABLE
        });
        let counter = match value {
            UNAVAILABLE => &self.stats.absent,
            NOT_IN_CACHE => &self.declined,
            _ => &self.stats.answers,
        };
        counter.fetch_add(1, Relaxed);
        if value == UNAVAILABLE { self.no_value() } else { value }
    }

    /// What Kingsrow's driver of this kind gives for a position that it does not have.
    fn no_value(&self) -> c_int {
        match self.found.metric {
            // His `mtc_probe` takes any other number for a distance.
            Metric::Dtc => MTC_BELOW_THRESHOLD,
            Metric::Wld if self.bitboards != Bitboards::Gapped => UNKNOWN,
            _ => UNAVAILABLE,
        }
    }

    #[inline(always)]
    fn value(&self, position: &Position, cached_only: bool) -> Result<c_int, TableError> {
        Ok(match self.found.metric {
            Metric::Dtc => {
                let plies = self.tables.dtc(position)?.filter(|&plies| plies >= MTC_THRESHOLD);
                plies.map_or(MTC_BELOW_THRESHOLD, |plies| u32::from(plies).next_multiple_of(2) as c_int)
            }
            Metric::Dtw => self.tables.dtw(position)?.map_or(UNAVAILABLE, |plies| (plies / 2).into()),
            _ if cached_only => self.tables.probe_cached(position).map_or(NOT_IN_CACHE, result_code),
            _ => result_code(self.tables.probe(position)?),
        })
    }

    /// The cache's hits and misses. Like all the counts, they wrap at 32 bits.
    fn cache_counts(&self) -> [u32; 2] {
        let counters = self.tables.counters();
        [counters.hits as u32, counters.misses as u32]
    }

    pub fn reset_stats(&self) {
        for (from, count) in self.counted_from.iter().zip(self.cache_counts()) {
            from.store(count, Relaxed);
        }
        for counter in [&self.stats.answers, &self.stats.absent, &self.declined] {
            counter.store(0, Relaxed);
        }
        self.stats();
    }

    pub fn stats(&self) -> &Stats {
        let stats = &self.stats;
        let counts = self.cache_counts();
        for ((field, count), from) in
            [&stats.cache_hits, &stats.cache_loads].iter().zip(counts).zip(&self.counted_from)
        {
            field.store(count.wrapping_sub(from.load(Relaxed)), Relaxed);
        }
        let kinds = [&stats.answers, &stats.absent, &self.declined].map(|counter| counter.load(Relaxed));
        stats.requests.store(kinds.into_iter().fold(0, u32::wrapping_add), Relaxed);
        stats
    }

    /// Tells `log` of each damaged file, and counts them.
    pub fn verify(&self, log: Log, goes_on: impl Fn() -> bool) -> Result<usize, Fault> {
        let checks = check_files(&self.tables, self.found.metric, self.found.extent.pieces)?;
        Ok(checks.take_while(|_| goes_on()).filter_map(Result::err).inspect(|error| log.say(error)).count())
    }
}
