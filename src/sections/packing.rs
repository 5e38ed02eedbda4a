//! Packing a few rows of results for scratch, where speed counts for more than size.
//!
//! Results are two sets, each within the one before: the positions that lack the commonest result, and those of them that
//! have the rarest. A set is written as the words that have any of it, then the bytes of those that do, and then a bit for
//! each cell of those bytes that could be in it. That is as small as LZ4 makes them, and more than twice as quick.

use std::io;

use crate::matrix::{Cpu, ones};

const _: () = assert!(cfg!(target_endian = "little"), "words are written, and bytes read");

/// Every so many words tell which results are common. It is odd, so that all columns have their say.
const SAMPLE_STEP: usize = 17;
const LOW_BITS: u64 = 0x0101_0101_0101_0101;
/// Results are numbered lost, drawn and won.
const RESULT_BITS: u64 = 0b11;

/// So many words are packed together, since one word then has a bit for each.
const GROUP: usize = 64;
type Group = [u64; GROUP];

/// The most words that the cells of so many `words` take when they are packed.
pub(super) fn most_words(words: usize) -> usize {
    2 * words.div_ceil(GROUP) * (GROUP + GROUP / 8 + 2) + 3
}

/// Packs the `lost` and `not_won` cells of the `legal` ones, in `buffer`.
pub(super) fn pack<'a>(cpu: Cpu, planes: [&[u64]; 3], buffer: &'a mut Vec<u64>) -> &'a [u64] {
    let [legal, lost, not_won] = planes;
    debug_assert!((0..legal.len()).all(|at| lost[at] & !not_won[at] | not_won[at] & !legal[at] == 0));
    buffer.resize(most_words(legal.len()), 0);
    let words = cpu.run_knowing(
        #[inline(always)]
        |cpu| Writer { cpu, words: buffer, bits: 0, last: 0 }.write(planes),
    );
    &buffer[..words]
}

/// Sets the lost and the not won `planes` from their `packed` cells, of which these are `legal`.
pub(super) fn unpack(cpu: Cpu, packed: &[u64], legal: &[u64], planes: [&mut [u64]; 2]) -> io::Result<()> {
    let words = cpu.run_knowing(
        #[inline(always)]
        |cpu| Reader { cpu, bytes: bytemuck::cast_slice(packed), bits: 0 }.read(legal, planes),
    );
    if words == packed.len() { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
}

/// The words that so many `bits` take. One is spare, since a reader looks ahead.
fn words_of(bits: usize) -> usize {
    bits / 64 + 2
}

/// One of three words, by a mask for each, so that loops of it are vectorised.
#[derive(Clone, Copy)]
struct Choice([u64; 3]);

impl Choice {
    fn new(place: u64) -> Self {
        Self(std::hint::black_box([0, 1, 2].map(|own| if own == place { !0 } else { 0 })))
    }

    #[inline(always)]
    fn of(self, words: [u64; 3]) -> u64 {
        words[0] & self.0[0] | words[1] & self.0[1] | words[2] & self.0[2]
    }
}

/// A bit for each byte of `word` that is not 0.
#[inline(always)]
fn occupied(cpu: Cpu, word: u64) -> u8 {
    let low_seven = 0x7f * LOW_BITS;
    cpu.extract(((word & low_seven) + low_seven) | word, !low_seven) as u8
}

/// All the bits of these `bytes` of a word.
#[inline(always)]
fn spread(cpu: Cpu, bytes: u8) -> u64 {
    cpu.deposit(bytes.into(), LOW_BITS) * 0xff
}

struct Writer<'a> {
    cpu: Cpu,
    words: &'a mut [u64],
    bits: usize,
    /// The word that is not full yet.
    last: u64,
}

impl Writer<'_> {
    /// Gives the words written.
    #[inline(always)]
    fn write(mut self, [legal, lost, not_won]: [&[u64]; 3]) -> usize {
        let by_result = |legal: u64, lost: u64, not_won: u64| [lost, not_won ^ lost, legal ^ not_won];
        let mut counts = [0; 3];
        for at in (0..legal.len()).step_by(SAMPLE_STEP) {
            for (count, cells) in counts.iter_mut().zip(by_result(legal[at], lost[at], not_won[at])) {
                *count += cells.count_ones();
            }
        }
        let mut results = [0, 1, 2];
        results.sort_by_key(|&result| counts[result as usize]);
        let [rarest, _, commonest] = results;
        self.push(rarest, RESULT_BITS);
        self.push(commonest, RESULT_BITS);
        let [rarest, commonest] = [rarest, commonest].map(Choice::new);
        for ((legal, lost), not_won) in legal.chunks(GROUP).zip(lost.chunks(GROUP)).zip(not_won.chunks(GROUP))
        {
            let mut uncommon = [0; GROUP];
            let mut rare = [0; GROUP];
            let cells = legal.iter().zip(lost).zip(not_won);
            for ((uncommon, rare), ((&legal, &lost), &not_won)) in
                uncommon.iter_mut().zip(&mut rare).zip(cells)
            {
                *uncommon = legal & !commonest.of(by_result(legal, lost, not_won));
                *rare = *uncommon & rarest.of(by_result(legal, lost, not_won));
            }
            self.push_set(&uncommon, legal);
            self.push_set(&rare, &uncommon);
        }
        self.words[self.bits / 64..][..2].copy_from_slice(&[self.last, 0]);
        words_of(self.bits)
    }

    /// Writes the bits of `word` that are `among` these.
    #[inline(always)]
    fn push(&mut self, word: u64, among: u64) {
        let bits = self.cpu.extract(word, among);
        let [at, shift] = [self.bits / 64, self.bits % 64];
        self.last |= bits << shift;
        self.words[at] = self.last;
        self.bits += among.count_ones() as usize;
        let carried = bits >> 1 >> (63 - shift);
        self.last = std::hint::select_unpredictable(self.bits / 64 == at, self.last, carried);
    }

    /// Writes a `set` of cells, all of which are `within` these.
    #[inline(always)]
    fn push_set(&mut self, set: &Group, within: &[u64]) {
        let cpu = self.cpu;
        let mut bytes = [0; GROUP];
        bytes.iter_mut().zip(set).for_each(|(bytes, &word)| *bytes = occupied(cpu, word));
        let eights: [u64; 8] = bytemuck::cast(bytes);
        let mut words = [0; 8];
        words.iter_mut().zip(eights).for_each(|(words, eight)| *words = occupied(cpu, eight));
        let all_words = u64::from_le_bytes(words);
        self.push((all_words != 0).into(), 1);
        if all_words == 0 {
            return;
        }
        self.push(all_words, !0);
        for (eight, words) in eights.into_iter().zip(words) {
            self.push(eight, spread(cpu, words));
        }
        for at in ones(all_words) {
            self.push(set[at], within[at] & spread(cpu, bytes[at]));
        }
    }
}

