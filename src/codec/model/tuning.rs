//! How fast the blocks of a section learn.

use crate::tactics::lanes::Lanes;

/// Columns have corrections of their own if there are at most this many, since a block then spans several rows.
pub(super) const REMEMBERED_COLUMNS: usize = 4096;

/// The numbers that scale a section's weights and corrections. Rates are in 256ths of a bit for a whole error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Tuning {
    /// What a weight of 1 is worth, in 4096ths of a bit.
    pub step: u16,
    /// For the foe's first piece, its second, and each of the others.
    pub piece_rates: [u16; 3],
    /// For the first four situations, which are the calmest, and for the others.
    pub situation_rates: [u16; 2],
    pub column_rate: u16,
    /// For the next cell alone.
    pub next_rate: u16,
    /// For all later cells.
    pub trend_rate: u16,
    /// Each lesson takes away 2 to the power minus this of the trend.
    pub trend_fade: u16,
}

impl Tuning {
    /// With 0 for the rates that a section with these `columns` has no use for.
    pub fn heeded(mut self, columns: &Lanes) -> Self {
        self.piece_rates.iter_mut().skip(columns.army.pieces()).for_each(|rate| *rate = 0);
        if columns.count() > REMEMBERED_COLUMNS {
            self.column_rate = 0;
        }
        self
    }
}
