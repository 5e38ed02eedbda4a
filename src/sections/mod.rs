//! Whole sections as matrices, for whatever works on more than single positions: builds, repacking, digests and
//! exports. Files leave cells out, so a section is *restored* from its file and from others, and then cached.

mod bands;
mod cache;
mod crownings;
mod decode;
mod digest;
mod distances;
mod ended;
mod input;
mod leaves;
mod packing;
mod reader;
mod restore;
mod results;
mod saved;
mod scratch;
mod unwritten;

pub(crate) use cache::SectionCache;
pub use cache::Traffic;
pub use digest::Digest;
pub(crate) use input::{Form, Input, Read, held_bytes};
pub(crate) use leaves::Leaves;
pub(crate) use reader::Sections;
pub use scratch::SharedScratch;
pub(crate) use scratch::{Scratch, has_appeared};
pub(crate) use unwritten::Writing;
