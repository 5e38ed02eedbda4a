//! Cells of a patch, as they are listed from its rows.

/// A cell of a patch with two marks. From the lowest bit up: its column, the marks, and its row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Listed(u16);

impl Listed {
    #[inline(always)]
    pub fn new(row: usize, column: u32, marks: u64) -> Self {
        Self((row as u16) << 8 | (marks as u16) << 6 | column as u16)
    }

    /// The cell with this [`Listed::place`], and no mark.
    #[inline(always)]
    pub fn at(place: u16) -> Self {
        Self::new((place / 64).into(), (place % 64).into(), 0)
    }

    /// Its number in the patch, row by row.
    #[inline(always)]
    pub fn place(self) -> u16 {
        self.0 >> 8 << 6 | self.0 & 63
    }

    #[inline(always)]
    pub fn marks(self) -> u8 {
        self.0 as u8 >> 6
    }
}
