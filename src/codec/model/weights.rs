//! The stored weights of a section: where each one lies, and their coding.

use std::ops::Range;

use super::numbers::{Bits, Chance, Numbers};
use super::range::Decoder;
use crate::game::Variant;
use crate::index::{Army, Slice};
use crate::tactics::shots;
use crate::tactics::{FIRST_THREAT, SEVERAL_THREATS};

/// The bits in the size of a weight in the matrix, and of a triple's.
pub(crate) const WEIGHT_BITS: [usize; 2] = [8, 6];
/// The bits in the number of triples, and in the gap between two.
const PLACE_BITS: usize = 22;
const CLASSES: usize = 6;
/// The levels of the size of a weight's neighbours, and of the gap before a triple.
const LEVELS: usize = 10;

/// A weight for the first symbol, and one for the second.
pub(crate) type Weight = [i16; 2];

/// What a section stores.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Weights {
    /// Row by row.
    pub matrix: Vec<Weight>,
    /// The few triples of pieces that have a weight, each after its place, in order.
    pub triples: Vec<(u32, Weight)>,
}

/// The number of two of one side's pieces.
#[inline(always)]
pub(crate) const fn pair_number(higher: usize, lower: usize) -> usize {
    higher * higher.wrapping_sub(1) / 2 + lower
}

/// The shape of the matrix of weights. It has a column for each piece that the mover can have, one for each that
/// the foe can have, and one that every position has. Its rows are the same pieces, then the *events*.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    /// The numbers that one side's pieces can have.
    pub pieces: usize,
    /// Whether situations tell of shots, and are their own events. Otherwise they tell of threats.
    pub has_shots: bool,
    pub slice: Slice,
}

impl Shape {
    /// The event that accompanies every threat.
    pub const ANY_THREAT: usize = 2;
    /// The event of more than one threat. It has no weights for the foe's pieces.
    pub const SEVERAL_THREATS: usize = 3;

    pub fn new(variant: Variant, slice: Slice, has_shots: bool) -> Self {
        Self { pieces: 2 * variant.board().squares(), has_shots, slice }
    }

    /// The event of a situation, in which the mover has `pieces`.
    #[inline(always)]
    pub fn event(self, situation: u8, pieces: &[u8]) -> usize {
        if self.has_shots {
            return situation.into();
        }
        let threat = usize::from((situation % SEVERAL_THREATS).saturating_sub(FIRST_THREAT));
        let of_threat = 4 * (usize::from(pieces[threat / 4]) + 1) + threat % 4;
        std::hint::select_unpredictable(situation < FIRST_THREAT, situation.into(), of_threat)
    }

    pub fn events(self) -> usize {
        if self.has_shots { shots::SITUATIONS.into() } else { 4 * (self.pieces + 1) }
    }

    /// Whether `event` is that of a threat to one piece.
    #[inline(always)]
    pub fn is_threat(self, event: usize) -> bool {
        !self.has_shots && event >= FIRST_THREAT.into()
    }

    /// Whether `event` has weights of its own for the foe's pieces, and includes those of each piece alone.
    pub fn is_whole(self, event: usize) -> bool {
        self.has_shots || event != Self::SEVERAL_THREATS
    }

    /// The column that every position has.
    #[inline(always)]
    pub fn constant(self) -> usize {
        2 * self.pieces
    }

    pub fn len(self) -> usize {
        self.event_row(self.events())
    }

    /// Where the row of a piece starts. The foe's come after the mover's.
    #[inline(always)]
    pub fn piece_row(self, piece: usize) -> usize {
        piece * (self.constant() + 1)
    }

    #[inline(always)]
    pub fn event_row(self, event: usize) -> usize {
        self.piece_row(2 * self.pieces + event)
    }

    /// The number of [`pair_number`]s.
    #[inline(always)]
    pub fn pairs(self) -> usize {
        pair_number(self.pieces, 0)
    }

    /// The place of a pair of the mover's pieces with the foe's piece 0, which the foe's others follow.
    #[inline(always)]
    pub fn own_pair_triples(self, pair: usize) -> usize {
        pair * self.pieces
    }

    /// The place of one of the mover's pieces with the foe's pair 0, which the foe's others follow.
    #[inline(always)]
    pub fn foe_pair_triples(self, piece: usize) -> usize {
        (self.pieces + piece) * self.pairs()
    }

    /// The number of places for triples.
    pub fn triples(self) -> usize {
        self.foe_pair_triples(self.pieces)
    }

    /// The numbers of the kinds of piece that `army` has, plus `first`.
    fn present(self, army: Army, first: usize) -> Range<usize> {
        let squares = self.pieces / 2;
        first + squares * usize::from(army.kings == 0)..first + squares * (1 + usize::from(army.men > 0))
    }

    /// The stretches of rows that are stored, in order, each with its class.
    fn stretches(self) -> Vec<(Range<usize>, usize)> {
        let own = self.present(self.slice.mover, 0);
        let foe = self.present(self.slice.foe, self.pieces);
        let mut stretches = Vec::new();
        let mut add = |row: usize, columns: Range<usize>, class| {
            stretches.push((row + columns.start..row + columns.end, class))
        };
        for piece in own.clone() {
            add(self.piece_row(piece), own.start..piece + 1, 0);
        }
        for piece in foe.clone() {
            add(self.piece_row(piece), own.clone(), 1);
            add(self.piece_row(piece), foe.start..piece + 1, 2);
        }
        let is_present = |&event: &usize| !self.is_threat(event) || own.contains(&(event / 4 - 1));
        for event in (0..self.events()).filter(is_present) {
            add(self.event_row(event), own.clone(), 3);
            if self.is_whole(event) {
                add(self.event_row(event), foe.clone(), 4);
            }
            add(self.event_row(event), self.constant()..self.constant() + 1, 5);
        }
        stretches
    }

