//! The transposition table of boards. It keeps whole positions, so a collision cannot pass for a proof.
//!
//! A search mostly waits for this table. So each board has one cache line to be in, which can be asked for early.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

use bytemuck::{Pod, Zeroable};

use super::board::Board;
use crate::matrix::{AtomicWords, prefetch};
use crate::search::hashing::hash;
use crate::search::proof_numbers::ProofNumbers;

/// A line is a [`Bucket`] after its version, which is odd while a thread writes there.
const LINE_WORDS: usize = 8;
const WAYS: usize = 3;
/// It has about so many lines at first, and grows by this factor once it has no line for each node searched.
const FIRST_LINES: usize = 1 << 10;
const GROWTH: usize = 4;
/// A number keeps its exponent and the first 8 bits after it.
const DROPPED_BITS: u32 = 15;
/// When an entry must go, a settled one counts as this many more doublings of its work.
const SETTLED_WORTH: u8 = 3;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    sets: [u32; 3],
    /// The proof and disproof numbers. If one is 0, the other is one more than the plies.
    numbers: [u16; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Bucket {
    entries: [Entry; WAYS],
    is_defending: [u8; WAYS + 1],
    /// The work that each saves, in doublings. It is 0 where there is no entry.
    worth: [u8; WAYS + 1],
}

/// A table that threads share. When a bucket is full, the entry that cost least goes.
#[derive(Debug)]
pub(in crate::search) struct BoardTable {
    words: AtomicWords,
    most_lines: usize,
    expected_nodes: AtomicU64,
}

impl BoardTable {
    /// A table that may grow to `bytes`.
    pub fn new(bytes: usize) -> Self {
        // While it grows, it has its old lines too.
        let most_lines = bytes / (8 * LINE_WORDS) / (GROWTH + 1) * GROWTH;
        Self::with_room(most_lines.max(1), 0)
    }

    fn with_room(most_lines: usize, expected_nodes: u64) -> Self {
        let mut lines = most_lines;
        while (lines / GROWTH) as u64 >= expected_nodes.max(FIRST_LINES as u64) {
            lines /= GROWTH;
        }
        Self {
            words: AtomicWords::zeroed(lines * LINE_WORDS),
            most_lines,
            expected_nodes: expected_nodes.into(),
        }
    }

    fn lines(&self) -> &[[AtomicU64; LINE_WORDS]] {
        self.words.as_chunks().0
    }

    pub fn clear(&mut self) {
        *self = Self::with_room(self.most_lines, 0);
    }

    /// Notes that so many more `nodes` are to be searched, and says whether it is as large as it should be.
    pub fn expect(&self, nodes: u64) -> bool {
        self.expected_nodes.fetch_add(nodes, Relaxed);
        self.is_large_enough()
    }

    fn is_large_enough(&self) -> bool {
        self.lines().len() as u64 >= self.expected_nodes.load(Relaxed).min(self.most_lines as u64)
    }

    /// Makes it as large as it should be.
    pub fn grow(&mut self) {
        if self.is_large_enough() {
            return;
        }
        let larger = Self::with_room(self.most_lines, *self.expected_nodes.get_mut());
        for bucket in self.lines().iter().map(load) {
            for way in (0..WAYS).filter(|&way| bucket.worth[way] > 0) {
                let board = bucket.board(way);
                let line = larger.line(&board);
                let mut target = load(line);
                target.put(&board, bucket.entries[way].numbers, bucket.worth[way]);
                store(line, target);
            }
        }
        *self = larger;
    }

    #[inline]
    fn line(&self, board: &Board) -> &[AtomicU64; LINE_WORDS] {
        let lines = self.lines();
        &lines[((u128::from(hash(board)) * lines.len() as u128) >> 64) as usize]
    }

    #[inline]
    pub fn prefetch(&self, board: &Board) {
        prefetch(self.line(board), 0, 1);
    }

    #[inline]
    pub fn get(&self, board: &Board) -> Option<ProofNumbers> {
        let line = self.line(board);
        loop {
            let version = line[0].load(Acquire);
            let bucket = load(line);
            fence(Acquire);
            if version.is_multiple_of(2) && line[0].load(Relaxed) == version {
                return bucket.find(board).map(|way| unpacked(bucket.entries[way].numbers));
            }
            std::thread::yield_now();
        }
    }

    /// Records `numbers`, which took `work` more positions to find, unless the position is settled already.
    pub fn put(&self, board: &Board, numbers: ProofNumbers, work: u64) {
        let doublings = work.saturating_add(1).ilog2() as u8;
        let worth = 1 + doublings + SETTLED_WORTH * u8::from(numbers.verdict().is_some());
        let line = self.line(board);
        let version = loop {
            let even = line[0].load(Relaxed) & !1;
            if line[0].compare_exchange_weak(even, even + 1, Acquire, Relaxed).is_ok() {
                break even;
            }
            std::thread::yield_now();
        };
        fence(Release);
        let mut bucket = load(line);
        bucket.put(board, packed(numbers), worth);
        store(line, bucket);
        line[0].store(version + 2, Release);
    }
}

#[inline]
fn load([_, words @ ..]: &[AtomicU64; LINE_WORDS]) -> Bucket {
    let mut plain = [0; LINE_WORDS - 1];
    plain.iter_mut().zip(words).for_each(|(plain, word)| *plain = word.load(Relaxed));
    bytemuck::cast(plain)
}

#[inline]
fn store([_, words @ ..]: &[AtomicU64; LINE_WORDS], bucket: Bucket) {
    let plain: [u64; LINE_WORDS - 1] = bytemuck::cast(bucket);
    words.iter().zip(&plain).for_each(|(word, &plain)| word.store(plain, Relaxed));
}

impl Bucket {
    #[inline]
    fn board(&self, way: usize) -> Board {
        let [defenders, attackers, kings] = self.entries[way].sets;
        Board { defenders, attackers, kings, is_defending: self.is_defending[way] != 0 }
    }

    #[inline]
    fn find(&self, board: &Board) -> Option<usize> {
        (0..WAYS).find(|&way| self.board(way) == *board && self.worth[way] > 0)
    }

    #[inline]
    fn put(&mut self, board: &Board, numbers: [u16; 2], worth: u8) {
        let found = self.find(board);
        let way = found.or_else(|| (0..WAYS).min_by_key(|&way| self.worth[way])).expect("there are ways");
        let is_settled = found.is_some() && self.entries[way].numbers.contains(&0);
        // A first estimate is quick to make again, but a search that cannot note its progress goes round in circles.
        let is_first_estimate = worth == 1;
        if is_settled || is_first_estimate && self.worth[way] > worth {
            return;
        }
        self.entries[way] = Entry { sets: [board.defenders, board.attackers, board.kings], numbers };
        self.is_defending[way] = board.is_defending.into();
        self.worth[way] = if found.is_some() { worth.max(self.worth[way]) } else { worth };
    }
}

fn packed(numbers: ProofNumbers) -> [u16; 2] {
    let short = |number: f32| (number.to_bits() >> DROPPED_BITS) as u16;
    match numbers.verdict() {
        Some(true) => [0, numbers.plies.saturating_add(1)],
        Some(false) => [numbers.plies.saturating_add(1), 0],
        None => [short(numbers.proof), short(numbers.disproof)],
    }
}

#[inline]
fn unpacked(numbers: [u16; 2]) -> ProofNumbers {
    let long = |number: u16| f32::from_bits(u32::from(number) << DROPPED_BITS);
    match numbers {
        [0, plies] => ProofNumbers::settled(true, plies - 1),
        [plies, 0] => ProofNumbers::settled(false, plies - 1),
        [proof, disproof] => ProofNumbers::open(long(proof), long(disproof)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn board(number: u32) -> Board {
        Board {
            defenders: number / 2,
            attackers: !number | 1,
            kings: 0,
            is_defending: number.is_multiple_of(2),
        }
    }

    fn proof_of(number: u32) -> ProofNumbers {
        ProofNumbers::settled(number.is_multiple_of(3), number as u16 % 1000)
    }

    #[test]
    fn open_numbers_stay_open_and_near() {
        for number in [0.0, 1e-10, 1.0, 7.3, 1e29, f32::INFINITY] {
            let numbers = ProofNumbers::open(number, 1.0 / number);
            let kept = unpacked(packed(numbers));
            assert_eq!(kept.verdict(), None);
            assert!((kept.proof / numbers.proof - 1.0).abs() < 0.005, "{kept:?}");
            assert!((kept.disproof / numbers.disproof - 1.0).abs() < 0.005, "{kept:?}");
        }
    }

    #[test]
    fn proofs_outlast_estimates_and_growth_which_keeps_to_the_bound() {
        let bytes = 10 << 20;
        let mut table = BoardTable::new(bytes);
        (0..100).for_each(|number| table.put(&board(number), proof_of(number), 1));
        (0..50_000).for_each(|number| table.put(&board(number), ProofNumbers::open(2.0, 3.0), 0));
        assert!(table.expect(100) && !table.expect(1 << 40));
        table.grow();
        assert!(table.expect(1) && (bytes / 2..bytes).contains(&size_of_val(table.lines())));
        assert!((0..100).all(|number| table.get(&board(number)) == Some(proof_of(number))));
        table.clear();
        assert!((0..100).all(|number| table.get(&board(number)).is_none()));
    }

    #[test]
    fn threads_that_share_one_line_never_read_half_an_entry() {
        let table = BoardTable::new(0);
        let work = |seed| {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut found = 0;
            for _ in 0..100_000 {
                let [written, read] = [random.u32(..8), random.u32(..8)];
                table.put(&board(written), proof_of(written), 1);
                if let Some(numbers) = table.get(&board(read)) {
                    assert_eq!(numbers, proof_of(read));
                    found += 1;
                }
            }
            assert!(found > 0);
        };
        std::thread::scope(|scope| (0..3).for_each(|seed| drop(scope.spawn(move || work(seed)))));
    }
}
