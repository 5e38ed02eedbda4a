//! The order in which the tiles of a unit are solved.
//!
//! A man's move leads to an earlier tempo, so a tile needs only those with an earlier tempo on one side and the same
//! segment on the other. A *wave* is some tiles that need none of each other. Threads solve them side by side, and then
//! store them.

use std::ops::Range;

use rayon::prelude::*;

use crate::solver::axis::Axis;
use crate::solver::crew::Crew;

/// Each side reads a narrow piece of many rows. Going through at least so many segments of one army in turn, both find
/// the pages and the edges of their pieces still in the cache.
const BLOCK_SEGMENTS: usize = 4;
/// A thread's share of a wave has at least this many cells, to repay the wait at its end.
const LEAST_CELLS: usize = 1 << 20;

/// Which tiles are solved. Each *line* of them has one segment of the army that has more.
pub(in crate::solver) struct Waves {
    /// By line: the number of first lines that it needs.
    needs: Vec<usize>,
    /// By line: how many of its first tiles have been given out.
    done: Vec<usize>,
    length: usize,
    /// The first line that has tiles left.
    first: usize,
    are_lines_the_foes: bool,
    /// The cells of the largest tile, and of the mean one.
    most_cells: u128,
    mean_cells: usize,
}

impl Waves {
    pub fn new([own, foe]: [&Axis; 2]) -> Self {
        let are_lines_the_foes = foe.segment_count() > own.segment_count();
        let [lines, across] = if are_lines_the_foes { [foe, own] } else { [own, foe] };
        let tempos = |line: usize| {
            let segment = lines.segments.start + line as u64;
            lines.index.tempos_of(&(segment..segment + 1))
        };
        let mut needs = vec![0; lines.segment_count()];
        for line in 1..needs.len() {
            let shares_a_tempo = tempos(line) == tempos(line - 1) && !lines.segment_mixes_tempos(line);
            needs[line] = if shares_a_tempo { needs[line - 1] } else { line };
        }
        Self {
            done: vec![0; needs.len()],
            needs,
            length: across.segment_count(),
            first: 0,
            are_lines_the_foes,
            most_cells: [own, foe].map(|axis| u128::from(axis.index.widest_segment())).iter().product(),
            mean_cells: [own, foe].map(|axis| axis.lanes() / axis.segment_count()).iter().product(),
        }
    }

    /// For an `axis` against itself, where each tile is solved together with its mirror image. Those in which the
    /// foe's segment is the earlier are left out.
    pub fn mirrored(axis: &Axis) -> Self {
        let lines = || (0..axis.segment_count()).collect();
        Self { needs: lines(), done: lines(), ..Self::new([axis; 2]) }
    }

    /// The mover's segment and the foe's, for each tile of the next wave. The `crew` works on so many `at_once`, and
    /// the cells of a tile take so many `bits` each.
    pub fn next(&mut self, crew: &Crew, at_once: usize, bits: u128) -> Option<Vec<[usize; 2]>> {
        let threads = crew.threads() / at_once;
        let wanted = if threads > 1 { threads * LEAST_CELLS.div_ceil(self.mean_cells) } else { 1 };
        let further = 8 * crew.spare_bytes / (at_once as u128 * self.most_cells * bits);
        self.take(wanted.min(1 + further as usize))
    }

    /// A wave of at `most` so many tiles.
    fn take(&mut self, most: usize) -> Option<Vec<[usize; 2]>> {
        self.first += self.done[self.first..].iter().position(|&done| done < self.length)?;
        let mut ready = Vec::new();
        // The least that is done of all earlier lines, and of those that this one needs.
        let mut of_earlier = self.length;
        let mut of_needed = self.length;
        for line in (self.first..self.done.len()).take(most.max(BLOCK_SEGMENTS)) {
            if self.needs[line] == line {
                of_needed = of_earlier;
            }
            if self.done[line] < of_needed {
                ready.push([line, self.done[line]]);
            }
            of_earlier = of_earlier.min(self.done[line]);
        }
        ready.sort_by_key(|&[_, place]| place);
        ready.truncate(most);
        for tile in &mut ready {
            self.done[tile[0]] += 1;
            if self.are_lines_the_foes {
                tile.reverse();
            }
        }
        Some(ready)
    }
}

