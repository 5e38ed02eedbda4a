//! Putting a file together.

use super::block_index::Extent;
use super::checksum::Seal;
use super::header::{MAGIC, PREFIX_BYTES, identity};
use super::numbered_blocks::BLOCKS_PER_ANCHOR;
use super::{Metric, Summary};
use crate::codec::patches::PATCH_CELLS;
use crate::codec::{Coded, Coding};
use crate::index::{Cutter, Unit};
use crate::matrix::Cpu;

/// A section that is ready to be written.
#[derive(Debug)]
pub(crate) struct NewSection {
    pub summary: Summary,
    pub coded: Coded,
}

/// The bytes of a file. `sections` are the results of each side, then the distances of each, as `metric` has. Their
/// codings must be of one version.
pub(crate) fn assemble(cutter: Cutter, unit: Unit, metric: Metric, sections: &[NewSection]) -> Vec<u8> {
    let version = sections[0].coded.coding.version();
    let mut file = MAGIC.to_vec();
    file.extend(version.to_le_bytes());
    file.resize(PREFIX_BYTES, 0);
    file.push(cutter.variant.of_tables().rules().game_type);
    file.extend(identity(cutter, unit, metric));
    if version > 1 {
        let payloads = sections.iter().map(|section| section.coded.blocks.payloads());
        file.extend(payloads.fold(0, crc32c::crc32c_append).to_le_bytes());
    }
    for section in sections {
        push_entry(&mut file, section);
    }
    let length = u32::try_from(file.len()).expect("a section that fits in memory has an index under 4 GB");
    let checksum = crc32fast::hash(&file[PREFIX_BYTES..]);
    file[12..16].copy_from_slice(&length.to_le_bytes());
    file[16..20].copy_from_slice(&checksum.to_le_bytes());
    for (entry, NewSection { coded, .. }) in sections.iter().enumerate() {
        let seal = Seal::new(version, checksum, entry);
        if coded.coding == Coding::Spans {
            push_placed_blocks(&mut file, coded, seal);
        } else {
            push_numbered_blocks(&mut file, coded, seal);
        }
    }
    file
}

fn push_entry(file: &mut Vec<u8>, NewSection { summary, coded }: &NewSection) {
    file.extend([coded.coding as u8, coded.order as u8, coded.block_bits]);
    if coded.coding.version() > 1 {
        file.push(coded.left_out as u8);
    }
    push_number(file, summary.positions);
    for tally in [&summary.wins, &summary.losses] {
        let counts = [tally.count, tally.histogram.len() as u64];
        for &number in counts.iter().chain(&tally.histogram).chain(&tally.longest) {
            push_number(file, number);
        }
    }
    push_number(file, coded.shared.len() as u64);
    file.extend_from_slice(&coded.shared);
    push_number(file, coded.blocks.len() as u64);
    if coded.coding == Coding::Spans {
        file.push(coded.map.numbering as u8);
        file.extend(crc32c::crc32c(&placed_index(coded)).to_le_bytes());
    } else {
        push_numbered_index(file, coded);
    }
}

fn push_numbered_index(file: &mut Vec<u8>, coded: &Coded) {
    let mut anchors = Vec::new();
    let mut ends = Vec::new();
    let mut anchor: u64 = 0;
    let mut total = 0;
    for (number, (payload, uniform)) in coded.blocks.iter().enumerate() {
        if number.is_multiple_of(BLOCKS_PER_ANCHOR) {
            anchor = total;
            anchors.extend(anchor.to_le_bytes());
        }
        total += if payload.is_empty() { 0 } else { payload.len() as u64 + 4 };
        let end = u32::try_from((total - anchor) << 2).expect("a block's payload is under 1 MB");
        ends.extend((end | uniform.map_or(0, |outcome| outcome as u32 + 1)).to_le_bytes());
    }
    push_number(file, total);
    file.extend(anchors);
    file.extend(ends);
}

fn push_numbered_blocks(file: &mut Vec<u8>, coded: &Coded, seal: Seal) {
    for (number, (payload, _)) in
        coded.blocks.iter().enumerate().filter(|(_, (payload, _))| !payload.is_empty())
    {
        file.extend_from_slice(payload);
        file.extend(seal.of_numbered(number, payload).to_le_bytes());
    }
}

/// The turned bits, the directory and the starts.
fn placed_index(coded: &Coded) -> Vec<u8> {
    let starts = &coded.map.starts;
    let cells = starts[coded.blocks.len()];
    let block_with = |cell: u64| starts.partition_point(|&start| start <= cell) as u32 - 1;
    let first_cells = (0..cells).step_by(1 << coded.block_bits).chain([cells - 1]);
    let mut index: Vec<u8> =
        coded.map.turned.iter().chain([&0]).flat_map(|word| word.to_le_bytes()).collect();
    index.extend(first_cells.flat_map(|cell| block_with(cell).to_le_bytes()));
    index.extend(starts.iter().flat_map(|&start| (start as u32).to_le_bytes()));
    index
}

fn push_placed_blocks(file: &mut Vec<u8>, coded: &Coded, seal: Seal) {
    let cells = coded.map.starts[coded.blocks.len()];
    let extent =
        Extent::new(file.len(), cells, coded.block_bits, coded.blocks.len()).expect("it fits in memory");
    file.reserve_exact(extent.end - file.len());
    file.resize(extent.turned_at, 0);
    file.extend(placed_index(coded));
    file.resize(extent.blocks_at, 0);
    let turned_word = |word: u64| u128::from(coded.map.turned.get(word as usize).copied().unwrap_or(0));
    let cpu = Cpu::detect();
    cpu.run(
        #[inline(always)]
        || {
            for ((payload, _), cells) in coded.blocks.iter().zip(coded.map.starts.windows(2)) {
                let patch = cells[0] / PATCH_CELLS;
                let turned = (turned_word(patch / 64 + 1) << 64 | turned_word(patch / 64)) >> (patch % 64);
                let payload = payload.try_into().expect("these payloads all have one size");
                let checksum = seal.of_placed(cpu, [cells[0], cells[1], turned as u64], payload);
                file.extend_from_slice(payload);
                file.extend(checksum.to_le_bytes());
            }
        },
    );
}

fn push_number(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}
