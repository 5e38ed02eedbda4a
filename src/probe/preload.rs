//! Bringing files into memory ahead of need.

use std::path::PathBuf;

use super::Tables;
use crate::codec::Coding;
use crate::index::Unit;
use crate::store::{Mapping, Metric, StoredSection, TableError, UnitFile};

/// A file whose blocks have to be decoded counts as this many times its size, so as to leave room for those.
const DECODED_FACTOR: usize = 4;

/// A file that may be preloaded.
struct Candidate {
    unit: Unit,
    path: PathBuf,
    file_bytes: usize,
    /// What it takes of the cache, and what its milestones would add.
    bytes: usize,
    milestone_bytes: usize,
}

impl Tables {
    /// Copies the results of up to `pieces` pieces into memory, smallest first, until the cache is nearly full. Says
    /// whether all of them fitted.
    ///
    /// A preloaded file is quicker to probe, never waits for the disk, and is safe from whatever happens to the file.
    /// But the copy belongs to this process alone, where mapped files are shared by all.
    ///
    /// A copy takes about a seventh more than its file, for milestones that shorten its scans, unless only those keep
    /// the rest from fitting. Room that is left goes to expanding the smallest files to two bits a cell.
    pub fn preload(&self, pieces: usize) -> Result<bool, TableError> {
        let room = self.cache.room_to_preload();
        let (mut chosen, all_fit) = self.candidates(pieces, room)?;
        if !all_fit {
            let mut total = 0;
            chosen.retain(|file| {
                total += file.bytes + file.milestone_bytes;
                total <= room
            });
        }
        let left = room - chosen.iter().map(|file| file.bytes).sum::<usize>();
        let mut for_milestones = left.min(chosen.iter().map(|file| file.milestone_bytes).sum());
        // What is loaded later, or decoded, should not find the cache full of what is only quicker.
        let mut for_expanding = if all_fit { (left - for_milestones) / 4 * 3 } else { 0 };
        let files: Vec<_> = chosen.iter().map(|file| (file.path.clone(), file.file_bytes)).collect();
        for (Candidate { unit, .. }, copy) in chosen.into_iter().zip(Mapping::copies(&files)?) {
            let mut bytes = Mapping::copy_bytes(copy.len());
            let mut file = UnitFile::read(copy, self.directory().cutter, unit, Metric::Wld)?;
            for stored in file.results.iter_mut().filter(|stored| stored.coding == Coding::Huffman) {
                let expanded = stored.expand(self.cpu, for_expanding)?;
                for_expanding = expanded.map_or(0, |taken| for_expanding - taken);
                bytes += expanded.unwrap_or(0);
                if expanded.is_none() && stored.milestone_bytes() <= for_milestones {
                    stored.set_milestones(self.cpu);
                    for_milestones -= stored.milestone_bytes();
                    bytes += stored.milestone_bytes();
                }
            }
            let guard = &self.readers.enter();
            self.cache.note_preloaded(bytes, guard);
            self.files.insert(unit, Metric::Wld, file, guard);
        }
        Ok(all_fit)
    }

    /// The first files to preload that fit in `room` without milestones, and whether those are all.
    fn candidates(&self, pieces: usize, mut room: usize) -> Result<(Vec<Candidate>, bool), TableError> {
        let mut candidates = Vec::new();
        for unit in self.units_to_preload(pieces)? {
            let file = UnitFile::open(self.directory(), unit, Metric::Wld)?;
            let file_bytes = file.mapping().len();
            let factor = if file.results[0].coding == Coding::Huffman { 1 } else { DECODED_FACTOR };
            let bytes = Mapping::copy_bytes(file_bytes).saturating_mul(factor);
            let Some(left) = room.checked_sub(bytes) else { return Ok((candidates, false)) };
            room = left;
            let scanned = file.results.iter().filter(|stored| stored.coding == Coding::Huffman);
            let milestone_bytes = scanned.map(StoredSection::milestone_bytes).sum();
            let path = file.mapping().path().to_owned();
            candidates.push(Candidate { unit, path, file_bytes, bytes, milestone_bytes });
        }
        Ok((candidates, true))
    }

    /// The files of results of up to `pieces` pieces that are not in memory yet, in order.
    fn units_to_preload(&self, pieces: usize) -> Result<Vec<Unit>, TableError> {
        let guard = &self.readers.enter();
        let is_copied =
            |unit| self.files.get(unit, Metric::Wld, guard).is_some_and(|file| file.mapping().is_copy());
        let is_wanted = |&(unit, metric): &(Unit, Metric)| {
            metric == Metric::Wld && unit.balance.pieces() <= pieces && !is_copied(unit)
        };
        Ok(self.directory().files()?.into_iter().filter(is_wanted).map(|(unit, _)| unit).collect())
    }
}
