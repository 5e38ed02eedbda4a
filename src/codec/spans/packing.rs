//! Packing the exceptions of both planes into blocks.

use super::codebooks::{CODEBOOKS, NEAR_GAPS};
use super::exception::{Exception, Queue};
use super::listing::PATCH_SPANS;
use super::tokens::CHOICES;
use super::{BLOCK_BYTES, LABEL_BITS, LOSSES, PAYLOAD_BYTES, TURNED_WINDOW, WINS};
use crate::codec::Blocks;
use crate::matrix::Simd;

/// The first byte of a payload says where the second stream starts.
const STREAM_BYTES: usize = PAYLOAD_BYTES - 1;
/// Room that is left over is filled with the last token, which is a skip.
const PADDING: u8 = u8::MAX;

/// Makes the blocks of a stretch.
#[derive(Default)]
pub(super) struct Packer {
    /// For each plane, the exceptions that are in no block yet.
    pub waiting: [Vec<Exception>; 2],
    /// The first span of the next block, and the backgrounds there.
    start: u32,
    backgrounds: [bool; 2],
    pub blocks: Blocks,
    /// The first span of each block.
    pub starts: Vec<u32>,
}

impl Packer {
    /// Makes those blocks that no later exception could join, or else all of them if the stretch `is_listed` whole.
    /// It has so many `patches`, with a bit of `turned` for each.
    pub fn pack<S: Simd>(&mut self, simd: S, patches: usize, turned: &[u64], is_listed: bool) {
        let mut done = [0; 2];
        let waiting = self.waiting[WINS].len() + self.waiting[LOSSES].len();
        while (self.start as usize) < patches * PATCH_SPANS
            && (is_listed || waiting - done[WINS] - done[LOSSES] > STREAM_BYTES)
        {
            let limit =
                first_turned_beyond_window(turned, self.start as usize / PATCH_SPANS).unwrap_or(patches);
            simd.run(
                #[inline(always)]
                || self.push_block(&mut done, (limit * PATCH_SPANS) as u32),
            );
        }
        for (waiting, done) in self.waiting.iter_mut().zip(done) {
            waiting.drain(..done);
        }
    }

    /// Makes a block that ends by the span `limit`, of the exceptions that wait after those that are `done`.
    #[inline(always)]
    fn push_block(&mut self, done: &mut [usize; 2], limit: u32) {
        let [wins, losses] = &mut self.waiting;
        let queues = [
            Queue::new(&mut wins[done[WINS]..], self.start),
            Queue::new(&mut losses[done[LOSSES]..], self.start),
        ];
        let (counts, end) = fit(&queues, self.start, limit);
        let split = 1 + queues[WINS].bytes(counts[WINS]).0;
        let mut payload = [PADDING; PAYLOAD_BYTES];
        payload[0] = split as u8;
        for (plane, bytes) in [(WINS, 1..split), (LOSSES, split..PAYLOAD_BYTES)] {
            let taken = &queues[plane].exceptions[..counts[plane]];
            let (_, codebook) = queues[plane].bytes(taken.len());
            self.backgrounds[plane] =
                write(taken, self.start, codebook, self.backgrounds[plane], &mut payload[bytes]);
            done[plane] += taken.len();
        }
        self.blocks.push(&payload);
        self.starts.push(std::mem::replace(&mut self.start, end));
    }
}

/// The first patch that is `turned` and that a block which starts in `patch` may not reach.
fn first_turned_beyond_window(turned: &[u64], patch: usize) -> Option<usize> {
    let from = patch + TURNED_WINDOW as usize;
    let beyond = |word: usize| turned[word] & if word == from / 64 { !0 << (from % 64) } else { !0 };
    let word = (from / 64..turned.len()).find(|&word| beyond(word) != 0)?;
    Some(64 * word + beyond(word).trailing_zeros() as usize)
}

/// The last span up to `limit` at which a block from `start` can end, and how many of each queue come before that.
#[inline(always)]
fn fit(queues: &[Queue; 2], start: u32, mut limit: u32) -> ([usize; 2], u32) {
    for overflowing in queues.iter().filter_map(|queue| queue.exceptions.get(STREAM_BYTES)) {
        limit = limit.min(overflowing.span);
    }
    // Those that are known to fit, and those that still may.
    let mut fitting = [0; 2];
    let mut possible = [WINS, LOSSES].map(|plane| queues[plane].exceptions.len().min(STREAM_BYTES));
    let mut end = start;
    while end < limit {
        let middle = limit - (limit - end) / 2;
        let mut counts = fitting;
        let mut bytes = 0;
        for (plane, queue) in queues.iter().enumerate() {
            let open = &queue.exceptions[fitting[plane]..possible[plane]];
            counts[plane] += open.partition_point(|exception| exception.span < middle);
            bytes += queue.bytes(counts[plane]).0;
        }
        if bytes <= STREAM_BYTES {
            (end, fitting) = (middle, counts);
        } else {
            (limit, possible) = (middle - 1, counts);
        }
    }
    (fitting, end)
}

/// Fills a `stream` from the span `start` on, which has room for the `exceptions`. Gives the background after them.
#[inline(always)]
fn write(
    exceptions: &[Exception],
    start: u32,
    codebook: usize,
    mut background: bool,
    stream: &mut [u8],
) -> bool {
    let tokens = &CHOICES.codebooks[codebook];
    let mut gap_from = start;
    let mut front = [0; BLOCK_BYTES];
    let mut count = 0;
    let mut ranks = Ranks::new();
    ranks.push((CODEBOOKS * usize::from(background) + codebook) as u16, LABEL_BITS as u8);
    for exception in exceptions {
        // Most have no skip or one, so the first takes no branch.
        let mut multiples =
            (exception.span - std::mem::replace(&mut gap_from, exception.span + 1)) / NEAR_GAPS;
        loop {
            let skip = tokens.skip(multiples);
            front[count % BLOCK_BYTES] = skip.token;
            count += usize::from(multiples > 0);
            multiples -= skip.multiple;
            if multiples == 0 {
                break;
            }
        }
        let code = tokens.code(exception.kind);
        front[count % BLOCK_BYTES] = code.token;
        count += 1;
        ranks.push(exception.rank, code.width);
        background ^= exception.kind.switches();
    }
    let back = ranks.bytes();
    let back_at = stream.len() - back.len();
    stream[..count].copy_from_slice(&front[..count]);
    stream[back_at..].copy_from_slice(back);
    background
}

/// Bits that are written from the top down.
struct Ranks {
    bytes: [u8; BLOCK_BYTES + 8],
    /// The bits so far, and the latest of them.
    used: usize,
    latest: u64,
}

impl Ranks {
    #[inline(always)]
    fn new() -> Self {
        Self { bytes: [0; BLOCK_BYTES + 8], used: 0, latest: 0 }
    }

    /// Adds the lowest `width` bits of `rank`.
    #[inline(always)]
    fn push(&mut self, rank: u16, width: u8) {
        let [full_bytes, open_bits] = [self.used / 8 % BLOCK_BYTES, self.used % 8 + usize::from(width)];
        self.latest = self.latest << width | u64::from(rank) & !(!0 << width);
        self.used += usize::from(width);
        // Two shifts, since there may be no open bit.
        let word = self.latest << 1 << (63 - open_bits);
        self.bytes[BLOCK_BYTES - full_bytes..][..8].copy_from_slice(&word.to_le_bytes());
    }

    fn bytes(&self) -> &[u8] {
        &self.bytes[self.bytes.len() - self.used.div_ceil(8)..]
    }
}
