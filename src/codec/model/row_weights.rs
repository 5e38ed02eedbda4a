//! Adding up the stored weights of the cells of one row.

use super::sums::{NUMBERS, Sums, WeightTables, pair_place};
use super::weights::{Shape, pair_number};
use crate::tactics::{FIRST_THREAT, SEVERAL_THREATS, shots};

/// More than any [`pair_place`], so that the index needs no check.
pub(super) const PAIRS: usize = 1 << 16;

/// The sum of what `of` gives for the higher and the lower of each pair of `pieces`.
#[inline(always)]
fn sum_of_pairs(pieces: &[u8], of: impl Fn(u8, u8) -> Sums) -> Sums {
    let mut sum: Sums = 0;
    for (place, &higher) in pieces.iter().enumerate() {
        for &lower in &pieces[..place] {
            sum = sum.wrapping_add(of(higher, lower));
        }
    }
    sum
}

/// The sums that the mover's pieces fix. Rows in order differ in few pieces, so only those are added and taken away.
pub(super) struct RowWeights<'a> {
    tables: &'a WeightTables,
    shape: Shape,
    /// The mover's. There are none before the first row.
    pieces: &'a [u8],
    /// By the foe's piece: its weights with the row's pieces and pairs.
    by_piece: [Sums; NUMBERS],
    /// By the [`pair_place`] of the foe's pair: its weight alone and with the row's pieces.
    by_pair: &'a mut [Sums; PAIRS],
    /// By situation: the weights that the row fixes, and the event's weight for each of the foe's pieces.
    events: [(Sums, &'a [Sums; NUMBERS]); 128],
}

impl<'a> RowWeights<'a> {
    /// What `by_pair` holds does not matter.
    #[inline(always)]
    pub fn new(tables: &'a WeightTables, shape: Shape, by_pair: &'a mut [Sums; PAIRS]) -> Self {
        Self {
            tables,
            shape,
            pieces: &[],
            by_piece: [0; NUMBERS],
            by_pair,
            events: [(0, &[0; NUMBERS]); 128],
        }
    }

    /// All the weights of the cell in which the foe has these `pieces`.
    #[inline(always)]
    pub fn of_cell(&self, pieces: &[u8], situation: u8) -> Sums {
        let (fixed, by_event) = self.events[usize::from(situation % 128)];
        let mut sums = fixed.wrapping_add(sum_of_pairs(pieces, |higher, lower| {
            self.by_pair[usize::from(pair_place(higher, lower))]
        }));
        for &number in pieces {
            sums = sums.wrapping_add(self.by_piece[usize::from(number)]);
            sums = sums.wrapping_add(by_event[usize::from(number)]);
        }
        sums
    }

    /// Goes to the row in which the mover has these `pieces`.
    #[inline(always)]
    pub fn enter(&mut self, pieces: &'a [u8]) {
        let old = std::mem::replace(&mut self.pieces, pieces);
        if std::ptr::eq(old, pieces) {
            return;
        }
        if old.is_empty() {
            for (higher, row) in self.by_pair.chunks_exact_mut(NUMBERS).take(self.tables.numbers).enumerate()
            {
                row[..higher].copy_from_slice(&self.tables.foe_pairs[pair_number(higher, 0)..][..higher]);
            }
        }
        self.apply(old, pieces, -1);
        self.apply(pieces, old, 1);
        self.add_up_events();
    }

    /// Adds `sign` times the weights that join the foe to those of the mover's `pieces` that `others` lack.
    #[inline(always)]
    fn apply(&mut self, pieces: &[u8], others: &[u8], sign: i32) {
        let Self { tables, by_piece, by_pair, .. } = self;
        let add = |total: &mut Sums, sums: Sums| *total = total.wrapping_add(sums.wrapping_mul(sign as Sums));
        let is_changed = |place: usize| others.get(place) != Some(&pieces[place]);
        for (place, &number) in pieces.iter().enumerate() {
            if is_changed(place) {
                let cross = &tables.cross_pairs.row(number.into())[..tables.numbers];
                by_piece.iter_mut().zip(cross).for_each(|(total, &sums)| add(total, sums));
                for &(pair, sums) in tables.foe_pair_triples.row(number.into()) {
                    add(&mut by_pair[usize::from(pair)], sums);
                }
            }
            for lower in (0..place).filter(|&lower| is_changed(place) || is_changed(lower)) {
                for &(foe, sums) in
                    tables.own_pair_triples.row(pair_number(number.into(), pieces[lower].into()))
                {
                    add(&mut by_piece[usize::from(foe) % NUMBERS], sums);
                }
            }
        }
    }

    #[inline(always)]
    fn add_up_events(&mut self) {
        let Self { tables, shape, pieces, .. } = *self;
        let pairs =
            sum_of_pairs(pieces, |higher, lower| tables.own_pairs[pair_number(higher.into(), lower.into())]);
        let with_own = |event: usize| {
            let own = tables.own_events.row(event);
            pieces.iter().fold(own[tables.numbers], |sum, &number| sum.wrapping_add(own[usize::from(number)]))
        };
        if shape.has_shots {
            for (event, sums) in self.events[..shots::SITUATIONS.into()].iter_mut().enumerate() {
                *sums = (pairs.wrapping_add(with_own(event)), tables.foe_events.row(event));
            }
            return;
        }
        let several = with_own(Shape::SEVERAL_THREATS);
        for situation in (0..2).chain(FIRST_THREAT..FIRST_THREAT + 4 * pieces.len() as u8) {
            let event = shape.event(situation, pieces);
            let fixed = pairs.wrapping_add(with_own(event));
            let by_foe = tables.foe_events.row(event);
            self.events[usize::from(situation)] = (fixed, by_foe);
            self.events[usize::from(situation | SEVERAL_THREATS)] = (fixed.wrapping_add(several), by_foe);
        }
    }
}
