//! Giving a strip what captures and exits decide.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::strip::Strip;
use crate::matrix::{BitMatrix, Chunk, PREFETCH_LINES, Simd, prefetch};
use crate::solver::exits::Stroke;

/// The rows of some planes that seed a half.
pub(in crate::solver) struct Seeds<'a> {
    pub quiet: &'a BitMatrix,
    /// The cells that a capture wins for an attacker, or loses for a defender.
    pub decided: &'a BitMatrix,
    pub strokes: &'a [Stroke<'a>],
    /// Planes like `seen`, each with the word at which the tile's columns start.
    pub sources: &'a [(&'a BitMatrix, usize)],
}

/// The rows that a stroke leads to, from a strip's first word on.
struct Targets<'a> {
    words: &'a [u64],
    width: usize,
    ranks: &'a [i32],
}

impl<'a> Targets<'a> {
    #[inline(always)]
    fn new(seeds: &Seeds<'a>, stroke: &Stroke<'a>, first_word: usize) -> Self {
        let (plane, word) = seeds.sources[stroke.source];
        let width = plane.width();
        Self {
            words: &plane.padded()[stroke.first_target * width + word + first_word..],
            width,
            ranks: stroke.ranks,
        }
    }

    #[inline(always)]
    fn place(&self, rank: i32) -> usize {
        rank.max(0) as usize * self.width
    }

    /// It is 0 where a king is in the way.
    #[inline(always)]
    fn row<const W: usize>(&self, rank: i32) -> Chunk<W> {
        let words = &self.words[self.place(rank)..][..W];
        Chunk::load(select_unpredictable(rank < 0, &[0; 8][..W], words), 0)
    }
}

impl Strip {
    /// See [`Half::seed`](super::Half::seed).
    pub(super) fn seed<S: Simd, const W: usize>(
        &mut self,
        simd: S,
        seeds: &Seeds,
        rows: &Range<usize>,
        first_word: usize,
        defends: bool,
    ) {
        simd.run(
            #[inline(always)]
            || self.follow_exits::<W>(seeds),
        );
        simd.run(
            #[inline(always)]
            || self.add_captures::<W>(seeds, rows, first_word, defends),
        );
    }

    /// Sets `found` to the cells with an exit to a seen one.
    #[inline(always)]
    fn follow_exits<const W: usize>(&mut self, seeds: &Seeds) {
        self.forget::<W>();
        let Some(first) = seeds.strokes.first() else { return };
        let reach: &mut [Chunk<W>] = bytemuck::cast_slice_mut(self.found.words_mut());
        let targets = |stroke| Targets::new(seeds, stroke, self.words.start);
        // The processor foresees rows that lie together.
        if seeds.quiet.width() <= W {
            for stroke in seeds.strokes {
                let now = targets(stroke);
                for (reach, &rank) in reach[stroke.first_row..].iter_mut().zip(now.ranks) {
                    *reach = *reach | now.row(rank);
                }
            }
            return;
        }
        let ahead = PREFETCH_LINES.div_ceil(first.ranks.len());
        for soon in seeds.strokes.iter().take(ahead).map(targets) {
            soon.ranks.iter().for_each(|&rank| prefetch(soon.words, soon.place(rank), W));
        }
        for (number, stroke) in seeds.strokes.iter().enumerate() {
            let now = targets(stroke);
            let soon = targets(seeds.strokes.get(number + ahead).unwrap_or(stroke));
            for (row, (reach, &rank)) in reach[stroke.first_row..].iter_mut().zip(now.ranks).enumerate() {
                soon.ranks.get(row).inspect(|&&rank| prefetch(soon.words, soon.place(rank), W));
                *reach = *reach | now.row(rank);
            }
        }
    }

    /// Sets `found` and `open` from the captures, and from what [`Strip::follow_exits`] has left.
    #[inline(always)]
    fn add_captures<const W: usize>(
        &mut self,
        seeds: &Seeds,
        rows: &Range<usize>,
        first_word: usize,
        defends: bool,
    ) {
        const AHEAD: usize = PREFETCH_LINES / 2;
        let used = Chunk::<W>(std::array::from_fn(|word| if word < self.words.len() { !0 } else { 0 }));
        let wins_by_exit = if defends { Chunk::ZERO } else { Chunk::FULL };
        let width = seeds.quiet.width();
        let first = rows.start * width + first_word + self.words.start;
        let quiet = &seeds.quiet.padded()[first..];
        let decided = &seeds.decided.padded()[first..][..quiet.len()];
        let last_row = rows.len() - 1;
        let ask_for = |row: usize| {
            if width > W {
                [quiet, decided].into_iter().for_each(|plane| prefetch(plane, row.min(last_row) * width, W));
            }
        };
        (0..AHEAD).for_each(ask_for);
        let open: &mut [[Chunk<W>; 64]] = bytemuck::cast_slice_mut(self.open.words_mut());
        let found: &mut [[Chunk<W>; 64]] = bytemuck::cast_slice_mut(self.found.words_mut());
        for (band, (open, found)) in open.iter_mut().zip(found).enumerate() {
            let blocked_rows = self.open_rows[band];
            let mut open_rows = 0;
            let mut found_rows = 0;
            for (bit, (open, found)) in open.iter_mut().zip(found).enumerate() {
                let row = 64 * band + bit;
                ask_for(row + AHEAD);
                let reach = *found;
                let quiet = Chunk::load(quiet, row * width) & used;
                let new = Chunk::load(decided, row * width) & used | quiet & reach & wins_by_exit;
                let mut undecided = quiet & !reach;
                if blocked_rows >> bit & 1 == 1 {
                    undecided = undecided & !*open;
                }
                *found = new;
                *open = undecided;
                found_rows |= u64::from(new.any()) << bit;
                open_rows |= u64::from(undecided.any()) << bit;
            }
            self.open_rows[band] = open_rows;
            self.found_rows[band] = found_rows;
            self.due_rows[band] = if defends { open_rows } else { 0 };
        }
    }

    /// See [`Half::seed_band`](super::Half::seed_band). The strip must be a whole one.
    pub(super) fn seed_band(
        &mut self,
        [quiet, decided]: [&BitMatrix; 2],
        first_row: usize,
        first_word: usize,
        defends: bool,
    ) {
        for (of_band, row) in (0..quiet.rows()).zip(first_row..) {
            let open = quiet.chunk::<8>(of_band, first_word + self.words.start);
            let found = decided.chunk::<8>(of_band, first_word + self.words.start);
            open.store(self.open.words_mut(), 8 * row);
            found.store(self.found.words_mut(), 8 * row);
            self.open_rows[row / 64] |= u64::from(open.any()) << (row % 64);
            self.found_rows[row / 64] |= u64::from(found.any()) << (row % 64);
            self.due_rows[row / 64] |= u64::from(defends) << (row % 64);
        }
    }
}
