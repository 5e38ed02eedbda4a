//! The way back from the columns of what captures leave, to those of the stretch that they started from.

use std::ops::Range;

use super::removals::Removals;
use crate::matrix::ones;

/// One victim, or none yet.
struct Step<'a> {
    /// The step before it, and how the victim left that one's columns.
    origin: Option<(usize, &'a Removals)>,
    /// What it leaves, and where their places start.
    columns: Range<usize>,
    first_place: usize,
}

/// How each victim of some captures left the columns of a stretch. A *place* is a column counted from the stretch's
/// first. Steps are numbered from 0, which is the stretch itself.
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
        self.steps.push(Step { origin: None, columns, first_place: 0 });
    }

    /// Adds a step that takes a victim after the step `before`, and leaves these `columns`.
    #[inline(always)]
    pub fn push(&mut self, before: usize, removals: &'a Removals, columns: Range<usize>) {
        let first_place = self.places.len();
        if !self.has_runs {
            let last = &self.steps[before];
            let first = last.columns.start as u32;
            self.places.extend(removals.only_sources(&columns).iter().map(|source| source - first));
            if last.origin.is_some() {
                let (earlier, new) = self.places.split_at_mut(first_place);
                let earlier = &earlier[last.first_place..];
                new.iter_mut().for_each(|place| *place = earlier[*place as usize]);
            }
        }
        self.steps.push(Step { origin: Some((before, removals)), columns, first_place });
    }

    /// Forgets the steps from this one on.
    #[inline(always)]
    pub fn truncate(&mut self, step: usize) {
        self.steps.get(step).inspect(|step| self.places.truncate(step.first_place));
        self.steps.truncate(step);
    }

    /// Calls `visit`, which must be `#[inline(always)]`, with each set bit of `columns`, which are those of a `word` of
    /// a `step`, and each place that the captures make into that column.
    #[inline(always)]
    pub fn put_back(&mut self, step: usize, word: usize, columns: u64, mut visit: impl FnMut(usize, usize)) {
        let last = &self.steps[step];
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
            fan_out(&self.steps, step, 64 * word + bit, &mut self.places);
            for place in self.places.drain(kept..) {
                visit(bit % 64, place as usize);
            }
        }
    }
}

/// Adds the places of a `column` of a `step` to `found`.
fn fan_out(steps: &[Step], step: usize, column: usize, found: &mut Vec<u32>) {
    let Some((before, removals)) = steps[step].origin else {
        return found.push((column - steps[step].columns.start) as u32);
    };
    let sources = removals.sources(column).iter().map(|&source| source as usize);
    for source in sources.filter(|source| steps[before].columns.contains(source)) {
        fan_out(steps, before, source, found);
    }
}
