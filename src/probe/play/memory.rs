//! What the searches keep from one question to the next.

use std::collections::HashMap;
use std::fmt;
use std::hash::BuildHasherDefault;
use std::sync::{Mutex, PoisonError};

use smallvec::SmallVec;

use super::counts::{Counts, Verdict};
use super::dtc_table::DtcTable;
use super::key::Key;
use crate::probe::premixed::Premixed;

pub(super) struct Memory {
    pub dtc: DtcTable,
    pub refuges: Refuges,
    /// For positions from which no earlier one of the game can come up again.
    pub verdicts: Verdicts,
    /// For the others.
    pub verdicts_with_history: Verdicts,
    /// For a search that takes on trust what follows the next conversion.
    pub hopeful_verdicts: Verdicts,
    /// The move limit under which all verdicts hold.
    move_limit: u16,
    /// The positions that would draw by repetition, for which `verdicts_with_history` hold. In order.
    about_to_draw: Vec<Key>,
}

impl Memory {
    /// Up to 448 MiB, and 128 more for a moment while it grows.
    pub fn large() -> Self {
        Self::new(256 << 20, 128 << 20, 32 << 20)
    }

    /// Up to 20 MiB, and 4 more for a moment.
    pub fn small() -> Self {
        Self::new(8 << 20, 8 << 20, 2 << 20)
    }

    fn new(dtc_bytes: usize, verdict_bytes: usize, other_verdict_bytes: usize) -> Self {
        Self {
            dtc: DtcTable::new(dtc_bytes),
            refuges: Refuges::default(),
            verdicts: Verdicts::new(verdict_bytes),
            verdicts_with_history: Verdicts::new(other_verdict_bytes),
            hopeful_verdicts: Verdicts::new(other_verdict_bytes),
            move_limit: 0,
            about_to_draw: Vec::new(),
        }
    }

    /// Forgets the verdicts that do not hold for a game with this limit and these positions about to draw.
    pub fn prepare(&mut self, move_limit: u16, about_to_draw: Vec<Key>) {
        if move_limit != self.move_limit {
            self.verdicts.forget();
        }
        if move_limit != self.move_limit || about_to_draw != self.about_to_draw {
            self.verdicts_with_history.forget();
        }
        self.hopeful_verdicts.forget();
        self.move_limit = move_limit;
        self.about_to_draw = about_to_draw;
    }

    pub fn about_to_draw(&self) -> &[Key] {
        &self.about_to_draw
    }
}

/// How long each placement of the loser's pieces has held out, added up over the winner's placements. It only orders
/// moves, so placements may share an entry.
#[derive(Default)]
pub(super) struct Refuges(Vec<u32>);

impl Refuges {
    const ENTRIES: usize = 1 << 15;

    pub fn get(&self, placement: Key) -> u32 {
        self.0.get(placement.hash() as usize % Self::ENTRIES).copied().unwrap_or(0)
    }

    pub fn add(&mut self, placement: Key, plies: u16) {
        self.0.resize(Self::ENTRIES, 0);
        let entry = &mut self.0[placement.hash() as usize % Self::ENTRIES];
        *entry = entry.saturating_add(plies.into());
    }
}

/// Verdicts on one position, of which none covers another.
type Known = SmallVec<[Verdict; 2]>;

pub(super) struct Verdicts {
    known: HashMap<Key, Known, BuildHasherDefault<Premixed>>,
    /// With this many it is emptied, which costs a search time but never its truth.
    most_positions: usize,
}

impl Verdicts {
    /// A table that grows to about `bytes`, which is a power of two.
    fn new(bytes: usize) -> Self {
        // A `HashMap` doubles once it is seven eighths full.
        Self { known: HashMap::default(), most_positions: bytes / size_of::<(Key, Known)>() / 8 * 7 }
    }

    fn forget(&mut self) {
        self.known = HashMap::default();
    }

    pub fn get(&self, key: Key, left: Counts) -> Option<Verdict> {
        self.known.get(&key)?.iter().copied().find(|verdict| verdict.holds_for(left))
    }

    pub fn put(&mut self, key: Key, verdict: Verdict) {
        if self.known.len() == self.most_positions {
            self.known.clear();
        }
        let known = self.known.entry(key).or_default();
        known.retain(|&mut earlier| !verdict.covers(earlier));
        known.push(verdict);
    }
}

/// The memory that a set of tables keeps, while no question is using it.
pub(in crate::probe) struct SpareMemory(Mutex<Option<Memory>>);

impl Default for SpareMemory {
    fn default() -> Self {
        Self(Mutex::new(Some(Memory::large())))
    }
}

impl SpareMemory {
    /// `None` while another question has it.
    pub(super) fn lend(&self) -> Option<Memory> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    pub(super) fn give_back(&self, memory: Memory) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(memory);
    }
}

impl fmt::Debug for SpareMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SpareMemory").finish_non_exhaustive()
    }
}
