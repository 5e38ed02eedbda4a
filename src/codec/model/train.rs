//! Fitting a section's weights to a sample of its cells, by logistic regression with Adagrad.
//!
//! It runs on one thread, and uses only those operations on floats that IEEE 754 rounds exactly, so every machine
//! finds the same weights.

use super::cells::Symbols;
use super::logistic::logistic;
use super::quantise::{Cell, Fit, TRIPLE_PACE, prune, quantise};
use super::range::CERTAIN;
use super::samples::{self, Sample, Traits};
use super::terms::{LISTED, TOGETHER, Terms, each_sample};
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
    let mut trainer = Trainer { cells, random: fastrand::Rng::with_seed(0) };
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
        symbols.cpu.run_widest(
            #[inline(always)]
            || samples::draw(symbols, shape, &mut trainer.random, &mut batch),
        );
        stepped += symbols.cpu.run_widest(
            #[inline(always)]
            || trainer.learn(&batch, terms.each_mut(), rate),
        );
        seen += batch.len() as u64;
    }
    let (matrix, triples) = trainer.cells.split_at(shape.len());
    quantise(matrix, triples, share(seen))
}

struct Trainer<'a> {
    cells: &'a mut [Cell],
    random: fastrand::Rng,
}

impl Trainer<'_> {
    /// Gives the number of steps taken.
    #[inline(always)]
    fn learn(&mut self, batch: &[Sample], [mut terms, mut next]: [&mut Terms; 2], rate: f32) -> u64 {
        let learnt = batch.len() - batch.len() % TOGETHER;
        let mut steps = 0;
        list(terms, batch, 0);
        for first in (0..learnt).step_by(LISTED) {
            // Terms are listed a turn early, so that their triples come from memory meanwhile.
            list(next, batch, first + LISTED);
            for group in 0..(learnt - first).min(LISTED) / TOGETHER {
                steps += self.learn_group(group, [terms, next], rate);
            }
            std::mem::swap(&mut terms, &mut next);
        }
        steps
    }

    /// Learns from one `group` of the samples of `terms`.
    #[inline(always)]
    fn learn_group(&mut self, group: usize, [terms, next]: [&Terms; 2], rate: f32) -> u64 {
        let errors = errors(&terms.traits.as_chunks().0[group], self.logits(terms, group));
        let sizes: [f32; TOGETHER] = each_sample(|at| errors[0][at].abs() + errors[1][at].abs());
        let chosen = self.choose(sizes);
        let scales: [f32; TOGETHER] = each_sample(|at| SMALL_ERROR / sizes[at].min(SMALL_ERROR));
        let errors: [[f32; TOGETHER]; 2] =
            std::hint::black_box([0, 1].map(|lane| each_sample(|at| errors[lane][at] * scales[at])));
        // This fills the wait for the errors.
        for places in next.triples() {
            for &place in &places.as_chunks::<TOGETHER>().0[group] {
                prefetch(self.cells, place as usize, 1);
            }
        }
        for at in ones(chosen).map(|at| at % TOGETHER) {
            self.step(terms, group * TOGETHER + at, [errors[0][at], errors[1][at]], rate);
        }
        chosen.count_ones().into()
    }

    /// Those of each sample, in the first two lanes.
    #[inline(always)]
    fn logits(&self, terms: &Terms, group: usize) -> [Cell; TOGETHER] {
        // Four sums shorten the chain of additions.
        let mut quarters = [[[0.0; 4]; TOGETHER]; 4];
        for (first, quarter) in quarters.iter_mut().enumerate() {
            let mut sums = [[0.0; 4]; TOGETHER];
            for places in terms.all()[first..].iter().step_by(4) {
                for (sum, &place) in sums.iter_mut().zip(&places.as_chunks::<TOGETHER>().0[group]) {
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

    /// Changes the weights of the sample `at` by their paces times its `errors`, and lowers the paces.
    #[inline(always)]
    fn step(&mut self, terms: &Terms, at: usize, [first, second]: [f32; 2], rate: f32) {
        // Hiding the zeros keeps the compiler from splitting the four lanes of a cell.
        let zero = std::hint::black_box(0.0);
        let lesson = [
            [rate * first, rate * second, rate * zero, rate * zero],
            [0.5 * zero * zero, 0.5 * zero * zero, 0.5 * first * first, 0.5 * second * second],
        ];
        let cells = &mut *self.cells;
        let (fours, rest) = terms.of(at).as_chunks::<4>();
        for four in fours {
            for places in four {
                teach(&mut cells[places[at % LISTED] as usize], lesson);
            }
        }
        for places in rest {
            teach(&mut cells[places[at % LISTED] as usize], lesson);
        }
    }
}

#[inline(always)]
fn teach(cell: &mut Cell, [moves, shrinks]: [Cell; 2]) {
    let paces = [cell[2], cell[3], cell[2], cell[3]];
    // The first term of the series for the new inverse root needs no division.
    *cell = std::array::from_fn(|lane| {
        cell[lane] + paces[lane] * (moves[lane] - shrinks[lane] * paces[lane] * paces[lane])
    });
}

/// Lists the `terms` of the samples of `batch` from `first` on, or of its last where it has too few.
#[inline(always)]
fn list(terms: &mut Terms, batch: &[Sample], first: usize) {
    let padded;
    let samples = match batch.get(first..).and_then(<[Sample]>::first_chunk) {
        Some(samples) => samples,
        None => {
            padded = std::array::from_fn(|at| batch[(first + at).min(batch.len() - 1)]);
            &padded
        }
    };
    terms.list(samples);
}

#[inline(always)]
fn added(first: Cell, second: Cell) -> Cell {
    [first[0] + second[0], first[1] + second[1], first[2] + second[2], first[3] + second[3]]
}

/// How far the first `logits` of some samples are from their symbols, and how far the second are.
#[inline(always)]
fn errors(traits: &[Traits; TOGETHER], logits: [Cell; TOGETHER]) -> [[f32; TOGETHER]; 2] {
    let logits = std::hint::black_box(logits);
    let mut errors = [[0.0; TOGETHER]; 2];
    for (lane, errors) in errors.iter_mut().enumerate() {
        let sixteenths: [u32; TOGETHER] =
            each_sample(|at| whole((16.0 * logits[at][lane] + 4096.0).clamp(2048.0, 6143.0)));
        *errors = each_sample(|at| {
            let miss = (CERTAIN * traits[at].mark(lane)) as i32 - logistic(sixteenths[at]) as i32;
            // The second logit counts only if the symbol is not the first.
            let counts = lane == 0 || traits[at].mark(0) == 0;
            (if counts { miss } else { 0 }) as f32 / CERTAIN as f32
        });
    }
    errors
}

/// The whole part of a `number` from 1 to 2 to the power 23. Unlike `as`, it works on vectors.
#[inline(always)]
fn whole(number: f32) -> u32 {
    const UNITS: f32 = (1 << 23) as f32;
    (number.floor() + UNITS).to_bits() - UNITS.to_bits()
}
