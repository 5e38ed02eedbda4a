//! Writing files that no build would, under valid checksums.

use super::{Block, Directory, Metric, NewSection, StoredSection, UnitFile, assemble};
use crate::codec::patches::PATCH_CELLS;
use crate::codec::spans::Payload;
use crate::codec::{Blocks, Coded, Coding};
use crate::index::Unit;

/// Writes a file again, after `change` has had its sections.
pub(crate) fn forge(
    directory: &Directory,
    unit: Unit,
    metric: Metric,
    change: impl FnOnce(&mut [NewSection]),
) {
    let mut sections = sections_of(directory, unit, metric);
    change(&mut sections);
    std::fs::write(directory.file(unit, metric), assemble(directory.cutter, unit, metric, &sections))
        .unwrap();
}

/// The sections of a file, as they were before it was written.
pub(crate) fn sections_of(directory: &Directory, unit: Unit, metric: Metric) -> Vec<NewSection> {
    let copy = |stored: &StoredSection| NewSection { summary: stored.summary.clone(), coded: coded(stored) };
    UnitFile::open(directory, unit, metric).unwrap().sections().map(copy).collect()
}

fn coded(stored: &StoredSection) -> Coded {
    let shared = stored.shared().unwrap();
    let mut coded = Coded::new(stored.coding, stored.order, stored.block_bits, shared, Blocks::default());
    coded.left_out = stored.left_out;
    if stored.coding != Coding::Spans {
        for block in 0..stored.block_count() {
            match stored.block(block).unwrap() {
                Block::Uniform(outcome) => coded.blocks.push_uniform(outcome),
                Block::Coded(payload) => coded.blocks.push(&payload),
            }
        }
        return coded;
    }
    let cells: u64 = stored.shape().iter().product();
    coded.map.numbering = stored.numbering;
    coded.map.starts = vec![0];
    coded.map.turned = vec![0; (cells / PATCH_CELLS).div_ceil(64) as usize];
    while let Some(&start) = coded.map.starts.last().filter(|&&start| start < cells) {
        let mut payload = Payload::BLANK;
        let block = stored.block_with(start, &mut payload).unwrap();
        coded.blocks.push(payload.bytes());
        coded.map.starts.push(block.cells.end);
        for patch in start / PATCH_CELLS..block.cells.end.div_ceil(PATCH_CELLS) {
            coded.map.turned[patch as usize / 64] |= u64::from(block.is_turned(patch)) << (patch % 64);
        }
    }
    coded
}
