//! Which sections are swept, in what bands, and with how much memory.

use super::routes::{MOST_PIECES, STRIP};
use crate::game::Variant;
use crate::index::{Army, ArmyIndex, Cutter, Placement, Section};
use crate::solver::axis::Axis;
use crate::solver::captures::intake::Intake;
use crate::solver::captures::priorities::Priorities;

/// With fewer rows, there are too few rests to repay the lists of routes.
const LEAST_ROWS: usize = 1100;
/// A band ends with the set of men that gives it this many rows or more. More would share the routes better, and fewer
/// stay in the cache.
const BAND_ROWS: usize = 1 << 14;
/// The keys against five Spanish pieces need this many.
pub(super) const MOST_PLANES: usize = 6;

/// So many threads may always share a sweep.
const LEAST_SWEEPERS: usize = 2;

/// The planes of the keys that have these `priorities`.
pub(super) fn key_planes(priorities: &Priorities) -> usize {
    2 + priorities.bits()
}

/// Whether the rows of `own` can be swept against `foe`.
pub(in crate::solver::captures) fn can_sweep(own: &Axis, foe: Army) -> bool {
    let is_whole = |rows: &[Placement]| {
        let ascend = rows.is_sorted_by(|first, second| first.kings < second.kings);
        rows[0].pieces().is_empty() || ascend && rows.len() as u64 == own.index.king_sets()
    };
    can_sweep_against(own.variant, foe) && own.placements.chunk_by(have_the_same_men).all(is_whole)
}

fn can_sweep_against(variant: Variant, foe: Army) -> bool {
    let rules = variant.rules();
    let is_plain = !rules.limits_king_runs && !rules.board.has_straight_lines();
    is_plain
        && (2..=MOST_PIECES).contains(&foe.pieces())
        && key_planes(&Priorities::new(variant, foe)) <= MOST_PLANES
}

/// Whether a sweep of so many `rows` of `section` is quicker than walks. Those cost little where routes are few and
/// keys are narrow, and a sweep's transposes grow with its planes.
pub(in crate::solver::captures) fn repays_a_sweep(variant: Variant, section: Section, rows: usize) -> bool {
    let [mover, foe] = [section.slice.mover, section.slice.foe];
    if rows < LEAST_ROWS || !can_sweep_against(variant, foe) {
        return false;
    }
    let has_ranks = !Priorities::new(variant, foe).need_no_ranks();
    match (mover.kings > 0, variant.rules().flying_kings) {
        (true, true) => true,
        (true, false) => !has_ranks,
        (false, flying_kings) => flying_kings && mover.men > 2,
    }
}

/// The threads that may share the sweep of `section`.
pub(in crate::solver::captures) fn most_sweepers(cutter: Cutter, section: Section, intake: Intake) -> usize {
    LEAST_SWEEPERS
        + intake.spare_bytes(cutter).checked_div(sweeper_bytes(cutter, section)).unwrap_or(0) as usize
}

/// The memory for a sweep of `section` by the least sweepers, as far as there is work for them.
pub(crate) fn sweep_bytes(cutter: Cutter, section: Section) -> u128 {
    let [rows, columns] = cutter.lanes(section).map(Iterator::count);
    let has_bands = rows >= 2 * BAND_ROWS && section.slice.mover.men > 0;
    let sweepers = if has_bands || columns > STRIP { LEAST_SWEEPERS } else { 1 };
    sweepers as u128 * sweeper_bytes(cutter, section)
}

/// The memory of each sweeper of `section`, with its band's lists. It follows the most that single sections took, of up
/// to International 8 and English 10.
fn sweeper_bytes(cutter: Cutter, section: Section) -> u128 {
    let [mover, foe] = [section.slice.mover, section.slice.foe];
    let [rows, _] = cutter.lanes(section).map(Iterator::count);
    if !repays_a_sweep(cutter.variant, section, rows) {
        return 0;
    }
    let band_rows = rows.min(2 * BAND_ROWS + ArmyIndex::of(cutter.variant, mover).king_sets() as usize);
    let keys = 64 * key_planes(&Priorities::new(cutter.variant, foe));
    let captors = 128 * usize::from(mover.men) + 32 * usize::from(mover.kings);
    let leavings = if cutter.variant.rules().flying_kings { 400 } else { 200 } * (foe.pieces() - 1);
    // The men of each square take a whole group, however few they are.
    (band_rows * (keys + captors) + (band_rows + 6000) * leavings + (2 << 20)) as u128
}

/// Cuts `rows` between sets of men, into bands of about one size.
pub(super) fn bands(mut rows: &[Placement]) -> impl Iterator<Item = &[Placement]> {
    let least = rows.len().div_ceil((rows.len() / BAND_ROWS).max(1));
    std::iter::from_fn(move || {
        let last = rows.get(least.min(rows.len()).checked_sub(1)?)?;
        let goes_on = |row: &&Placement| row.men == last.men || row.pieces().is_empty();
        let end = least.min(rows.len()) + rows.iter().skip(least).take_while(goes_on).count();
        rows.split_off(..end)
    })
}

/// Padding counts as a set of its own.
fn have_the_same_men(first: &Placement, second: &Placement) -> bool {
    first.men == second.men && first.pieces().is_empty() == second.pieces().is_empty()
}
