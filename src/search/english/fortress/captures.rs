//! Finding the cells in which a side has a capture that succeeds.
//!
//! The capturing piece's move is a change of row in a smaller ending. A transpose then makes the rest of the foe the
//! rows, and putting the victims back is a change of row too.

use super::axis::Axis;
use super::placement::Placement;
use super::strips::{Lanes, Masks, Plane, STRIP, Transposer};
use crate::matrix::Simd;
use crate::search::english::leads::{LEADS, lead, lead_parts};
use crate::search::english::squares::{SQUARES, WAYS, step};

/// The ending that is left once a side has taken some pieces.
pub(super) struct Aftermath<'a> {
    pub own: &'a Axis,
    pub foe: &'a Axis,
    /// The cells that it is a success to move to, with the side's own placements as rows.
    pub successes: &'a Plane,
}

/// The jumps of one piece.
struct Route {
    /// The row before them, within its strip, and the row of the aftermath.
    before: u16,
    after: u32,
    landings: u32,
    /// By way, the lead along which the piece might have to go on, or else [`LEADS`].
    onward: [u8; WAYS.len()],
}

/// The routes of one strip's rows that take the same pieces.
#[derive(Default)]
struct Haul {
    victims: u32,
    routes: Vec<Route>,
    /// For each strip of the aftermath's foe, the lanes that have the victims, each with what is left of it there.
    survivors: Vec<Vec<[u32; 2]>>,
    /// By square, the haul that has one more victim there, or 0 until that is needed.
    sequels: [u16; SQUARES],
}

pub(super) struct Captures<'a> {
    own: &'a Axis,
    foe: &'a Axis,
    /// After one jump, after two, and so on. To take more than that counts as a success.
    aftermaths: Vec<Aftermath<'a>>,
    /// The first takes nothing.
    hauls: Vec<Haul>,
    transposer: Box<Transposer>,
}

impl<'a> Captures<'a> {
    pub fn new(own: &'a Axis, foe: &'a Axis, aftermaths: Vec<Aftermath<'a>>) -> Self {
        Self { own, foe, aftermaths, hauls: vec![Haul::default()], transposer: Transposer::new() }
    }

    /// Adds the successes of one `strip` of its own placements to `rows`, which are the foe's. Cells that are no
    /// position may get any value.
    #[inline(always)]
    pub fn find<S: Simd>(&mut self, simd: S, strip: usize, rows: &mut [Lanes]) {
        if self.aftermaths.is_empty() {
            for (row, &foe) in rows.iter_mut().zip(&self.foe.placements) {
                *row = self.own.masks[strip].capturing(foe);
            }
            return;
        }
        self.hauls.iter_mut().for_each(|haul| haul.routes.clear());
        for (row, &placement) in (0..).zip(self.own.strip(strip)) {
            for (start, way) in placement.jumps(self.own.role).map(lead_parts) {
                self.jump(Jumper { row, placement, start, at: start, landings: 0 }, way, 0);
            }
        }
        for haul in self.hauls.iter().filter(|haul| !haul.routes.is_empty()) {
            let taken = haul.victims.count_ones() as usize;
            let Aftermath { foe, successes, .. } = self.aftermaths[taken - 1];
            let more_succeeds = taken == self.aftermaths.len();
            for (foe_strip, survivors) in haul.survivors.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
                let masks = &foe.masks[foe_strip];
                let successes = successes.strip(foe_strip);
                for route in &haul.routes {
                    let row = &mut self.transposer.0[usize::from(route.before) % STRIP];
                    *row = *row | route.successes(masks, successes, more_succeeds);
                }
                self.transposer.turn(
                    simd,
                    #[inline(always)]
                    |turned| {
                        for &[whole, left] in survivors {
                            rows[whole as usize] = rows[whole as usize] | turned[left as usize % STRIP];
                        }
                    },
                );
            }
        }
    }

    /// Lists the routes of `jumper` that go on this `way`, after the jumps that have made the `earlier` haul.
    #[inline(always)]
    fn jump(&mut self, jumper: Jumper, way: usize, earlier: usize) {
        let Jumper { row, placement, start, .. } = jumper;
        let role = self.own.role;
        let victim = step(jumper.at, way);
        let at = step(victim, way);
        let landings = jumper.landings | at;
        let haul = self.sequel(earlier, victim);
        let victims = self.hauls[haul].victims;
        let taken = victims.count_ones() as usize;
        let free = !placement.pieces | start;
        let mut onward = [LEADS as u8; WAYS.len()];
        for way in WAYS {
            let has_room = step(step(at, way) & free & !victims, way) & free != 0;
            if has_room & (placement.going(way, role) & start != 0) {
                onward[way] = lead(at, way) as u8;
            }
        }
        let after = self.aftermaths[taken - 1].own.lanes[&placement.moved(start, at, role)];
        self.hauls[haul].routes.push(Route { before: row, after, landings, onward });
        if taken < self.aftermaths.len() {
            self.jump_on(Jumper { at, landings, ..jumper }, onward, haul);
        }
    }

    fn jump_on(&mut self, jumper: Jumper, onward: [u8; WAYS.len()], haul: usize) {
        for way in WAYS.into_iter().filter(|&way| usize::from(onward[way]) < LEADS) {
            self.jump(jumper, way, haul);
        }
    }

    /// The haul that has one more `victim` than this one.
    #[inline(always)]
    fn sequel(&mut self, haul: usize, victim: u32) -> usize {
        let square = victim.trailing_zeros() as usize;
        if self.hauls[haul].sequels[square] == 0 {
            self.hauls[haul].sequels[square] = self.haul_of(self.hauls[haul].victims | victim) as u16;
        }
        self.hauls[haul].sequels[square].into()
    }

    #[cold]
    fn haul_of(&mut self, victims: u32) -> usize {
        if let Some(known) = self.hauls.iter().position(|haul| haul.victims == victims) {
            return known;
        }
        let left = self.aftermaths[victims.count_ones() as usize - 1].foe;
        let mut survivors = vec![Vec::new(); left.strips()];
        for (strip, masks) in self.foe.masks.iter().enumerate() {
            masks.holding(victims).each(|lane| {
                let whole = strip * STRIP + lane;
                let lane_left = left.lanes[&self.foe.placements[whole].without(victims)];
                survivors[lane_left as usize / STRIP].push([whole as u32, lane_left]);
            });
        }
        self.hauls.push(Haul { victims, survivors, ..Haul::default() });
        self.hauls.len() - 1
    }
}

/// A piece in the middle of a capture.
#[derive(Clone, Copy)]
struct Jumper {
    row: u16,
    /// As it was before the capture.
    placement: Placement,
    start: u32,
    at: u32,
    landings: u32,
}

impl Route {
    /// Among the lanes of one strip of what is left of the foe.
    #[inline(always)]
    fn successes(&self, masks: &Masks, successes: &[Lanes], more_succeeds: bool) -> Lanes {
        let mut goes_on = Lanes::ZERO;
        for lead in self.onward {
            goes_on = goes_on | masks.jumpable[usize::from(lead)];
        }
        let stopping = successes[self.after as usize];
        let succeeds = if more_succeeds { stopping | goes_on } else { stopping & !goes_on };
        succeeds & masks.leaving_empty(self.landings)
    }
}
