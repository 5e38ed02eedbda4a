//! Fitting a section's weights to a sample of its cells, by logistic regression with Adagrad.
//!
//! It runs on one thread, and uses only those operations on floats that IEEE 754 rounds exactly, so every machine
//! finds the same weights.

use super::cells::Symbols;
use super::predictor::logistic;
use super::quantise::{Cell, Fit, TRIPLE_PACE, prune, quantise};
use super::range::CERTAIN;
use super::samples::{self, Sample};
use super::terms::{TOGETHER, Terms};
use super::weights::Shape;
use crate::matrix::{Words, ones, prefetch};

/// A weight's first step for a whole error, in bits. It falls to nothing over the second half of the effort.
const RATE: f32 = 0.33;
/// A smaller error counts as this large, and correspondingly seldom, which spares most steps.
const SMALL_ERROR: f32 = 0.03;
/// The share of the effort after which the triples that are not worth their bits are dropped.
const PRUNING: f32 = 0.6;
const CELL_WORDS: usize = size_of::<Cell>() / 8;

/// How hard to train.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// It ends after this many samples, or once this many have changed the weights.
    samples: u64,
    steps: u64,
    has_triples: bool,
}

impl Effort {
    /// In proportion to what there is to save, up to a limit. That is lower in a large slice, whose
    /// sections are narrower and so easier, and too many to dwell on.
    pub fn for_section(is_large: bool, fast_bytes: u64) -> Self {
        let (most, samples_per_step) = if is_large { (2_000_000, 3) } else { (3_000_000, 5) };
        let steps = (4 * fast_bytes).min(most);
        Self { samples: steps * samples_per_step, steps, has_triples: fast_bytes > 30_000 }
    }
}

/// Fits the weights of `symbols`.
pub(super) fn fit(symbols: &Symbols, shape: Shape, Effort { samples, steps, has_triples }: Effort) -> Fit {
    // On huge pages, since the triples are read at random.
    let mut words = Words::stale((shape.len() + if has_triples { shape.triples() } else { 0 }) * CELL_WORDS);
    let cells: &mut [Cell] = bytemuck::cast_slice_mut(&mut words);
    cells[..shape.len()].fill([0.0, 0.0, 1.0, 1.0]);
    cells[shape.len()..].fill([0.0, 0.0, TRIPLE_PACE, TRIPLE_PACE]);
    let mut terms = [(); 2].map(|()| Terms::new(shape, has_triples));
    let mut trainer = Trainer { symbols, cells, random: fastrand::Rng::with_seed(0) };
    let samples = samples.min(4 * symbols.count);
    let mut batch = Vec::new();
    let mut seen = 0;
    let mut stepped = 0;
    let mut is_pruned = false;
    let share = |seen: u64| symbols.count as f32 / seen.max(1) as f32;
    while seen < samples && stepped < steps {
        let progress = (seen as f32 / samples as f32).max(stepped as f32 / steps as f32);
        if progress > PRUNING && !std::mem::replace(&mut is_pruned, true) {
            prune(&mut trainer.cells[shape.len()..], share(seen));
        }
        let rate = RATE * (2.02 - 2.0 * progress).min(1.0);
        symbols.cpu.run(
            #[inline(always)]
            || samples::draw(symbols, shape, &mut trainer.random, &mut batch),
        );
        stepped += symbols.cpu.run(
            #[inline(always)]
            || trainer.learn(&batch, terms.each_mut(), rate),
        );
        seen += batch.len() as u64;
    }
    let (matrix, triples) = trainer.cells.split_at(shape.len());
    quantise(matrix, triples, share(seen))
}

struct Trainer<'a> {
    symbols: &'a Symbols<'a>,
    cells: &'a mut [Cell],
    random: fastrand::Rng,
}