    fn transfer_matrix(self, bits: &mut impl Bits, weights: &mut [Weight]) {
        let mut numbers = vec![Numbers::default(); CLASSES * 2 * LEVELS];
        let mut blank = [[Chance::default(); 2]; CLASSES];
        let mut was_blank = [false; CLASSES];
        for (stretch, class) in self.stretches() {
            let is_blank = weights[stretch.clone()].iter().all(|&weight| weight == [0, 0]);
            was_blank[class] = blank[class][usize::from(was_blank[class])].code(bits, is_blank);
            // The row of the same piece, or of the same threat, one square earlier; or of one attack fewer.
            let above = self.piece_row(if class < 3 { 1 } else { 4 });
            for at in stretch.filter(|_| !was_blank[class]) {
                for lane in 0..2 {
                    let near = [1, 2, above].map(|by| at.checked_sub(by).map_or(0, |at| weights[at][lane]));
                    let sibling = if lane == 1 { weights[at][0] } else { 0 };
                    let size = 2 * near[0].abs() + near[1].abs() + 2 * near[2].abs() + sibling.abs();
                    let numbers = &mut numbers[(class * 2 + lane) * LEVELS + level(size as u32)];
                    weights[at][lane] =
                        numbers.signed(bits, weights[at][lane], WEIGHT_BITS[0], [near[0] + near[2], sibling]);
                }
            }
        }
    }

    /// Gives the true triples, unless one lies beyond the last place.
    fn transfer_triples(self, bits: &mut impl Bits, triples: &[(u32, Weight)]) -> Option<Vec<(u32, Weight)>> {
        let count = Numbers::default().unsigned(bits, triples.len() as u32, PLACE_BITS) as usize;
        let mut gaps = vec![Numbers::default(); LEVELS];
        let mut sizes = vec![Numbers::default(); 3];
        let mut found = Vec::new();
        let mut next = 0;
        let mut gap = 0;
        let mut last = [0, 0];
        for number in 0..count {
            let (place, weight) = triples.get(number).copied().unwrap_or((next, [0, 0]));
            gap = gaps[level(gap)].unsigned(bits, place - next, PLACE_BITS);
            let place = Some(next + gap).filter(|&place| (place as usize) < self.triples())?;
            let first = sizes[0].signed(bits, weight[0], WEIGHT_BITS[1], [last[0], 0]);
            let second =
                sizes[1 + usize::from(first != 0)].signed(bits, weight[1], WEIGHT_BITS[1], [last[1], first]);
            next = place + 1;
            last = [first, second];
            found.push((place, last));
        }
        Some(found)
    }

    /// The weights that `bytes` hold, unless they are malformed.
    pub(super) fn decode(self, bytes: &[u8]) -> Option<Weights> {
        let mut matrix = vec![[0, 0]; self.len()];
        let mut decoder = Decoder::<1>::new();
        decoder.start(0, bytes);
        self.transfer_matrix(&mut decoder, &mut matrix);
        Some(Weights { matrix, triples: self.transfer_triples(&mut decoder, &[])? })
    }

    /// The bytes of `weights`, all of which are within [`WEIGHT_BITS`].
    #[cfg(feature = "build")]
    pub fn encode(self, weights: &Weights) -> Vec<u8> {
        let mut encoder = super::range::Encoder::<1>::new();
        self.transfer_matrix(&mut encoder, &mut weights.matrix.clone());
        self.transfer_triples(&mut encoder, &weights.triples).expect("the triples are of this shape");
        encoder.finish(0)
    }
}

/// The bits in `number`, up to the last level.
fn level(number: u32) -> usize {
    ((u32::BITS - number.leading_zeros()) as usize).min(LEVELS - 1)
}

#[cfg(all(test, feature = "build"))]
mod tests {
    use super::*;

    #[test]
    fn stored_weights_survive_the_round_trip() {
        let mut random = fastrand::Rng::with_seed(11);
        let mut weight =
            |bits: usize| [(); 2].map(|()| random.i16(1 - (1 << bits)..1 << bits) / (1 << random.u32(..9)));
        for (variant, slice, has_shots) in [
            (Variant::English, "1K1Mv2M", false),
            (Variant::Italian, "2Mv1K1M", true),
            (Variant::Canadian, "2Kv1K1M", false),
        ] {
            let shape = Shape::new(variant, slice.parse().unwrap(), has_shots);
            let mut matrix = vec![[0, 0]; shape.len()];
            for at in shape.stretches().into_iter().step_by(5).flat_map(|(stretch, _)| stretch) {
                matrix[at] = weight(WEIGHT_BITS[0]);
            }
            let places = (0..400).map(|root| root * root).chain([shape.triples() as u32 - 1]);
            let weights =
                Weights { matrix, triples: places.map(|place| (place, weight(WEIGHT_BITS[1]))).collect() };
            assert!(shape.decode(&shape.encode(&weights)) == Some(weights));
        }
    }
}
