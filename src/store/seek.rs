//! Reading a result of format 2 in steps, each of which asks for the memory of the next. Other work can fill the waits.

use std::ops::Range;

use super::expanded::Expanded;
use super::placed_blocks::{PlacedBlocks, Spot};
use super::{Access, Miss};
use crate::codec::patches::patch_of;
use crate::game::{Outcome, Window};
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
    /// Its row and its column.
    at: [u64; 2],
    progress: Progress<'a>,
}

impl<'a> Seek<'a> {
    /// After so many steps, all its memory has been asked for.
    pub const STEPS: usize = 2;

    #[inline(always)]
    pub(super) fn new(blocks: &'a PlacedBlocks, expanded: Option<&'a Expanded>, at: [u64; 2]) -> Self {
        let patch = patch_of(at, blocks.columns);
        match expanded {
            Some(expanded) => expanded.prefetch_place(patch),
            None => blocks.index.prefetch(patch),
        }
        Self { blocks, at, progress: expanded.map_or(Progress::Started, Progress::Expanded) }
    }

    /// A step that meets a fault gets no further, and [`Seek::finish`] meets it again.
    #[inline(always)]
    pub fn step(&mut self) {
        let Self { blocks, at, .. } = *self;
        let next = match &self.progress {
            Progress::Expanded(expanded) => return expanded.prefetch_cell(at),
            Progress::Started => {
                blocks.candidates(patch_of(at, blocks.columns), Access::Disk).map(Progress::Among)
            }
            Progress::Among(candidates) => {
                blocks.spot(at, candidates.clone(), Access::Disk).map(Progress::At)
            }
            Progress::At(_) => return,
        };
        if let Ok(next) = next {
            self.progress = next;
        }
    }

    /// The result as far as the `window` asks, and whether its block had been read before.
    #[inline(always)]
    pub fn finish(&self, cpu: Cpu, window: Window) -> Result<(Outcome, bool), Miss> {
        let Self { blocks, at, .. } = *self;
        cpu.run(
            #[inline(always)]
            || {
                let spot = match self.progress {
                    Progress::Expanded(expanded) => return Ok((expanded.result(at), true)),
                    Progress::At(spot) => spot,
                    _ => blocks.find(at, Access::Disk)?,
                };
                blocks.read(cpu, spot, window, Access::Disk)
            },
        )
    }
}
