//! A *lead* is a square and a way. It names a step or a jump, by its first square or by its last.

use super::squares::{SQUARES, WAYS};

/// The number of leads.
pub(super) const LEADS: usize = WAYS.len() * SQUARES;

#[inline(always)]
pub(super) fn lead(square: u32, way: usize) -> usize {
    SQUARES * way + square.trailing_zeros() as usize
}

/// The reverse of [`lead`].
#[inline(always)]
pub(super) fn lead_parts(lead: usize) -> (u32, usize) {
    (1 << (lead % SQUARES), lead / SQUARES % WAYS.len())
}

/// A set of leads.
#[derive(Clone, Copy)]
pub(super) struct Leads(u128);

impl Leads {
    /// From the `squares` of each way.
    #[inline(always)]
    pub fn new(mut squares: impl FnMut(usize) -> u32) -> Self {
        Self(WAYS.iter().fold(0, |leads, &way| leads | u128::from(squares(way)) << (SQUARES * way)))
    }

    #[inline(always)]
    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// Those that are `among` these, and the rest.
    #[inline(always)]
    pub fn split(self, among: Self) -> [Self; 2] {
        [Self(self.0 & among.0), Self(self.0 & !among.0)]
    }

    /// Takes the first out.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<usize> {
        let lead = (self.0 != 0).then(|| self.0.trailing_zeros() as usize % LEADS)?;
        self.0 &= self.0 - 1;
        Some(lead)
    }

    #[inline(always)]
    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(
            #[inline(always)]
            move || self.pop(),
        )
    }
}
