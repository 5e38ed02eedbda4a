//! The memory that a build will take, worked out without listing a placement.

use super::Task;
use super::task::takes_a_ply;
use crate::index::{Balance, Cutter, Section, Unit};
use crate::sections::held_bytes;
use crate::solver::captures::{Intake, most_picked_cells};
use crate::solver::folded::{is_folded, most_block_lanes};
use crate::solver::needs::{self, Rows, Window};
use crate::solver::results::CONCURRENT_TILE_CELLS;
use crate::solver::steps_are_kept;
use crate::store::Metric;

/// The program itself, its threads, and what the allocator keeps back.
pub(crate) const BASE_BYTES: u128 = 48 << 20;

/// An intake is worth having if the memory is this many times as much.
const INTAKES_IN_MEMORY: u128 = 3;

/// What tasks and their cache may plan to use of `memory`. The rest is for coded files, mapped ones, and heaps that
/// do not shrink, which came to a tenth on English 8.
pub(crate) fn usable(memory: u128) -> u128 {
    (memory / 8 * 7).saturating_sub(BASE_BYTES)
}

/// The memory of one task.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    /// The most that it allocates for itself.
    pub working: u128,
    /// The most of that and of its inputs together.
    pub peak: u128,
    /// The share of both that is on the heap.
    pub lists: u128,
}

impl Footprint {
    /// Adds the `lists` to the others.
    fn new(lists: u128, working: u128, peak: u128) -> Self {
        // The heap does not give back all that the lists of earlier tasks took.
        let lists = lists + lists / 4;
        Self { working: lists + working, peak: lists + peak, lists }
    }
}

/// The lists of one side of a section: placements, masks, removals, rays, exits and steps.
fn list_bytes(cutter: Cutter, section: Section) -> u128 {
    let [own, _] = cutter.lanes(section);
    let army = section.slice.mover;
    let rules = cutter.variant.rules();
    let steps_per_king = if rules.flying_kings { 3 * rules.board.width() / 2 } else { 4 };
    let steps =
        if steps_are_kept(cutter, section) { 6 * steps_per_king * usize::from(army.kings) } else { 0 };
    // A bit for each ray of a flying king, in the search for threats.
    let rays = if rules.flying_kings && takes_a_ply(cutter, section.unit().balance, Metric::Wld) {
        rules.board.squares() * rules.board.width() / 3
    } else {
        0
    };
    u128::from(own.end - own.start)
        * (96 + 24 * usize::from(army.men) + 8 * usize::from(army.kings) + steps + rays) as u128
}

/// The three planes of a search for escapes, and three of replies, whose rows are whole chunks.
fn escape_bytes(cutter: Cutter, section: Section) -> u128 {
    let [rows, columns] = cutter.lanes(section).map(|lanes| u128::from(lanes.end - lanes.start));
    3 * rows * (columns + columns.next_multiple_of(512)) / 8
}

/// The planes of a band, on its way between a file or a capture pass and the rest.
fn band_bytes(cutter: Cutter, section: Section) -> u128 {
    let [_, columns] = cutter.lanes(section).map(Iterator::count);
    (cutter.band_rows(columns) * columns) as u128
}

/// The memory for some inputs of a section.
#[derive(Default)]
struct Inputs {
    /// What stays in the cache while it is read.
    held: u128,
    /// What is copied out of sections that do not stay.
    copied: u128,
    /// The most that bringing one in takes beside those.
    restoring: u128,
    /// Whether the pass may fetch them band by band, and so already have its planes.
    come_in_bands: bool,
}

impl Inputs {
    /// Several that are fetched in this order, and then held at once.
    fn together(all: impl Iterator<Item = Self>) -> Self {
        all.fold(Self::default(), |sum, next| Self {
            held: sum.held + next.held,
            copied: sum.copied + next.copied,
            restoring: sum.restoring.saturating_sub(next.held + next.copied).max(next.restoring),
            come_in_bands: false,
        })
    }
}

fn unit_list_bytes(cutter: Cutter, unit: Unit) -> u128 {
    let first = unit.first_section();
    list_bytes(cutter, first) + list_bytes(cutter, first.reversed())
}

/// Works out footprints.
#[derive(Clone, Copy)]
pub(crate) struct Model {
    pub cutter: Cutter,
    pub intake: Intake,
}

impl Model {
    /// That of all but a build on one machine which is short of memory.
    pub fn ample(cutter: Cutter) -> Self {
        Self { cutter, intake: Intake::AMPLE }
    }

