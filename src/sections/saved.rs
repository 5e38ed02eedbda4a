//! The file of a section in scratch. It has *pieces* of whole rows, each packed and with its checksum, and then where each
//! piece starts and the last ends. A few rows can so be read, and checked, without the rest.

use std::fs::File;
use std::io::{self, BufWriter, Read as _, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;

use super::Read;
use super::packing::{self, Packer};
use crate::game::SquareSet;
use crate::index::Cutter;
use crate::matrix::{BitMatrix, Pick};
use crate::solver::{Axis, Planes};

/// A piece has about this many words of each plane.
const PIECE_WORDS: usize = 1 << 13;
/// A thread takes at least this many pieces, to repay its buffers and opening the file.
const LEAST_PIECES: usize = 16;
const CHECKSUM_BYTES: usize = 4;

/// The name of the section's file, and then which side and rows these are.
pub(super) fn file_name(Read((section, metric), rows): Read) -> String {
    format!("{}.{metric}.{}-{rows:?}", section.unit(), section.side())
}

/// Writes packed `pieces`, and gives the size of the file.
pub(super) fn write(file: &File, pieces: impl IntoIterator<Item = Vec<u8>>) -> io::Result<u64> {
    let mut out = BufWriter::with_capacity(4 * 8 * PIECE_WORDS, file);
    let mut starts = vec![0];
    for (piece, bytes) in pieces.into_iter().enumerate() {
        out.write_all(&bytes)?;
        starts.push(starts[piece] + bytes.len() as u64);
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

/// What a thread needs to read pieces.
struct Reader {
    file: File,
    bytes: Vec<u8>,
    packer: Packer,
    legal: Vec<u64>,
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

    fn checksum(&self, piece: usize, packed: &[u8]) -> [u8; CHECKSUM_BYTES] {
        crc32c::crc32c_append(self.seed ^ piece as u32, packed).to_ne_bytes()
    }

    /// The pieces of `planes`, each packed when it is asked for.
    pub fn packed(&self, planes: &Planes) -> impl Iterator<Item = Vec<u8>> {
        let mut room = Default::default();
        (0..self.pieces()).map(move |piece| self.pack(&mut room, planes, piece))
    }

    /// The same, packed by all threads.
    pub fn packed_at_once(&self, planes: &Planes) -> Vec<Vec<u8>> {
        let pieces = (0..self.pieces()).into_par_iter().with_min_len(LEAST_PIECES);
        pieces.map_init(Default::default, |room, piece| self.pack(room, planes, piece)).collect()
    }

    fn pack(&self, (packer, legal): &mut (Packer, Vec<u64>), planes: &Planes, piece: usize) -> Vec<u8> {
        let width = self.columns.width();
        let rows = self.rows_of(piece);
        legal.resize(rows.len() * width, 0);
        for (&pieces, legal) in self.rows[rows.clone()].iter().zip(legal.chunks_exact_mut(width)) {
            self.columns.legal_against(pieces, legal);
        }
        let [lost, not_won] =
            [&planes.lost, &planes.not_won].map(|plane| &plane.words()[rows.start * width..rows.end * width]);
        let packed = packer.pack([legal, lost, not_won]);
        [&self.checksum(piece, packed), packed].concat()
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
            let legal = vec![0; self.columns.width()];
            let mut reader =
                Reader { file: File::open(path)?, bytes: Vec::new(), packer: Packer::default(), legal };
            shares.iter_mut().try_for_each(|(rows, out)| {
                self.unpack(&mut reader, &starts, rows[0] / piece_rows)?;
                self.copy(&mut reader, rows, pick.words, out);
                io::Result::Ok(())
            })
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

    fn unpack(&self, reader: &mut Reader, starts: &[u64], piece: usize) -> io::Result<()> {
        let words = self.rows_of(piece).len() * self.columns.width();
        let length = starts[piece + 1].wrapping_sub(starts[piece]);
        reader.bytes.resize(length.min((CHECKSUM_BYTES + packing::most_bytes(words)) as u64) as usize, 0);
        reader.file.seek(SeekFrom::Start(starts[piece]))?;
        reader.file.read_exact(&mut reader.bytes)?;
        match reader.bytes.split_first_chunk() {
            Some((&checksum, packed)) if checksum == self.checksum(piece, packed) => {
                reader.packer.unpack(packed, words)
            }
            _ => Err(io::ErrorKind::InvalidData.into()),
        }
    }

    /// Fills `out` with these `rows` of the piece that `reader` has unpacked, and these `words` of each.
    fn copy(&self, reader: &mut Reader, rows: &[usize], words: &[Range<usize>], out: &mut [&mut [u64]; 2]) {
        for &row in rows {
            self.columns.legal_against(self.rows[row], &mut reader.legal);
            let first = row % self.piece_rows() * self.columns.width();
            for words in words {
                let out =
                    out.each_mut().map(|out| out.split_off_mut(..words.len()).expect("it is made to fit"));
                reader.packer.copy(first + words.start..first + words.end, &reader.legal[words.clone()], out);
            }
        }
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
