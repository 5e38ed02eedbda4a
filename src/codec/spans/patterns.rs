//! The order of the patterns, from the most common on. A pattern is the cells of a span that differ from the background.
//!
//! The order follows from a few costs, in quarters of a bit. They were fitted by maximum likelihood to samples of
//! English 8, International 6 and English 6, and come within 1% of ordering by counts.

use std::sync::LazyLock;

/// Of a run of ones, by its length from 1.
const RUN_COSTS: [u8; 16] = [3, 11, 17, 19, 20, 22, 25, 26, 28, 30, 35, 34, 41, 51, 60, 50];
/// Of the zeros between two such runs, by their number from 1.
const BETWEEN_COSTS: [u8; 14] = [17, 13, 11, 14, 15, 15, 15, 17, 19, 19, 20, 20, 20, 23];
/// Of having any run.
const FIRST_RUN_COST: u8 = 22;
/// By whether the exception directly follows another, whether the pattern is inverted, and the first cell then.
const OPENING_COSTS: [[[u8; 2]; 2]; 2] = [[[0, 0], [14, 2]], [[8, 43], [53, 0]]];
/// By whether the next background differs from the zeros, and the last cell.
const CLOSING_COSTS: [[u8; 2]; 2] = [[2, 0], [10, 0]];

/// What is known of an exception before its pattern. Each has its own order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Setting {
    pub is_adjacent: bool,
    pub switches: bool,
}

impl Setting {
    const COUNT: usize = 4;

    fn numbered(number: usize) -> Self {
        Self { is_adjacent: number / 2 == 1, switches: number % 2 == 1 }
    }

    /// Where its entry for a rank, or for a pattern, lies in a [`Table`].
    #[inline(always)]
    pub fn place(self, entry: u16) -> usize {
        (2 * usize::from(self.is_adjacent) + usize::from(self.switches)) << u16::BITS | usize::from(entry)
    }
}

/// An entry for each setting and each rank, or each pattern.
pub(super) type Table = [u16; Setting::COUNT << u16::BITS];

/// The patterns by rank. The last of each setting has no cell.
pub(super) static PATTERNS: LazyLock<Box<Table>> = LazyLock::new(|| {
    let run_costs = run_costs();
    let mut patterns = Vec::with_capacity(size_of::<Table>() / 2);
    for setting in (0..Setting::COUNT).map(Setting::numbered) {
        let mut by_cost = vec![Vec::new(); 1 << u8::BITS];
        for pattern in 1..=u16::MAX {
            by_cost[usize::from(cost(&run_costs, setting, pattern))].push(pattern);
        }
        by_cost.iter().for_each(|equals| patterns.extend_from_slice(equals));
        patterns.push(0);
    }
    patterns.try_into().expect("each setting has every pattern")
});

/// The ranks by pattern.
#[cfg(feature = "build")]
pub(super) static RANKS: LazyLock<Box<Table>> = LazyLock::new(|| {
    let mut ranks = PATTERNS.clone();
    for (place, &pattern) in PATTERNS.iter().enumerate() {
        ranks[Setting::numbered(place >> u16::BITS).place(pattern)] = place as u16;
    }
    ranks
});

/// For any 16 cells, what their runs of ones and the zeros between those cost. None costs as much as 200.
fn run_costs() -> Vec<u8> {
    let mut costs = vec![0; 1 << u16::BITS];
    for cells in 1..costs.len() {
        let from_run = cells >> cells.trailing_zeros();
        let length = from_run.trailing_ones() as usize;
        let later = from_run >> length;
        let rest = match later {
            0 => FIRST_RUN_COST,
            _ => BETWEEN_COSTS[later.trailing_zeros() as usize - 1] + costs[later],
        };
        costs[cells] = RUN_COSTS[length - 1] + rest;
    }
    costs
}

/// That of `pattern` as it is or inverted, whichever is less.
fn cost(run_costs: &[u8], setting: Setting, pattern: u16) -> u8 {
    let cost_of = |cells: u16, is_inverted: bool| {
        let openings = OPENING_COSTS[usize::from(setting.is_adjacent)][usize::from(is_inverted)];
        let closings = CLOSING_COSTS[usize::from(setting.switches != is_inverted)];
        let edges = openings[usize::from(cells & 1)] + closings[usize::from(cells >> 15)];
        run_costs[usize::from(cells)].saturating_add(edges)
    };
    cost_of(pattern, false).min(cost_of(!pattern, true))
}
