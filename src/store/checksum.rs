//! The checksums of blocks.

use crate::codec::spans::PAYLOAD_BYTES;
use crate::matrix::Cpu;

/// The words of a payload after so many have a checksum of their own, which then counts in their place. Each word waits
/// for the one before it, so two halves take little longer than one.
const FRONT_WORDS: usize = 16;
const BACK_WORDS: usize = PAYLOAD_BYTES / 8 - FRONT_WORDS;

/// What binds the blocks of one section to their file and their place in it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Seal {
    /// Format 1 binds a block to its number alone.
    Crc32,
    /// The CRC-32C of the header's checksum and of the entry's number, which each block's goes on from.
    Crc32c(u32),
}

impl Seal {
    pub fn new(version: u32, header_checksum: u32, entry: usize) -> Self {
        if version == 1 {
            return Self::Crc32;
        }
        Self::Crc32c(crc32c::crc32c([header_checksum, entry as u32].map(u32::to_le_bytes).as_flattened()))
    }

    /// The checksum of the block that has this `number`.
    pub fn of_numbered(self, number: usize, payload: &[u8]) -> u32 {
        match self {
            Self::Crc32 => crc32fast::hash(payload) ^ number as u32,
            Self::Crc32c(start) => {
                crc32c::crc32c_append(crc32c::crc32c_append(start, &(number as u64).to_le_bytes()), payload)
            }
        }
    }

    /// The checksum of a block that is found by its cells. `place` is its first cell, the cell after its last, and the
    /// turned bits from its first patch on.
    #[inline(always)]
    pub fn of_placed(self, cpu: Cpu, [first, end, turned]: [u64; 3], payload: &[u8; PAYLOAD_BYTES]) -> u32 {
        let Self::Crc32c(start) = self else { unreachable!("format 1 has only numbered blocks") };
        let place = [first.to_le_bytes(), end.to_le_bytes(), turned.to_le_bytes()];
        let (words, half_word) = payload.as_chunks();
        let (front, back) = words.split_first_chunk::<FRONT_WORDS>().expect("a payload has two halves");
        let back: &[_; BACK_WORDS] = back.try_into().expect("those are all its words");
        let placed = append_words(cpu, start, &place);
        let mut last_word = (u64::from(append_words(cpu, 0, back)) << 32).to_le_bytes();
        last_word[..half_word.len()].copy_from_slice(half_word);
        append_words(cpu, append_words(cpu, placed, front), &[last_word])
    }
}

/// `crc32c_append` for a few `words`. Every probe comes here, and inlined instructions take a third of the time.
#[inline(always)]
fn append_words<const N: usize>(cpu: Cpu, checksum: u32, words: &[[u8; 8]; N]) -> u32 {
    #[cfg(target_arch = "x86_64")]
    if cpu.has_avx2() {
        let mut state = u64::from(!checksum);
        for &word in words {
            // SAFETY: that level includes SSE 4.2.
            state = unsafe { std::arch::x86_64::_mm_crc32_u64(state, u64::from_le_bytes(word)) };
        }
        return !(state as u32);
    }
    let _ = cpu;
    crc32c::crc32c_append(checksum, words.as_flattened())
}

#[cfg(all(test, feature = "build"))]
mod tests {
    use super::*;

    #[test]
    fn the_instructions_give_the_library_s_checksum() {
        let block = std::array::from_fn(|at| (at * at / 3) as u8);
        let checksum = |cpu| Seal::Crc32c(7).of_placed(cpu, [1, 2, 3], &block);
        assert_eq!(checksum(Cpu::detect()), checksum(Cpu::PORTABLE));
    }
}
