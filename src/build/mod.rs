//! Building tables and changing their layout: what to do, in which order, and within what memory and disk.
//! `docs/architecture.md` explains the method.

mod builder;
mod code;
mod cost;
mod digests;
mod error;
mod estimate;
pub(crate) mod files;
mod jobs;
pub(crate) mod lists;
mod machine;
mod make;
mod plan;
mod queue;
mod rates;
mod repack;
mod running;
mod schedule;
#[cfg(feature = "stages")]
#[doc(hidden)]
pub mod stages;
mod task;
#[cfg(test)]
mod tests;
mod work;

pub use builder::Builder;
pub use error::BuildError;
pub use estimate::Estimate;
pub(crate) use machine::free_memory;
#[doc(hidden)]
pub use plan::{Assignment, Coordinator, Forecast, Graph, Machine, Output};
pub use plan::{Plan, RELEASE, TaskCost, TaskRange, Worker};
pub use repack::{Layout, Repacked};
pub use running::Report;
pub use schedule::Progress;
pub use task::Task;

#[doc(hidden)]
pub use crate::sections::{SharedScratch, Traffic};

// Their first public path.
#[doc(hidden)]
pub use crate::amounts::{Bytes, Count, Seconds};
