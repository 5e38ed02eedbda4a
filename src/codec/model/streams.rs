//! Passing blocks through a coder, several abreast.

use std::cell::RefCell;

use bytemuck::Zeroable;

use super::cell_list::CellList;
use super::corrections::{Corrections, Tables};
use super::range::Coder;
use super::tuning::Tuning;
use crate::matrix::Cpu;
use crate::tactics::lanes::Lanes;

/// The streams for coding many blocks.
#[cfg(feature = "build")]
pub(crate) const STREAMS: usize = 16;
/// A thread takes this many groups of blocks at a time, so that even a sparse section fills its streams.
#[cfg(feature = "build")]
pub(crate) const GROUPS_AT_ONCE: usize = 8;

thread_local! {
    /// By stream. They are too large to make afresh.
    static SCRATCH: RefCell<(Vec<Tables>, Vec<CellList>)> = RefCell::default();
}

/// How the blocks of a section are coded.
#[derive(Clone, Copy)]
pub(super) struct Streams<'a> {
    pub cpu: Cpu,
    pub columns: &'a Lanes,
    pub tuning: Tuning,
}

impl Streams<'_> {
    /// Passes blocks through `N` streams of `coder`. `start` lists the next block for a stream and gives its number, unless
    /// there is none left. `finish` gets the same once that block is coded.
    pub fn code<const N: usize, C: Coder>(
        self,
        coder: &mut C,
        mut start: impl FnMut(&mut C, usize, &mut CellList) -> Option<usize>,
        mut finish: impl FnMut(&mut C, usize, &mut CellList, usize),
    ) {
        SCRATCH.with_borrow_mut(|(tables, lists)| {
            tables.resize_with(tables.len().max(N), Tables::zeroed);
            lists.resize_with(tables.len(), CellList::default);
            let tables = tables.first_chunk_mut().expect("they have just been made");
            let mut corrections = Corrections::<N>::new(self.columns, self.tuning, tables);
            // By stream: its block, and the packet that comes next.
            let mut blocks = [None; N];
            let mut packets = [0; N];
            loop {
                for (stream, list) in lists[..N].iter_mut().enumerate() {
                    while blocks[stream].is_none() || 64 * packets[stream] >= list.count {
                        blocks[stream].inspect(|&block| finish(coder, stream, list, block));
                        blocks[stream] = start(coder, stream, list);
                        packets[stream] = 0;
                        if blocks[stream].is_none() {
                            break;
                        }
                        corrections.start(stream);
                    }
                }
                if blocks == [None; N] {
                    return;
                }
                let busy = || (0..N).filter(|&stream| blocks[stream].is_some());
                self.cpu.run_widest(
                    #[inline(always)]
                    || {
                        for stream in busy() {
                            corrections.load(stream, &lists[stream], packets[stream]);
                        }
                    },
                );
                code_packets(self.cpu, &mut corrections, coder);
                for stream in busy() {
                    lists[stream].marks[packets[stream]] = corrections.unload(stream);
                    packets[stream] += 1;
                }
            }
        });
    }
}

/// The usual shapes are constants, which unrolls the loops over the foe's pieces.
fn code_packets<const N: usize>(cpu: Cpu, corrections: &mut Corrections<N>, coder: &mut impl Coder) {
    macro_rules! code {
        ($shape:expr) => {
            cpu.run_widest(
                #[inline(always)]
                || corrections.code($shape, coder),
            )
        };
    }
    match corrections.shape() {
        (1, true) => code!((1, true)),
        (2, true) => code!((2, true)),
        (3, true) => code!((3, true)),
        (3, false) => code!((3, false)),
        (4, false) => code!((4, false)),
        shape => code!(shape),
    }
}
