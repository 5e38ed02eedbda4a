//! What the 256 tokens mean. Each stream has one of four codebooks, which run from dense exceptions to sparse ones.
//!
//! They were fitted to samples of English 6 and 8, International 5 and 6 and Russian 6: each stream was given to its
//! best codebook, and each token to the gap where it saved most, in turn. A codebook for each section would save little,
//! and would not stay in the processor's cache.

use super::patterns::Setting;

pub(super) const CODEBOOKS: usize = 4;
/// An exception's own token passes fewer spans than this. Skips pass multiples of it.
pub(super) const NEAR_GAPS: u32 = 16;

struct Codebook {
    /// For exceptions that keep the background and then for those that switch it, a word for each gap. A word has a
    /// digit in base 17 for each of its tokens: the bits of rank that go with that.
    widths: [&'static str; 2],
    /// In multiples of [`NEAR_GAPS`].
    skips: &'static [u32],
}

const SOURCES: [Codebook; CODEBOOKS] = [
    Codebook {
        widths: [
            "00000000000000001122113333433333344444455566666666677788888999aabbbcdg 11111111145556689abcg \
             222245678cg 22348bg 338cg 49g 49g 49g 49g 49g 5g 5g 5g 5g 5g 5g",
            "000011111111112222223333444555555556666777778889999aabccdg 033456789adg 0559cg 06ag 06bg \
             06bg 09g 08g 09g 6g 7g 6g 6g g g g",
        ],
        skips: &[1, 2, 3, 7, 16, 256, 2048],
    },
    Codebook {
        widths: [
            "000000000000000022223333444444555667778889aacdg 00111111114566689adg 00122111456789cg \
             0222245678cg 03348bg 03348bg 337bg 0337ag 48g 48g 48g 339g 48g 48g 48g 48g",
            "00000011122112222344455555666677899aacdg 033456789cg 044569cg 057bg 06ag 06ag 06ag 06ag 07g \
             07g 07g 07g 08g 6g 6g 6g",
        ],
        skips: &[1, 2, 3, 4, 5, 6, 7, 16, 256, 2048],
    },
    Codebook {
        widths: [
            "0000000000000000223445445567788abcg 001111111145678cg 00111111114567bg 0011111111456789cg \
             22348bg 03349g 03349g 0222248bg 03349g 338g 3349g 032248bg 338g 338g 338g 03349g",
            "000011222233345566779abcg 04456bg 0447bg 057bg 06ag 06ag 06ag 06ag 07g 07g 07g 07g 07g 07g \
             07g 07g",
        ],
        skips: &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 15, 16, 40, 256, 2048],
    },
    Codebook {
        widths: [
            "00000000000000133555789cg 000011111114567bg 11221148bg 0000100000011145678cg 0222249g \
             222249g 222249g 02211248bg 03349g 03349g 03349g 0222248bg 03349g 03349g 03349g 0222248bg",
            "001233356789cg 06ag 06ag 06ag 07g 07g 07g 07g 07g 07g 07g 07g 07g 07g 07g 07g",
        ],
        skips: &[
            1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26,
            28, 31, 40, 56, 80, 96, 128, 256, 2048,
        ],
    },
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    /// After `gap` spans of background comes an exception. Its rank is `first_rank` plus `width` more bits.
    Exception { gap: u32, switches: bool, first_rank: u16, width: u32 },
    /// So many spans of background.
    Skip(u32),
}

/// The setting of an exception whose token has this `gap`.
#[inline(always)]
pub(super) fn setting(gap: u32, switches: bool) -> Setting {
    Setting { is_adjacent: gap == 0, switches }
}

/// The tokens of a codebook, in order. The last is its longest skip.
pub(super) fn tokens(codebook: usize) -> Vec<Token> {
    let Codebook { widths, skips } = SOURCES[codebook];
    let mut tokens = Vec::new();
    for (words, switches) in widths.into_iter().zip([false, true]) {
        for (word, gap) in words.split(' ').zip(0..) {
            let mut uncovered = 0;
            for width in word.chars().filter_map(|digit| digit.to_digit(17)) {
                let first_rank: u32 = uncovered >> width << width;
                tokens.push(Token::Exception { gap, switches, first_rank: first_rank as u16, width });
                uncovered = first_rank + (1 << width);
            }
        }
    }
    tokens.extend(skips.iter().map(|multiple| Token::Skip(multiple * NEAR_GAPS)));
    tokens
}
