//! Bringing files into memory ahead of need.

use super::Tables;
use crate::codec::Coding;
use crate::index::Unit;
use crate::store::{Arena, Excerpt, Mapping, Metric, StoredSection, TableError, UnitFile};

/// A file whose blocks have to be decoded counts as this many times its size, so as to leave room for those.
const DECODED_FACTOR: usize = 4;
/// If not all files fit, up to one part in this many of the room is kept for the indexes of the rest.
const INDEX_SHARE: usize = 4;
/// And up to one part in this many goes to sketches.
const SKETCH_SHARE: usize = 4;

/// A file that may be preloaded.
struct Candidate {
    unit: Unit,
    whole: Excerpt,
    /// What the whole takes of the cache.
    bytes: usize,
    /// What the sketches of its sections take beside that, or 0 if it is to have none.
    sketch_bytes: usize,
    /// What they would take at most if they were expanded.
    most_expanded_bytes: usize,
    /// Those of its sections that have one, unless they are in memory already.
    indexes: Vec<Excerpt>,
}

impl Candidate {
    fn index_bytes(&self) -> usize {
        self.indexes.iter().map(Excerpt::memory_bytes).sum()
    }
}

fn total(files: &[Candidate], bytes: fn(&Candidate) -> usize) -> usize {
    files.iter().map(bytes).fold(0, usize::saturating_add)
}

/// The first of the `files` whose `bytes` fit in `room` together. It takes those from the room.
fn take_fitting<'a>(
    files: &'a [Candidate],
    room: &mut usize,
    bytes: fn(&Candidate) -> usize,
) -> &'a [Candidate] {
    let fitting =
        files.iter().take_while(|file| room.checked_sub(bytes(file)).map(|left| *room = left).is_some());
    &files[..fitting.count()]
}

fn scanned(file: &mut UnitFile) -> impl Iterator<Item = &mut StoredSection> {
    file.results.iter_mut().filter(|stored| stored.coding == Coding::Spans)
}

impl Tables {
    /// Copies the results of up to `pieces` pieces into memory, smallest first, until the cache is nearly full. Says
    /// whether all of them fitted.
    ///
    /// A preloaded file is quicker to probe, never waits for the disk, and is safe from whatever happens to the file.
    /// But the copy belongs to this process alone, where mapped files are shared by all.
    ///
    /// If all fit, room that is left goes to sketches, which answer many probes without a scan, and then to expanding the
    /// smallest files to two bits a cell. If not, up to a quarter of the room goes to sketches, and as much to the indexes
    /// of the next files, which are a fiftieth of their size. A probe of such a file then reads the disk once at most for
    /// each cell.
    pub fn preload(&self, pieces: usize) -> Result<bool, TableError> {
        let mut room = self.cache.room_to_preload();
        let (mut files, all_fit) = self.candidates(pieces, room)?;
        let for_indexes =
            if all_fit { 0 } else { total(&files, Candidate::index_bytes).min(room / INDEX_SHARE) };
        // What is loaded later, or decoded, should not find the cache full of what is only quicker.
        let mut for_speed =
            if all_fit { (room - total(&files, |file| file.bytes)) / 4 * 3 } else { room / SKETCH_SHARE };
        let sketched = take_fitting(&files, &mut for_speed, |file| file.sketch_bytes).len();
        files[sketched..].iter_mut().for_each(|file| file.sketch_bytes = 0);
        room -= for_indexes;
        let copied = take_fitting(&files, &mut room, |file| file.bytes + file.sketch_bytes);
        self.copy_files(copied, if all_fit { for_speed } else { 0 })?;
        room += for_indexes;
        self.copy_indexes(take_fitting(&files[copied.len()..], &mut room, Candidate::index_bytes))?;
        Ok(all_fit)
    }

