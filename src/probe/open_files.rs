//! The open files, found without a lock. Each is opened when a probe first needs it, and closed again if it proves
//! faulty or if the process has too many.

use std::collections::VecDeque;
use std::hint::select_unpredictable;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::shifts::{Game, Shifts, Spread};
use crate::codec::LeftOut;
use crate::game::Position;
use crate::index::{Army, ArmyIndex, Balance, Cut, MAX_PIECES, MenCounts, Placement, Slice, Unit, Word};
use crate::store::{Access, Directory, Guard, Metric, Miss, Slot, TableError, UnitFile, mapped_files};

/// Linux allows a process 65,530 mappings, and a set of ten pieces with every metric has more files than that. Past
/// this many, the files that were opened first are closed.
const MOST_MAPPED_FILES: usize = 49_152;
/// So many may stay open even while other tables in the process hold the rest.
const LEAST_OPEN_FILES: usize = 256;

/// Where a position is stored.
#[derive(Clone, Copy)]
pub(super) struct Address<'a> {
    pub file: &'a UnitFile,
    pub side: usize,
    /// The mover's lane and the foe's.
    pub lanes: [u64; 2],
}

/// The files of one balance in one metric, and a link to the balance's next metric.
#[derive(Debug)]
struct Table {
    metric: Metric,
    cuts: [Cut; 2],
    second_parts: u64,
    files: Box<[Slot<UnitFile>]>,
    next: OnceLock<Box<Table>>,
}

impl Table {
    #[inline(always)]
    fn slot(&self, [first, second]: [u64; 2]) -> &Slot<UnitFile> {
        &self.files[(first * self.second_parts + second) as usize]
    }
}

#[derive(Debug)]
pub(super) struct OpenFiles {
    pub directory: Directory,
    men_counts: &'static MenCounts,
    /// By the armies of a balance.
    tables: Box<[OnceLock<Box<Table>>]>,
    /// The files that were mapped, oldest first.
    mapped: Mutex<VecDeque<(Unit, Metric)>>,
    pub most_mapped: usize,
}

impl OpenFiles {
    pub fn new(directory: Directory) -> Self {
        Self {
            men_counts: MenCounts::of(directory.variant()),
            directory,
            tables: (0..Army::SLOTS * Army::SLOTS).map(|_| OnceLock::new()).collect(),
            mapped: Mutex::default(),
            most_mapped: MOST_MAPPED_FILES,
        }
    }

    /// The table of the armies with these slots, or else the free link at the end of their list.
    #[inline(always)]
    fn table(&self, [first, second]: [usize; 2], metric: Metric) -> Result<&Table, &OnceLock<Box<Table>>> {
        let mut link = &self.tables[first * Army::SLOTS + second];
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

    /// Where a position with pieces on both sides is stored.
    #[inline(always)]
    pub fn address<'g, W: Word, G: Game<Word = W>>(
        &'g self,
        shifts: Shifts<G>,
        spread: &Spread<W>,
        metric: Metric,
        access: Access,
        guard: &'g Guard,
    ) -> Result<Address<'g>, Miss> {
        let rising_moves = spread.turn == shifts.rising;
        let [rising, falling] = in_order(rising_moves, spread.own, spread.foe);
        let army = |pieces: W| Army {
            men: (pieces & !spread.kings).count_ones() as u8,
            kings: (pieces & spread.kings).count_ones() as u8,
        };
        let pieces = (rising | falling).count_ones() as usize;
        if pieces > MAX_PIECES {
            return Err(TableError::TooManyPieces(pieces).into());
        }
        let slots = [army(rising).slot(), army(falling).slot()];
        // Between equal armies the mover's comes first, for now.
        let is_rising_first = (slots[0] > slots[1]) | (slots[0] == slots[1]) & rising_moves;
        let balance =
            || Slice { mover: army(rising), foe: army(falling) }.balance().expect("each side has a piece");
        let table = self.table([slots[0].max(slots[1]), slots[0].min(slots[1])], metric).ok();
        let cuts = match table {
            Some(table) => &table.cuts,
            None => &self.cuts(balance()),
        };
        let rising_cut = &cuts[usize::from(!is_rising_first)];
        let falling_cut = &cuts[usize::from(is_rising_first)];
        let (rising_part, rising_lane) = self.locate(shifts, rising_cut, rising, spread.kings);
        let (falling_part, falling_lane) =
            self.locate(shifts, falling_cut, shifts.turned(falling), shifts.turned(spread.kings));

        let mut lanes = in_order(rising_moves, rising_lane, falling_lane);
        if spread.has_king_run() {
            let offsets =
                run_offsets(&shifts.position(spread), in_order(rising_moves, rising_cut, falling_cut));
            lanes = [lanes[0] + offsets[0], lanes[1] + offsets[1]];
        }
        let is_rising_first = select_unpredictable(
            (slots[0] == slots[1]) & (rising_part != falling_part),
            rising_part < falling_part,
            is_rising_first,
        );
        let parts = in_order(is_rising_first, rising_part, falling_part);
        let file = match table.and_then(|table| table.slot(parts).get(guard)) {
            Some(file) => file,
            None if access == Access::MemoryOnly => return Err(Miss::NotInMemory),
            None => self.open(Unit { balance: balance(), parts }, metric, guard)?,
        };
        Ok(Address { file, side: usize::from(is_rising_first != rising_moves), lanes })
    }

    /// The part and the lane of one side's `pieces`, as it sees the board.
    #[inline(always)]
    fn locate<W: Word, G: Game<Word = W>>(
        &self,
        shifts: Shifts<G>,
        cut: &Cut,
        pieces: W,
        kings: W,
    ) -> (u64, u64) {
        let men = pieces & !kings;
        let men_rank = self.men_counts.rank(men.indices().map(|bit| shifts.index(bit)));
        let slots = (pieces & kings).indices().map(|bit| shifts.index(bit) - men.count_below(bit));
        let king_rank = ArmyIndex::rank_kings(slots);
        let (segment, first_lane) = cut.index.locate(men_rank);
        (cut.part_of(segment), first_lane + king_rank)
    }

    #[cold]
    fn cuts(&self, balance: Balance) -> [Cut; 2] {
        let [mover, foe] = balance.armies();
        self.directory.cutter.cuts(Slice { mover, foe })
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
        let cuts = self.cuts(balance);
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

/// The two as they are if `is_kept`, and else the other way round. A choice between whole arrays would go through memory.
#[inline(always)]
fn in_order<T: Copy>(is_kept: bool, first: T, second: T) -> [T; 2] {
    [select_unpredictable(is_kept, first, second), select_unpredictable(is_kept, second, first)]
}

/// What their runs add to the lanes of the mover's placement and of the foe's.
#[inline(never)]
fn run_offsets(position: &Position, cuts: [&Cut; 2]) -> [u64; 2] {
    let placements = Placement::both(position);
    let runs = Placement::runs(position);
    [0, 1].map(|side| cuts[side].index.run_offset(placements[side].kings, runs[side]))
}
