//! The digest of a table's values, as `docs/verification.md` defines it: a hash of the hashes of its leaves.

use std::collections::BTreeMap;
use std::fmt;

use super::Leaves;
use crate::index::{Balance, Cutter, Section};
use crate::store::{Metric, Table};

/// The BLAKE3 digest of a table's decoded values. It shows as a row of `data/digests/<variant>.tsv`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Digest {
    /// The table's material.
    pub balance: Balance,
    /// Its metric.
    pub metric: Metric,
    /// The digest in hexadecimal.
    pub hex: String,
}

impl Digest {
    /// The line that comes before the rows.
    pub const HEADER: &str = "balance\tmetric\tblake3";

    /// That of a table, from the `leaves` of all its sections.
    pub(crate) fn new(cutter: Cutter, (balance, metric): Table, leaves: &BTreeMap<Section, Leaves>) -> Self {
        let mut hasher = blake3::Hasher::new();
        for slice in balance.slices() {
            let [mover, foe] = cutter.cuts(slice);
            for mover_part in 0..mover.parts() {
                let rows_of = |foe_part| {
                    let across = foe.segments(foe_part).count();
                    leaves[&Section { slice, mover_part, foe_part }].0.chunks(across).collect()
                };
                let sections: Vec<Vec<&[[u8; 32]]>> = (0..foe.parts()).map(rows_of).collect();
                for row in 0..sections[0].len() {
                    for rows in &sections {
                        hasher.update(rows[row].as_flattened());
                    }
                }
            }
        }
        Self { balance, metric, hex: hasher.finalize().to_string() }
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\t{}\t{}", self.balance, self.metric, self.hex)
    }
}
