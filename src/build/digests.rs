//! The digests of tables of results, hashed while they are solved. Restoring them for that would take most of a build's
//! time again.

use std::collections::BTreeMap;
use std::sync::mpsc::Sender;
use std::sync::{Mutex, PoisonError};

use crate::index::{Balance, Cutter, Section};
use crate::sections::{Digest, Leaves};
use crate::store::Metric;

/// Gathers the leaves of each table, and sends its digest when it has them all.
pub(super) struct Digests {
    cutter: Cutter,
    sender: Sender<Digest>,
    unfinished: Mutex<BTreeMap<Balance, Unfinished>>,
}

struct Unfinished {
    sections: usize,
    leaves: BTreeMap<Section, Leaves>,
}

impl Digests {
    pub fn new(cutter: Cutter, sender: Sender<Digest>) -> Self {
        Self { cutter, sender, unfinished: Mutex::default() }
    }

    pub fn add(&self, section: Section, leaves: Leaves) {
        let balance = section.unit().balance;
        let mut unfinished = self.unfinished.lock().unwrap_or_else(PoisonError::into_inner);
        let table = unfinished.entry(balance).or_insert_with(|| Unfinished {
            sections: self.cutter.units(balance).flat_map(|unit| unit.sections()).count(),
            leaves: BTreeMap::new(),
        });
        table.leaves.insert(section, leaves);
        if table.leaves.len() == table.sections {
            // A build is still of use when nobody listens.
            let _ = self.sender.send(Digest::new(self.cutter, (balance, Metric::Wld), &table.leaves));
            unfinished.remove(&balance);
        }
    }
}
