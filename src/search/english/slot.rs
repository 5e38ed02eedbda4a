//! One cache line of the transposition table, which threads read without a lock.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

use super::board::Board;
use crate::search::proof_numbers::ProofNumbers;

pub(super) const LINE_WORDS: usize = 8;
/// Its version, which is odd while a thread writes there; the worth of each way, in a byte; and two words for each way.
/// Those are the sides' pieces, and the [`Slot::kings_and_turn`] below the packed numbers.
pub(super) type Line = [AtomicU64; LINE_WORDS];
const VERSION: usize = 0;
const WORTHS: usize = 1;
const WAYS: usize = 3;

/// A number keeps its exponent and the first 8 bits after it.
const DROPPED_BITS: u32 = 15;
/// When an entry must go, a settled one counts as this many more doublings of its work.
const SETTLED_WORTH: u8 = 3;
const FIRST_ESTIMATE_WORTH: u8 = 1;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// The proof and disproof numbers. If one is 0, the other is one more than the plies.
    numbers: [u16; 2],
    /// The work that it saves, in doublings. It is 0 where there is no entry.
    worth: u8,
}

/// A board, and the line in which it may be.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    pub board: Board,
    pub line: &'a Line,
}

impl Slot<'_> {
    #[inline(always)]
    fn pieces(&self) -> u64 {
        u64::from(self.board.own) | u64::from(self.board.foes) << 32
    }

    /// The kings, with the empty squares too if the defender is to move. A full board is lost for either.
    #[inline(always)]
    fn kings_and_turn(&self) -> u32 {
        self.board.kings | if self.board.is_defending() { self.board.empty() } else { 0 }
    }

    /// The way that has the board, and its numbers.
    #[inline(always)]
    fn find(&self) -> Option<(usize, [u16; 2])> {
        let has_board = |way: usize| {
            let [pieces, rest] = words(self.line, way);
            let is_same = (pieces.load(Relaxed) == self.pieces())
                & (rest.load(Relaxed) as u32 == self.kings_and_turn());
            u8::from(is_same) << way
        };
        let way = (has_board(0) | has_board(1) | has_board(2)).trailing_zeros() as usize;
        let numbers = (way < WAYS).then(|| numbers_in(self.line, way))?;
        (numbers != [0; 2]).then_some((way, numbers))
    }

    #[inline(always)]
    pub fn get(&self) -> Option<ProofNumbers> {
        loop {
            let version = self.line[VERSION].load(Acquire);
            let found = self.find();
            fence(Acquire);
            if version.is_multiple_of(2) && self.line[VERSION].load(Relaxed) == version {
                return found.map(|(_, numbers)| unpacked(numbers));
            }
            std::thread::yield_now();
        }
    }

    /// Records `numbers`, which took `work` more positions to find, unless the position is settled already.
    #[inline(always)]
    pub fn put(&self, numbers: ProofNumbers, work: u64) {
        let doublings = work.saturating_add(1).ilog2() as u8;
        let worth = FIRST_ESTIMATE_WORTH + doublings + SETTLED_WORTH * u8::from(numbers.verdict().is_some());
        self.put_entry(Entry { numbers: packed(numbers), worth });
    }

    #[inline(always)]
    pub fn put_entry(&self, entry: Entry) {
        let version = loop {
            let even = self.line[VERSION].load(Relaxed) & !1;
            if self.line[VERSION].compare_exchange_weak(even, even + 1, Acquire, Relaxed).is_ok() {
                break even;
            }
            std::thread::yield_now();
        };
        fence(Release);
        self.put_alone(entry);
        self.line[VERSION].store(version + 2, Release);
    }

    /// While no other thread can write to the line.
    #[inline(always)]
    fn put_alone(&self, Entry { numbers: [proof, disproof], worth }: Entry) {
        let worths = self.line[WORTHS].load(Relaxed);
        let worth_of = |way: usize| (worths >> (8 * way)) as u8;
        let found = self.find();
        let cheapest = (0..WAYS).min_by_key(|&way| worth_of(way)).expect("there are ways");
        let way = found.map_or(cheapest, |(way, _)| way);
        let is_settled = found.is_some_and(|(_, [proof, disproof])| proof == 0 || disproof == 0);
        // A first estimate is quick to make again, but a search that cannot note its progress goes round in circles.
        if is_settled || worth == FIRST_ESTIMATE_WORTH && worth_of(way) > worth {
            return;
        }
        let worth = if found.is_some() { worth.max(worth_of(way)) } else { worth };
        let [pieces, rest] = words(self.line, way);
        pieces.store(self.pieces(), Relaxed);
        rest.store(
            u64::from(self.kings_and_turn()) | u64::from(proof) << 32 | u64::from(disproof) << 48,
            Relaxed,
        );
        self.line[WORTHS].store(worths ^ u64::from(worth_of(way) ^ worth) << (8 * way), Relaxed);
    }
}

