//! Armies, placements and slices: how positions are numbered.
//!
//! A slice is a matrix with a *lane* on one axis for each placement of the mover's army, and on the other for
//! each placement of the foe's. Lanes are grouped into *segments*, segments into *parts*, and a pair of parts is a
//! *section*. The two sections that need each other form a *unit*, which is one file and one piece of work.

mod army_index;
mod binomial;
#[cfg(feature = "build")]
mod crownings;
mod cut;
mod divisor;
mod material;
mod men_counts;
mod placement;
#[cfg(feature = "build")]
mod ranker;
mod slice_index;
mod subsets;
mod word;

pub(crate) use army_index::ArmyIndex;
pub(crate) use binomial::choose;
#[cfg(feature = "build")]
pub(crate) use binomial::choose_from;
#[cfg(feature = "build")]
pub(crate) use crownings::Crownings;
pub use cut::Unit;
pub(crate) use cut::{Cut, Cutter, Section};
pub use material::{Army, Balance, MAX_PIECES, MaterialError, Slice};
pub(crate) use placement::Placement;
#[cfg(feature = "build")]
pub(crate) use ranker::Ranker;
pub use slice_index::SliceIndex;
pub(crate) use subsets::subsets;
pub(crate) use word::Word;
