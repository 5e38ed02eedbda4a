//! A build as separate units, for running on many machines. `docs/cluster.md` is the manual.

mod coordinator;
mod dispatch;
mod forecast;
mod frontier;
mod graph;
mod host;
mod range;
mod shares;
mod tasks;
#[cfg(test)]
mod tests;
mod worker;

pub use coordinator::{Assignment, Coordinator};
pub use forecast::Forecast;
pub use graph::Graph;
pub use range::TaskRange;
pub use shares::Machine;
pub use tasks::{Plan, RELEASE, TaskCost};
pub use worker::{Output, Worker};
