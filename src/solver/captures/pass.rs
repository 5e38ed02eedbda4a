//! Choosing between a sweep and walks, sharing a section out among walks, and turning their keys back into its rows.

use std::mem::replace;
use std::ops::Range;

use rayon::prelude::*;

use super::attacks::{Attacks, RowContacts};
use super::free_choice::FreeChoice;
use super::intake::Intake;
use super::masks::quiet_and_capturing;
use super::paths::BATCH_ROWS;
use super::prey::Prey;
use super::priorities::Priorities;
use super::scoring::{DistanceKey, Distances, NARROW_PRIORITIES, ResultKey, Results, Scoring};
use super::survivors::Survivors;
use super::sweep::{Sweep, can_sweep, most_sweepers, repays_a_sweep};
use super::walk::{CaptureTree, Walk};
use crate::game::Crowning;
use crate::index::{Army, Cutter, Placement, Section};
use crate::matrix::{Aligned, BitMatrix, Chunk, Grid, Kernel, Portable, Simd, prefetch, with_simd};
use crate::solver::axis::{Axes, Axis};
use crate::solver::blocked::blocked_side_wins;
use crate::solver::needs;
use crate::solver::values::{Captures, Fetch, Gains, Planes};
use crate::store::TableError;

/// The keys of one walk take at most this much, so that they stay in the second-level cache.
const STRETCH_BYTES: usize = 512 << 10;
/// But each walk follows the paths anew, and a flying king has several times as many for each piece that it can take.
const MOST_FLYING_STRETCH_BYTES: usize = 16 << 20;
/// Each thread takes at least this many walks at once, to repay its memory, unless others would then stand idle.
const LEAST_WALKS: usize = 4;

/// The capture pass of one section, or of some of its rows.
#[derive(Clone, Copy)]
pub(crate) struct Pass<'a> {
    kernel: Kernel,
    cutter: Cutter,
    section: Section,
    own: &'a Axis,
    foe: &'a Axis,
    /// Those that it should keep busy.
    threads: usize,
}

/// A pass for results that has its inputs, and so can be made band by band.
pub(crate) struct ReadyPass<'a> {
    pass: Pass<'a>,
    survivors: Vec<Survivors<'a, Planes>>,
}

impl ReadyPass<'_> {
    /// The results of the captures of `own`, whose placements are among those of the pass.
    pub fn results(&self, own: &Axis) -> Captures {
        Pass { own, ..self.pass }.results_from(&self.survivors)
    }
}

/// What one walk fills of a matrix: the same words of each row of a batch.
type Share<'m, T> = Vec<&'m mut [T]>;

/// The cells of one walk.
struct Area<'a> {
    first_row: usize,
    placements: &'a [Placement],
    words: Range<usize>,
}

impl<'a> Pass<'a> {
    pub fn new(kernel: Kernel, Axes { cutter, section, own, foe }: Axes<'a>) -> Self {
        Self { kernel, cutter, section, own, foe, threads: 1 }
    }

    /// The same pass, with work for so many `threads` even where that is more work in all.
    pub fn shared_among(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    fn axes(&self) -> Axes<'a> {
        Axes { cutter: self.cutter, section: self.section, own: self.own, foe: self.foe }
    }

    fn tree<'t, T>(&'t self, survivors: &'t [Survivors<T>]) -> CaptureTree<'t, T> {
        let priorities = Priorities::new(self.cutter.variant, self.section.slice.foe);
        CaptureTree { own: self.own, foe_has_runs: self.foe.index.has_runs(), priorities, survivors }
    }