    /// The quickest in which all `tasks` fit in `memory`, with room for a cache.
    pub fn within(cutter: Cutter, memory: u128, tasks: &[Task]) -> Self {
        let fits = |model: &Self| {
            INTAKES_IN_MEMORY * held_bytes(model.intake.cells(cutter), Metric::Wld) <= memory
                && tasks.iter().all(|&task| BASE_BYTES + model.footprint(task).peak <= memory)
        };
        Intake::ALL
            .map(|intake| Self { cutter, intake })
            .into_iter()
            .find(fits)
            .unwrap_or(Self::least(cutter))
    }

    pub fn least(cutter: Cutter) -> Self {
        Self { cutter, intake: Intake::LEAST }
    }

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
        Footprint::new(unit_list_bytes(cutter, unit), working, working + inputs.held)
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
            Metric::Wld if cutter.is_oversize(unit.balance) => (3, 5, 6),
            Metric::Wld if leaves_out_threats => (3, 7, 6),
            Metric::Wld => (3, 6, 6),
            Metric::Dtc | Metric::Limit(_) => (5, 5 + 3 + 12, 6),
            Metric::Dtw => (17, 1 + 16 + 16 + 16, 6 + 32),
        };
        let man_moves =
            Inputs::together(unit.sections().map(|section| self.man_move_inputs(section, metric)));
        let own_results = if task.reads_own_results() { held_bytes(cells, Metric::Wld) } else { 0 };
        let capturing = |section| {
            let inputs = self.capture_inputs(section, metric);
            let own = cutter.cells(section) * captured / 8;
            let fetching = inputs.restoring + if inputs.come_in_bands { own } else { 0 };
            (cells * captured / 8 - own + inputs.copied + fetching.max(own * 4 / 3), inputs.held)
        };
        let solving = (cells * solved + tile * tile_bits * attacks) / 8;
        let escapes =
            unit.sections().filter(|_| leaves_out_threats).map(|section| escape_bytes(cutter, section));
        // Beside the results, the rows of them for crownings, and the quiet cells.
        let coding = cells * 4 / 8 + escapes.max().unwrap_or(0);
        let phases =
            unit.sections().map(capturing).chain([(man_moves.restoring, 0), (solving, 0), (coding, 0)]);
        let (working, peak) = phases
            .fold((0, 0), |(working, peak), (own, inputs)| (own.max(working), (own + inputs).max(peak)));
        Footprint::new(unit_list_bytes(cutter, unit), working, man_moves.held + own_results + peak)
    }

    fn man_move_inputs(self, section: Section, metric: Metric) -> Inputs {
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

    fn capture_inputs(self, section: Section, metric: Metric) -> Inputs {
        let mut inputs = self.restored_capture_inputs(section, metric);
        let windows = needs::capture_windows(self.cutter, section);
        let firsts = windows.filter_map(|window| window.sections().next());
        if let Some(largest) = firsts.max_by_key(|&first| self.cutter.cells(first)) {
            let whole = held_bytes(self.cutter.cells(largest), metric);
            inputs.restoring = self.restoring_bytes(largest, metric, whole);
        }
        inputs
    }

    /// As [`Model::capture_inputs`], without what restoring them takes.
    fn restored_capture_inputs(self, section: Section, metric: Metric) -> Inputs {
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
        let stored = fetching.max(held + copied + 4 * plane).max(6 * plane);
        // A search of one ply holds its best moves while it restores each successor, and for dtw the section too.
        let searching = match metric {
            Metric::Dtw => 6 * plane,
            _ if takes_a_ply(cutter, balance, metric) => 3 * plane + lists,
            _ => 0,
        };
        lists + stored + searching
    }

    /// The largest footprint among a spread of the units of `balance`, which may have too many to visit.
    pub fn sampled_peak(self, balance: Balance, metric: Metric) -> u128 {
        let (units, has_all) = sampled_units(self.cutter, balance);
        let peak =
            units.into_iter().map(|unit| self.footprint(Task { unit, metric }).peak).max().unwrap_or(0);
        // The largest may be among those skipped.
        if has_all { peak } else { peak + peak / 8 }
    }
}

/// A spread of the units of `balance`, and whether that is all of them.
pub(super) fn sampled_units(cutter: Cutter, balance: Balance) -> (Vec<Unit>, bool) {
    let parts = cutter.parts(balance);
    let count = parts[0].saturating_mul(parts[1]);
    // Each takes longer in a larger balance, and those that no machine can build need no fine figure.
    let samples = match count {
        ..=256 => 256,
        257..=100_000 => 12,
        _ => 3,
    };
    let [first, second] = parts.map(|parts| (0..parts).step_by(parts.div_ceil(samples) as usize));
    let units = first.flat_map(|i| second.clone().map(move |j| Unit { balance, parts: [i, j] }));
    (units.filter(|&unit| cutter.has(unit)).collect(), count <= samples)
}
