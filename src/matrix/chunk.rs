//! A few words of one row, which the compiler keeps in vector registers.

use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

/// `W` words, or `64 * W` lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Chunk<const W: usize>(pub [u64; W]);

/// A value that starts on a cache line.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(crate) struct Aligned<T>(pub T);

impl<const W: usize> Chunk<W> {
    pub const ZERO: Self = Self([0; W]);
    pub const FULL: Self = Self([!0; W]);

    /// [`Chunk::FULL`] if the lowest of `bits` is set, and else [`Chunk::ZERO`].
    #[inline(always)]
    pub fn spread(bits: u8) -> Self {
        // A load is quicker than spreading the bit.
        static MASKS: Aligned<[Chunk<8>; 2]> = Aligned([Chunk::ZERO, Chunk::FULL]);
        MASKS.0[usize::from(bits % 2)].resized()
    }

    /// The words from `at`.
    #[inline(always)]
    pub fn load(words: &[u64], at: usize) -> Self {
        Self(words[at..at + W].try_into().expect("the range has W words"))
    }

    /// The first words of `words`, and zeros where that has too few.
    #[inline(always)]
    pub fn load_first(words: &[u64]) -> Self {
        match words.first_chunk() {
            Some(&all) => Self(all),
            None => Self(std::array::from_fn(|word| words.get(word).copied().unwrap_or(0))),
        }
    }

    #[inline(always)]
    pub fn store(self, words: &mut [u64], at: usize) {
        words[at..at + W].copy_from_slice(&self.0);
    }

    /// Stores as many of its first words as `words` has.
    #[inline(always)]
    pub fn store_first(self, words: &mut [u64]) {
        if let Some(all) = words.first_chunk_mut() {
            *all = self.0;
            return;
        }
        // Pieces of fixed size, since a copy of any other size is a call.
        let mut done = 0;
        for size in [4, 2, 1] {
            if size < W && words.len() & size != 0 {
                words[done..done + size].copy_from_slice(&self.0[done..done + size]);
                done += size;
            }
        }
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) != 0
    }

    /// Its first `V` words, or all of them and then zeros.
    #[inline(always)]
    pub fn resized<const V: usize>(self) -> Chunk<V> {
        let mut resized = Chunk::ZERO;
        resized.0[..V.min(W)].copy_from_slice(&self.0[..V.min(W)]);
        resized
    }

    #[inline(always)]
    pub fn map(self, change: impl Fn(u64) -> u64) -> Self {
        self.zip(self, |word, _| change(word))
    }

    #[inline(always)]
    pub fn zip(mut self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        for (word, other) in self.0.iter_mut().zip(other.0) {
            *word = combine(*word, other);
        }
        self
    }
}

macro_rules! chunk_operator {
    ($trait:ident, $method:ident) => {
        impl<const W: usize> $trait for Chunk<W> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, u64::$method)
            }
        }
    };
}

chunk_operator!(BitAnd, bitand);
chunk_operator!(BitOr, bitor);
chunk_operator!(BitXor, bitxor);

/// Shifts each word apart.
impl<const W: usize> Shl<u32> for Chunk<W> {
    type Output = Self;

    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        self.map(|word| word << bits)
    }
}

impl<const W: usize> Shr<u32> for Chunk<W> {
    type Output = Self;

    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        self.map(|word| word >> bits)
    }
}

impl<const W: usize> Not for Chunk<W> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::FULL
    }
}

/// Evaluates `$body` with the constant `$name` equal to `$words`, which is 1, 2, 4 or 8.
macro_rules! with_width {
    ($words:expr, $name:ident => $body:expr) => {
        with_width!(@cases $words, $name, $body, 1 2 4 8)
    };
    (@cases $words:expr, $name:ident, $body:expr, $($case:literal)*) => {
        match $words {
            $($case => {
                const $name: usize = $case;
                $body
            })*
            _ => unreachable!("chunks have 1, 2, 4 or 8 words"),
        }
    };
}
pub(crate) use with_width;
