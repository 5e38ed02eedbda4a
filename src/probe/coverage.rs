//! What is built, and which positions that covers.

use bitvec::bitvec;
use bitvec::vec::BitVec;

use super::Tables;
#[cfg(feature = "build")]
use crate::game::Position;
use crate::game::Variant;
use crate::index::{Army, Balance, MAX_PIECES, Slice};
use crate::store::{Metric, TableError};

impl Tables {
    /// Each balance and metric that has all its files, in order. This lists the directory.
    pub fn built(&self) -> Result<Vec<(Balance, Metric)>, TableError> {
        self.directory().complete()
    }

    /// The most pieces for which every balance has `metric`; 0 if none does. This lists the directory.
    pub fn complete_pieces(&self, metric: Metric) -> Result<usize, TableError> {
        Ok(self.coverage(metric)?.complete_pieces())
    }

    /// What `metric` covers now. This lists the directory.
    pub(crate) fn coverage(&self, metric: Metric) -> Result<Coverage, TableError> {
        Ok(Coverage::new(self.variant(), &self.built()?, metric))
    }
}

/// The balances that had one metric when the directory was listed.
///
/// A probe of a table that is not built looks on the disk each time, so a search asks this first.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "build"), expect(dead_code, reason = "only searches ask what is covered"))]
pub(crate) struct Coverage {
    variant: Variant,
    /// In order.
    balances: Vec<Balance>,
    /// Whether each slice is among those, by its [`place`].
    slices: BitVec,
    complete_pieces: usize,
    most_pieces: usize,
}

/// The size of a set, as `build` is told it: every balance of up to `pieces` pieces with up to `per_side` a side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Extent {
    pub pieces: usize,
    pub per_side: usize,
}

impl Coverage {
    /// The share of `metric` in `built`, which is as [`Tables::built`] gives it.
    pub fn new(variant: Variant, built: &[(Balance, Metric)], metric: Metric) -> Self {
        let balances: Vec<Balance> =
            built.iter().filter(|&&(_, other)| other == metric).map(|&(balance, _)| balance).collect();
        let mut slices = bitvec![0; Army::SLOTS * Army::SLOTS];
        for slice in balances.iter().flat_map(|balance| balance.slices()) {
            slices.set(place(slice), true);
        }
        let mut coverage = Self {
            variant,
            slices,
            most_pieces: balances.last().map_or(0, |largest| largest.pieces()),
            complete_pieces: 0,
            balances,
        };
        let complete = (2..=MAX_PIECES).take_while(|&pieces| coverage.has_all(pieces, pieces));
        coverage.complete_pieces = complete.last().unwrap_or(0);
        coverage
    }

    /// The slices that are built, in the order of their balances.
    #[cfg(feature = "build")]
    pub fn slices(&self) -> impl Iterator<Item = Slice> {
        self.balances.iter().flat_map(|balance| balance.slices())
    }

    /// The most pieces for which every balance is built; 0 if none is.
    pub fn complete_pieces(&self) -> usize {
        self.complete_pieces
    }

    /// Whether the table of `position` is built. If a side has no piece there is no table, and no telling.
    #[cfg(feature = "build")]
    #[inline]
    pub fn has(&self, position: &Position) -> bool {
        let pieces = position.occupied().len();
        let is_built = |slice: Slice| slice.balance().is_some() && self.slices[place(slice)];
        pieces <= self.complete_pieces || pieces <= self.most_pieces && is_built(Slice::of(position))
    }

    /// The most pieces, up to `most_pieces`, whose even splits are built, and then the most a side.
    /// Both are 0 in an empty set.
    pub fn extent(&self, most_pieces: usize) -> Extent {
        let has_even_splits = |&pieces: &usize| self.has_all(pieces, pieces.div_ceil(2));
        let pieces = (2..=most_pieces.min(MAX_PIECES)).take_while(has_even_splits).last().unwrap_or(0);
        let per_side = (1..pieces).rfind(|&per_side| self.has_all(pieces, per_side)).unwrap_or(0);
        Extent { pieces, per_side }
    }

    fn has_all(&self, pieces: usize, per_side: usize) -> bool {
        Balance::stored_up_to(self.variant, pieces, per_side)
            .iter()
            .all(|balance| self.balances.binary_search(balance).is_ok())
    }
}

/// Of a slice that may be built.
#[inline]
fn place(slice: Slice) -> usize {
    slice.mover.slot() * Army::SLOTS + slice.foe.slot()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn results(balances: Vec<Balance>) -> Coverage {
        let built: Vec<_> = balances.into_iter().map(|balance| (balance, Metric::Wld)).collect();
        assert_eq!(Coverage::new(Variant::English, &built, Metric::Dtw).slices().count(), 0);
        Coverage::new(Variant::English, &built, Metric::Wld)
    }

    #[test]
    fn a_set_with_a_limit_per_side_covers_its_even_splits() {
        let coverage = results(Balance::up_to(6, 3));
        assert_eq!(coverage.complete_pieces(), 4);
        assert_eq!(coverage.extent(MAX_PIECES), Extent { pieces: 6, per_side: 3 });
        assert_eq!(coverage.extent(3), Extent { pieces: 3, per_side: 2 });
        let has = |fen| coverage.has(&Position::from_fen(fen, Variant::English).unwrap());
        assert!(has("W:W21,22,23:B1,2,K3") && has("B:W21:B1,2,3"));
        assert!(!has("W:W21,22,23,24:B1") && !has("W:W21,22,23,24:B1,2,3"));
    }

    #[test]
    fn one_missing_balance_ends_what_is_complete() {
        let mut balances = Balance::up_to(4, 4);
        balances.retain(|balance| balance.to_string() != "2Mv1K");
        assert_eq!(results(balances).complete_pieces(), 2);
        assert_eq!(results(Vec::new()).extent(MAX_PIECES), Extent { pieces: 0, per_side: 0 });
    }
}