    /// Expands the first of the `files`, as far as there are bytes `for_expanding`, and sketches the next.
    fn copy_files(&self, files: &[Candidate], for_expanding: usize) -> Result<(), TableError> {
        let excerpts: Vec<_> = files.iter().map(|file| &file.whole).collect();
        let mut expansions = Arena::new(total(files, |file| file.most_expanded_bytes).min(for_expanding));
        let mut sketches = Arena::new(total(files, |file| file.sketch_bytes));
        let mut is_expanding = true;
        for (candidate, copy) in files.iter().zip(Mapping::copies(&excerpts)?) {
            let used_before = expansions.used_bytes() + sketches.used_bytes();
            let mut file = UnitFile::read(copy, self.directory().cutter, candidate.unit, Metric::Wld)?;
            for stored in scanned(&mut file) {
                is_expanding = is_expanding && stored.expand(&mut expansions)?;
                if is_expanding {
                    continue;
                }
                stored.set_milestones();
                if candidate.sketch_bytes > 0 {
                    stored.sketch(&mut sketches)?;
                }
            }
            let used = expansions.used_bytes() + sketches.used_bytes() - used_before;
            let guard = &self.readers.enter();
            self.cache.note_preloaded(candidate.whole.memory_bytes() + used, guard);
            self.files.insert(candidate.unit, Metric::Wld, file, guard);
        }
        Ok(())
    }

    fn copy_indexes(&self, files: &[Candidate]) -> Result<(), TableError> {
        let excerpts: Vec<_> = files.iter().flat_map(|file| &file.indexes).collect();
        let mut copies = Mapping::copies(&excerpts)?.into_iter();
        for candidate in files.iter().filter(|file| !file.indexes.is_empty()) {
            let own: Vec<_> = copies.by_ref().take(candidate.indexes.len()).collect();
            let mut file = UnitFile::open(self.directory(), candidate.unit, Metric::Wld)?;
            scanned(&mut file).zip(own).for_each(|(stored, copy)| stored.move_index_to(copy));
            file.mapping().settle();
            let guard = &self.readers.enter();
            self.cache.note_preloaded(candidate.index_bytes(), guard);
            self.files.insert_mapped(candidate.unit, Metric::Wld, file, guard);
        }
        Ok(())
    }

    /// The first files to preload, at least as far as they or their indexes may fit in `room`, and whether all files fit.
    fn candidates(&self, pieces: usize, room: usize) -> Result<(Vec<Candidate>, bool), TableError> {
        let mut candidates = Vec::new();
        let [mut bytes, mut index_bytes] = [0usize; 2];
        for unit in self.units_to_preload(pieces)? {
            let candidate = match self.candidate(unit) {
                // The fault of a file that would not be copied is left for a probe of it to report.
                Err(_) if bytes > room => continue,
                candidate => candidate?,
            };
            bytes = bytes.saturating_add(candidate.bytes);
            index_bytes += candidate.index_bytes();
            let has_index = !candidate.indexes.is_empty();
            candidates.push(candidate);
            if bytes > room && (!has_index || index_bytes > room / INDEX_SHARE) {
                break;
            }
        }
        Ok((candidates, bytes <= room))
    }

    fn candidate(&self, unit: Unit) -> Result<Candidate, TableError> {
        let mut file = UnitFile::open(self.directory(), unit, Metric::Wld)?;
        let whole = file.mapping().excerpt(0..file.mapping().len());
        let factor = if file.results[0].coding == Coding::Spans { 1 } else { DECODED_FACTOR };
        let guard = &self.readers.enter();
        let open = self.files.get(unit, Metric::Wld, guard);
        let is_indexed = open.is_some_and(|open| open.results[0].has_index_in_memory());
        let indexes = scanned(&mut file).filter(|_| !is_indexed).map(|stored| stored.index()).collect();
        let most_expanded_bytes = scanned(&mut file).map(|stored| stored.most_expanded_bytes()).sum();
        let sketch_bytes = scanned(&mut file).map(|stored| stored.sketch_bytes()).sum();
        Ok(Candidate {
            unit,
            bytes: whole.memory_bytes().saturating_mul(factor),
            sketch_bytes,
            most_expanded_bytes,
            whole,
            indexes,
        })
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
