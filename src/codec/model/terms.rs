//! Listing the weights that the logits of a few samples add up, with the samples side by side in vectors.

use super::samples::{Sample, Traits};
use super::weights::Shape;
use crate::index::MAX_PIECES;

/// This many samples are predicted before any is learnt from.
pub(super) const TOGETHER: usize = 8;
/// The terms of this many are listed at once.
pub(super) const LISTED: usize = 4 * TOGETHER;
/// More than the weights that one position has.
const MAX_TERMS: usize = 320;

/// A number for each sample.
type Numbers = [u32; LISTED];

#[inline(always)]
pub(super) fn each_sample<T: Copy + Default, const N: usize>(number: impl Fn(usize) -> T) -> [T; N] {
    let mut numbers = [T::default(); N];
    for (at, out) in numbers.iter_mut().enumerate() {
        *out = number(at);
    }
    numbers
}

/// Where `rows` start, given where those of the numbers 0 and 1 do, since all are of one length.
#[inline(always)]
fn starts(rows: Numbers, start: impl Fn(usize) -> usize) -> Numbers {
    let first = start(0) as u32;
    let length = start(1) as u32 - first;
    each_sample(|at| first + rows[at] * length)
}

/// The [`pair_number`](super::weights::pair_number)s of these pieces.
#[inline(always)]
fn pair_numbers(higher: Numbers, lower: Numbers) -> Numbers {
    each_sample(|at| higher[at] * higher[at].wrapping_sub(1) / 2 + lower[at])
}

/// The places of the weights of some samples. Those of triples come after the matrix.
pub(super) struct Terms {
    shape: Shape,
    has_triples: bool,
    pub traits: [Traits; LISTED],
    places: [Numbers; MAX_TERMS],
    /// How many of the first are triples.
    triples: usize,
    /// By sample: how many it has.
    counts: Numbers,
    longest: usize,
}

impl Terms {
    pub fn new(shape: Shape, has_triples: bool) -> Self {
        let places = [[0; LISTED]; MAX_TERMS];
        let traits = [Traits::default(); LISTED];
        Self { shape, has_triples, traits, places, triples: 0, counts: [0; LISTED], longest: 0 }
    }

    /// Those of all samples. Any that has fewer ends with a weight that is always 0.
    #[inline(always)]
    pub fn all(&self) -> &[Numbers] {
        &self.places[..self.longest]
    }

    #[inline(always)]
    pub fn triples(&self) -> &[Numbers] {
        &self.places[..self.triples]
    }

    /// Those that the sample `at` has, with those of the others beside them.
    #[inline(always)]
    pub fn of(&self, at: usize) -> &[Numbers] {
        &self.places[..self.counts[at] as usize]
    }

    /// Starts afresh with `samples`. The order is fixed, since it decides how the sums are rounded.
    #[inline(always)]
    pub fn list(&mut self, samples: &[Sample; LISTED]) {
        let shape = self.shape;
        let own_count = shape.slice.mover.pieces();
        let count = shape.slice.pieces();
        // Four pieces to a number, since vectors take those apart more quickly than they gather bytes.
        let mut fours = [[0; LISTED]; MAX_PIECES / 4];
        for (at, sample) in samples.iter().enumerate() {
            for (four, &pieces) in fours.iter_mut().zip(sample.pieces.as_chunks().0) {
                four[at] = u32::from_le_bytes(pieces);
            }
            self.traits[at] = sample.traits;
        }
        // The columns of the matrix: the mover's pieces, the foe's and the constant.
        let mut numbers = [[0; LISTED]; MAX_PIECES + 1];
        let numbers = &mut numbers[..=count];
        for (place, column) in numbers[..count].iter_mut().enumerate() {
            let first = if place < own_count { 0 } else { shape.pieces as u32 };
            *column = each_sample(|at| first + (fours[place / 4][at] >> (8 * (place % 4)) & 0xFF));
        }
        numbers[count] = [shape.constant() as u32; LISTED];
        let (own, foe) = numbers[..count].split_at(own_count);

        self.longest = 0;
        if self.has_triples {
            self.add_triples(own, foe);
        }
        self.triples = self.longest;
        for place in 0..count {
            self.add_row(starts(numbers[place], |piece| shape.piece_row(piece)), &numbers[..=place]);
        }
        let events: Numbers = each_sample(|at| self.traits[at].event());
        self.add_row(starts(events, |event| shape.event_row(event)), numbers);
        self.counts = [self.longest as u32; LISTED];
        if !shape.has_shots {
            let is_threat = each_sample(|at| shape.is_threat(events[at] as usize).into());
            self.add_event_of_some(Shape::ANY_THREAT, is_threat, numbers);
            let has_several = each_sample(|at| self.traits[at].several_threats());
            numbers[own_count] = numbers[count];
            self.add_event_of_some(Shape::SEVERAL_THREATS, has_several, &numbers[..=own_count]);
        }
    }

    #[inline(always)]
    fn add_triples(&mut self, own: &[Numbers], foe: &[Numbers]) {
        let shape = self.shape;
        // Less the first of the foe's numbers, which each of its pieces adds again.
        let first = shape.len() - shape.pieces;
        for (place, &higher) in own.iter().enumerate() {
            for &lower in &own[..place] {
                self.add_row(
                    starts(pair_numbers(higher, lower), |pair| first + shape.own_pair_triples(pair)),
                    foe,
                );
            }
        }
        for &piece in own {
            let row = starts(piece, |piece| first + shape.foe_pair_triples(piece));
            for (place, higher) in foe.iter().enumerate().skip(1) {
                // The number of a pair rises in step with its lower piece.
                let higher: Numbers = each_sample(|at| higher[at] - shape.pieces as u32);
                self.add_row(pair_numbers(higher, row), &foe[..place]);
            }
        }
    }

    /// Adds these `columns` of the rows that start at `row`.
    #[inline(always)]
    fn add_row(&mut self, row: Numbers, columns: &[Numbers]) {
        self.add(columns, |column| each_sample(|at| row[at] + column[at]));
    }

    /// Adds these `columns` of an `event` to the samples for which `has_it` is 1. They must have all earlier terms.
    #[inline(always)]
    fn add_event_of_some(&mut self, event: usize, has_it: Numbers, columns: &[Numbers]) {
        // No position has the constant in the row of a piece.
        let zero = self.shape.constant() as u32;
        let beyond_zero = self.shape.event_row(event) as u32 - zero;
        let masks: Numbers = each_sample(|at| has_it[at].wrapping_neg());
        self.add(columns, |column| each_sample(|at| zero + ((beyond_zero + column[at]) & masks[at])));
        self.counts = each_sample(|at| self.counts[at] + (columns.len() as u32 & masks[at]));
    }

    #[inline(always)]
    fn add(&mut self, columns: &[Numbers], places_of: impl Fn(Numbers) -> Numbers) {
        for (places, &column) in self.places[self.longest..].iter_mut().zip(columns) {
            *places = places_of(column);
            // Or else the compiler vectorises across terms, which are too few.
            std::hint::black_box(());
        }
        self.longest += columns.len();
    }
}
