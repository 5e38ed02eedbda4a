//! The few steps that compilers do not vectorise, and their portable form.

use super::mismatch::{AT_ONCE, Line};
use super::{Band, Chunk};

/// A set of vector instructions that this processor has. Everything else in the solver is plain code on
/// arrays, which [`Simd::run`] compiles once for each set.
pub(crate) trait Simd: Copy + Send + Sync {
    /// Runs `work` with these instructions enabled. It, and all that it calls, must be `#[inline(always)]`.
    fn run<R>(self, work: impl FnOnce() -> R) -> R;

    /// Transposes each patch of `band`.
    fn transpose_band(self, band: &mut Band) {
        super::band::portable_band(band);
    }

    /// Transposes 8 by 8 words.
    #[inline(always)]
    fn transpose_words(self, chunks: [Chunk<8>; 8]) -> [Chunk<8>; 8] {
        std::array::from_fn(|word| Chunk(chunks.map(|chunk| chunk.0[word])))
    }

    /// Transposes one patch.
    #[inline(always)]
    fn transpose_patch(self, patch: &mut [Chunk<8>; 8]) {
        super::band::portable_patch(
            patch,
            #[inline(always)]
            |chunks| self.transpose_words(chunks),
        );
    }

    /// Transposes 64 by 64 lanes of 16 bits.
    #[inline(always)]
    fn transpose_lanes(self, patch: &mut [[u16; 64]; 64]) {
        super::band::portable_lanes(
            patch,
            #[inline(always)]
            |chunks| self.transpose_words(chunks),
        );
    }

    /// The least, among the `references`, of the [mismatch](super::mismatch) of `line` times 64 plus the naming. Sums stop
    /// at the largest number.
    #[inline(always)]
    fn least_cost(self, line: &Line, references: &[Line; AT_ONCE], namings: &[u16; AT_ONCE]) -> u16 {
        super::mismatch::portable_least_cost(line, references, namings)
    }

    /// Raises each key whose bit is set in `low` or `high` to at least `base + 2 * high + low`.
    fn raise_keys(self, keys: &mut [u8; 64], low: u64, high: u64, base: u8);

    /// The lowest bit of each key, and the next.
    fn key_bits(self, keys: &[u8; 64]) -> (u64, u64);

    /// The lanes that equal `value`.
    fn equal(self, lanes: &[u16; 64], value: u16) -> u64;

    /// The lanes that exceed `value`.
    fn above(self, lanes: &[u16; 64], value: u16) -> u64;

    /// Sets the lanes in `mask` to `value`.
    fn assign(self, lanes: &mut [u16; 64], mask: u64, value: u16);

    /// Raises the `lanes` in `mask` to those of `others`, where those are higher.
    #[inline(always)]
    fn raise_lanes(self, lanes: &mut [u16; 64], others: &[u16; 64], mask: u64) {
        let mut others = *others;
        self.assign(&mut others, !mask, 0);
        // Seeing where they came from, the compiler would take them apart.
        for (lane, other) in lanes.iter_mut().zip(std::hint::black_box(&others)) {
            *lane = (*lane).max(*other);
        }
    }

    /// Copies the lanes in `mask` of each of the `inputs` to the front of its output. The others there may change.
    #[inline(always)]
    fn compress<const N: usize>(self, inputs: [&[u16; 64]; N], mask: u64, mut outputs: [&mut [u16; 64]; N]) {
        for (place, lane) in super::ones(mask).enumerate() {
            for (input, output) in inputs.iter().zip(&mut outputs) {
                output[place % 64] = input[lane % 64];
            }
        }
    }
}

/// No assumption about the processor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Portable;

const LOW_BITS: u64 = 0x0101_0101_0101_0101;

/// Bit `i` of the low byte as byte `i`.
#[inline(always)]
fn spread(bits: u64) -> u64 {
    let picked = (bits & 0xFF).wrapping_mul(LOW_BITS) & 0x8040_2010_0804_0201;
    (picked + 0x7F * LOW_BITS) >> 7 & LOW_BITS
}

/// The lowest bit of byte `i` as bit `i`.
#[inline(always)]
fn gather(bytes: u64) -> u64 {
    (bytes & LOW_BITS).wrapping_mul(0x0102_0408_1020_4080) >> 56
}

impl Simd for Portable {
    #[inline(never)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn raise_keys(self, keys: &mut [u8; 64], low: u64, high: u64, base: u8) {
        let mut codes = [0; 64];
        for (eight, shift) in codes.chunks_exact_mut(8).zip((0..64).step_by(8)) {
            eight.copy_from_slice(&(spread(low >> shift) | spread(high >> shift) << 1).to_le_bytes());
        }
        for (key, code) in keys.iter_mut().zip(codes) {
            *key = (*key).max(if code == 0 { 0 } else { base | code });
        }
    }

    #[inline(always)]
    fn key_bits(self, keys: &[u8; 64]) -> (u64, u64) {
        keys.as_chunks().0.iter().rev().fold((0, 0), |(low, high), &eight| {
            let bytes = u64::from_le_bytes(eight);
            (low << 8 | gather(bytes), high << 8 | gather(bytes >> 1))
        })
    }

    #[inline(always)]
    fn equal(self, lanes: &[u16; 64], value: u16) -> u64 {
        self.key_bits(&lanes.map(|lane| u8::from(lane == value))).0
    }

    #[inline(always)]
    fn above(self, lanes: &[u16; 64], value: u16) -> u64 {
        self.key_bits(&lanes.map(|lane| u8::from(lane > value))).0
    }

    #[inline(always)]
    fn assign(self, lanes: &mut [u16; 64], mask: u64, value: u16) {
        for (sixteen, shift) in lanes.chunks_exact_mut(16).zip((0..64).step_by(16)) {
            for (bit, lane) in sixteen.iter_mut().enumerate() {
                *lane = if (mask >> shift) as u16 & 1 << bit != 0 { value } else { *lane };
            }
        }
    }
}
