//! The sizes of what the solver holds beside its planes.

use crate::build::task::takes_a_ply;
use crate::index::{Cutter, Section, Unit};
use crate::solver::may_keep_steps;
use crate::solver::ply::MOST_STRETCH_COLUMNS;
use crate::store::Metric;

pub(super) fn unit_list_bytes(cutter: Cutter, unit: Unit) -> u128 {
    let first = unit.first_section();
    list_bytes(cutter, first) + list_bytes(cutter, first.reversed())
}

/// The lists of one side of a section: placements, masks, removals, contacts, exits and steps.
fn list_bytes(cutter: Cutter, section: Section) -> u128 {
    let [own, _] = cutter.lanes(section);
    let army = section.slice.mover;
    let rules = cutter.variant.rules();
    let steps_per_king = if rules.flying_kings { 3 * rules.board.width() / 2 } else { 4 };
    let steps =
        if may_keep_steps(cutter, section) { 6 * steps_per_king * usize::from(army.kings) } else { 0 };
    // For the search for threats.
    let contacts =
        if takes_a_ply(cutter, section.unit().balance, Metric::Wld) { 32 + 16 * army.pieces() } else { 0 };
    u128::from(own.end - own.start)
        * (96 + 24 * usize::from(army.men) + 8 * usize::from(army.kings) + steps + contacts) as u128
}

/// The three planes of a search for escapes, and three of the replies in a stretch, whose rows are whole chunks.
pub(super) fn escape_bytes(cutter: Cutter, section: Section) -> u128 {
    let [rows, columns] = cutter.lanes(section).map(|lanes| u128::from(lanes.end - lanes.start));
    3 * rows * (columns + columns.next_multiple_of(512).min(MOST_STRETCH_COLUMNS as u128)) / 8
}

/// The planes of a band, on its way between a file or a capture pass and the rest.
pub(super) fn band_bytes(cutter: Cutter, section: Section) -> u128 {
    let [rows, columns] = cutter.lanes(section).map(Iterator::count);
    (cutter.band_rows(columns).min(rows) * columns) as u128
}
