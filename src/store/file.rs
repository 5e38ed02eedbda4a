//! Opening one table file.

use std::io;
use std::path::{Path, PathBuf};

use smallvec::SmallVec;

use super::directories::split;
use super::header::{Header, HeaderSums, PREFIX_BYTES, Reader, identity};
use super::mapping::Mapping;
use super::section::Entries;
use super::{Damage, Directory, Metric, StoredSection, TableError};
use crate::codec::LeftOut;
use crate::game::Variant;
use crate::index::{Balance, Cutter, Unit};

/// A file whose header and length have been checked. Blocks are checked as they are read.
#[derive(Debug)]
pub(crate) struct UnitFile {
    /// By side, if the metric has results.
    pub results: SmallVec<[StoredSection; 2]>,
    /// By side, if the metric has distances.
    pub distances: Vec<StoredSection>,
    mapping: Mapping,
}

impl UnitFile {
    pub fn open(directory: &Directory, unit: Unit, metric: Metric) -> Result<Self, TableError> {
        Self::open_path(&directory.file(unit, metric), directory.cutter, unit, metric)
    }

    /// Opens a file that need not have its final name yet.
    pub fn open_path(path: &Path, cutter: Cutter, unit: Unit, metric: Metric) -> Result<Self, TableError> {
        let mapping = Mapping::open(path).map_err(|source| match source.kind() {
            io::ErrorKind::NotFound => TableError::dangling_link(path).unwrap_or_else(|| {
                TableError::NotBuilt { balance: unit.balance, metric, path: path.to_owned() }
            }),
            _ => TableError::io(path)(source),
        })?;
        Self::read(mapping, cutter, unit, metric)
    }

    pub fn read(mapping: Mapping, cutter: Cutter, unit: Unit, metric: Metric) -> Result<Self, TableError> {
        let header = Header::read(&mapping)?;
        let mut reader = Reader { bytes: &header.bytes, at: PREFIX_BYTES };
        let found = reader.byte().ok().and_then(Variant::from_game_type);
        let found = found.ok_or_else(|| mapping.fault(PREFIX_BYTES, Damage::Malformed))?;
        if found != cutter.variant.of_tables() {
            return Err(TableError::WrongVariant {
                path: mapping.path().to_owned(),
                expected: cutter.variant,
                found,
            });
        }
        let sums = HeaderSums::new(&header);
        let end = header.bytes.len();
        let mut entries = Entries { mapping: &mapping, header: &header, reader, sums, cutter, count: 0, end };
        let file = Self::read_entries(&mut entries, unit, metric);
        let file = file.map_err(|damage| mapping.fault(entries.reader.at, damage))?;
        if entries.end != mapping.len() {
            return Err(mapping.fault(mapping.len(), Damage::Length));
        }
        file.sections().try_for_each(StoredSection::check_briefly)?;
        Ok(file)
    }

    fn read_entries(entries: &mut Entries, unit: Unit, metric: Metric) -> Result<Self, Damage> {
        let expected = identity(entries.cutter, unit, metric);
        if entries.reader.bytes[entries.reader.skip(expected.len())?] != expected {
            return Err(Damage::Misnamed);
        }
        if entries.header.version > 1 {
            // The checksum of the payloads is there only to make the header's differ from any other file's.
            entries.reader.word()?;
        }
        let sections_if = |is_present: bool| unit.sections().filter(move |_| is_present);
        let results = sections_if(metric.has_results())
            .map(|section| entries.next(section))
            .collect::<Result<_, _>>()?;
        let distances = sections_if(metric.has_distances())
            .map(|section| entries.next(section))
            .collect::<Result<_, _>>()?;
        let file = Self { results, distances, mapping: entries.mapping.clone() };
        let is_whole = entries.reader.at == entries.reader.bytes.len();
        if is_whole && file.suits(metric) { Ok(file) } else { Err(Damage::Malformed) }
    }

    /// Whether each section has a coding of its kind, and leaves out only what one ply can give.
    fn suits(&self, metric: Metric) -> bool {
        let has_results = |stored: &StoredSection| {
            let is_whole = stored.left_out == LeftOut::Nothing && stored.outline.is_none();
            let may_leave_out =
                metric == Metric::Wld && matches!(stored.left_out, LeftOut::Nothing | LeftOut::Threats);
            !stored.coding.is_of_distances() && (is_whole || may_leave_out)
        };
        let has_distances = |stored: &StoredSection| {
            let may_leave_out = match stored.left_out {
                LeftOut::Nothing | LeftOut::Wins => true,
                LeftOut::Losses => metric != Metric::Dtw,
                LeftOut::Threats => false,
            };
            stored.coding.is_of_distances() && may_leave_out && stored.left_out == self.distances[0].left_out
        };
        self.results.iter().all(has_results) && self.distances.iter().all(has_distances)
    }

    pub fn sections(&self) -> impl Iterator<Item = &StoredSection> {
        self.results.iter().chain(&self.distances)
    }

    /// Whether it has a section in the compact layout.
    #[cfg(feature = "build")]
    pub fn is_compact(&self) -> bool {
        self.results.iter().any(|stored| stored.outline.is_some())
    }

    /// Whether it leaves out any cell without a capture.
    #[cfg(feature = "build")]
    pub fn leaves_out_cells(&self) -> bool {
        self.sections().any(|stored| stored.left_out != LeftOut::Nothing || stored.outline.is_some())
    }

    /// The version of its format.
    #[cfg(feature = "build")]
    pub fn version(&self) -> u32 {
        self.sections().map(|stored| stored.coding.version()).max().unwrap_or(0)
    }

    pub fn mapping(&self) -> &Mapping {
        &self.mapping
    }

    /// Checks every byte.
    pub fn check(&self) -> Result<(), TableError> {
        self.sections().try_for_each(StoredSection::check)
    }
}

impl Directory {
    /// Like [`Directory::new`], but also takes the variant's own directory, which people pass by mistake.
    pub fn find(tables: &Path, variant: Variant) -> Result<Self, TableError> {
        let cutter = Cutter::new(variant);
        let paths = split(tables).map(|root| Self::find_one(root, cutter));
        Ok(Self::at(paths.collect::<Result<_, _>>()?, cutter))
    }

    fn find_one(root: &Path, cutter: Cutter) -> Result<PathBuf, TableError> {
        let name = cutter.variant.of_tables().rules().name;
        let nested = root.join(name);
        if nested.is_dir() {
            return Ok(nested);
        }
        // A directory that has only the larger tables of a set is known by its name, if it has any.
        let direct = Self::at(vec![root.to_owned()], cutter);
        let smallest = Unit { balance: Balance::smallest(cutter.variant), parts: [0, 0] };
        match UnitFile::open(&direct, smallest, Metric::Wld) {
            Ok(_) => Ok(root.to_owned()),
            Err(TableError::NotBuilt { .. }) if root.ends_with(name) && !direct.files()?.is_empty() => {
                Ok(root.to_owned())
            }
            Err(TableError::NotBuilt { .. }) => Ok(nested),
            Err(TableError::Io { source, .. }) => Err(TableError::io(root)(source)),
            Err(error) => Err(error),
        }
    }
}
