//! Packing a few rows of results for scratch, where speed counts for more than size.
//!
//! A position is lost, drawn or won, so any two of those sets give the third. The largest is left out, and with it the
//! pattern of cells that are no positions. LZ4 makes little of that pattern, and much of what is left.

use std::io;
use std::ops::Range;

use lz4_flex::block;

/// Every so many words tell which result is the commonest. It is odd, so that all columns have their say.
const SAMPLE_STEP: usize = 17;

/// Turns cells into bytes and back. It keeps its memory between pieces.
#[derive(Default)]
pub(super) struct Packer {
    /// Which of the lost, drawn and won cells `kept` lacks.
    left_out: usize,
    /// The other two, one after the other.
    kept: Vec<u64>,
    packed: Vec<u8>,
}

impl Packer {
    /// Packs the `lost` and `not_won` cells of the `legal` ones.
    pub fn pack(&mut self, [legal, lost, not_won]: [&[u64]; 3]) -> &[u8] {
        let all_three = |at: usize| [lost[at], not_won[at] ^ lost[at], legal[at] ^ not_won[at]];
        let count = |result: &usize| -> u32 {
            (0..legal.len()).step_by(SAMPLE_STEP).map(|at| all_three(at)[*result].count_ones()).sum()
        };
        self.left_out = (0..3).max_by_key(count).unwrap_or(0);
        self.kept.clear();
        if self.left_out != 0 {
            self.kept.extend(lost);
        }
        if self.left_out != 1 {
            self.kept.extend(not_won.iter().zip(lost).map(|(not_won, lost)| not_won ^ lost));
        }
        if self.left_out != 2 {
            self.kept.extend(legal.iter().zip(not_won).map(|(legal, not_won)| legal ^ not_won));
        }
        self.packed.resize(most_bytes(legal.len()), 0);
        self.packed[0] = self.left_out as u8;
        let written = block::compress_into(bytemuck::cast_slice(&self.kept), &mut self.packed[1..]);
        &self.packed[..1 + written.expect("there is room for the worst case")]
    }

    /// Takes in the `packed` cells of so many `words`.
    pub fn unpack(&mut self, packed: &[u8], words: usize) -> io::Result<()> {
        let [left_out @ 0..3, compressed @ ..] = packed else {
            return Err(io::ErrorKind::InvalidData.into());
        };
        self.left_out = usize::from(*left_out);
        self.kept.resize(2 * words, 0);
        match block::decompress_into(compressed, bytemuck::cast_slice_mut(&mut self.kept)) {
            Ok(bytes) if bytes == 16 * words => Ok(()),
            _ => Err(io::ErrorKind::InvalidData.into()),
        }
    }

    /// Sets `lost` and `not_won` to some of the `words` that it has unpacked, whose positions are `legal`.
    pub fn copy(&self, words: Range<usize>, legal: &[u64], [lost, not_won]: [&mut [u64]; 2]) {
        let (first, second) = self.kept.split_at(self.kept.len() / 2);
        let kept = first[words.clone()].iter().zip(&second[words]).zip(legal);
        let cells = lost.iter_mut().zip(not_won).zip(kept);
        match self.left_out {
            0 => cells.for_each(|((lost, not_won), ((drawn, won), legal))| {
                *not_won = legal ^ won;
                *lost = legal ^ won ^ drawn;
            }),
            1 => cells.for_each(|((lost, not_won), ((kept_lost, won), legal))| {
                *lost = *kept_lost;
                *not_won = legal ^ won;
            }),
            _ => cells.for_each(|((lost, not_won), ((kept_lost, drawn), _))| {
                *lost = *kept_lost;
                *not_won = kept_lost ^ drawn;
            }),
        }
    }
}

/// The most that the cells of so many `words` take when they are packed.
pub(super) fn most_bytes(words: usize) -> usize {
    1 + block::get_maximum_output_size(16 * words)
}
