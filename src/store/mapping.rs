//! The bytes of a file, which another program may change at any moment.
//!
//! So nothing here lends them out. A reader copies what it wants, checks the copy's checksum, and uses the copy.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering, compiler_fence};
use std::time::SystemTime;

use bytemuck::Pod;
use memmap2::{MmapMut, MmapOptions, MmapRaw};

use super::residence::Residence;
use super::{Access, Damage, Miss, TableError};
use crate::matrix::prefetch;

/// Copies start on a multiple of this, as mappings do.
const ALIGNMENT: usize = 256;

static MAPPED_FILES: AtomicUsize = AtomicUsize::new(0);

/// The files that this process has mapped. Systems limit that.
pub(crate) fn mapped_files() -> usize {
    MAPPED_FILES.load(Ordering::Relaxed)
}

/// What changes when a file is written to.
type Stamp = (u64, Option<SystemTime>);

fn stamp(metadata: &Metadata) -> Stamp {
    (metadata.len(), metadata.modified().ok())
}

#[derive(Debug)]
struct Source {
    path: PathBuf,
    stamp: Stamp,
    /// The file's own mapping, or memory that it shares with other copies.
    #[cfg_attr(not(unix), expect(dead_code, reason = "it only has to stay mapped"))]
    memory: Arc<MmapRaw>,
    is_mapped: bool,
}

impl Drop for Source {
    fn drop(&mut self) {
        MAPPED_FILES.fetch_sub(self.is_mapped.into(), Ordering::Relaxed);
    }
}

/// Some `bytes` of a file that is expected to have a certain size.
#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    pub path: PathBuf,
    pub file_bytes: usize,
    pub bytes: Range<usize>,
}

impl Excerpt {
    /// The memory that [`Mapping::copies`] takes for it.
    pub fn memory_bytes(&self) -> usize {
        self.bytes.len().next_multiple_of(ALIGNMENT)
    }

    fn read(&self, out: &mut [u8]) -> Result<Stamp, TableError> {
        let path = &self.path;
        let mut file = File::open(path).map_err(TableError::io(path))?;
        let stamp = stamp(&file.metadata().map_err(TableError::io(path))?);
        match file.seek(SeekFrom::Start(self.bytes.start as u64)).and_then(|_| file.read_exact(out)) {
            Ok(()) if stamp.0 == self.file_bytes as u64 => Ok(stamp),
            Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => Err(TableError::io(path)(error)),
            _ => Err(TableError::Changed { path: path.clone() }),
        }
    }
}

/// A mapped file, or a copy in memory of some or all of one. Clones share it.
#[derive(Clone, Debug)]
pub(crate) struct Mapping {
    start: *const u8,
    len: usize,
    /// `None` for a copy.
    residence: Option<Residence>,
    source: Arc<Source>,
}

// SAFETY: `start` points into the memory that `source` keeps, and is only ever read through.
unsafe impl Send for Mapping {}
// SAFETY: as above.
unsafe impl Sync for Mapping {}

