//! A directory that is short enough to stay in the processor's cache, and tells roughly where a block is.

/// A *leg* lies between two milestones. More of them guess better, but are less often in the cache.
const LEGS: usize = 32;

#[derive(Debug)]
pub(super) struct Milestones {
    /// They are 2 to this power cells apart.
    cell_bits: u32,
    /// The block at each.
    blocks: [u32; LEGS + 1],
}

impl Milestones {
    /// For a section of so many `cells`.
    pub fn new(cells: u64, block_of: impl Fn(u64) -> u32) -> Self {
        let cell_bits = cells.div_ceil(LEGS as u64).next_power_of_two().ilog2();
        let mut blocks =
            std::array::from_fn(|number| block_of((cells - 1).min((number as u64) << cell_bits)));
        // A damaged directory may be out of order.
        blocks.sort_unstable();
        Self { cell_bits, blocks }
    }

    /// The block that `cell` would be in if blocks were evenly spread between milestones.
    #[inline(always)]
    pub fn guess(&self, cell: u64) -> usize {
        let leg = (cell >> self.cell_bits) as usize % LEGS;
        let [first, last] = [self.blocks[leg], self.blocks[leg + 1]].map(u64::from);
        let cells_before = cell % (1 << self.cell_bits);
        (first + ((last - first).wrapping_mul(cells_before) >> self.cell_bits)) as usize
    }
}
