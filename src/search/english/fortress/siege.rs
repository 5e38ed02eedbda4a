//! The fixed point of one tile: a segment of each side.
//!
//! Each side has a plane of *successes*, with its own placements as rows: the cells that it is good to move to. The
//! attacker's grow, and the defender's shrink. A side that finds a cell decided turns that into the other's plane.

use std::ops::Range;

use super::axis::Axis;
use super::placement::Role;
use super::strips::{Lanes, Plane, STRIP, Transposer};
use crate::matrix::Simd;

/// Finds in fewer rows than this are handed over bit by bit.
const FEW_ROWS: u32 = 48;

/// One side's view of the tile. A *pane* is a strip of its rows in a strip of the foe's.
struct Half<'a> {
    axis: &'a Axis,
    successes: &'a mut Plane,
    strips: Range<usize>,
    foe_strips: Range<usize>,
    /// With this side to move, the quiet cells that the attacker is not yet known to win.
    open: Plane,
    /// By pane, the rows with an open cell, and those with a step to a row that has changed.
    open_rows: Vec<Lanes>,
    due_rows: Vec<Lanes>,
}

pub(super) struct Siege<'a> {
    halves: [Half<'a>; 2],
    transposer: Box<Transposer>,
}

impl<'a> Siege<'a> {
    /// By role. The planes have the successes of earlier tiles and, in this one, the captures that succeed for the foe.
    #[inline(always)]
    pub fn new(axes: [&'a Axis; 2], planes: &'a mut [Plane; 2], segments: [&Range<usize>; 2]) -> Self {
        let [attack, defence] = planes;
        let attack = Half::seeded(axes, attack, segments);
        let defence = Half::seeded([axes[1], axes[0]], defence, [segments[1], segments[0]]);
        Self { halves: [attack, defence], transposer: Transposer::new() }
    }

    /// Gives each pane a turn, and says whether any had rows that were due.
    #[inline(always)]
    pub fn sweep<S: Simd>(&mut self, simd: S, is_backwards: bool) -> bool {
        let Self { halves: [attack, defence], transposer } = self;
        let panes = attack.due_rows.len();
        let mut was_due = false;
        for turn in 0..panes {
            let pane = if is_backwards { panes - 1 - turn } else { turn };
            let strips = [pane % attack.strips.len(), pane / attack.strips.len()];
            was_due |= attack.advance(simd, defence, strips, transposer);
            was_due |= defence.advance(simd, attack, [strips[1], strips[0]], transposer);
        }
        was_due
    }
}

impl<'a> Half<'a> {
    #[inline(always)]
    fn seeded([axis, foe]: [&'a Axis; 2], successes: &'a mut Plane, segments: [&Range<usize>; 2]) -> Self {
        let [strips, foe_strips] = segments.map(Range::clone);
        let rows = strips.start * STRIP..strips.end * STRIP;
        let mut open = Plane::new(rows.len(), foe_strips.len());
        let mut open_rows = vec![Lanes::ZERO; strips.len() * foe_strips.len()];
        for (at, foe_strip) in foe_strips.clone().enumerate() {
            let masks = &foe.masks[foe_strip];
            let open = open.strip_mut(at);
            let open_rows = &mut open_rows[at * strips.len()..];
            let successes = &mut successes.strip_mut(foe_strip)[rows.clone()];
            for (row, &placement) in axis.placements[rows.clone()].iter().enumerate() {
                let legal =
                    if placement.pieces == 0 { Lanes::ZERO } else { masks.leaving_empty(placement.pieces) };
                open[row] = legal & !masks.captured_by(placement, axis.role);
                open_rows[row / STRIP].add_if(row, open[row].any());
                // A move succeeds where the foe has no capture that does. So far, the attacker's must also force one.
                successes[row] = legal & !successes[row];
                if axis.role == Role::Attacker {
                    successes[row] = successes[row] & masks.capturing(placement);
                }
            }
        }
        Self { axis, successes, strips, foe_strips, open, due_rows: open_rows.clone(), open_rows }
    }

    /// Decides what one step decides in a pane, and says whether it had due rows. Its strips count from the tile's.
    #[inline(always)]
    fn advance<S: Simd>(
        &mut self,
        simd: S,
        foe: &mut Half,
        [strip, foe_strip]: [usize; 2],
        transposer: &mut Transposer,
    ) -> bool {
        let pane = foe_strip * self.strips.len() + strip;
        let due = std::mem::replace(&mut self.due_rows[pane], Lanes::ZERO) & self.open_rows[pane];
        if !due.any() {
            return false;
        }
        let successes = self.successes.strip(self.foe_strips.start + foe_strip);
        let open = &mut self.open.strip_mut(foe_strip)[strip * STRIP..][..STRIP];
        let first_row = (self.strips.start + strip) * STRIP;
        let lacking = if self.axis.role == Role::Defender { Lanes::FULL } else { Lanes::ZERO };
        let mut found = Found { rows: Lanes::ZERO, columns: Lanes::ZERO };
        let mut closed_rows = Lanes::ZERO;
        due.each(
            #[inline(always)]
            |row| {
                let mut reach = Lanes::ZERO;
                for &next in self.axis.steps.of(first_row + row) {
                    reach = reach | successes[next as usize];
                }
                let new = open[row] & (reach ^ lacking);
                open[row] = open[row] ^ new;
                transposer.0[row] = new;
                found.rows.add_if(row, new.any());
                found.columns = found.columns | new;
                closed_rows.add_if(row, !open[row].any());
            },
        );
        self.open_rows[pane] = self.open_rows[pane] & !closed_rows;
        if found.columns.any() {
            foe.receive(simd, [foe_strip, strip], found, transposer);
        }
        true
    }

    /// Flips the successes that the foe has `found` in a pane. The `transposer` has those, and is left clear.
    #[inline(always)]
    fn receive<S: Simd>(
        &mut self,
        simd: S,
        [strip, foe_strip]: [usize; 2],
        found: Found,
        transposer: &mut Transposer,
    ) {
        let first_row = (self.strips.start + strip) * STRIP;
        let successes =
            &mut self.successes.strip_mut(self.foe_strips.start + foe_strip)[first_row..][..STRIP];
        if found.rows.count() < FEW_ROWS {
            found.rows.each(
                #[inline(always)]
                |lane| {
                    let rows = std::mem::replace(&mut transposer.0[lane], Lanes::ZERO);
                    rows.each(|row| successes[row].0[lane / 64] ^= 1 << (lane % 64));
                },
            );
        } else {
            transposer.turn(
                simd,
                #[inline(always)]
                |turned| {
                    for (row, &flips) in successes.iter_mut().zip(turned) {
                        *row = *row ^ flips;
                    }
                },
            );
        }
        let due_rows = &mut self.due_rows[foe_strip * self.strips.len()..][..self.strips.len()];
        found.columns.each(
            #[inline(always)]
            |row| {
                for &earlier in self.axis.steps_back.of(first_row + row) {
                    due_rows[earlier as usize / STRIP - self.strips.start].add_if(earlier as usize, true);
                }
            },
        );
    }
}

/// Where the cells are that a side has just decided in a pane.
#[derive(Clone, Copy)]
struct Found {
    rows: Lanes,
    columns: Lanes,
}
