//! Choosing the side to move that the compact layout leaves out of each balance: the one that takes more bytes as runs.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::codec::model::StoredCells;
use crate::index::Balance;
use crate::store::{Directory, Metric, StoredSection, TableError, UnitFile};

/// Balances of up to this many pieces keep both sides to move. They are tiny, and most searches end in them.
const WHOLE_PIECES: usize = 3;

enum Choice {
    Made(Option<usize>),
    /// The bytes of each side in the units that have been weighed.
    Open([AtomicU64; 2]),
}

/// The choices for some balances.
#[derive(Default)]
pub(super) struct Sides(BTreeMap<Balance, Choice>);

impl Sides {
    /// Adds a `balance`, which must be complete.
    pub fn insert(&mut self, directory: &Directory, balance: Balance) -> Result<(), TableError> {
        self.0.insert(balance, first_choice(directory, balance)?);
        Ok(())
    }

    /// Whether each unit of `balance` has to be [weighed](Sides::weigh) before the choice is asked for.
    pub fn is_open(&self, balance: Balance) -> bool {
        matches!(self.0.get(&balance), Some(Choice::Open(_)))
    }

    /// Adds the `bytes` that one `side` of a unit takes as runs.
    pub fn weigh(&self, balance: Balance, side: usize, bytes: u64) {
        if let Choice::Open(sums) = &self.0[&balance] {
            sums[side].fetch_add(bytes, Ordering::Relaxed);
        }
    }

    /// The side that the units of `balance` leave out where they have two.
    pub fn left_out(&self, balance: Balance) -> Option<usize> {
        match &self.0[&balance] {
            Choice::Made(side) => *side,
            Choice::Open(sums) => {
                let [first, second] = sums.each_ref().map(|sum| sum.load(Ordering::Relaxed));
                Some(usize::from(second >= first))
            }
        }
    }
}

fn first_choice(directory: &Directory, balance: Balance) -> Result<Choice, TableError> {
    if balance.pieces() <= WHOLE_PIECES {
        return Ok(Choice::Made(None));
    }
    // Between equal armies the mover's men must be the earlier ones, so that its moves lead to stored cells.
    if balance.slices().count() == 1 {
        return Ok(Choice::Made(Some(0)));
    }
    // A repack that was stopped has chosen already.
    for unit in directory.cutter.units(balance) {
        if let Some(side) = UnitFile::open(directory, unit, Metric::Wld)?.results.iter().position(is_left_out)
        {
            return Ok(Choice::Made(Some(side)));
        }
    }
    Ok(Choice::Open(Default::default()))
}

pub(super) fn is_left_out(stored: &StoredSection) -> bool {
    stored.outline.is_some_and(|outline| outline.stored_cells == StoredCells::Nothing)
}
