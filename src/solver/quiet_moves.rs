//! The moves without a capture, as changes of row.

use std::sync::Arc;

use rayon::prelude::*;

use super::axis::{Axes, Axis};
use super::move_lists::{Exit, InnerManMoves, Lister, Lists, Steps};
use super::needs::{self, Rows};
use super::values::View;
use crate::index::{Cutter, Section};
use crate::matrix::Kernel;
use crate::store::TableError;

/// Whether the steps of all rows are listed once. Against a foe of one small segment they are used little, and men's
/// moves decide most rows before any is needed.
pub(crate) fn steps_are_kept(cutter: Cutter, section: Section) -> bool {
    let [_, foe] = cutter.cuts(section.slice);
    let is_small = foe.segments(section.foe_part).count() == 1 && foe.lanes(section.foe_part).count() <= 512;
    !is_small || section.slice.mover.men == 0
}

/// The quiet moves of one side of a unit, and the sections that they lead to.
pub(crate) struct QuietMoves<'a, T> {
    pub own: &'a Axis,
    pub foe: &'a Axis,
    lister: Lister<'a>,
    /// Without a new king, and with one.
    views: [Option<View<T>>; 2],
    exits: Vec<Lists<Exit>>,
    /// Empty unless they are [`kept`](steps_are_kept).
    steps: Vec<Arc<Steps>>,
}

impl<'a, T: Send + Sync> QuietMoves<'a, T> {
    /// `fetch` gives the values of other units.
    pub fn new(
        kernel: Kernel,
        Axes { cutter, section, own, foe }: Axes<'a>,
        inner: InnerManMoves,
        fetch: impl Fn(Section, Rows) -> Result<Arc<T>, TableError>,
    ) -> Result<Self, TableError> {
        let fetch = |needed: Section| {
            (needed != section.reversed()).then(|| fetch(needed, Rows::of(section, needed))).transpose()
        };
        let [same, crowned] = needs::of_man_moves(cutter, section)
            .map(|window| window.map(|window| View::fetch(cutter, &window, fetch)));
        let views = [same.transpose()?, crowned.transpose()?];
        let lister = Lister { kernel, own, inner };
        let parts = views.each_ref().map(|view| view.as_ref().map_or(&[][..], View::row_starts));
        let exits =
            (0..own.segment_count()).into_par_iter().map(|segment| lister.exits(segment, parts)).collect();
        let kept = if steps_are_kept(cutter, section) { own.segment_count() } else { 0 };
        let all_rows = |segment| vec![!0; own.segment_lanes(segment).len() / 64];
        let steps = (0..kept)
            .into_par_iter()
            .map(|segment| Arc::new(lister.steps(segment, &all_rows(segment))))
            .collect();
        Ok(Self { own, foe, lister, views, exits, steps })
    }

    pub(super) fn exits(&self, segment: usize) -> &Lists<Exit> {
        &self.exits[segment]
    }

    /// The tables that exits lead to, each with the word in its rows at which the foe's lane `column` lies.
    /// `unsolved` stands for the unit's own section.
    pub fn sources<'s, U>(
        &'s self,
        column: usize,
        unsolved: &'s U,
        pick: impl Fn(&'s T) -> &'s U,
    ) -> Vec<(&'s U, usize)> {
        let mut sources = Vec::new();
        for view in self.views.iter().flatten() {
            let (part, word) = view.column(self.foe.first_lane + column as u64);
            sources.extend(
                (0..view.row_parts())
                    .map(|row_part| (view.section(row_part, part).map_or(unsolved, &pick), word)),
            );
        }
        sources
    }

    /// The steps of `segment`, or at least of the rows that are set in `needed`.
    pub(super) fn steps(&self, segment: usize, needed: impl FnOnce() -> Vec<u64>) -> Arc<Steps> {
        self.steps.get(segment).cloned().unwrap_or_else(|| Arc::new(self.lister.steps(segment, &needed())))
    }
}