/// Calls `write` with each of some `tiles` and its rows of a `matrix` that has `width` items in each. The rows of two
/// tiles are the same or else apart, and those that are apart are written side by side.
pub(in crate::solver) fn write_rows<T: Send, U: Send>(
    mut matrix: &mut [T],
    width: usize,
    tiles: impl Iterator<Item = (Range<usize>, U)>,
    write: impl Fn(&mut U, &mut [T]) + Sync,
) {
    let mut tiles: Vec<_> = tiles.collect();
    tiles.sort_by_key(|(rows, _)| rows.start);
    let mut shares = Vec::new();
    let mut passed = 0;
    for same_rows in tiles.chunk_by_mut(|(first, _), (second, _)| first == second) {
        let rows = same_rows[0].0.clone();
        let (items, later) = matrix[(rows.start - passed) * width..].split_at_mut(rows.len() * width);
        matrix = later;
        passed = rows.end;
        shares.push((same_rows, items));
    }
    shares
        .into_par_iter()
        .for_each(|(tiles, items)| tiles.iter_mut().for_each(|(_, tile)| write(tile, items)));
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::game::Variant;
    use crate::index::{ArmyIndex, Slice};

    fn axes(slice: &str) -> [Axis; 2] {
        let slice: Slice = slice.parse().unwrap();
        [slice.mover, slice.foe].map(|army| {
            let segments = ArmyIndex::of(Variant::English, army).segments_of(0..=usize::MAX);
            Axis::new(Variant::English, army, segments)
        })
    }

    /// The wave of each tile, with waves of random sizes.
    fn numbers(mut waves: Waves) -> BTreeMap<[usize; 2], usize> {
        let mut random = fastrand::Rng::with_seed(7);
        let mut numbers = BTreeMap::new();
        for (number, wave) in std::iter::from_fn(|| waves.take(random.usize(1..20))).enumerate() {
            assert!(!wave.is_empty() && wave.iter().all(|&tile| numbers.insert(tile, number).is_none()));
        }
        numbers
    }

    fn may_lead_to(axis: &Axis, from: usize, to: usize) -> bool {
        let tempos = |segment: usize| axis.index.tempos_of(&(segment as u64..segment as u64 + 1));
        to < from && (tempos(to) != tempos(from) || axis.segment_mixes_tempos(from))
    }

    #[test]
    fn each_tile_comes_once_and_after_those_that_its_men_move_into() {
        for slice in ["1K2Mv2K1M", "2K1Mv1K2M", "1K3Mv1K", "1Mv2K2M", "3Mv3M", "2Kv2K"] {
            let [own, foe] = axes(slice);
            let numbers = numbers(Waves::new([&own, &foe]));
            assert_eq!(numbers.len(), own.segment_count() * foe.segment_count());
            for (&[row, column], number) in &numbers {
                let by_own = (0..row).filter(|&to| may_lead_to(&own, row, to)).map(|to| [to, column]);
                let by_foe = (0..column).filter(|&to| may_lead_to(&foe, column, to)).map(|to| [row, to]);
                assert!(by_own.chain(by_foe).all(|needed| numbers[&needed] < *number), "{slice}");
            }
        }
    }

    #[test]
    fn mirrored_tiles_come_after_the_images_that_they_need() {
        let [axis, _] = axes("1K2Mv1K2M");
        let numbers = numbers(Waves::mirrored(&axis));
        assert_eq!(numbers.len(), axis.segment_count() * (axis.segment_count() + 1) / 2);
        for (&[row, column], number) in &numbers {
            let needed =
                (0..row).map(|to| [to, column]).chain((0..column).map(|to| [row.min(to), row.max(to)]));
            assert!(needed.into_iter().all(|needed| numbers[&needed] < *number));
        }
    }
}
