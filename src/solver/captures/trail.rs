//! The way back from the columns of what captures leave, to those of the stretch that they started from.

use std::ops::Range;

use super::removals::Removals;
use crate::matrix::ones;

/// One victim, or none yet.
struct Step<'a> {
    removals: Option<&'a Removals>,
    /// What it leaves, and where their places start.
    columns: Range<usize>,
    first_place: usize,
}

/// How each victim of a capture left the columns of a stretch. A *place* is a column counted from the stretch's first.
pub(super) struct Trail<'a> {
    steps: Vec<Step<'a>>,
    /// The place of each column of each step. With runs a column has several, which are looked up when wanted.
    places: Vec<u32>,
    has_runs: bool,
}

impl<'a> Trail<'a> {
    pub fn new(has_runs: bool) -> Self {
        Self { steps: Vec::new(), places: Vec::new(), has_runs }
    }

    /// Turns to the stretch of these `columns`.
    #[inline(always)]
    pub fn start(&mut self, columns: Range<usize>) {
        if self.places.len() != columns.len() {
            self.places.clear();
            self.places.extend(0..columns.len() as u32);
        }
        self.steps.clear();
        self.steps.push(Step { removals: None, columns, first_place: 0 });
    }

    /// Takes a victim, which leaves these `columns`.
    #[inline(always)]
    pub fn push(&mut self, removals: &'a Removals, columns: Range<usize>) {
        let first_place = self.places.len();
        if let (false, Some(last)) = (self.has_runs, self.steps.last()) {
            let first = last.columns.start as u32;
            self.places.extend(removals.only_sources(&columns).iter().map(|source| source - first));
            if last.removals.is_some() {
                let (before, new) = self.places[last.first_place..].split_at_mut(last.columns.len());
                new.iter_mut().for_each(|place| *place = before[*place as usize]);
            }
        }
        self.steps.push(Step { removals: Some(removals), columns, first_place });
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        self.steps.pop().inspect(|step| self.places.truncate(step.first_place));
    }

    /// Calls `visit`, which must be `#[inline(always)]`, with each set bit of `columns`, which are those of a `word`, and
    /// each place that the captures make into that column.
    #[inline(always)]
    pub fn put_back(&mut self, word: usize, columns: u64, mut visit: impl FnMut(usize, usize)) {
        let last = self.steps.last().expect("a trail is started");
        if !self.has_runs {
            let places = &self.places[last.first_place..];
            let first = (64 * word).wrapping_sub(last.columns.start);
            for bit in ones(columns) {
                visit(bit % 64, places[first.wrapping_add(bit)] as usize);
            }
            return;
        }
        let kept = self.places.len();
        for bit in ones(columns) {
            fan_out(&self.steps, 64 * word + bit, &mut self.places);
            for place in self.places.drain(kept..) {
                visit(bit % 64, place as usize);
            }
        }
    }
}

/// Adds the places of a `column` of the last of the `steps` to `found`.
fn fan_out(steps: &[Step], column: usize, found: &mut Vec<u32>) {
    let [earlier @ .., last] = steps else { return };
    let (Some(removals), Some(before)) = (last.removals, earlier.last()) else {
        return found.push((column - last.columns.start) as u32);
    };
    let sources = removals.sources(column).iter().map(|&source| source as usize);
    for source in sources.filter(|source| before.columns.contains(source)) {
        fan_out(earlier, source, found);
    }
}
