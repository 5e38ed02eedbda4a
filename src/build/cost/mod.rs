//! The memory that a build will take, and what it costs to have less, worked out without listing a placement.

mod footprint;
mod inputs;
mod memo;
mod model;
mod sizes;
#[cfg(test)]
mod tests;
pub(super) mod traffic;

pub(crate) use footprint::Footprint;
pub(crate) use memo::Memo;
pub(crate) use model::{BASE_BYTES, Model, usable};
