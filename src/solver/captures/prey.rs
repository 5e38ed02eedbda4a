//! The values of what captures leave, held whole or only as far as they are reached.

use std::ops::Range;

use bitvec::vec::BitVec;

use super::intake::Intake;
use super::reach::Reach;
use crate::index::{Cut, Cutter, Section};
use crate::matrix::{Pick, ones};
use crate::solver::axis::Axes;
use crate::solver::needs::{Remainder, Window};
use crate::solver::values::{Fetch, View};
use crate::store::TableError;

/// The place of a word that is not held. Using it is out of bounds.
const MISSING: u32 = u32::MAX;

/// Which words of the columns of a window are held.
#[derive(Debug)]
struct HeldColumns {
    first_lane: u64,
    /// By word: its place among those held of its part, and the words from it on that are held, or not, as it is.
    places: Vec<(u32, u32)>,
    /// By part: the words that are held, counted from its first.
    words: Vec<Vec<Range<usize>>>,
}

impl HeldColumns {
    fn new(cut: Cut, parts: &Range<u64>, is_held: &[bool]) -> Self {
        let first_lane = cut.first_lane(parts.start);
        let mut places = Vec::with_capacity(is_held.len());
        let mut words = Vec::new();
        for lanes in parts.clone().map(|part| cut.lanes(part)) {
            let [first, end] = [lanes.start, lanes.end].map(|lane| ((lane - first_lane) / 64) as usize);
            let mut held = Vec::new();
            let mut next = 0;
            for run in is_held[first..end].chunk_by(bool::eq) {
                let start = places.len() - first;
                let length = run.len() as u32;
                places.extend(
                    (0..length).map(|word| (if run[0] { next + word } else { MISSING }, length - word)),
                );
                if run[0] {
                    held.push(start..start + run.len());
                    next += length;
                }
            }
            words.push(held);
        }
        Self { first_lane, places, words }
    }

    #[inline(always)]
    fn place(&self, lane: u64) -> (usize, usize) {
        let (place, run) = self.places[((lane - self.first_lane) / 64) as usize];
        (place as usize, run as usize)
    }
}

/// Which rows of a window are held.
#[derive(Debug)]
struct HeldRows {
    first_lane: u64,
    /// By word: those of its lanes that are held, and how many of its part's are before them.
    places: Vec<(u64, u32)>,
    /// By part: the rows that are held, counted from its first.
    rows: Vec<Vec<Range<usize>>>,
}

impl HeldRows {
    fn new(cut: Cut, parts: &Range<u64>, is_held: &[u64]) -> Self {
        let first_lane = cut.first_lane(parts.start);
        let mut places = Vec::with_capacity(is_held.len());
        let mut rows = Vec::new();
        for lanes in parts.clone().map(|part| cut.lanes(part)) {
            let mut held: Vec<Range<usize>> = Vec::new();
            let mut before = 0;
            for (word, &lanes) in is_held[places.len()..][..lanes.count() / 64].iter().enumerate() {
                places.push((lanes, before));
                before += lanes.count_ones();
                let [starts, ends] = [lanes & !(lanes << 1), lanes & !(lanes >> 1)].map(ones);
                for run in starts.zip(ends).map(|(first, last)| 64 * word + first..64 * word + last + 1) {
                    match held.last_mut() {
                        Some(last) if last.end == run.start => last.end = run.end,
                        _ => held.push(run),
                    }
                }
            }
            rows.push(held);
        }
        Self { first_lane, places, rows }
    }

    /// Its place among the rows that are held of its part.
    #[inline(always)]
    fn place(&self, lane: u64) -> usize {
        let (held, before) = self.places[((lane - self.first_lane) / 64) as usize];
        let up_to_it = held << (63 - lane % 64);
        assert!(up_to_it >> 63 == 1, "what captures reach is held");
        (before + up_to_it.count_ones() - 1) as usize
    }
}

/// The sections of one window of a capture.
#[derive(Debug)]
pub(super) struct Prey<T> {
    view: View<T>,
    rows: HeldRows,
    columns: HeldColumns,
}

impl<T> Prey<T> {
    /// For each of the `remainders` of a section: the values once a capture ends there, without a new king and with
    /// one.
    pub fn all(
        Axes { cutter, section, own, foe }: Axes,
        remainders: &[Remainder],
        intake: Intake,
        fetch: impl Fetch<T>,
    ) -> Result<Vec<[Option<Self>; 2]>, TableError> {
        let reach = intake.picks(cutter, section).then(|| Reach::new(cutter, section, &own.placements, foe));
        let prey = |window: &Option<Window>| {
            window.as_ref().map(|window| Self::fetch(cutter, window, reach.as_ref(), &fetch)).transpose()
        };
        remainders
            .iter()
            .map(|left| Ok([prey(&left.destinations[0])?, prey(&left.destinations[1])?]))
            .collect()
    }

    /// With a `reach`, it asks `fetch` for only what is reached of each section.
    fn fetch(
        cutter: Cutter,
        window: &Window,
        reach: Option<&Reach>,
        fetch: impl Fetch<T>,
    ) -> Result<Self, TableError> {
        let all = || window.lanes(cutter).map(|lanes| BitVec::repeat(true, lanes.count()));
        let [columns, rows] = reach.map_or_else(all, |reach| reach.lanes(window));
        let words: Vec<bool> = columns.as_raw_slice().iter().map(|&lanes| lanes != 0).collect();
        let [mover, foe] = cutter.cuts(window.slice);
        let columns = HeldColumns::new(mover, &window.mover_parts, &words);
        let rows = HeldRows::new(foe, &window.foe_parts, rows.as_raw_slice());
        let pick = |section: Section| {
            let words = &columns.words[(section.mover_part - window.mover_parts.start) as usize];
            let rows = &rows.rows[(section.foe_part - window.foe_parts.start) as usize];
            let is_reached = !words.is_empty() && !rows.is_empty();
            is_reached.then(|| fetch(section, reach.and(Some(Pick { rows, words })))).transpose()
        };
        Ok(Self { view: View::fetch(cutter, window, pick)?, rows, columns })
    }
}

/// Some words of the table of what is left. It remembers the section that it read last.
pub(super) struct Source<'a, T> {
    prey: &'a Prey<T>,
    pub column_part: usize,
    pub word: usize,
    /// Those from `word` on that lie together.
    pub words: usize,
    lanes: Range<u64>,
    table: Option<&'a T>,
}

impl<'a, T> Source<'a, T> {
    /// The words from that of the column `lane`.
    #[inline(always)]
    pub fn new(prey: &'a Prey<T>, lane: u64) -> Self {
        let (column_part, _) = prey.view.column(lane);
        let (word, words) = prey.columns.place(lane);
        Self { prey, column_part, word, words, lanes: 0..0, table: None }
    }

    /// The section that holds the mover's `lane`, and the row within it.
    #[inline(always)]
    pub fn row(&mut self, lane: u64) -> (&'a T, usize) {
        let Prey { view, rows, .. } = self.prey;
        if !self.lanes.contains(&lane) {
            let part = view.row_part(lane);
            self.lanes = view.row_starts()[part]..view.row_starts()[part + 1];
            self.table = view.section(part, self.column_part);
        }
        (self.table.expect("what captures reach is held"), rows.place(lane))
    }

    /// The row of `lane`, if that is in the section that it read last.
    #[inline(always)]
    pub fn row_nearby(&self, lane: u64) -> Option<usize> {
        if self.lanes.contains(&lane) { Some(self.prey.rows.place(lane)) } else { None }
    }
}
