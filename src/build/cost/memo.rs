//! The costs that are slow to work out, kept from one estimate to the next.

use std::collections::HashMap;

use super::traffic::Demand;
use super::{BASE_BYTES, Model};
use crate::index::{Balance, Cutter};
use crate::store::{Metric, Table};

/// It serves one variant. Advising on a file of positions, or naming a set that fits, takes many estimates.
#[derive(Debug, Default)]
pub(crate) struct Memo {
    floors: HashMap<Table, u128>,
    demands: HashMap<Balance, Demand>,
}

impl Memo {
    /// The least memory in which the table can be built.
    pub fn floor(&mut self, cutter: Cutter, balance: Balance, metric: Metric) -> u128 {
        let floor = || BASE_BYTES + Model::least(cutter).sampled_peak(balance, metric);
        *self.floors.entry((balance, metric)).or_insert_with(floor)
    }

    pub fn demand(&mut self, cutter: Cutter, balance: Balance) -> &Demand {
        self.demands.entry(balance).or_insert_with(|| Demand::of(cutter, balance))
    }
}
