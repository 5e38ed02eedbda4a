//! Who may jump what, and where, as all methods of the pass ask it.

use crate::game::{Kind, Rules};

pub(super) const KINDS: [Kind; 2] = [Kind::Man, Kind::King];

/// A bit for each of `Heading::ALL` in which a piece of this kind jumps.
#[inline(always)]
pub(super) fn ways(rules: &Rules, kind: Kind) -> u8 {
    if kind == Kind::King || rules.men_capture_backwards { all_ways(rules) } else { 0b0011 }
}

/// A bit for each that the board has.
#[inline(always)]
fn all_ways(rules: &Rules) -> u8 {
    if rules.board.has_straight_lines() { 0xFF } else { 0x0F }
}

#[inline(always)]
pub(super) fn can_take(rules: &Rules, by: Kind, victim: Kind) -> bool {
    by == Kind::King || victim == Kind::Man || rules.men_capture_kings
}
