//! The lanes of smaller tables that the captures of a section can really reach, which follow from the men that it has.

use std::ops::Range;

use bitvec::vec::BitVec;

use super::jumps::ways;
use crate::game::{Crowning, Heading, Kind, Rules, Square, SquareSet};
use crate::index::{Army, ArmyIndex, Crownings, Cutter, Placement, Section};
use crate::matrix::ones;
use crate::solver::axis::Axis;
use crate::solver::needs::{self, Window};

/// At least the [`Reach::cells`] of so many of the mover's sets of men, worked out without listing a placement.
pub(super) fn most_reached_cells(cutter: Cutter, section: Section, own_sets: u64) -> u128 {
    let rules = cutter.variant.rules();
    let armies = [section.slice.mover, section.slice.foe];
    let [own_men, foe_men] = armies.map(|army| u64::from(army.men));
    let foe_sets = cutter.cuts(section.slice)[1].men_sets(section.foe_part);
    let lanes_per_men = |army| ArmyIndex::of(cutter.variant, army).lanes_per_men();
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
            let rows_per_men = crownings(cutter, section, window)
                .map_or_else(|| lanes_per_men(window.slice.foe), |crownings| crownings.king_sets);
            let rows = rows.min(own_sets * outcomes * rows_per_men);
            let columns = if picks_columns(cutter, armies[1]) {
                // Whole words are copied.
                let of_men = foe_sets * choices * 64 * (lanes_per_men(left.army).div_ceil(64) + 1);
                let of_tempos = ArmyIndex::of(cutter.variant, left.army).lanes_of(&left.segments);
                of_men.min(of_tempos.end - of_tempos.start)
            } else {
                columns
            };
            cells += u128::from(rows) * u128::from(columns);
        }
    }
    cells
}

/// If the captures that lead into `window` crown a man, and leave it on the top row.
fn crownings(cutter: Cutter, section: Section, window: &Window) -> Option<Crownings> {
    let stays = cutter.variant.rules().crowning != Crowning::AtOnce;
    (stays && window.slice.foe != section.slice.mover)
        .then(|| Crownings::new(cutter.variant, window.slice.foe))
}

/// With runs, the walk also looks at columns that no capture leads to.
fn picks_columns(cutter: Cutter, foe: Army) -> bool {
    !ArmyIndex::of(cutter.variant, foe).has_runs()
}

/// The sets of men of some rows of a section, and of all its columns.
pub(super) struct Reach {
    cutter: Cutter,
    section: Section,
    own_sets: Vec<SquareSet>,
    /// By the number of men that are taken: what is left of the foe's.
    foe_sets: Vec<Vec<SquareSet>>,
}

impl Reach {
    pub fn new(cutter: Cutter, section: Section, own: &[Placement], foe: &Axis) -> Self {
        let mut foe_sets = vec![men_sets(&foe.placements)];
        for taken in 0..foe.index.army().men.into() {
            let fewer = |&men: &SquareSet| men.iter().map(move |man| men.without(man));
            let mut left: Vec<SquareSet> = foe_sets[taken].iter().flat_map(fewer).collect();
            left.sort_unstable_by_key(|men| men.0);
            left.dedup();
            foe_sets.push(left);
        }
        Self { cutter, section, own_sets: men_sets(own), foe_sets }
    }

    /// The mover's.
    pub fn men_sets(&self) -> u64 {
        self.own_sets.len() as u64
    }

    /// The cells that are picked from all windows.
    pub fn cells(&self) -> u128 {
        let cells = |window| {
            let [columns, rows] = self.lanes(&window);
            let words = columns.as_raw_slice().iter().filter(|&&lanes| lanes != 0).count();
            (64 * words * rows.count_ones()) as u128
        };
        needs::capture_windows(self.cutter, self.section).map(cells).sum()
    }

    /// For the columns of `window` and for its rows: whether each lane is reached.
    pub fn lanes(&self, window: &Window) -> [BitVec<u64>; 2] {
        let [own, foe] = [self.section.slice.mover, self.section.slice.foe];
        let [mut columns, mut rows] = [(window.slice.mover, 0), (window.slice.foe, 1)]
            .map(|(army, side)| Marks::new(self.cutter, army, window.lanes(self.cutter)[side].clone()));
        self.foe_sets[usize::from(foe.men - window.slice.mover.men)]
            .iter()
            .for_each(|&men| columns.mark(men));
        if !picks_columns(self.cutter, foe) {
            columns.marked.fill(true);
        }

        if let Some(crownings) = crownings(self.cutter, self.section, window) {
            rows.ranks = crownings.ranks();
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
        [columns.marked, rows.marked]
    }
}

fn men_sets(placements: &[Placement]) -> Vec<SquareSet> {
    let used = placements.iter().filter(|placement| !placement.pieces().is_empty());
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

/// Some of an army's lanes.
struct Marks {
    index: &'static ArmyIndex,
    lanes: Range<u64>,
    /// Those that are marked under each set of men, counted from its first.
    ranks: Vec<Range<usize>>,
    marked: BitVec<u64>,
}

impl Marks {
    fn new(cutter: Cutter, army: Army, lanes: Range<u64>) -> Self {
        let marked = BitVec::repeat(false, lanes.clone().count());
        let index = ArmyIndex::of(cutter.variant, army);
        let all = 0..index.lanes_per_men() as usize;
        Self { index, lanes, ranks: vec![all], marked }
    }

    /// Marks the lanes under these `men`, if they are among its own.
    fn mark(&mut self, men: SquareSet) {
        let (_, first) = self.index.locate_men(men);
        if self.lanes.contains(&first) {
            let first = (first - self.lanes.start) as usize;
            self.ranks.iter().for_each(|ranks| self.marked[first..][ranks.clone()].fill(true));
        }
    }
}