struct Reader<'a> {
    cpu: Cpu,
    bytes: &'a [u8],
    bits: usize,
}

impl Reader<'_> {
    /// Gives the words read.
    #[inline(always)]
    fn read(mut self, legal: &[u64], [lost, not_won]: [&mut [u64]; 2]) -> usize {
        let rarest = self.take(RESULT_BITS);
        let commonest = self.take(RESULT_BITS);
        let rank = |result| u64::from(result != rarest) + u64::from(result == commonest);
        let [lost_ones, won_ones] = [0, 2].map(rank).map(Choice::new);
        for ((legal, lost), not_won) in
            legal.chunks(GROUP).zip(lost.chunks_mut(GROUP)).zip(not_won.chunks_mut(GROUP))
        {
            let mut uncommon = [0; GROUP];
            let mut rare = [0; GROUP];
            self.take_set(&mut uncommon, legal);
            self.take_set(&mut rare, &uncommon);
            let sets = legal.iter().zip(&uncommon).zip(&rare);
            for ((lost, not_won), ((legal, uncommon), &rare)) in lost.iter_mut().zip(not_won).zip(sets) {
                let by_rank = [rare, uncommon ^ rare, legal ^ uncommon];
                *lost = lost_ones.of(by_rank);
                *not_won = legal ^ won_ones.of(by_rank);
            }
        }
        words_of(self.bits)
    }

    /// Past the end there are only zeros.
    #[inline(always)]
    fn take(&mut self, among: u64) -> u64 {
        let [at, shift] = [self.bits / 8, self.bits % 8];
        self.bits += among.count_ones() as usize;
        let Some(nine) = self.bytes.get(at..at + 9) else { return 0 };
        let word = |bytes: &[u8]| bytemuck::pod_read_unaligned::<u64>(bytes);
        self.cpu.deposit(word(&nine[..8]) >> shift | word(&nine[1..]) << (8 - shift), among)
    }

    /// Fills an empty `set`.
    #[inline(always)]
    fn take_set(&mut self, set: &mut Group, within: &[u64]) {
        let cpu = self.cpu;
        if self.take(1) == 0 {
            return;
        }
        let all_words = self.take(!0);
        let mut eights = [0; 8];
        for (eight, words) in eights.iter_mut().zip(all_words.to_le_bytes()) {
            *eight = self.take(spread(cpu, words));
        }
        let bytes: [u8; GROUP] = bytemuck::cast(eights);
        for at in ones(all_words & !0 >> (GROUP - within.len())) {
            set[at] = self.take(within[at] & spread(cpu, bytes[at]));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_mix_of_results_comes_back_and_is_packed_alike_on_any_processor() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let words = random.usize(1..200);
            let mut cells = || {
                let [sparseness, flip] = [random.u64(..12), u64::from(random.bool()).wrapping_neg()];
                let word = |_| (0..sparseness).fold(!0, |word, _| word & random.u64(..)) ^ flip;
                (0..words).map(word).collect::<Vec<u64>>()
            };
            let within =
                |set: &[u64], cells: Vec<u64>| set.iter().zip(cells).map(|(a, b)| a & b).collect::<Vec<_>>();
            let legal = cells();
            let not_won = within(&legal, cells());
            let lost = within(&not_won, cells());
            let [packed, portable] = [Cpu::detect(), Cpu::PORTABLE].map(|cpu| {
                let packed = pack(cpu, [&legal, &lost, &not_won], &mut Vec::new()).to_vec();
                let mut found = [vec![7; words], vec![7; words]];
                unpack(cpu, &packed, &legal, found.each_mut().map(Vec::as_mut_slice)).unwrap();
                assert_eq!(found, [lost.clone(), not_won.clone()]);
                packed
            });
            assert_eq!(packed, portable);
        }
    }
}
