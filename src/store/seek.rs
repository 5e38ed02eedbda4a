//! Reading a result of format 2 in steps, each of which asks for the memory of the next. Other work can fill the waits.

use super::block_index::Candidates;
use super::expanded::Expanded;
use super::placed_blocks::{PlacedBlocks, Spot};
use super::sketch::Sketch;
use super::{Access, Miss};
use crate::game::{Outcome, Window};
use crate::matrix::Cpu;

/// What a preloaded section has that is quicker than its blocks. A tag of its own is quicker to test.
#[derive(Debug)]
#[repr(u8)]
pub(super) enum Shortcut {
    None,
    Expanded(Expanded),
    Sketch(Sketch),
}

#[derive(Clone, Copy)]
enum Progress<'a> {
    Started(&'a Shortcut),
    Known(Outcome),
    Among(Candidates),
    At(Spot),
}

/// The way to one cell.
#[derive(Clone, Copy)]
pub(crate) struct Seek<'a> {
    blocks: &'a PlacedBlocks,
    /// Numbered as if no patch were turned.
    cell: u64,
    progress: Progress<'a>,
}

impl<'a> Seek<'a> {
    #[inline(always)]
    pub(super) fn new(blocks: &'a PlacedBlocks, shortcut: &'a Shortcut, cell: u64) -> Self {
        match shortcut {
            Shortcut::None => blocks.index.prefetch(cell),
            Shortcut::Expanded(expanded) => expanded.prefetch_place(cell),
            Shortcut::Sketch(sketch) => sketch.prefetch(cell),
        }
        Self { blocks, cell, progress: Progress::Started(shortcut) }
    }

    /// The first step, after which no more may be asked than the `window` does. One that meets a fault gets no further,
    /// and [`Seek::finish`] meets it again.
    #[inline(always)]
    pub fn narrow(&mut self, window: Window) {
        match self.progress {
            Progress::Started(Shortcut::Expanded(expanded)) => return expanded.prefetch_cell(self.cell),
            Progress::Started(Shortcut::Sketch(sketch)) => {
                if let Ok(result) = sketch.result(self.cell, window) {
                    self.progress = Progress::Known(result);
                    return;
                }
            }
            _ => {}
        }
        if let Ok(candidates) = self.blocks.index.candidates(self.cell, Access::Disk) {
            self.progress = Progress::Among(candidates);
        }
    }

    /// The second step, after which all its memory has been asked for.
    #[inline(always)]
    pub fn locate(&mut self, cpu: Cpu) {
        if let Progress::Among(candidates) = self.progress
            && let Ok(spot) = self.blocks.spot(cpu, self.cell, candidates, Access::Disk)
        {
            self.blocks.prefetch_block(spot.block);
            self.progress = Progress::At(spot);
        }
    }

    /// The result as far as the `window` asks, and whether its block had been read before.
    #[inline(always)]
    pub fn finish(&self, window: Window) -> Result<(Outcome, bool), Miss> {
        let spot = match self.progress {
            Progress::Started(Shortcut::Expanded(expanded)) => return Ok((expanded.result(self.cell), true)),
            Progress::Known(result) => return Ok((result, true)),
            Progress::At(spot) => spot,
            _ => self.find_afresh()?,
        };
        self.blocks.read(spot, window, Access::Disk)
    }

    #[cold]
    fn find_afresh(&self) -> Result<Spot, Miss> {
        self.blocks.find(Cpu::PORTABLE, self.cell, Access::Disk)
    }
}
