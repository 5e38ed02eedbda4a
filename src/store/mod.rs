//! Table files: their names, headers and checksums, and the cache of what is decoded from them.
//! `docs/format.md` specifies the bytes.

mod arena;
mod block_index;
pub(crate) mod c_paths;
mod cache;
mod checksum;
mod contents;
mod counters;
mod decoder;
mod directories;
mod directory;
mod error;
mod expanded;
mod file;
#[cfg(all(test, feature = "build"))]
mod forging;
mod header;
mod mapping;
mod metric;
mod milestones;
mod numbered_blocks;
mod placed_blocks;
mod preloading;
mod residence;
mod ring;
mod section;
mod seek;
mod sketch;
mod slot;
mod summary;
#[cfg(feature = "build")]
mod writing;

pub(crate) use arena::Arena;
pub(crate) use cache::Cache;
#[cfg(feature = "build")]
pub(crate) use contents::{List, Table, with_needs};
pub use counters::CacheCounters;
pub(crate) use counters::Counters;
pub(crate) use decoder::Decoder;
pub use directories::Directories;
pub(crate) use directory::Directory;
pub(crate) use error::{Access, Miss};
pub use error::{Damage, FORMAT_VERSION, TableError};
pub(crate) use file::UnitFile;
#[cfg(all(test, feature = "build"))]
pub(crate) use forging::{forge, sections_of};
pub(crate) use mapping::{Excerpt, Mapping, mapped_files};
pub use metric::Metric;
pub(crate) use numbered_blocks::Block;
pub(crate) use ring::Cached;
pub(crate) use section::StoredSection;
pub(crate) use seek::Seek;
pub(crate) use slot::{Guard, Readers, Slot};
pub(crate) use summary::{Summary, Tally};
#[cfg(feature = "build")]
pub(crate) use writing::{NewSection, assemble};
