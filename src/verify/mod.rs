//! Checking built tables: their files, their digests and their values. `docs/verification.md` says what each
//! level proves.

mod bulk;
mod comparison;
mod counts;
mod digest;
mod files;
mod journal;
mod meter;
mod plain;
mod proof;
pub(crate) mod published;
mod repair;
mod report;
mod run;
mod sample;
mod selection;
mod subgame;
#[cfg(test)]
mod tests;
mod unfinished;
mod value;
mod verifier;

pub use report::{Problem, Progress, Report, Stage, VerifyError};
pub use value::Value;
pub use verifier::Verifier;

pub use crate::sections::Digest;
