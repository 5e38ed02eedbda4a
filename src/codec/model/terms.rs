//! Listing the weights that the logits of a few samples add up, with the samples side by side in vectors.

use super::samples::Sample;
use super::weights::Shape;
use crate::index::MAX_PIECES;
use crate::tactics::lanes::Lanes;

/// This many samples are predicted before any is learnt from.
pub(super) const TOGETHER: usize = 8;
/// More than the weights that one position has.
const MAX_TERMS: usize = 320;

/// A number for each sample.
type Numbers = [u32; TOGETHER];

#[inline(always)]
fn each_sample(number: impl Fn(usize) -> u32) -> Numbers {
    let mut numbers = [0; TOGETHER];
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
    places: [Numbers; MAX_TERMS],
    /// How many of the first are triples.
    triples: usize,
    /// By sample: how many it has.
    counts: Numbers,
    longest: usize,
}

impl Terms {
    pub fn new(shape: Shape, has_triples: bool) -> Self {
        let places = [[0; TOGETHER]; MAX_TERMS];
        Self { shape, has_triples, places, triples: 0, counts: [0; TOGETHER], longest: 0 }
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

    /// Those of the sample `at`.
    #[inline(always)]
    pub fn of(&self, at: usize) -> impl Iterator<Item = usize> {
        self.places[..self.counts[at] as usize].iter().map(move |places| places[at] as usize)
    }

    /// Starts afresh with `samples`. The order is fixed, since it decides how the sums are rounded.
    #[inline(always)]
    pub fn list(&mut self, [rows, columns]: [&Lanes; 2], samples: &[Sample; TOGETHER]) {
        let shape = self.shape;
        let own_count = rows.army.pieces();
        let count = own_count + columns.army.pieces();
        // The columns of the matrix: the mover's pieces, the foe's and the constant.
        let mut numbers = [[shape.constant() as u32; TOGETHER]; MAX_PIECES + 1];
        let numbers = &mut numbers[..=count];
        let (own, foe) = numbers[..count].split_at_mut(own_count);
        list_pieces(rows, each_sample(|at| samples[at].row), 0, own);
        list_pieces(columns, each_sample(|at| samples[at].column), shape.pieces as u32, foe);

        self.longest = 0;
        if self.has_triples {
            self.add_triples(own, foe);
        }
        self.triples = self.longest;
        for place in 0..count {
            self.add_row(starts(numbers[place], |piece| shape.piece_row(piece)), &numbers[..=place]);
        }
        let events = each_sample(|at| samples[at].event.into());
        self.add_row(starts(events, |event| shape.event_row(event)), numbers);
        self.counts = [self.longest as u32; TOGETHER];
        if !shape.has_shots {
            let is_threat = each_sample(|at| shape.is_threat(events[at] as usize).into());
            self.add_event_of_some(Shape::ANY_THREAT, is_threat, numbers);
            let has_several = each_sample(|at| samples[at].has_several_threats.into());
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
                let higher = each_sample(|at| higher[at] - shape.pieces as u32);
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
        let masks = each_sample(|at| has_it[at].wrapping_neg());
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

/// Sets each of `out` to a piece of the `chosen` lanes, plus `first`.
#[inline(always)]
fn list_pieces(lanes: &Lanes, chosen: Numbers, first: u32, out: &mut [Numbers]) {
    let count = out.len();
    for (place, numbers) in out.iter_mut().enumerate() {
        let pieces = &lanes.all_pieces()[place..];
        *numbers = each_sample(|at| first + u32::from(pieces[chosen[at] as usize * count]));
    }
}
