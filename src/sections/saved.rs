//! The file of a section in scratch: each plane in *pieces* of whole rows, each with its checksum. A few rows can so be
//! read, and checked, without the rest.

use std::fs::File;
use std::io::{self, BufWriter, Read as _, Seek, SeekFrom, Write};
use std::path::Path;

use crate::matrix::{BitMatrix, Pick};
use crate::solver::Planes;

/// A piece has about this many words.
const PIECE_WORDS: usize = 1 << 13;

/// What such a file must hold.
pub(super) struct Saved {
    pub name: String,
    pub rows: usize,
    pub width: usize,
}

impl Saved {
    fn piece_rows(&self) -> usize {
        PIECE_WORDS.div_ceil(self.width)
    }

    /// The words of each plane, checksums included.
    fn plane_words(&self) -> usize {
        self.rows * self.width + self.rows.div_ceil(self.piece_rows())
    }

    pub fn bytes(&self) -> u64 {
        2 * 8 * self.plane_words() as u64
    }

    /// It binds the `words` of a piece to their place, and to this release's way of holding them.
    fn checksum(&self, plane: usize, piece: usize, words: &[u64]) -> u64 {
        let place = format!("{} {} {plane} {piece}", env!("CARGO_PKG_VERSION"), self.name);
        crc32c::crc32c_append(crc32c::crc32c(place.as_bytes()), bytemuck::cast_slice(words)).into()
    }

    pub fn write(&self, file: &File, planes: &Planes) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(4 * 8 * PIECE_WORDS, file);
        for (plane, matrix) in [&planes.lost, &planes.not_won].into_iter().enumerate() {
            for (piece, words) in matrix.words().chunks(self.piece_rows() * self.width).enumerate() {
                out.write_all(bytemuck::cast_slice(words))?;
                out.write_all(&self.checksum(plane, piece, words).to_ne_bytes())?;
            }
        }
        out.flush()
    }

    /// Damage is an error too.
    pub fn read(&self, path: &Path, pick: Pick) -> io::Result<Planes> {
        let (lost, not_won) =
            rayon::join(|| self.read_plane(path, 0, pick), || self.read_plane(path, 1, pick));
        Ok(Planes { lost: lost?, not_won: not_won? })
    }

    fn read_plane(&self, path: &Path, plane: usize, pick: Pick) -> io::Result<BitMatrix> {
        let mut file = File::open(path)?;
        let [rows, width] = pick.shape();
        let mut picked = BitMatrix::stale(rows, width);
        let mut out = picked.words_mut();
        let piece_rows = self.piece_rows();
        let mut piece = Vec::new();
        let mut number = None;
        for row in pick.rows.iter().cloned().flatten() {
            if number != Some(row / piece_rows) {
                self.read_piece(&mut file, plane, row / piece_rows, &mut piece)?;
                number = Some(row / piece_rows);
            }
            let row = &piece[row % piece_rows * self.width..];
            for words in pick.words {
                out.split_off_mut(..words.len())
                    .expect("it is made to fit")
                    .copy_from_slice(&row[words.clone()]);
            }
        }
        Ok(picked)
    }

    fn read_piece(&self, file: &mut File, plane: usize, piece: usize, out: &mut Vec<u64>) -> io::Result<()> {
        let first_row = piece * self.piece_rows();
        let words = self.piece_rows().min(self.rows - first_row) * self.width;
        out.resize(words + 1, 0);
        file.seek(SeekFrom::Start(8 * (plane * self.plane_words() + first_row * self.width + piece) as u64))?;
        file.read_exact(bytemuck::cast_slice_mut(out))?;
        if out[words] == self.checksum(plane, piece, &out[..words]) {
            Ok(())
        } else {
            Err(io::ErrorKind::InvalidData.into())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solver::Values;

    #[test]
    fn any_pick_is_read_right_and_needs_only_its_own_pieces_sound() {
        let saved = Saved { name: "name".to_owned(), rows: 100, width: 300 };
        let mut random = fastrand::Rng::with_seed(1);
        let [lost, not_won] = [(); 2].map(|()| {
            let mut plane = BitMatrix::new(saved.rows, saved.width);
            plane.words_mut().fill_with(|| random.u64(..));
            plane
        });
        let planes = Planes { lost, not_won };
        let file = tempfile::NamedTempFile::new().unwrap();
        saved.write(file.as_file(), &planes).unwrap();
        let words = &[0..1, 7..20, 299..300];
        let [early, late] = [&[0..2, 27..30], &[55..57, 90..100]].map(|rows| Pick { rows, words });
        for pick in [early, late] {
            let [found, truth] = [saved.read(file.path(), pick).unwrap(), planes.picked(pick)];
            assert_eq!(
                [found.lost.words(), found.not_won.words()],
                [truth.lost.words(), truth.not_won.words()]
            );
        }
        file.as_file().set_len(saved.bytes() - 1).unwrap();
        assert!(saved.read(file.path(), early).is_ok() && saved.read(file.path(), late).is_err());
    }
}
