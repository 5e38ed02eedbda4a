//! The file of a section in scratch. It has *pieces* of whole rows, each packed and with its checksum, and then where each
//! piece starts and the last ends. A few rows can so be read, and checked, without the rest.

use std::fs::File;
use std::io::{self, BufWriter, Read as _, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;

use super::{Read, packing};
use crate::game::SquareSet;
use crate::index::Cutter;
use crate::matrix::{BitMatrix, Cpu, Pick};
use crate::solver::{Axis, Planes};

/// A piece has about this many words of each plane.
const PIECE_WORDS: usize = 1 << 11;
/// A thread takes at least this many pieces, to repay its buffers and opening the file.
const LEAST_PIECES: usize = 64;

/// The name of the section's file, and then which side and rows these are.
pub(super) fn file_name(Read((section, metric), rows): Read) -> String {
    format!("{}.{metric}.{}-{rows:?}", section.unit(), section.side())
}

/// Writes packed `pieces`, and gives the size of the file.
pub(super) fn write(file: &File, pieces: impl IntoIterator<Item = Vec<u64>>) -> io::Result<u64> {
    let mut out = BufWriter::with_capacity(16 * 8 * PIECE_WORDS, file);
    let mut starts = vec![0];
    for (piece, words) in pieces.into_iter().enumerate() {
        out.write_all(bytemuck::cast_slice(&words))?;
        starts.push(starts[piece] + words.len() as u64);
    }
    out.write_all(bytemuck::cast_slice(&starts))?;
    out.stream_position()
}

/// What such a file must hold.
pub(super) struct Saved {
    /// A checksum that binds the pieces to their section, and to this release's way of holding them.
    seed: u32,
    /// The squares of the foe's pieces in each row.
    rows: Vec<SquareSet>,
    columns: Axis,
}

/// The memory that a thread keeps from piece to piece.
#[derive(Default)]
struct Buffers {
    packed: Vec<u64>,
    legal: Vec<u64>,
    planes: [Vec<u64>; 2],
}

impl Saved {
    pub fn new(cutter: Cutter, read @ Read((section, _), _): Read) -> Self {
        let [mover, foe] = cutter.cuts(section.slice);
        let placements = foe.index.placements(&foe.segments(section.foe_part));
        Self {
            seed: crc32c::crc32c(format!("{} {}", env!("CARGO_PKG_VERSION"), file_name(read)).as_bytes()),
            rows: read.rows(cutter).into_iter().flatten().map(|row| placements[row].pieces()).collect(),
            columns: Axis::new(cutter.variant, section.slice.mover, mover.segments(section.mover_part)),
        }
    }

    fn piece_rows(&self) -> usize {
        PIECE_WORDS.div_ceil(self.columns.width())
    }

    fn pieces(&self) -> usize {
        self.rows.len().div_ceil(self.piece_rows())
    }

    fn rows_of(&self, piece: usize) -> Range<usize> {
        piece * self.piece_rows()..self.rows.len().min((piece + 1) * self.piece_rows())
    }

    fn checksum(&self, piece: usize, packed: &[u64]) -> u64 {
        crc32c::crc32c_append(self.seed ^ piece as u32, bytemuck::cast_slice(packed)).into()
    }

    fn find_legal(&self, piece: usize, legal: &mut Vec<u64>) {
        let rows = &self.rows[self.rows_of(piece)];
        legal.resize(rows.len() * self.columns.width(), 0);
        Cpu::detect().run(
            #[inline(always)]
            || {
                for (&pieces, legal) in rows.iter().zip(legal.chunks_exact_mut(self.columns.width())) {
                    self.columns.legal_against(pieces, legal);
                }
            },
        );
    }

    /// The pieces of `planes`, each packed when it is asked for.
    pub fn packed(&self, planes: &Planes) -> impl Iterator<Item = Vec<u64>> {
        let mut buffers = Buffers::default();
        (0..self.pieces()).map(move |piece| self.pack(&mut buffers, planes, piece))
    }

    /// The same, packed by all threads.
    pub fn packed_at_once(&self, planes: &Planes) -> Vec<Vec<u64>> {
        let pieces = (0..self.pieces()).into_par_iter().with_min_len(LEAST_PIECES);
        pieces.map_init(Buffers::default, |buffers, piece| self.pack(buffers, planes, piece)).collect()
    }

    fn pack(&self, Buffers { packed, legal, .. }: &mut Buffers, planes: &Planes, piece: usize) -> Vec<u64> {
        self.find_legal(piece, legal);
        let first = self.rows_of(piece).start * self.columns.width();
        let [lost, not_won] =
            [&planes.lost, &planes.not_won].map(|plane| &plane.words()[first..][..legal.len()]);
        let packed = packing::pack(Cpu::detect(), [legal, lost, not_won], packed);
        [&[self.checksum(piece, packed)], packed].concat()
    }

    /// All of it, or a `pick`. Damage is an error too.
    pub fn read(&self, path: &Path, pick: Option<Pick>) -> io::Result<Planes> {
        let [all_rows, all_words] = [0..self.rows.len(), 0..self.columns.width()].map(|all| [all]);
        let pick = pick.unwrap_or(Pick { rows: &all_rows, words: &all_words });
        let starts = self.read_starts(path)?;
        let [height, width] = pick.shape();
        let mut planes =
            Planes { lost: BitMatrix::stale(height, width), not_won: BitMatrix::stale(height, width) };
        let mut rest = [planes.lost.words_mut(), planes.not_won.words_mut()];
        let mut take = |rows: usize| {
            rest.each_mut().map(|rest| rest.split_off_mut(..rows * width).expect("it is made to fit"))
        };
        let rows: Vec<usize> = pick.rows.iter().cloned().flatten().collect();
        let piece_rows = self.piece_rows();
        let by_piece = rows.chunk_by(|above, below| above / piece_rows == below / piece_rows);
        let mut shares: Vec<_> = by_piece.map(|rows| (rows, take(rows.len()))).collect();
        shares.par_chunks_mut(LEAST_PIECES).try_for_each(|shares| {
            let mut file = File::open(path)?;
            let mut buffers = Buffers::default();
            for (rows, out) in shares {
                let piece = rows[0] / piece_rows;
                self.read_piece(&mut file, &starts, piece, &mut buffers)?;
                self.unpack(&mut buffers, rows, pick.words, out)?;
            }
            io::Result::Ok(())
        })?;
        Ok(planes)
    }

    fn read_starts(&self, path: &Path) -> io::Result<Vec<u64>> {
        let mut starts = vec![0; self.pieces() + 1];
        let mut file = File::open(path)?;
        file.seek(SeekFrom::End(-8 * starts.len() as i64))?;
        file.read_exact(bytemuck::cast_slice_mut(&mut starts))?;
        Ok(starts)
    }

    fn read_piece(
        &self,
        file: &mut File,
        starts: &[u64],
        piece: usize,
        buffers: &mut Buffers,
    ) -> io::Result<()> {
        self.find_legal(piece, &mut buffers.legal);
        let words = starts[piece + 1].wrapping_sub(starts[piece]);
        let most_words = 1 + packing::most_words(buffers.legal.len());
        buffers.packed.resize(words.min(most_words as u64) as usize, 0);
        file.seek(SeekFrom::Start(starts[piece].saturating_mul(8)))?;
        file.read_exact(bytemuck::cast_slice_mut(&mut buffers.packed))?;
        match buffers.packed.split_first() {
            Some((&checksum, packed)) if checksum == self.checksum(piece, packed) => Ok(()),
            _ => Err(io::ErrorKind::InvalidData.into()),
        }
    }

    /// Fills `out` with these `rows` of the piece in `buffers`, and these `words` of each.
    fn unpack(
        &self,
        Buffers { packed, legal, planes }: &mut Buffers,
        rows: &[usize],
        words: &[Range<usize>],
        out: &mut [&mut [u64]; 2],
    ) -> io::Result<()> {
        let unpack = |out| packing::unpack(Cpu::detect(), &packed[1..], legal, out);
        if out[0].len() == legal.len() {
            return unpack(out.each_mut().map(|out| &mut **out));
        }
        planes.iter_mut().for_each(|plane| plane.resize(legal.len(), 0));
        unpack(planes.each_mut().map(Vec::as_mut_slice))?;
        for (plane, out) in planes.iter().zip(out) {
            for row in rows {
                let row = &plane[row % self.piece_rows() * self.columns.width()..];
                for words in words {
                    let out = out.split_off_mut(..words.len()).expect("it is made to fit");
                    out.copy_from_slice(&row[words.clone()]);
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Variant;
    use crate::index::Unit;
    use crate::solver::Values;
    use crate::store::Metric;

    /// Random results, in which each piece has another commonest one.
    fn results(saved: &Saved) -> Planes {
        let mut random = fastrand::Rng::with_seed(1);
        let width = saved.columns.width();
        let [mut lost, mut not_won] = [(); 2].map(|()| BitMatrix::new(saved.rows.len(), width));
        for (row, &pieces) in saved.rows.iter().enumerate() {
            let words = row * width..(row + 1) * width;
            saved.columns.legal_against(pieces, &mut not_won.words_mut()[words.clone()]);
            for (lost, not_won) in
                lost.words_mut()[words.clone()].iter_mut().zip(&mut not_won.words_mut()[words])
            {
                let [few, others] = [(); 2].map(|()| random.u64(..) & random.u64(..) & random.u64(..));
                let commonest = row / saved.piece_rows() % 3;
                *not_won &= if commonest == 2 { few } else { !few };
                *lost = *not_won & if commonest == 0 { !others } else { others };
            }
        }
        Planes { lost, not_won }
    }

    #[test]
    fn any_pick_is_read_right_and_needs_only_its_own_pieces_sound() {
        let unit = Unit { balance: "3Kv3K".parse().unwrap(), parts: [0, 0] };
        let saved = Saved::new(Cutter::new(Variant::English), (unit.first_section(), Metric::Wld).into());
        let planes = results(&saved);
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let bytes = write(file.as_file(), saved.packed(&planes)).unwrap();
        assert!(saved.packed(&planes).eq(saved.packed_at_once(&planes)));
        assert_eq!(bytes, file.as_file().metadata().unwrap().len());
        let words = &[0..1, 7..20, 77..78];
        let [early, late] = [&[0..2, 100..330], &[455..457, 4900..4992]].map(|rows| Pick { rows, words });
        for pick in [early, late, Pick { rows: &[0..9, 9..4992], words: &[0..70, 70..78] }] {
            let [found, truth] = [saved.read(file.path(), Some(pick)).unwrap(), planes.picked(pick)];
            assert_eq!(
                [found.lost.words(), found.not_won.words()],
                [truth.lost.words(), truth.not_won.words()]
            );
        }
        file.seek(SeekFrom::Start(100)).unwrap();
        file.write_all(b"damage").unwrap();
        assert!(saved.read(file.path(), Some(early)).is_err() && saved.read(file.path(), Some(late)).is_ok());
    }
}
