//! The moves without a capture, as changes of row.

use std::sync::Arc;

use rayon::prelude::*;

use super::axis::{Axes, Axis};
use super::exits::Exits;
use super::flights::Flights;
use super::move_lists::{InnerManMoves, Lister, Steps, TileMoves, are_worth_listing};
use super::needs::{self, Rows};
use super::values::View;
use crate::index::{Cutter, Section, Slice};
use crate::matrix::Kernel;
use crate::store::TableError;

/// Whether the steps of all rows may be listed at once. Against a foe of one small segment they are used little, and
/// men's moves decide most rows before any is needed.
pub(crate) fn may_keep_steps(cutter: Cutter, section: Section) -> bool {
    !has_small_foe(cutter, section) || section.slice.mover.men == 0
}

fn has_small_foe(cutter: Cutter, section: Section) -> bool {
    let [_, foe] = cutter.cuts(section.slice);
    foe.segments(section.foe_part).count() == 1 && foe.lanes(section.foe_part).count() <= 512
}

/// The quiet moves of one side of a unit.
pub(crate) struct MoveLists<'a> {
    lister: Lister<'a>,
    pub(super) exits: Exits,
    /// By [`Exit::source`](super::exits::Exit::source): its slice and the part of its rows, if an exit leads there.
    reached: Vec<Option<(Slice, u64)>>,
    /// Empty unless they are [kept](may_keep_steps).
    steps: Vec<Arc<Steps>>,
}

impl<'a> MoveLists<'a> {
    pub fn new(kernel: Kernel, Axes { cutter, section, own, .. }: Axes<'a>, inner: InnerManMoves) -> Self {
        let windows = needs::of_man_moves(cutter, section);
        let parts =
            windows.each_ref().map(|window| window.as_ref().map_or(Vec::new(), |it| it.row_starts(cutter)));
        let lister = Lister { kernel, own, inner };
        let exits = Exits::new(own, inner, parts.each_ref().map(Vec::as_slice));

        // A tempo can span more parts than these men reach.
        let sources = windows
            .iter()
            .flatten()
            .flat_map(|window| window.foe_parts.clone().map(|part| (window.slice, part)));
        let mut is_reached = vec![false; sources.clone().count()];
        exits.sources().for_each(|source| is_reached[source as usize] = true);
        let reached =
            sources.zip(is_reached).map(|(source, is_reached)| is_reached.then_some(source)).collect();

        let mut lists = Self { lister, exits, reached, steps: Vec::new() };
        // Against so few columns, listing a row's flights takes as long as finding them many times over.
        let is_flown = has_small_foe(cutter, section) && Flights::outrun_lists(own);
        if may_keep_steps(cutter, section) && !is_flown {
            lists.steps =
                (0..own.segment_count()).into_par_iter().map(|segment| lists.all_steps(segment)).collect();
        }
        lists
    }

    /// The [`Exit::source`](super::exits::Exit::source) of `successor`, if an exit leads to its rows.
    pub(super) fn source_of(&self, successor: Section) -> Option<u32> {
        let source = Some((successor.slice, successor.foe_part));
        self.reached.iter().position(|&reached| reached == source).map(|source| source as u32)
    }

    /// How a tile of results follows the steps of `segment`, or at least of the rows that are set in `needed`.
    pub(super) fn for_results(&self, segment: usize, needed: impl FnOnce() -> Vec<u64>) -> TileMoves {
        let own = self.lister.own;
        // Most rows are soon decided, which spares listing even the steps of short kings.
        let may_fly = if self.steps.is_empty() { Flights::suit(own) } else { Flights::outrun_lists(own) };
        self.for_tile(segment, may_fly, needed)
    }

    /// Likewise for distances, which go ply by ply.
    pub(super) fn for_plies(&self, segment: usize, needed: impl FnOnce() -> Vec<u64>) -> TileMoves {
        self.for_tile(segment, Flights::outrun_lists(self.lister.own), needed)
    }

    fn for_tile(&self, segment: usize, may_fly: bool, needed: impl FnOnce() -> Vec<u64>) -> TileMoves {
        let can_fly = may_fly && self.lister.steps_are_kings_alone(segment);
        let flights = || Flights::new(self.lister.own, segment);
        if let Some(steps) = self.steps.get(segment).cloned() {
            return if can_fly { TileMoves::Either(steps, flights()) } else { TileMoves::Listed(steps) };
        }
        let needed = needed();
        if can_fly && !are_worth_listing(&needed) {
            return TileMoves::Flown(flights());
        }
        TileMoves::Listed(Arc::new(self.lister.steps(segment, &needed)))
    }

    pub(super) fn all_steps(&self, segment: usize) -> Arc<Steps> {
        let all_rows = || vec![!0; self.lister.own.segment_lanes(segment).len() / 64];
        self.steps.get(segment).cloned().unwrap_or_else(|| Arc::new(self.lister.steps(segment, &all_rows())))
    }
}

/// The quiet moves of one side of a unit, and the sections that they lead to.
pub(crate) struct QuietMoves<'a, T> {
    pub own: &'a Axis,
    pub foe: &'a Axis,
    pub lists: MoveLists<'a>,
    /// Without a new king, and with one.
    views: [Option<View<T>>; 2],
}

impl<'a, T: Send + Sync> QuietMoves<'a, T> {
    /// `fetch` gives the values of other units.
    pub fn new(
        kernel: Kernel,
        axes: Axes<'a>,
        inner: InnerManMoves,
        fetch: impl Fn(Section, Rows) -> Result<Arc<T>, TableError>,
    ) -> Result<Self, TableError> {
        let Axes { cutter, section, own, foe } = axes;
        let lists = MoveLists::new(kernel, axes, inner);
        let fetch = |needed: Section| {
            let is_read = needed != section.reversed() && lists.source_of(needed).is_some();
            is_read.then(|| fetch(needed, Rows::of(section, needed))).transpose()
        };
        let windows = needs::of_man_moves(cutter, section);
        let [same, crowned] = windows.map(|window| window.map(|window| View::fetch(cutter, &window, fetch)));
        let views = [same.transpose()?, crowned.transpose()?];
        Ok(Self { own, foe, lists, views })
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
}
