//! The values of what captures leave, held whole or only as far as they are reached.

use std::ops::Range;
use std::sync::Arc;

use super::reach::Reach;
use crate::index::{Cut, Cutter, Section};
use crate::solver::needs::Window;
use crate::solver::values::{Values, View};
use crate::store::TableError;

/// The place of a word that is not held. Using it is out of bounds.
const MISSING: u32 = u32::MAX;

/// Which words of the rows of a window, or of its columns, are held.
#[derive(Debug)]
struct Held {
    first_lane: u64,
    /// By word: its place among those held of its part, and the words from it on that are held, or not, as it is.
    places: Vec<(u32, u32)>,
    /// By part: the words that are held, counted from its first.
    words: Vec<Vec<Range<usize>>>,
}

impl Held {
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

/// The sections of one window of a capture.
#[derive(Debug)]
pub(super) struct Prey<T> {
    view: View<T>,
    rows: Held,
    columns: Held,
}

impl<T: Values> Prey<T> {
    /// With a `reach`, it fetches one section at a time and keeps a copy of what is reached.
    pub fn fetch(
        cutter: Cutter,
        window: &Window,
        reach: Option<&Reach>,
        fetch: impl Fn(Section) -> Result<Arc<T>, TableError>,
    ) -> Result<Self, TableError> {
        let all = || window.lanes(cutter).map(|lanes| vec![true; ((lanes.end - lanes.start) / 64) as usize]);
        let [columns, rows] = reach.map_or_else(all, |reach| reach.words(window));
        let [mover, foe] = cutter.cuts(window.slice);
        let columns = Held::new(mover, &window.mover_parts, &columns);
        let rows = Held::new(foe, &window.foe_parts, &rows);
        let pick = |section: Section| {
            let words = &columns.words[(section.mover_part - window.mover_parts.start) as usize];
            let bands = &rows.words[(section.foe_part - window.foe_parts.start) as usize];
            if words.is_empty() || bands.is_empty() {
                return Ok(None);
            }
            let whole = fetch(section)?;
            let rows: Vec<_> = bands.iter().map(|bands| 64 * bands.start..64 * bands.end).collect();
            Ok(Some(if reach.is_some() { Arc::new(whole.picked(&rows, words)) } else { whole }))
        };
        Ok(Self { view: View::fetch(cutter, window, pick)?, rows, columns })
    }
}

/// Some words of the table of what is left. It remembers the section that it read last.
pub(super) struct Source<'a, T> {
    prey: &'a Prey<T>,
    column_part: usize,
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
        let (band, _) = rows.place(lane);
        (self.table.expect("what captures reach is held"), 64 * band + lane as usize % 64)
    }
}