impl Trainer<'_> {
    /// Gives the number of steps taken.
    #[inline(always)]
    fn learn(&mut self, batch: &[Sample], [mut terms, mut next]: [&mut Terms; 2], rate: f32) -> u64 {
        let [rows, columns] = &self.symbols.lanes;
        let groups = batch.as_chunks::<TOGETHER>().0;
        let mut steps = 0;
        // Terms are listed a turn early, so that their triples come from memory meanwhile.
        for turn in 0..=groups.len() {
            if let Some(samples) = groups.get(turn) {
                next.list([rows, columns], samples);
                for &place in next.triples().as_flattened() {
                    prefetch(self.cells, place as usize, 1);
                }
            }
            if let Some(before) = turn.checked_sub(1) {
                steps += self.learn_group(&groups[before], terms, rate);
            }
            std::mem::swap(&mut terms, &mut next);
        }
        steps
    }

    #[inline(always)]
    fn learn_group(&mut self, samples: &[Sample; TOGETHER], terms: &Terms, rate: f32) -> u64 {
        let errors = errors(samples, self.logits(terms));
        let sizes = errors.map(|[first, second]| first.abs() + second.abs());
        let chosen = self.choose(sizes);
        let mut lessons = [[[0.0; 4]; 2]; TOGETHER];
        for ((lesson, errors), size) in lessons.iter_mut().zip(errors).zip(sizes) {
            let scale = SMALL_ERROR / size.min(SMALL_ERROR);
            let [first, second] = [errors[0] * scale, errors[1] * scale];
            *lesson = [
                [rate * first, rate * second, 0.0, 0.0],
                [0.0, 0.0, 0.5 * first * first, 0.5 * second * second],
            ];
        }
        // Hiding the zeros keeps the compiler from splitting the four lanes of a cell.
        let lessons = std::hint::black_box(&lessons);
        for at in ones(chosen).map(|at| at % TOGETHER) {
            self.step(terms.of(at), lessons[at]);
        }
        chosen.count_ones().into()
    }

    /// Those of each sample, in the first two lanes.
    #[inline(always)]
    fn logits(&self, terms: &Terms) -> [Cell; TOGETHER] {
        // Four sums shorten the chain of additions.
        let mut quarters = [[[0.0; 4]; TOGETHER]; 4];
        for (first, quarter) in quarters.iter_mut().enumerate() {
            let mut sums = [[0.0; 4]; TOGETHER];
            for places in terms.all()[first..].iter().step_by(4) {
                for (sum, &place) in sums.iter_mut().zip(places) {
                    *sum = added(*sum, self.cells[place as usize]);
                }
            }
            *quarter = sums;
        }
        let [mut logits, second, third, fourth] = quarters;
        for (at, first) in logits.iter_mut().enumerate() {
            *first = added(added(*first, second[at]), added(third[at], fourth[at]));
        }
        logits
    }

    /// A bit for each sample that is to be learnt from, given the `sizes` of their errors.
    #[inline(always)]
    fn choose(&mut self, sizes: [f32; TOGETHER]) -> u64 {
        let mut chosen = 0;
        for (at, size) in sizes.into_iter().enumerate() {
            // Only a small error uses up a random number. A branch on that would often be mispredicted.
            let before = self.random.get_seed();
            let bar = self.random.u32(..) as f32 * (SMALL_ERROR / u32::MAX as f32);
            let is_small = size < SMALL_ERROR;
            self.random.seed(std::hint::select_unpredictable(is_small, self.random.get_seed(), before));
            chosen |= u64::from(!is_small | (bar < size)) << at;
        }
        chosen
    }

    /// Changes the weights at `places` by their paces times `moves`, and the paces as `shrinks` tells.
    #[inline(always)]
    fn step(&mut self, places: impl Iterator<Item = usize>, [moves, shrinks]: [Cell; 2]) {
        let cells = &mut *self.cells;
        for place in places {
            let cell = &mut cells[place];
            let paces = [cell[2], cell[3], cell[2], cell[3]];
            // The first term of the series for the new inverse root needs no division.
            *cell = std::array::from_fn(|lane| {
                cell[lane] + paces[lane] * (moves[lane] - shrinks[lane] * paces[lane] * paces[lane])
            });
        }
    }
}

#[inline(always)]
fn added(first: Cell, second: Cell) -> Cell {
    [first[0] + second[0], first[1] + second[1], first[2] + second[2], first[3] + second[3]]
}

/// How far the `logits` of `samples` are from their symbols.
#[inline(always)]
fn errors(samples: &[Sample; TOGETHER], logits: [Cell; TOGETHER]) -> [[f32; 2]; TOGETHER] {
    let logits = std::hint::black_box(logits);
    let mut errors = [[0.0; 2]; TOGETHER];
    for ((errors, sample), logits) in errors.iter_mut().zip(samples).zip(logits) {
        for lane in 0..2 {
            let sixteenths = (16.0 * logits[lane] + 4096.0).clamp(2048.0, 6143.0);
            let miss =
                CERTAIN as i32 * i32::from(sample.marks[lane]) - logistic(sixteenths as i32 as u32) as i32;
            // The second logit counts only if the symbol is not the first.
            let counts = lane == 0 || !sample.marks[0];
            errors[lane] = (miss * i32::from(counts)) as f32 / CERTAIN as f32;
        }
    }
    errors
}
