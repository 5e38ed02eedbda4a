//! Distances in format 2: each cell is predicted from an earlier row and an earlier column that resemble its
//! own, and what the prediction misses is range coded with the section's fixed frequencies.
//!
//! `docs/format.md` specifies the bytes.

mod decode;
#[cfg(feature = "build")]
mod encode;
#[cfg(feature = "build")]
mod filler;
mod frequencies;
mod patch;
mod predictor;
mod range;
#[cfg(feature = "build")]
mod references;
#[cfg(all(test, feature = "build"))]
mod tests;

pub(crate) use decode::Decoder;
#[cfg(feature = "build")]
pub(crate) use encode::Trial;
