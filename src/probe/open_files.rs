//! The open files, found without a lock. Each is opened when a probe first needs it, and closed again if it proves
//! faulty or if the process has too many.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use crate::codec::LeftOut;
use crate::index::{Army, Balance, Cut, Slice, Unit};
use crate::store::{Directory, Guard, Metric, Slot, TableError, UnitFile, mapped_files};

/// Linux allows a process 65,530 mappings, and a set of ten pieces with every metric has more files than that. Past
/// this many, the files that were opened first are closed.
const MOST_MAPPED_FILES: usize = 49_152;
/// So many may stay open even while other tables in the process hold the rest.
const LEAST_OPEN_FILES: usize = 256;

/// The files of one balance in one metric, and a link to the balance's next metric.
#[derive(Debug)]
pub(super) struct Table {
    metric: Metric,
    pub cuts: [Cut; 2],
    second_parts: u64,
    files: Box<[Slot<UnitFile>]>,
    next: OnceLock<Box<Table>>,
}

impl Table {
    #[inline(always)]
    pub fn slot(&self, [first, second]: [u64; 2]) -> &Slot<UnitFile> {
        &self.files[(first * self.second_parts + second) as usize]
    }
}

#[derive(Debug)]
pub(super) struct OpenFiles {
    pub directory: Directory,
    /// By the armies of a balance.
    tables: Box<[OnceLock<Box<Table>>]>,
    /// The files that were mapped, oldest first.
    mapped: Mutex<VecDeque<(Unit, Metric)>>,
    pub most_mapped: usize,
}

impl OpenFiles {
    pub fn new(directory: Directory) -> Self {
        Self {
            directory,
            tables: (0..Army::SLOTS * Army::SLOTS).map(|_| OnceLock::new()).collect(),
            mapped: Mutex::default(),
            most_mapped: MOST_MAPPED_FILES,
        }
    }

    /// The table of the armies with these slots in either order, or else the free link at the end of their list.
    #[inline(always)]
    pub fn table(&self, [one, other]: [usize; 2], metric: Metric) -> Result<&Table, &OnceLock<Box<Table>>> {
        let mut link = &self.tables[one.max(other) * Army::SLOTS + one.min(other)];
        while let Some(table) = link.get() {
            if table.metric == metric {
                return Ok(table);
            }
            link = &table.next;
        }
        Err(link)
    }

    fn slot(&self, unit: Unit, metric: Metric) -> Option<&Slot<UnitFile>> {
        Some(self.table(unit.balance.armies().map(Army::slot), metric).ok()?.slot(unit.parts))
    }

    /// As [`crate::index::Cutter::cuts`], but without its divisions once a file of the table has been opened.
    pub fn cuts(&self, slice: Slice, metric: Metric) -> [Cut; 2] {
        let [mover, foe] = [slice.mover.slot(), slice.foe.slot()];
        match self.table([mover, foe], metric) {
            Ok(table) => [table.cuts[usize::from(mover < foe)], table.cuts[usize::from(mover >= foe)]],
            Err(_) => self.directory.cutter.cuts(slice),
        }
    }

    /// The file of `unit`, if it is open.
    pub fn get<'g>(&'g self, unit: Unit, metric: Metric, guard: &'g Guard) -> Option<&'g UnitFile> {
        self.slot(unit, metric)?.get(guard)
    }

    /// A failure is not remembered, so that a file built or mended later is found.
    #[cold]
    pub fn open<'g>(
        &'g self,
        unit: Unit,
        metric: Metric,
        guard: &'g Guard,
    ) -> Result<&'g UnitFile, TableError> {
        if let Some(file) = self.get(unit, metric, guard) {
            return Ok(file);
        }
        Ok(self.insert_mapped(unit, metric, UnitFile::open(&self.directory, unit, metric)?, guard))
    }

    /// As [`OpenFiles::insert`], for a file that may be closed again to make room.
    pub fn insert_mapped<'g>(
        &'g self,
        unit: Unit,
        metric: Metric,
        file: UnitFile,
        guard: &'g Guard,
    ) -> &'g UnitFile {
        if file.results.iter().any(|stored| stored.left_out == LeftOut::Threats) {
            // Such a set may not fit in memory, where reading ahead would push out pages that are in use.
            file.mapping().expect_scattered_reads();
        }
        let mut mapped = self.mapped();
        if mapped_files() > self.most_mapped && mapped.len() > LEAST_OPEN_FILES.min(self.most_mapped) {
            // Two, so that the number falls again.
            self.close_oldest(&mut mapped, 2, guard);
        }
        mapped.push_back((unit, metric));
        self.insert(unit, metric, file, guard)
    }

    /// Uses `file` for `unit` from now on.
    pub fn insert<'g>(
        &'g self,
        unit: Unit,
        metric: Metric,
        file: UnitFile,
        guard: &'g Guard,
    ) -> &'g UnitFile {
        // A table gets its slots only now: one that is too large to have been built would need too many.
        loop {
            match self.table(unit.balance.armies().map(Army::slot), metric) {
                Ok(table) => return table.slot(unit.parts).fill(file, guard),
                Err(link) => link.get_or_init(|| self.new_table(unit.balance, metric)),
            };
        }
    }

    fn new_table(&self, balance: Balance, metric: Metric) -> Box<Table> {
        let [mover, foe] = balance.armies();
        let cuts = self.directory.cutter.cuts(Slice { mover, foe });
        let files = (0..cuts[0].parts() * cuts[1].parts()).map(|_| Slot::empty()).collect();
        Box::new(Table { metric, cuts, second_parts: cuts[1].parts(), files, next: OnceLock::new() })
    }

    fn mapped(&self) -> MutexGuard<'_, VecDeque<(Unit, Metric)>> {
        self.mapped.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn close_oldest(&self, mapped: &mut VecDeque<(Unit, Metric)>, count: usize, guard: &Guard) {
        for (unit, metric) in mapped.drain(..count.min(mapped.len())) {
            let is_mapped =
                |slot: &&Slot<UnitFile>| slot.get(guard).is_some_and(|file| !file.mapping().is_copy());
            self.slot(unit, metric).filter(is_mapped).map(|slot| slot.clear(guard));
        }
    }

    /// Closes the older half of the mapped files, and says whether there were any.
    pub fn close_half(&self, guard: &Guard) -> bool {
        let mut mapped = self.mapped();
        let count = mapped.len().div_ceil(2);
        self.close_oldest(&mut mapped, count, guard);
        count > 0
    }

    /// Closes the file at `path`, and says whether it was open.
    pub fn close(&self, path: &Path, guard: &Guard) -> bool {
        let Some(file) = path.file_name().and_then(|name| self.directory.parse_name(name.to_str()?)) else {
            return false;
        };
        self.mapped().retain(|&mapped| mapped != file);
        self.slot(file.0, file.1).is_some_and(|slot| slot.clear(guard))
    }
}
