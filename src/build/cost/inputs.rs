//! The memory for a task's inputs, if none is in the cache or in scratch and each has to be restored.

use super::model::Model;
use super::sizes::{band_bytes, unit_list_bytes};
use crate::build::task::takes_a_ply;
use crate::index::Section;
use crate::sections::held_bytes;
use crate::solver::captures::{Intake, most_picked_cells, sweep_bytes};
use crate::solver::needs::{self, Rows, Window};
use crate::store::Metric;

/// The memory for some inputs of a section.
#[derive(Default)]
pub(super) struct Inputs {
    /// What stays in the cache while it is read.
    pub held: u128,
    /// What is copied out of sections that do not stay.
    pub copied: u128,
    /// The most that bringing one in takes beside those.
    pub restoring: u128,
    /// Whether the pass may fetch them band by band, and so already have its planes.
    pub come_in_bands: bool,
}

impl Inputs {
    /// Several that are fetched in this order, and then held at once.
    pub fn together(all: impl Iterator<Item = Self>) -> Self {
        all.fold(Self::default(), |sum, next| Self {
            held: sum.held + next.held,
            copied: sum.copied + next.copied,
            restoring: sum.restoring.saturating_sub(next.held + next.copied).max(next.restoring),
            come_in_bands: false,
        })
    }
}

impl Model {
    pub(super) fn man_move_inputs(self, section: Section, metric: Metric) -> Inputs {
        let cutter = self.cutter;
        let [own, _] = cutter.cuts(section.slice);
        let moves = u128::from(own.men_sets(section.mover_part)) * 2 * u128::from(section.slice.mover.men);
        let of_window = |window: Window| {
            let first = window.sections().find(|next| next.unit() != section.unit())?;
            let rows = Rows::of(section, first);
            let mut reached = window.foe_parts.clone();
            if rows == Rows::All {
                // A man's move never leads to a later part.
                reached.end = reached.end.min(section.mover_part);
            }
            let parts = reached.clone().count() as u128;
            let cells = Window { foe_parts: reached, ..window }.cells_in(cutter, rows);
            let kept = held_bytes(Window::of(first).cells_in(cutter, rows), metric);
            Some(Inputs {
                held: held_bytes((cells * moves.min(parts)).checked_div(parts)?, metric),
                restoring: self.restoring_bytes(first, metric, kept) - kept,
                ..Inputs::default()
            })
        };
        Inputs::together(needs::of_man_moves(cutter, section).into_iter().flatten().filter_map(of_window))
    }

    pub(super) fn capture_inputs(self, section: Section, metric: Metric) -> Inputs {
        let mut inputs = self.kept_capture_inputs(section, metric);
        let windows = needs::capture_windows(self.cutter, section);
        let firsts = windows.filter_map(|window| window.sections().next());
        if let Some(largest) = firsts.max_by_key(|&first| self.cutter.cells(first)) {
            let whole = held_bytes(self.cutter.cells(largest), metric);
            inputs.restoring = self.restoring_bytes(largest, metric, whole);
        }
        inputs
    }

    /// As [`Model::capture_inputs`], without what restoring them takes.
    fn kept_capture_inputs(self, section: Section, metric: Metric) -> Inputs {
        let cutter = self.cutter;
        let intake = if metric == Metric::Dtw { Intake::AMPLE } else { self.intake };
        if !intake.picks(cutter, section) {
            return Inputs {
                held: held_bytes(needs::capture_cells(cutter, section), metric),
                ..Inputs::default()
            };
        }
        let cells = if metric == Metric::Dtw || cutter.is_oversize(section.unit().balance) {
            most_picked_cells(cutter, section)
        } else {
            intake.most_cells_of_a_band(cutter, section)
        };
        let come_in_bands =
            metric != Metric::Dtw && cutter.cuts(section.slice)[0].men_sets(section.mover_part) > 1;
        Inputs { copied: held_bytes(cells, metric), come_in_bands, ..Inputs::default() }
    }

    /// What restoring `section` takes, with the bytes that are `kept` of it.
    fn restoring_bytes(self, section: Section, metric: Metric, kept: u128) -> u128 {
        let cutter = self.cutter;
        let balance = section.unit().balance;
        let lists = unit_list_bytes(cutter, section.unit());
        let Inputs { held, copied, restoring, come_in_bands } = self.capture_inputs(section, metric);
        if cutter.is_oversize(balance) && metric != Metric::Dtw {
            return lists / 2 + held + copied + restoring.max(kept + band_bytes(cutter, section));
        }
        let plane = held_bytes(cutter.cells(section), metric) / 2;
        let fetching = held + copied + restoring + if come_in_bands { 3 * plane } else { 0 };
        // After the captures come the decoded values, and their transpose.
        let sweeping = sweep_bytes(cutter, section);
        let stored = fetching.max(held + copied + 3 * plane + sweeping.max(plane)).max(6 * plane);
        // A search of one ply holds its best moves while it restores each successor, and for dtw the section too.
        let searching = match metric {
            Metric::Dtw => 6 * plane,
            _ if takes_a_ply(cutter, balance, metric) => 3 * plane + lists,
            _ => 0,
        };
        lists + stored + searching
    }
}