impl Mapping {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let stamp = stamp(&file.metadata()?);
        let memory = Arc::new(MmapOptions::new().map_raw_read_only(&file)?);
        MAPPED_FILES.fetch_add(1, Ordering::Relaxed);
        Ok(Self {
            start: memory.as_ptr(),
            len: memory.len(),
            residence: Some(Residence::new(memory.len())),
            source: Arc::new(Source { path: path.to_owned(), stamp, memory, is_mapped: true }),
        })
    }

    /// Reads `excerpts` into one piece of memory. That can have huge pages, which spare a probe most of its waits for
    /// the page tables.
    pub fn copies(excerpts: &[&Excerpt]) -> Result<Vec<Self>, TableError> {
        let Some(first) = excerpts.first() else { return Ok(Vec::new()) };
        let bytes = excerpts.iter().map(|excerpt| excerpt.memory_bytes()).sum();
        let mut memory = MmapMut::map_anon(bytes).map_err(TableError::io(&first.path))?;
        // Only a hint: small pages work too.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        let mut places = Vec::new();
        let mut start = 0;
        for excerpt in excerpts {
            let stamp = excerpt.read(&mut memory[start..][..excerpt.bytes.len()])?;
            places.push((start, stamp));
            start += excerpt.memory_bytes();
        }
        let memory = Arc::new(MmapRaw::from(memory));
        let copy = |(Excerpt { path, bytes, .. }, (start, stamp)): (&Excerpt, (usize, Stamp))| Self {
            start: memory.as_ptr().wrapping_add(start),
            len: bytes.len(),
            residence: None,
            source: Arc::new(Source { path: path.clone(), stamp, memory: memory.clone(), is_mapped: false }),
        };
        Ok(excerpts.iter().copied().zip(places).map(copy).collect())
    }

    /// What to give [`Mapping::copies`] for some `bytes` of this file.
    pub fn excerpt(&self, bytes: Range<usize>) -> Excerpt {
        Excerpt { path: self.path().to_owned(), file_bytes: self.len, bytes }
    }

    pub fn path(&self) -> &Path {
        &self.source.path
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it is a copy, which never waits for the disk.
    #[inline(always)]
    pub fn is_copy(&self) -> bool {
        self.residence.is_none()
    }

    /// Says that reads will be scattered, so that the system reads no more of the disk than each needs.
    pub fn expect_scattered_reads(&self) {
        // Only a hint.
        #[cfg(unix)]
        let _ = self.source.is_mapped.then(|| self.source.memory.advise(memmap2::Advice::Random));
    }

    /// Makes a mapped file quicker to probe, if the system has all of it in memory.
    pub fn settle(&self) {
        if let Some(residence) = &self.residence {
            residence.settle(self.path(), self.start, self.len);
        }
    }

    /// Comes before a read of `bytes`, which must lie within the file. Says whether they have been read before.
    #[inline(always)]
    fn reach(&self, bytes: Range<usize>, access: Access) -> Result<bool, Miss> {
        match (&self.residence, access) {
            (None, _) => Ok(true),
            (Some(residence), Access::Disk) => Ok(residence.mark(bytes)),
            (Some(residence), Access::MemoryOnly) if residence.holds(self.start, bytes.clone()) => Ok(true),
            (Some(_), Access::MemoryOnly) => Err(Miss::NotInMemory),
        }
    }

    /// Fills `out` from the offset `at`, and says whether those bytes had been read before. Panics unless they exist.
    #[inline(always)]
    pub fn read_into<T: Pod>(&self, at: usize, access: Access, out: &mut T) -> Result<bool, Miss> {
        assert!(at <= self.len && size_of::<T>() <= self.len - at);
        let was_in_memory = self.reach(at..at + size_of::<T>(), access)?;
        // SAFETY: the bytes are within the mapping, and any bytes are a `T`.
        *out = unsafe { self.start.add(at).cast::<T>().read_unaligned() };
        // The compiler must not go back to the file for them.
        compiler_fence(Ordering::SeqCst);
        Ok(was_in_memory)
    }

    /// As [`Mapping::read_into`], for a few words.
    #[inline(always)]
    pub fn read<T: Pod>(&self, at: usize, access: Access) -> Result<T, Miss> {
        let mut words = T::zeroed();
        self.read_into(at, access, &mut words)?;
        Ok(words)
    }

    /// Asks for the cache line at the offset `at`, which need not exist.
    #[inline(always)]
    pub fn prefetch(&self, at: usize) {
        // SAFETY: the slice is empty, and only gives its address.
        prefetch(unsafe { std::slice::from_raw_parts(self.start, 0) }, at, 1);
    }

    /// A copy of `bytes`, if the file has them.
    pub fn copy(&self, bytes: Range<usize>) -> Option<Vec<u8>> {
        if bytes.start > bytes.end || bytes.end > self.len {
            return None;
        }
        let mut copy = vec![0; bytes.len()];
        // SAFETY: the bytes are within the mapping, and `copy` has room for them.
        unsafe { self.start.add(bytes.start).copy_to_nonoverlapping(copy.as_mut_ptr(), bytes.len()) };
        // The compiler must not go back to the file for them.
        compiler_fence(Ordering::SeqCst);
        Some(copy)
    }

    /// The error for bytes that are not as they should be. It calls the file damaged only if nothing else explains it.
    #[cold]
    pub fn fault(&self, offset: usize, damage: Damage) -> TableError {
        let path = self.path().to_owned();
        if !fs::metadata(&path).is_ok_and(|now| stamp(&now) == self.source.stamp) {
            return TableError::Changed { path };
        }
        // Through a mapping, a failure of the disk may look like zeros.
        let read_again =
            |mut file: File| file.seek(SeekFrom::Start(offset as u64)).and_then(|_| file.read(&mut [0]));
        match File::open(&path).and_then(read_again) {
            Ok(_) => TableError::Damaged { path, offset: offset as u64, damage },
            Err(source) => TableError::Io { path, source },
        }
    }
}