#[inline(always)]
fn words(line: &Line, way: usize) -> [&AtomicU64; 2] {
    [&line[2 + 2 * way], &line[3 + 2 * way]]
}

#[inline(always)]
fn numbers_in(line: &Line, way: usize) -> [u16; 2] {
    let rest = words(line, way)[1].load(Relaxed);
    [(rest >> 32) as u16, (rest >> 48) as u16]
}

/// All that a line has, while no thread can write to it.
pub(super) fn entries(line: &Line) -> impl Iterator<Item = (Board, Entry)> {
    let worths = line[WORTHS].load(Relaxed).to_le_bytes();
    (0..WAYS).filter(move |&way| worths[way] > 0).map(move |way| {
        let [pieces, rest] = words(line, way).map(|word| word.load(Relaxed));
        let [own, foes, kings_and_turn] = [pieces as u32, (pieces >> 32) as u32, rest as u32];
        let kings = kings_and_turn & (own | foes);
        let board = Board::new([own, foes, kings], kings != kings_and_turn);
        (board, Entry { numbers: numbers_in(line, way), worth: worths[way] })
    })
}

#[inline(always)]
fn packed(numbers: ProofNumbers) -> [u16; 2] {
    let short = |number: f32| (number.to_bits() >> DROPPED_BITS) as u16;
    match numbers.verdict() {
        Some(true) => [0, numbers.plies.saturating_add(1)],
        Some(false) => [numbers.plies.saturating_add(1), 0],
        None => [short(numbers.proof), short(numbers.disproof)],
    }
}

#[inline(always)]
fn unpacked(numbers: [u16; 2]) -> ProofNumbers {
    let long = |number: u16| f32::from_bits(u32::from(number) << DROPPED_BITS);
    match numbers {
        [0, plies] => ProofNumbers::settled(true, plies - 1),
        [plies, 0] => ProofNumbers::settled(false, plies - 1),
        [proof, disproof] => ProofNumbers { proof: long(proof), disproof: long(disproof), plies: 0 },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
    fn boards_that_differ_only_in_a_king_or_in_the_role_to_move_are_kept_apart() {
        let line = &Line::default();
        let boards = [([3, 12, 1], true), ([3, 12, 1], false), ([3, 12, 0], true)];
        let boards = boards.map(|(sets, is_defending)| Board::new(sets, is_defending));
        assert_eq!(Slot { board: Board::new([0; 3], false), line }.get(), None);
        for (plies, board) in (0..).zip(boards) {
            assert_eq!(Slot { board, line }.get(), None);
            Slot { board, line }.put(ProofNumbers::settled(true, plies), 0);
        }
        for (plies, board) in (0..).zip(boards) {
            assert_eq!(Slot { board, line }.get(), Some(ProofNumbers::settled(true, plies)));
        }
        assert!(entries(line).map(|(board, _)| board).eq(boards));
    }
}
