//! Bitboards as narrow as the board allows. A probe of any but the largest board works in 64 bits.

use num_traits::{PrimInt, WrappingSub};

use crate::game::SquareSet;

/// An integer with a bit for each square.
pub(crate) trait Word: PrimInt + WrappingSub {
    const BITS: usize;

    /// It must have room for `set`.
    fn of(set: SquareSet) -> Self;

    /// Its squares after the lowest, if it has any.
    #[inline(always)]
    fn without_lowest(self) -> Self {
        self & self.wrapping_sub(&Self::one())
    }

    /// All bits up to and including its lowest square.
    #[inline(always)]
    fn through_lowest(self) -> Self {
        self ^ self.wrapping_sub(&Self::one())
    }

    #[inline(always)]
    fn has_several(self) -> bool {
        !self.without_lowest().is_zero()
    }

    /// Each of its squares as a set of one, ascending.
    #[inline(always)]
    fn squares(mut self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let rest = (!self.is_zero()).then(|| self.without_lowest())?;
                Some(std::mem::replace(&mut self, rest) ^ rest)
            },
        )
    }

    /// The indices of its squares, ascending.
    #[inline(always)]
    fn indices(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let index = (!self.is_zero()).then(|| self.trailing_zeros() as usize)?;
                self = self.without_lowest();
                Some(index)
            },
        )
    }

    /// How many of its squares have a lower index than `index`.
    #[inline(always)]
    fn count_below(self, index: usize) -> usize {
        (self & ((Self::one() << index) - Self::one())).count_ones() as usize
    }
}

impl Word for u64 {
    const BITS: usize = 64;

    #[inline(always)]
    fn of(set: SquareSet) -> Self {
        set.0 as u64
    }
}

impl Word for u128 {
    const BITS: usize = 128;

    #[inline(always)]
    fn of(set: SquareSet) -> Self {
        set.0
    }

    /// A table is quicker than a shift across two registers.
    #[inline(always)]
    fn count_below(self, index: usize) -> usize {
        static BELOW: [u128; 128] = {
            let mut sets = [0; 128];
            let mut index = 0;
            while index < 128 {
                sets[index] = (1 << index) - 1;
                index += 1;
            }
            sets
        };
        (self & BELOW[index % 128]).count_ones() as usize
    }
}
