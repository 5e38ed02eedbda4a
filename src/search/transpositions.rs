//! The transposition table of every game but English. It keeps whole positions, not hashes, so a collision cannot pass for a proof.

use std::hash::{Hash, Hasher};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::hashing::{KeyMap, hash, mix};
use super::heuristic::Weighting;
use super::proof_numbers::ProofNumbers;
use crate::game::{Color, Position};

/// The table is cut into this many maps, each with its own lock.
const SHARDS: usize = 256;
/// A shard is chosen by the hash's bits from here up, which its map does not use.
const SHARD_SHIFT: u32 = 40;
const LEAST_SHARD_SLOTS: usize = 16;
/// When entries are dropped, a settled one counts as this many times the work that it took.
const SETTLED_WEIGHT: u32 = 8;

/// A position, and the side that is trying to win it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Key([u32; 7]);

impl Key {
    pub fn new(position: &Position, attacker: Color) -> Self {
        let kings = position.kings(Color::White) | position.kings(Color::Black);
        let [white, black, kings] =
            [position.pieces(Color::White), position.pieces(Color::Black), kings].map(|set| set.0);
        let sides = position.turn() as u8 | (attacker as u8) << 1;
        // A board has at most 72 squares, so each set takes two words and one byte of a last word.
        let rest = u32::from_le_bytes([(white >> 64) as u8, (black >> 64) as u8, (kings >> 64) as u8, sides]);
        // A board with runs leaves those bytes free.
        let rest = rest
            | u32::from_le_bytes([
                position.king_run(Color::White).code(),
                position.king_run(Color::Black).code(),
                0,
                0,
            ]);
        let high = |set: u128| (set >> 32) as u32;
        Self([white as u32, high(white), black as u32, high(black), kings as u32, high(kings), rest])
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(mix(&self.0));
    }
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    /// The proof and disproof numbers of each [`Weighting`]. Both are 0 for one that has not been here.
    by_weighting: [[f32; 2]; 2],
    plies: u16,
    /// The positions searched to learn it.
    work: u16,
}

impl Entry {
    const BLANK: Self = Self { by_weighting: [[0.0; 2]; 2], plies: 0, work: 0 };

    fn numbers(&self, weighting: Weighting) -> Option<ProofNumbers> {
        let [proof, disproof] = self.by_weighting[weighting as usize];
        (proof + disproof > 0.0).then_some(ProofNumbers { proof, disproof, plies: self.plies })
    }

    fn is_settled(&self) -> bool {
        self.numbers(Weighting::Endings).and_then(ProofNumbers::verdict).is_some()
    }

    fn record(&mut self, weighting: Weighting, numbers: ProofNumbers, work: u64) {
        if self.is_settled() {
            return;
        }
        self.by_weighting[weighting as usize] = [numbers.proof, numbers.disproof];
        if numbers.verdict().is_some() {
            self.by_weighting = [[numbers.proof, numbers.disproof]; 2];
            self.plies = numbers.plies;
        }
        self.work = self.work.saturating_add(u16::try_from(work).unwrap_or(u16::MAX));
    }

    fn worth(&self) -> u32 {
        (u32::from(self.work) + 1) * if self.is_settled() { SETTLED_WEIGHT } else { 1 }
    }
}

/// A table that threads share. It grows as it fills, and at its limit drops the entries that cost least.
#[derive(Debug)]
pub(super) struct TranspositionTable {
    shards: Vec<Mutex<KeyMap<Key, Entry>>>,
    shard_entries: usize,
}

impl TranspositionTable {
    pub fn new(bytes: usize) -> Self {
        // A map has a power of two of slots, with a control byte each, and fills seven eighths of them.
        let slots = (bytes / SHARDS / (size_of::<(Key, Entry)>() + 1)).max(LEAST_SHARD_SLOTS);
        Self {
            shards: (0..SHARDS).map(|_| Mutex::default()).collect(),
            shard_entries: (1 << slots.ilog2()) / 8 * 7,
        }
    }

    fn shard(&self, key: &Key) -> MutexGuard<'_, KeyMap<Key, Entry>> {
        self.shards[(hash(key) >> SHARD_SHIFT) as usize % SHARDS]
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, key: &Key, weighting: Weighting) -> Option<ProofNumbers> {
        self.shard(key).get(key)?.numbers(weighting)
    }

    /// Records `numbers`, which took `work` more positions to find, unless the position is settled already.
    pub fn put(&self, key: Key, weighting: Weighting, numbers: ProofNumbers, work: u64) {
        let mut shard = self.shard(&key);
        if shard.len() >= self.shard_entries {
            // The cheaper half goes.
            let mut entries: Vec<_> = shard.drain().collect();
            let half = entries.len() / 2;
            entries.select_nth_unstable_by_key(half, |(_, entry)| entry.worth());
            shard.extend(entries.drain(half..));
        }
        shard.entry(key).or_insert(Entry::BLANK).record(weighting, numbers, work);
    }

    pub fn clear(&mut self) {
        for shard in &mut self.shards {
            shard.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
        }
    }
}