    /// Fetches the inputs of all its rows.
    pub fn ready(self, intake: Intake, fetch: impl Fetch<Planes>) -> Result<ReadyPass<'a>, TableError> {
        Ok(ReadyPass { pass: self, survivors: Survivors::all(self.axes(), intake, fetch)? })
    }

    /// The results of the captures.
    pub fn results(self, intake: Intake, fetch: impl Fetch<Planes>) -> Result<Captures, TableError> {
        let of_rows = |own: &Axis| {
            let pass = Pass { own, ..self };
            if pass.is_swept() {
                pass.swept(intake, &fetch)
            } else {
                Ok(pass.ready(intake, &fetch)?.results(own))
            }
        };
        let bands = intake.bands(self.axes());
        if bands.len() == 1 {
            return of_rows(self.own);
        }
        let plane = || BitMatrix::stale(self.own.lanes(), self.foe.width());
        let mut all = Captures { quiet: plane(), won: plane(), lost: plane() };
        for lanes in bands {
            let Captures { quiet, won, lost } = of_rows(&self.own.band(lanes.clone()))?;
            all.quiet.paste([lanes.start, 0], &quiet);
            all.won.paste([lanes.start, 0], &won);
            all.lost.paste([lanes.start, 0], &lost);
        }
        Ok(all)
    }

    fn is_swept(&self) -> bool {
        repays_a_sweep(self.cutter.variant, self.section, self.own.lanes())
            && can_sweep(self.own, self.section.slice.foe)
    }

    /// The results of the captures, by a sweep.
    pub(super) fn swept(&self, intake: Intake, fetch: impl Fetch<Planes>) -> Result<Captures, TableError> {
        let remainders = needs::of_captures(self.cutter, self.section);
        let prey = Prey::all(self.axes(), &remainders, intake, fetch)?;
        let armies: Vec<Army> = remainders.iter().map(|left| left.army).collect();
        let sweep = Sweep::new([self.own, self.foe], &armies, &prey);
        let sweepers = most_sweepers(self.cutter, self.section, intake);
        Ok(with_simd!(self.kernel, simd => sweep.results(simd, sweepers)))
    }

    fn results_from(&self, survivors: &[Survivors<Planes>]) -> Captures {
        if self.section.slice.foe.pieces() == 1 {
            // Every capture takes the last piece.
            let [quiet, capturing] =
                with_simd!(self.kernel, simd => quiet_and_capturing(simd, self.own, self.foe));
            let none = BitMatrix::new(quiet.rows(), quiet.width());
            let [won, lost] = if blocked_side_wins(self.own) { [none, capturing] } else { [capturing, none] };
            return Captures { quiet, won, lost };
        }
        let tree = self.tree(survivors);
        if tree.priorities.need_no_ranks() {
            with_simd!(self.kernel, simd => self.fill_free_results(simd, &tree))
        } else if tree.priorities.count() <= NARROW_PRIORITIES {
            with_simd!(self.kernel, simd => self.fill_results::<_, u8>(simd, &tree))
        } else {
            self.fill_results::<_, u16>(Portable, &tree)
        }
    }

    /// The positions without a capture, and the score of each one with a capture. Other cells are 0.
    pub fn scores(&self, fetch: impl Fetch<Gains>) -> Result<(BitMatrix, Grid), TableError> {
        let survivors = Survivors::all(self.axes(), Intake::AMPLE, fetch)?;
        let tree = self.tree(&survivors);
        Ok(if tree.priorities.need_no_ranks() {
            with_simd!(self.kernel, simd => self.fill_scores::<_, u16>(simd, &tree))
        } else {
            with_simd!(self.kernel, simd => self.fill_scores::<_, u32>(simd, &tree))
        })
    }

    /// The words of a *stretch*: the columns of one walk.
    fn stretch_words<V: Scoring>(&self) -> usize {
        let width = self.foe.width();
        let mut bytes = STRETCH_BYTES;
        let rules = self.cutter.variant.rules();
        if rules.flying_kings && (self.section.slice.mover.kings > 0 || rules.crowning == Crowning::AtOnce) {
            let further_victims = self.section.slice.foe.pieces().saturating_sub(2);
            // The paths cost the same whatever the keys, so wider ones get as many columns.
            bytes *= size_of::<V::Keys>().div_ceil(BATCH_ROWS);
            bytes = (bytes << (2 * further_victims)).min(MOST_FLYING_STRETCH_BYTES);
        }
        let stretches = (64 * width * size_of::<V::Keys>()).div_ceil(bytes);
        let stretches = stretches.max(self.threads.div_ceil(self.own.width()));
        width.div_ceil(stretches).next_multiple_of(8)
    }

    /// Cuts a matrix of the section into the share of each walk, batch by batch.
    fn shares<'m, V: Scoring, T: Send>(
        &self,
        matrix: &'m mut [T],
    ) -> impl IndexedParallelIterator<Item = Vec<Share<'m, T>>> {
        let width = self.foe.width();
        let words = self.stretch_words::<V>();
        matrix.par_chunks_mut(BATCH_ROWS * width).map(move |batch| {
            let mut shares: Vec<_> =
                (0..width.div_ceil(words)).map(|_| Vec::with_capacity(BATCH_ROWS)).collect();
            for row in batch.chunks_exact_mut(width) {
                shares.iter_mut().zip(row.chunks_mut(words)).for_each(|(share, piece)| share.push(piece));
            }
            shares
        })
    }

    /// Makes each walk, and calls `write`, which must be `#[inline(always)]`, with its keys and its share of `outputs`.
    fn walk_all<S: Simd, V: Scoring, O: Send>(
        &self,
        simd: S,
        tree: &CaptureTree<V::Table>,
        outputs: impl IndexedParallelIterator<Item = Vec<O>>,
        write: impl Fn(&Area, &mut [V::Keys], O) + Sync,
    ) {
        let words = self.stretch_words::<V>();
        let run = |walk: &mut Walk<S, V>, batch: usize, stretch: usize, output: O| {
            let area = Area {
                first_row: batch * BATCH_ROWS,
                placements: &self.own.placements[batch * BATCH_ROWS..][..BATCH_ROWS],
                words: stretch * words..self.foe.width().min((stretch + 1) * words),
            };
            simd.run(
                #[inline(always)]
                || write(&area, walk.keys(batch, area.words.clone()), output),
            );
        };
        let new = || Walk::new(simd, tree, words);
        let stretches = self.foe.width().div_ceil(words);
        let least_walks = LEAST_WALKS.min((stretches * self.own.width()).div_ceil(self.threads));
        if stretches > self.own.width() {
            outputs.enumerate().for_each(|(batch, outputs)| {
                let outputs = outputs.into_par_iter().enumerate().with_min_len(least_walks);
                outputs.for_each_init(new, |walk, (stretch, output)| run(walk, batch, stretch, output));
            });
            return;
        }
        outputs.enumerate().with_min_len(least_walks).for_each_init(new, |walk, (batch, outputs)| {
            outputs.into_iter().enumerate().for_each(|(stretch, output)| run(walk, batch, stretch, output));
        });
    }

    /// As [`Pass::walk_all`], into the planes of [`Captures`] in their order.
    fn fill_planes<S: Simd, V: Scoring>(
        &self,
        simd: S,
        tree: &CaptureTree<V::Table>,
        write: impl Fn(&Area, &mut [V::Keys], [Share<u64>; 3]) + Sync,
    ) -> Captures {
        let mut planes = [(); 3].map(|()| BitMatrix::stale(self.own.lanes(), self.foe.width()));
        let [quiet, won, lost] = planes.each_mut().map(|plane| self.shares::<V, _>(plane.words_mut()));
        let outputs = (quiet, won, lost).into_par_iter().map(|(quiet, won, lost)| {
            quiet.into_iter().zip(won).zip(lost).map(|((quiet, won), lost)| [quiet, won, lost]).collect()
        });
        self.walk_all::<S, V, _>(simd, tree, outputs, write);
        let [quiet, won, lost] = planes;
        Captures { quiet, won, lost }
    }

    fn fill_free_results<S: Simd>(&self, simd: S, tree: &CaptureTree<Planes>) -> Captures {
        let contacts =
            RowContacts::new(simd, self.own.variant, &self.own.placements, self.section.slice.mover.pieces());
        let mut attacks = Attacks::new(&contacts);
        attacks.turn_to(simd, self.foe, 0..self.foe.width());
        self.fill_planes::<S, FreeChoice>(
            simd,
            tree,
            #[inline(always)]
            |area, keys, [mut quiet, mut won, mut lost]| {
                let groups = FreeChoice::turn_into_rows(simd, keys);
                for (row, &placement) in area.placements.iter().enumerate() {
                    let outputs =
                        quiet[row].chunks_mut(8).zip(won[row].chunks_mut(8)).zip(lost[row].chunks_mut(8));
                    let groups = groups.iter_mut().zip(area.words.clone().step_by(8));
                    for (((quiet, won), lost), ([holds, wins], word)) in outputs.zip(groups) {
                        let legal = self.foe.legal_chunk(placement.pieces(), word);
                        let [capturing, _] = attacks.of(area.first_row + row, word / 8);
                        let [holds, wins] =
                            [holds, wins].map(|plane| replace(&mut plane[row % 64], Chunk::ZERO));
                        (legal & !capturing).store_first(quiet);
                        (legal & wins).store_first(won);
                        (legal & capturing & !holds).store_first(lost);
                    }
                }
            },
        )
    }

    fn fill_results<S: Simd, K: ResultKey>(&self, simd: S, tree: &CaptureTree<Planes>) -> Captures {
        self.fill_planes::<S, Results<K>>(
            simd,
            tree,
            #[inline(always)]
            |area, keys, [mut quiet, mut won, mut lost]| {
                let [low, high] = &mut Aligned([[Chunk::ZERO; 64]; 2]).0;
                for (keys, first) in keys[..64 * area.words.len()].chunks_mut(8 * 64).zip((0..).step_by(8)) {
                    for (column, keys) in keys.iter_mut().enumerate() {
                        let word = column / 64 % 8;
                        (low[column % 64].0[word], high[column % 64].0[word]) = K::codes(simd, keys);
                        bytemuck::write_zeroes(keys);
                    }
                    simd.transpose_band(low);
                    simd.transpose_band(high);
                    let words = first..first + keys.len() / 64;
                    for (row, (&low, &high)) in low.iter().zip(&*high).enumerate() {
                        let legal =
                            self.foe.legal_chunk(area.placements[row].pieces(), area.words.start + first);
                        (legal & !(low | high)).store_first(&mut quiet[row][words.clone()]);
                        (legal & low & high).store_first(&mut won[row][words.clone()]);
                        (legal & low & !high).store_first(&mut lost[row][words.clone()]);
                    }
                }
            },
        )
    }

    fn fill_scores<S: Simd, K: DistanceKey>(&self, simd: S, tree: &CaptureTree<Gains>) -> (BitMatrix, Grid) {
        let mut quiet = BitMatrix::stale(self.own.lanes(), self.foe.width());
        let mut scores = Grid::stale(self.own.lanes(), self.foe.width());
        let outputs = self
            .shares::<Distances<K>, _>(quiet.words_mut())
            .zip(self.shares::<Distances<K>, _>(scores.groups_mut()));
        self.walk_all::<S, Distances<K>, _>(
            simd,
            tree,
            outputs.map(|(quiet, scores)| quiet.into_iter().zip(scores).collect()),
            #[inline(always)]
            |area, keys, (mut quiet, mut scores): (Share<u64>, Share<[u16; 64]>)| {
                let patch = &mut Aligned([[0; 64]; 64]).0;
                for (word, keys) in keys.chunks_mut(64).take(area.words.len()).enumerate() {
                    let scores_of_keys = patch.as_flattened_mut().iter_mut().zip(keys.as_flattened_mut());
                    scores_of_keys.for_each(|(score, key)| *score = replace(key, K::zeroed()).score());
                    simd.transpose_lanes(patch);
                    for (row, found) in patch.iter().enumerate() {
                        let Chunk([legal]) =
                            self.foe.legal_chunk(area.placements[row].pieces(), area.words.start + word);
                        quiet[row][word] = legal & simd.equal(found, 0);
                        let mut kept = [0; 64];
                        simd.raise_lanes(&mut kept, found, legal);
                        scores[row][word] = kept;
                        prefetch(scores[row].as_flattened(), 64 * (word + 1), 64);
                    }
                }
            },
        );
        (quiet, scores)
    }
}
