//! The lanes of smaller tables that the captures of a section can really reach, which follow from the men that it has.
//!
//! The windows of [`needs::of_captures`] take in whole tempos. From nine pieces on those are far larger than the
//! section, and the pass copies out of them only what it reaches.

use std::ops::Range;

use super::jumps::ways;
use crate::game::{Heading, Kind, Rules, Square, SquareSet};
use crate::index::{Army, ArmyIndex, Cutter, Section};
use crate::matrix::ones;
use crate::solver::axis::Axis;
use crate::solver::needs::{self, Window};

/// Windows are held whole while they have no more cells than this many sections.
const WHOLE_SECTIONS: u128 = 32;

/// Whether the pass of `section` copies what it reaches, and so holds none of its inputs for long.
pub(crate) fn picks_inputs(cutter: Cutter, section: Section) -> bool {
    let cells: u128 = needs::capture_windows(cutter, section).map(|window| window.cells(cutter)).sum();
    cells > WHOLE_SECTIONS * cutter.section_cells()
}

/// The most cells that it copies, worked out without listing a placement.
pub(crate) fn most_picked_cells(cutter: Cutter, section: Section) -> u128 {
    let rules = cutter.variant.rules();
    let armies = [section.slice.mover, section.slice.foe];
    let [own_men, foe_men] = armies.map(|army| u64::from(army.men));
    let [own_sets, foe_sets] = [0, 1].map(|side| {
        let index = ArmyIndex::of(cutter.variant, armies[side]);
        let lanes = &cutter.lanes(section)[side];
        index.men_sets_before(lanes.end) - index.men_sets_before(lanes.start)
    });
    // Whole words are copied.
    let lanes = |army, men_sets: u64| {
        men_sets * 64 * (ArmyIndex::of(cutter.variant, army).lanes_per_men().div_ceil(64) + 1)
    };
    let mut cells = 0;
    for left in needs::of_captures(cutter, section) {
        let jumps = (armies[1].pieces() - left.army.pieces()) as u64;
        let landings = match (rules.board.has_straight_lines(), rules.men_capture_backwards) {
            (true, _) => rules.board.squares() as u64,
            (false, true) => (jumps + 1).pow(2),
            (false, false) => jumps + 1,
        };
        let choices =
            (0..u64::from(left.army.men)).fold(1, |ways, kept| ways * (foe_men - kept) / (kept + 1));
        for (window, outcomes) in left.destinations.iter().zip([1 + own_men * landings, own_men]) {
            let Some(window) = window else { continue };
            let [columns, rows] = window.lanes(cutter).map(|lanes| lanes.end - lanes.start);
            let rows = rows.min(lanes(window.slice.foe, own_sets * outcomes));
            let columns = if picks_columns(cutter, armies[1]) {
                columns.min(lanes(left.army, foe_sets * choices))
            } else {
                columns
            };
            cells += u128::from(rows) * u128::from(columns);
        }
    }
    cells
}

/// With runs, the walk also looks at columns that no capture leads to.
fn picks_columns(cutter: Cutter, foe: Army) -> bool {
    !ArmyIndex::of(cutter.variant, foe).has_runs()
}

/// The sets of men of a section.
pub(super) struct Reach {
    cutter: Cutter,
    armies: [Army; 2],
    own_sets: Vec<SquareSet>,
    /// By the number of men that are taken: what is left of the foe's.
    foe_sets: Vec<Vec<SquareSet>>,
}

impl Reach {
    pub fn new(cutter: Cutter, own: &Axis, foe: &Axis) -> Self {
        let mut foe_sets = vec![men_sets(foe)];
        for taken in 0..foe.index.army().men.into() {
            let fewer = |&men: &SquareSet| men.iter().map(move |man| men.without(man));
            let mut left: Vec<SquareSet> = foe_sets[taken].iter().flat_map(fewer).collect();
            left.sort_unstable_by_key(|men| men.0);
            left.dedup();
            foe_sets.push(left);
        }
        Self { cutter, armies: [own, foe].map(|axis| axis.index.army()), own_sets: men_sets(own), foe_sets }
    }

    /// For the columns of `window` and for its rows: whether each word is reached.
    pub fn words(&self, window: &Window) -> [Vec<bool>; 2] {
        let [own, foe] = self.armies;
        let [mut columns, mut rows] = [(window.slice.mover, 0), (window.slice.foe, 1)]
            .map(|(army, side)| Marks::new(self.cutter, army, window.lanes(self.cutter)[side].clone()));
        self.foe_sets[usize::from(foe.men - window.slice.mover.men)]
            .iter()
            .for_each(|&men| columns.mark(men));
        if !picks_columns(self.cutter, foe) {
            columns.words.fill(true);
        }

        let rules = self.cutter.variant.rules();
        let top_row = rules.board.top_row();
        let jumps = foe.pieces() - window.slice.mover.pieces();
        let routes: Vec<_> = rules.board.all().iter().map(|from| landings(rules, from, jumps)).collect();
        for &men in &self.own_sets {
            if window.slice.foe != own {
                let crowns = |man: &Square| !(routes[man.index()].on_the_way & top_row).is_empty();
                men.iter().filter(crowns).for_each(|man| rows.mark(men.without(man)));
                continue;
            }
            rows.mark(men);
            for man in men {
                (routes[man.index()].last - men - top_row)
                    .iter()
                    .for_each(|to| rows.mark(men.without(man).with(to)));
            }
        }
        [columns.words, rows.words]
    }
}

fn men_sets(axis: &Axis) -> Vec<SquareSet> {
    let used = axis.placements.iter().filter(|placement| !placement.pieces().is_empty());
    let mut sets: Vec<SquareSet> = used.map(|placement| placement.men).collect();
    sets.dedup();
    sets
}

/// Where a man can land on an empty board.
struct Landings {
    last: SquareSet,
    /// After any of its jumps.
    on_the_way: SquareSet,
}

fn landings(rules: &Rules, from: Square, jumps: usize) -> Landings {
    let mut found = Landings { last: SquareSet::of(from), on_the_way: SquareSet::EMPTY };
    let jump = |at| {
        ones(ways(rules, Kind::Man).into())
            .filter_map(move |way| rules.board.ray_along(at, Heading::ALL[way]).get(1))
    };
    for _ in 0..jumps {
        found.last = found.last.iter().flat_map(jump).copied().collect();
        found.on_the_way |= found.last;
    }
    found
}

/// Some words of an army's lanes.
struct Marks {
    index: &'static ArmyIndex,
    lanes: Range<u64>,
    words: Vec<bool>,
}

impl Marks {
    fn new(cutter: Cutter, army: Army, lanes: Range<u64>) -> Self {
        let words = vec![false; ((lanes.end - lanes.start) / 64) as usize];
        Self { index: ArmyIndex::of(cutter.variant, army), lanes, words }
    }

    /// Marks all lanes under these `men`, if they are among its own.
    fn mark(&mut self, men: SquareSet) {
        let (_, first) = self.index.locate_men(men);
        if self.lanes.contains(&first) {
            let first = (first - self.lanes.start) as usize;
            self.words[first / 64..(first + self.index.lanes_per_men() as usize).div_ceil(64)].fill(true);
        }
    }
}
