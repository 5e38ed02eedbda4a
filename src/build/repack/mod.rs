//! Changing the layout of a set of tables. `docs/layouts.md` says what each is for.

mod builder;
mod compact;
mod fast;
mod jobs;
mod layout;
mod replacement;
mod sides;
#[cfg(test)]
mod tests;

pub use builder::Repacked;
pub use layout::Layout;
