//! Bits for pairs of placements, and what the columns of a strip have in common.

use std::array::from_fn;

use super::placement::{Placement, Role};
use crate::matrix::{Band, Chunk, Simd, Words, ones};
use crate::search::english::leads::{LEADS, lead_parts};
use crate::search::english::squares::{SQUARES, step};

/// The lanes of a strip.
pub(super) const STRIP: usize = 512;

/// A bit for each lane of a strip.
pub(super) type Lanes = Chunk<8>;

impl Lanes {
    #[inline(always)]
    pub(super) fn has(&self, lane: usize) -> bool {
        self.0[lane % STRIP / 64] >> (lane % 64) & 1 == 1
    }

    #[inline(always)]
    pub(super) fn add_if(&mut self, lane: usize, is_member: bool) {
        self.0[lane % STRIP / 64] |= u64::from(is_member) << (lane % 64);
    }

    #[inline(always)]
    pub(super) fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    #[inline(always)]
    pub(super) fn each(self, mut visit: impl FnMut(usize)) {
        for (word, bits) in self.0.into_iter().enumerate() {
            for bit in ones(bits) {
                visit(64 * word + bit % 64);
            }
        }
    }
}

/// A matrix of bits that has each strip of its columns in one piece.
#[derive(Debug)]
pub(super) struct Plane {
    rows: usize,
    words: Words,
}

impl Plane {
    pub fn new(rows: usize, strips: usize) -> Self {
        Self { rows, words: Words::zeroed(rows * strips * STRIP / 64) }
    }

    pub fn bytes_of(rows: usize, strips: usize) -> usize {
        Words::memory_bytes(rows * strips * STRIP / 64)
    }

    pub fn bytes(&self) -> usize {
        Words::memory_bytes(self.words.len())
    }

    pub fn invert(&mut self) {
        self.words.iter_mut().for_each(|word| *word = !*word);
    }

    /// By row.
    #[inline(always)]
    pub fn strip(&self, strip: usize) -> &[Lanes] {
        &bytemuck::cast_slice(&self.words)[strip * self.rows..][..self.rows]
    }

    #[inline(always)]
    pub fn strip_mut(&mut self, strip: usize) -> &mut [Lanes] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[strip * self.rows..][..self.rows]
    }
}

/// As many rows as a strip has lanes. It is filled row by row, and then transposed in place, which keeps it in the first cache.
#[repr(align(64))]
pub(super) struct Transposer(pub [Lanes; STRIP]);

impl Transposer {
    pub fn new() -> Box<Self> {
        Box::new(Self([Lanes::ZERO; STRIP]))
    }

    /// Gives its transpose to `read`, and is then clear.
    #[inline(always)]
    pub fn turn<S: Simd>(&mut self, simd: S, read: impl FnOnce(&[Lanes; STRIP])) {
        let bands: &mut [Band] = self.0.as_chunks_mut().0;
        for row in 0..64 {
            let words = simd.transpose_words(from_fn(|band| bands[band][row]));
            bands.iter_mut().zip(words).for_each(|(band, words)| band[row] = words);
        }
        bands.iter_mut().for_each(|band| simd.transpose_band(band));
        read(&self.0);
        self.0.fill(Lanes::ZERO);
    }
}

/// The lanes of one strip whose placements have each property.
#[repr(align(64))]
pub(super) struct Masks {
    /// Those that are not padding.
    used: Lanes,
    /// By square, those with a piece there.
    occupied: [Lanes; SQUARES],
    /// By lead, those that let a foe jump from its square. One more lead has none.
    pub jumpable: [Lanes; LEADS + 1],
    /// By lead, those that would jump a foe on its square.
    pub jumping: [Lanes; LEADS],
}

impl Masks {
    pub fn new(placements: &[Placement], role: Role) -> Self {
        let mut used = Lanes::ZERO;
        let mut occupied = [Lanes::ZERO; SQUARES];
        let mut kings = [Lanes::ZERO; SQUARES];
        for (lane, placement) in placements.iter().enumerate() {
            used.add_if(lane, placement.pieces != 0);
            for bit in ones(placement.pieces.into()) {
                occupied[bit].add_if(lane, true);
                kings[bit].add_if(lane, placement.kings >> bit & 1 == 1);
            }
        }
        let jump = |pieces: &[Lanes; SQUARES], square: u32, landing: u32| match [square, landing] {
            [0, _] | [_, 0] => Lanes::ZERO,
            _ => pieces[square.trailing_zeros() as usize] & !occupied[landing.trailing_zeros() as usize],
        };
        let jumpable = from_fn(|lead| {
            let (start, way) = lead_parts(lead);
            let victim = if lead < LEADS { step(start, way) } else { 0 };
            jump(&occupied, victim, step(victim, way))
        });
        let jumping = from_fn(|lead| {
            let (victim, way) = lead_parts(lead);
            let jumpers = if role.is_forward(way) { &occupied } else { &kings };
            jump(jumpers, step(victim, 3 - way), step(victim, way))
        });
        Self { used, occupied, jumpable, jumping }
    }

    #[inline(always)]
    pub fn leaving_empty(&self, squares: u32) -> Lanes {
        ones(squares.into()).fold(self.used, |lanes, bit| lanes & !self.occupied[bit % SQUARES])
    }

    #[inline(always)]
    pub fn holding(&self, squares: u32) -> Lanes {
        ones(squares.into()).fold(self.used, |lanes, bit| lanes & self.occupied[bit % SQUARES])
    }

    /// Those against which `foe`, in this `role`, has a capture.
    #[inline(always)]
    pub fn captured_by(&self, foe: Placement, role: Role) -> Lanes {
        foe.jumps(role).fold(Lanes::ZERO, |lanes, lead| lanes | self.jumpable[lead])
    }

    /// Those that have a capture against `foe`.
    #[inline(always)]
    pub fn capturing(&self, foe: Placement) -> Lanes {
        foe.exposures().fold(Lanes::ZERO, |lanes, lead| lanes | self.jumping[lead])
    }
}
