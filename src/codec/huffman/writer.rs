//! Packing runs into blocks.

use super::code::{PAYLOAD_BYTES, PREAMBLE_BITS, SHORT_RUN, TURNED_WINDOW};
use super::codebook::{Codebook, Context, Ending, LEAD_MULTIPLES, Lead};
use super::starts::{Run, Starts};
use crate::codec::Blocks;
use crate::codec::patches::PATCH_CELLS;
use crate::matrix::Simd;

/// A run of this many cells ends its block, so that no scan has to pass a long row of skips.
const LONGEST_RUN: u64 = 1 << 19;
/// Up to this many cells, a run is written in one step.
const COMMON_RUN: u64 = LEAD_MULTIPLES as u64 * SHORT_RUN;
/// With room for the symbols of a run that turns out not to fit.
const OPEN_BYTES: usize = 256;

/// The finished blocks, and the bytes of the open one.
struct Output {
    bytes: [u8; OPEN_BYTES + 8],
    /// The first cell of the open block.
    block_start: u64,
    blocks: Blocks,
    starts: Vec<u64>,
}

impl Output {
    /// Ends the open block after its first `used` bits. The next starts at the cell `start`.
    fn close(&mut self, used: usize, start: u64) {
        if start > self.block_start {
            self.bytes[used / 8] |= 0xFF << (used % 8);
            self.bytes[used / 8 + 1..].fill(0xFF);
            self.blocks.push(&self.bytes[..PAYLOAD_BYTES]);
            self.starts.push(self.block_start);
        }
        self.block_start = start;
    }
}

/// Where the next symbol goes.
#[derive(Clone, Copy)]
struct Pen {
    /// The bits of the open block, and those of its last byte, which is not full.
    used: usize,
    partial: u64,
    context: Context,
}

impl Pen {
    const START: Self = Self { used: 0, partial: 0, context: Context::FIRST };

    /// Appends up to 56 bits.
    #[inline(always)]
    fn push(&mut self, output: &mut Output, bits: u64, count: usize) {
        let word = self.partial | bits << (self.used % 8);
        output.bytes[self.used / 8 % OPEN_BYTES..][..8].copy_from_slice(&word.to_le_bytes());
        self.partial = word >> ((self.used % 8 + count) & !7);
        self.used += count;
    }

    #[inline(always)]
    fn push_run(&mut self, output: &mut Output, lead: Lead, ending: &Ending) {
        self.context = ending.next_context;
        self.push(output, lead.bits() | ending.bits() << lead.length(), lead.length() + ending.length());
    }
}

/// Writes the runs of consecutive cells.
pub(super) struct Writer {
    codebook: &'static Codebook,
    output: Output,
    pen: Pen,
    /// The codes of the results.
    pub current: u8,
    other: u8,
    /// The first cell that no symbol has passed.
    run_start: u64,
}

impl Writer {
    pub fn new(first_cell: u64) -> Self {
        let output = Output {
            bytes: [0; OPEN_BYTES + 8],
            block_start: first_cell,
            blocks: Blocks::default(),
            starts: Vec::new(),
        };
        let codebook = Codebook::get();
        let mut writer =
            Self { codebook, output, pen: Pen::START, current: 2, other: 3, run_start: first_cell };
        writer.next_block(0, first_cell);
        writer
    }

    /// Starts a run at each of the `starts` of the patch at `first_cell`. The first may reach back to `free_from`.
    #[inline(always)]
    pub fn write<S: Simd>(&mut self, simd: S, starts: &Starts, first_cell: u64, free_from: u64) {
        let runs = starts.runs();
        let mut done = 0;
        while done < runs.len() {
            let earliest = starts.earliest(done).map_or(free_from, |earliest| first_cell + earliest);
            self.change(earliest, first_cell + starts.latest(done), starts.code(done));
            let extra_cells = self.run_start - earliest;
            done += 1;
            // Whether a run leads to a third result is known from the third start on.
            if done >= 2 {
                let (count, extra_cells) = simd.run(
                    #[inline(always)]
                    || self.write_common(&runs[done..], extra_cells),
                );
                done += count;
                self.run_start = first_cell + starts.earliest(done - 1).unwrap_or(0) + extra_cells;
                self.current = starts.code(done - 1);
                self.other = starts.code(done - 2);
            }
        }
    }

    /// Writes `runs` until one is long or does not fit, and counts them. `extra_cells` are those that the run before
    /// took beyond its least, and it gives the same for its own last.
    #[inline(always)]
    fn write_common(&mut self, runs: &[Run], mut extra_cells: u64) -> (usize, u64) {
        let codebook = self.codebook;
        let mut pen = self.pen;
        let mut rest = runs;
        while let [run, later @ ..] = rest {
            let cells = run.cells() - extra_cells;
            if cells >= COMMON_RUN {
                break;
            }
            let (lead, ending) = codebook.run(pen.context, cells, run.leeway(), run.leads_to_third());
            if pen.used + lead.length() + ending.length() > 8 * PAYLOAD_BYTES {
                break;
            }
            extra_cells = ending.extra_cells.into();
            pen.push_run(&mut self.output, lead, ending);
            rest = later;
        }
        self.pen = pen;
        (runs.len() - rest.len(), extra_cells)
    }

    /// Starts a run with the code `next`, at whichever cell from `earliest` to `latest` is cheapest.
    fn change(&mut self, earliest: u64, latest: u64, next: u8) {
        let used = self.pen.used;
        let is_coded = (1..LONGEST_RUN).contains(&(latest - self.run_start));
        if is_coded {
            self.end_run(earliest.max(self.run_start + 1), latest, next != self.other);
        }
        self.other = self.current;
        self.current = next;
        // A block's last run needs no symbol.
        if !is_coded || self.pen.used > 8 * PAYLOAD_BYTES {
            self.next_block(used, latest);
        }
    }

    fn end_run(&mut self, earliest: u64, latest: u64, leads_to_third: bool) {
        let mut cells = earliest - self.run_start - 1;
        while cells >= COMMON_RUN {
            let (code, multiples) = self.codebook.skip(self.pen.context, cells / SHORT_RUN);
            self.pen.push(&mut self.output, code.bits.into(), code.length.into());
            self.pen.context = Context::new(code.next_context.into());
            cells -= multiples * SHORT_RUN;
        }
        let leeway = (latest - earliest).min(SHORT_RUN - 1);
        let (lead, ending) = self.codebook.run(self.pen.context, cells, leeway as usize, leads_to_third);
        self.pen.push_run(&mut self.output, lead, ending);
        self.run_start = earliest + u64::from(ending.extra_cells);
    }

    /// Makes sure that the block in which `patch` starts has that patch's turned bit under its checksum.
    pub fn prepare_to_turn(&mut self, patch: u64) {
        if patch - self.output.block_start / PATCH_CELLS >= TURNED_WINDOW {
            self.next_block(self.pen.used, patch * PATCH_CELLS);
        }
    }

    /// Ends the block after its first `used` bits, and starts the next at the cell `start`.
    fn next_block(&mut self, used: usize, start: u64) {
        self.output.close(used, start);
        self.run_start = start;
        self.pen = Pen::START;
        self.pen.push(&mut self.output, (self.current | self.other << 2).into(), PREAMBLE_BITS as usize);
    }

    /// The blocks of the cells up to `end`, and the first cell of each.
    pub fn finish(mut self, end: u64) -> (Blocks, Vec<u64>) {
        self.output.close(self.pen.used, end);
        (self.output.blocks, self.output.starts)
    }
}
