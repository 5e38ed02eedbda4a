//! The memory of one task, as the most that any of its phases takes.

use super::inputs::Inputs;
use super::model::Model;
use super::sizes::{band_bytes, escape_bytes, unit_list_bytes};
use crate::build::task::{Task, takes_a_ply};
use crate::index::Unit;
use crate::sections::held_bytes;
use crate::solver::captures::sweep_bytes;
use crate::solver::dtc::LEDGER_BITS;
use crate::solver::dtw::TIMING_BITS;
use crate::solver::folded::{is_folded, most_block_lanes};
use crate::solver::results::{CONCURRENT_TILE_CELLS, TILE_BITS};
use crate::store::Metric;

/// The memory of one task.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    /// The most that it allocates for itself.
    pub working: u128,
    /// The most of that and of its inputs together.
    pub peak: u128,
    /// The shares of both that are on the heap, and so cannot use the pages that are kept for recycling.
    pub lists: u128,
    pub tiles: u128,
}

impl Footprint {
    /// Adds the `lists` to the others.
    fn new(lists: u128, tiles: u128, working: u128, peak: u128) -> Self {
        // The heap does not give back all that the lists of earlier tasks took.
        let lists = lists + lists / 4;
        Self { working: lists + working, peak: lists + peak, lists, tiles }
    }
}

impl Model {
    pub fn footprint(self, task: Task) -> Footprint {
        if task.metric == Metric::Wld && is_folded(self.cutter, task.unit.balance) {
            self.folded_footprint(task.unit)
        } else {
            self.whole_footprint(task)
        }
    }

    fn folded_footprint(self, unit: Unit) -> Footprint {
        let cutter = self.cutter;
        let blocks = cutter.lanes(unit.first_section()).map(|lanes| u128::from(most_block_lanes(lanes.end)));
        let plane = 4 * blocks[0] * blocks[1] / 8;
        // The halves of the tile, and what the first of two attacks has found.
        let planes = 6 + 2 * (unit.sections().count() as u128 - 1);
        let band = unit.sections().map(|section| band_bytes(cutter, section)).max().unwrap_or(0);
        let inputs =
            Inputs::together(unit.sections().map(|section| self.capture_inputs(section, Metric::Wld)));
        let working = inputs.copied + inputs.restoring.max(planes * plane + band);
        Footprint::new(unit_list_bytes(cutter, unit), 6 * plane, working, working + inputs.held)
    }

    /// That of a task which holds whole planes of its sections.
    pub fn whole_footprint(self, task: Task) -> Footprint {
        let cutter = self.cutter;
        let unit = task.unit;
        let metric = task.input_metric();
        let cells: u128 = unit.sections().map(|section| cutter.cells(section)).sum();
        let tile = cutter.tile_cells(unit.balance);
        let attacks =
            if task.metric == Metric::Wld && tile <= u128::from(CONCURRENT_TILE_CELLS) { 2 } else { 1 };
        let leaves_out_threats = task.metric == Metric::Wld && takes_a_ply(cutter, unit.balance, metric);
        // In bits a cell: after the capture pass, and at the most.
        let (captured, solved, tile_bits) = match task.metric {
            Metric::Wld if cutter.is_oversize(unit.balance) => (3, 3, TILE_BITS),
            Metric::Wld if leaves_out_threats => (3, 7, TILE_BITS),
            Metric::Wld => (3, 6, TILE_BITS),
            Metric::Dtc | Metric::Limit(_) => (5, 5 + 3 + 8, TILE_BITS + LEDGER_BITS),
            Metric::Dtw => (17, 17, TILE_BITS + TIMING_BITS),
        };
        let man_moves =
            Inputs::together(unit.sections().map(|section| self.man_move_inputs(section, metric)));
        let own_results = if task.reads_own_results() { held_bytes(cells, Metric::Wld) } else { 0 };
        let capturing = |section| {
            let inputs = self.capture_inputs(section, metric);
            let own = cutter.cells(section) * captured / 8;
            let fetching = inputs.restoring + if inputs.come_in_bands { own } else { 0 };
            // The last band of a pass is held beside its planes.
            let sweeping = sweep_bytes(cutter, section);
            let walking = own + if inputs.come_in_bands { own / 2 + sweeping } else { sweeping.max(own / 2) };
            let of_other_side = cells * captured / 8 - own;
            (of_other_side + inputs.copied + fetching.max(walking), inputs.held)
        };
        let tiles = tile * tile_bits * attacks / 8;
        let solving = cells * solved / 8 + tiles;
        let escapes =
            unit.sections().filter(|_| leaves_out_threats).map(|section| escape_bytes(cutter, section));
        // Beside the results, the rows of them for crownings, and the quiet cells.
        let coding = cells * 4 / 8 + escapes.max().unwrap_or(0);
        let phases =
            unit.sections().map(capturing).chain([(man_moves.restoring, 0), (solving, 0), (coding, 0)]);
        let (working, peak) = phases
            .fold((0, 0), |(working, peak), (own, inputs)| (own.max(working), (own + inputs).max(peak)));
        Footprint::new(unit_list_bytes(cutter, unit), tiles, working, man_moves.held + own_results + peak)
    }
}
