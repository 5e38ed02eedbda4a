//! Reading a result of format 2 in steps, each of which asks for the memory of the next. Other work can fill the waits.

use std::ops::Range;

use super::expanded::Expanded;
use super::mapping::Mapping;
use super::placed_blocks::{PlacedBlocks, Spot};
use super::{Access, Miss};
use crate::codec::patches::patch_of;
use crate::game::Outcome;
use crate::matrix::Cpu;

enum Progress<'a> {
    Expanded(&'a Expanded),
    Started,
    Among(Range<usize>),
    At(Spot),
}

/// The way to one cell.
pub(crate) struct Seek<'a> {
    blocks: &'a PlacedBlocks,
    mapping: &'a Mapping,
    /// Its row and its column.
    at: [u64; 2],
    progress: Progress<'a>,
}

impl<'a> Seek<'a> {
    /// After so many steps, all its memory has been asked for.
    pub const STEPS: usize = 2;

    #[inline(always)]
    pub(super) fn new(
        blocks: &'a PlacedBlocks,
        mapping: &'a Mapping,
        expanded: Option<&'a Expanded>,
        at: [u64; 2],
    ) -> Self {
        let patch = patch_of(at, blocks.columns);
        match expanded {
            Some(expanded) => expanded.prefetch_place(patch),
            None => blocks.prefetch_index(mapping, patch),
        }
        Self { blocks, mapping, at, progress: expanded.map_or(Progress::Started, Progress::Expanded) }
    }

    /// A step that meets a fault gets no further, and [`Seek::finish`] meets it again.
    #[inline(always)]
    pub fn step(&mut self) {
        let Self { blocks, mapping, at, .. } = *self;
        let next = match &self.progress {
            Progress::Expanded(expanded) => return expanded.prefetch_cell(at),
            Progress::Started => {
                blocks.candidates(mapping, patch_of(at, blocks.columns), Access::Disk).map(Progress::Among)
            }
            Progress::Among(candidates) => {
                blocks.spot(mapping, at, candidates.clone(), Access::Disk).map(Progress::At)
            }
            Progress::At(_) => return,
        };
        if let Ok(next) = next {
            self.progress = next;
        }
    }

    /// The result, and whether its block had been read before.
    #[inline(always)]
    pub fn finish(&self, cpu: Cpu) -> Result<(Outcome, bool), Miss> {
        let Self { blocks, mapping, at, .. } = *self;
        cpu.run(
            #[inline(always)]
            || {
                let spot = match self.progress {
                    Progress::Expanded(expanded) => return Ok((expanded.result(at), true)),
                    Progress::At(spot) => spot,
                    _ => return blocks.result(mapping, cpu, at, Access::Disk),
                };
                blocks.read(mapping, cpu, spot, Access::Disk)
            },
        )
    }
}
