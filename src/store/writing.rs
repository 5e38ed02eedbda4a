//! Putting a file together.

use rayon::prelude::*;

use super::block_index::Extent;
use super::checksum::Seal;
use super::header::{MAGIC, PREFIX_BYTES, identity};
use super::numbered_blocks::BLOCKS_PER_ANCHOR;
use super::{Metric, Summary};
use crate::codec::patches::PATCH_CELLS;
use crate::codec::spans::{BLOCK_BYTES, PAYLOAD_BYTES};
use crate::codec::{Coded, Coding};
use crate::index::{Cutter, Unit};
use crate::matrix::Cpu;

/// Threads share out about this much of a file at a time.
const SHARE_BYTES: usize = 1 << 20;
const CHECKSUM_BYTES: usize = 4;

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
    let (header, checksum) = header(cutter, unit, metric, sections);
    let end = sections.iter().fold(header.len(), |start, section| end_of(&section.coded, start));
    let mut file = vec![0; end];
    file[..header.len()].copy_from_slice(&header);
    let mut start = header.len();
    for (entry, NewSection { coded, .. }) in sections.iter().enumerate() {
        let seal = Seal::new(version, checksum, entry);
        if coded.coding == Coding::Spans {
            write_placed_blocks(&mut file, extent(coded, start), coded, seal);
        } else {
            write_numbered_blocks(&mut file[start..], coded, seal);
        }
        start = end_of(coded, start);
    }
    file
}

/// All that comes before the blocks, and its checksum.
fn header(cutter: Cutter, unit: Unit, metric: Metric, sections: &[NewSection]) -> (Vec<u8>, u32) {
    let version = sections[0].coded.coding.version();
    let mut header = MAGIC.to_vec();
    header.extend(version.to_le_bytes());
    header.resize(PREFIX_BYTES, 0);
    header.push(cutter.variant.of_tables().rules().game_type);
    header.extend(identity(cutter, unit, metric));
    if version > 1 {
        header.extend(checksum_of_payloads(sections).to_le_bytes());
    }
    for section in sections {
        push_entry(&mut header, section);
    }
    let length = u32::try_from(header.len()).expect("a section that fits in memory has an index under 4 GB");
    let checksum = crc32fast::hash(&header[PREFIX_BYTES..]);
    header[12..16].copy_from_slice(&length.to_le_bytes());
    header[16..20].copy_from_slice(&checksum.to_le_bytes());
    (header, checksum)
}

fn checksum_of_payloads(sections: &[NewSection]) -> u32 {
    let shares =
        sections.par_iter().flat_map(|section| section.coded.blocks.payloads().par_chunks(4 * SHARE_BYTES));
    let checksums = shares.map(|bytes| (crc32c::crc32c(bytes), bytes.len()));
    let joined = checksums.reduce_with(|(first, before), (second, after)| {
        (crc32c::crc32c_combine(first, second, after), before + after)
    });
    joined.map_or(0, |(checksum, _)| checksum)
}

/// Where the bytes of a section end, if they `start` there.
fn end_of(coded: &Coded, start: usize) -> usize {
    if coded.coding == Coding::Spans {
        return extent(coded, start).end;
    }
    start + coded.blocks.payloads().len() + CHECKSUM_BYTES * coded.blocks.with_payloads().count()
}

fn extent(coded: &Coded, start: usize) -> Extent {
    let cells = coded.map.starts[coded.blocks.len()];
    Extent::new(start, cells, coded.block_bits, coded.blocks.len()).expect("it fits in memory")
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
        total += if payload.is_empty() { 0 } else { (payload.len() + CHECKSUM_BYTES) as u64 };
        let end = u32::try_from((total - anchor) << 2).expect("a block's payload is under 1 MB");
        ends.extend((end | uniform.map_or(0, |outcome| outcome as u32 + 1)).to_le_bytes());
    }
    push_number(file, total);
    file.extend(anchors);
    file.extend(ends);
}

fn write_numbered_blocks(mut out: &mut [u8], coded: &Coded, seal: Seal) {
    let mut blocks = Vec::new();
    for (number, payload) in coded.blocks.with_payloads() {
        let room = out.split_off_mut(..payload.len() + CHECKSUM_BYTES).expect("the file is made to fit");
        blocks.push((number, payload, room));
    }
    blocks.into_par_iter().with_min_len(1024).for_each(|(number, payload, room)| {
        fill(room, payload, seal.of_numbered(number, payload));
    });
}

#[inline(always)]
fn fill(block: &mut [u8], payload: &[u8], checksum: u32) {
    let (start, end) = block.split_at_mut(payload.len());
    start.copy_from_slice(payload);
    end.copy_from_slice(&checksum.to_le_bytes());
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

fn write_placed_blocks(file: &mut [u8], extent: Extent, coded: &Coded, seal: Seal) {
    const SHARE_BLOCKS: usize = SHARE_BYTES / BLOCK_BYTES;
    let index = placed_index(coded);
    file[extent.turned_at..][..index.len()].copy_from_slice(&index);
    let turned_word = |word: u64| u128::from(coded.map.turned.get(word as usize).copied().unwrap_or(0));
    let cpu = Cpu::detect();
    let payloads = coded.blocks.payloads().as_chunks::<PAYLOAD_BYTES>().0;
    let blocks = file[extent.blocks_at..extent.end].as_chunks_mut::<BLOCK_BYTES>().0;
    blocks.par_chunks_mut(SHARE_BLOCKS).enumerate().for_each(|(share, blocks)| {
        cpu.run(
            #[inline(always)]
            || {
                for (number, block) in (share * SHARE_BLOCKS..).zip(blocks) {
                    let [start, end] = [coded.map.starts[number], coded.map.starts[number + 1]];
                    let patch = start / PATCH_CELLS;
                    let turned =
                        (turned_word(patch / 64 + 1) << 64 | turned_word(patch / 64)) >> (patch % 64);
                    let payload = &payloads[number];
                    fill(block, payload, seal.of_placed(cpu, [start, end, turned as u64], payload));
                }
            },
        );
    });
}

fn push_number(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}
