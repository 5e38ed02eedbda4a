//! The memory that a build will take, worked out without listing a placement.

use super::Task;
use super::task::takes_a_ply;
use crate::index::{Balance, Cutter, Section, Unit};
use crate::sections::held_bytes;
use crate::solver::captures::{most_picked_cells, picks_inputs};
use crate::solver::needs::{self, Window};
use crate::solver::results::CONCURRENT_TILE_CELLS;
use crate::solver::steps_are_kept;
use crate::store::Metric;

/// The program itself, its threads, and what the allocator keeps back.
pub(crate) const BASE_BYTES: u128 = 48 << 20;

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

/// The memory that `windows` take, and the extra that restoring the largest of their sections needs.
fn input_bytes(
    cutter: Cutter,
    windows: impl Iterator<Item = Window>,
    metric: Metric,
    own: Unit,
) -> (u128, u128) {
    let mut held = 0;
    let mut restoring = 0;
    for window in windows {
        let mut sections = window.sections().take(2);
        let (Some(first), second) = (sections.next(), sections.next()) else { continue };
        if second.is_none() && first.unit() == own {
            continue;
        }
        held += held_bytes(window.cells(cutter), metric);
        // Captures, decoded values and their transpose, and the smaller sections that the captures read.
        let lists = list_bytes(cutter, first) + list_bytes(cutter, first.reversed());
        // A search of one ply holds the section and its best moves while it restores each successor.
        let halves = if takes_a_ply(cutter, first.unit().balance, metric) { 7 + 5 } else { 7 };
        restoring = restoring.max(held_bytes(cutter.cells(first), metric) * halves / 2 + lists);
    }
    (held, restoring)
}

/// What the capture pass of `section` copies out of its inputs, if it does. Restoring one of those copies in turn, or
/// holds its own inputs whole, which takes up to half as much again.
fn picked_bytes(cutter: Cutter, section: Section, metric: Metric) -> u128 {
    if picks_inputs(cutter, section) {
        held_bytes(most_picked_cells(cutter, section), metric) * 3 / 2
    } else {
        0
    }
}

pub(crate) fn footprint(cutter: Cutter, task: Task) -> Footprint {
    let unit = task.unit;
    let metric = task.input_metric();
    let cells: u128 = unit.sections().map(|section| cutter.cells(section)).sum();
    let lists: u128 = unit
        .sections()
        .flat_map(|section| [section, section.reversed()])
        .take(2)
        .map(|section| list_bytes(cutter, section))
        .sum();
    let first = unit.first_section();
    let tile: u128 =
        cutter.cuts(first.slice).iter().map(|cut| u128::from(cut.index.widest_segment())).product();
    let attacks = if task.metric == Metric::Wld && tile <= u128::from(CONCURRENT_TILE_CELLS) { 2 } else { 1 };
    // In bits a cell: after the capture pass, and at the most.
    let (captured, solved, tile_bits) = match task.metric {
        Metric::Wld if takes_a_ply(cutter, unit.balance, metric) => (3, 7, 6),
        Metric::Wld => (3, 6, 6),
        Metric::Dtc | Metric::Limit(_) => (5, 5 + 3 + 12, 6),
        Metric::Dtw => (17, 1 + 16 + 16 + 16, 6 + 32),
    };
    let man_moves = unit.sections().flat_map(|section| needs::of_man_moves(cutter, section)).flatten();
    let (mut held, restoring) = input_bytes(cutter, man_moves, metric, unit);
    if matches!(task.metric, Metric::Dtc | Metric::Limit(_)) {
        held += held_bytes(cells, Metric::Wld);
    }
    let picked = unit.sections().map(|section| picked_bytes(cutter, section, metric)).max().unwrap_or(0);
    let captures = |section| {
        let (held, restoring) = input_bytes(cutter, needs::capture_windows(cutter, section), metric, unit);
        let own = cells * captured / 8 + restoring;
        if picks_inputs(cutter, section) { (own + picked, 0) } else { (own, held) }
    };
    let solving = (cells * solved + tile * tile_bits * attacks) / 8;
    let leaves_out_threats = task.metric == Metric::Wld && takes_a_ply(cutter, unit.balance, metric);
    let escapes = unit.sections().filter(|_| leaves_out_threats).map(|section| escape_bytes(cutter, section));
    // Beside the results, the rows of them for crownings, and the quiet cells.
    let solving = solving.max(cells * 4 / 8 + escapes.max().unwrap_or(0));
    let phases = unit.sections().map(captures).chain([(restoring + picked, 0), (solving, 0)]);
    let (working, peak) =
        phases.fold((0, 0), |(working, peak), (own, inputs)| (own.max(working), (own + inputs).max(peak)));
    // The heap does not give back all that the lists of earlier tasks took.
    let lists = lists + lists / 4;
    Footprint { working: lists + working, peak: lists + held + peak, lists }
}

/// The largest footprint among a spread of the units of `balance`, which may have too many to visit.
pub(super) fn sampled_peak(cutter: Cutter, balance: Balance, metric: Metric) -> u128 {
    const SAMPLES: u64 = 24;
    let [first, second] =
        cutter.parts(balance).map(|parts| (0..parts).step_by(parts.div_ceil(SAMPLES) as usize));
    let units = first.flat_map(|i| second.clone().map(move |j| Unit { balance, parts: [i, j] }));
    let peaks =
        units.filter(|&unit| cutter.has(unit)).map(|unit| footprint(cutter, Task { unit, metric }).peak);
    // The largest may be among those skipped.
    let skips = cutter.parts(balance).iter().any(|&parts| parts > SAMPLES);
    let peak = peaks.max().unwrap_or(0);
    if skips { peak + peak / 8 } else { peak }
}
