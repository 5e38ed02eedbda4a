//! Working out the digests of tables from their files.

use std::collections::BTreeMap;

use super::meter::Meter;
use crate::build::Task;
use crate::index::{Balance, Section};
use crate::sections::{Digest, Input, Leaves, Sections};
use crate::solver::AxisPair;
use crate::store::{Metric, TableError, UnitFile};

/// The leaves of each section of some files.
pub(super) type KnownLeaves = BTreeMap<Task, Vec<Leaves>>;

/// Works out the digests of tables, in an order that the cache is told beforehand.
pub(super) struct Digester {
    sections: Sections,
    /// Those that a proof has hashed on its way.
    known: KnownLeaves,
    /// For each other file that leaves out more than captures: its place in that order, and the sections that decoding
    /// it reads.
    reads: BTreeMap<Task, (usize, Vec<Input>)>,
}

impl Digester {
    pub fn new(sections: Sections, tasks: impl Iterator<Item = Task>, known: KnownLeaves) -> Self {
        let directory = &sections.directory;
        let mut reads = BTreeMap::new();
        for (place, task @ Task { unit, metric }) in
            tasks.filter(|task| !known.contains_key(task)).enumerate()
        {
            let leaves_out_cells =
                |metric| UnitFile::open(directory, unit, metric).is_ok_and(|file| file.leaves_out_cells());
            if leaves_out_cells(metric) || leaves_out_cells(metric.of_results()) {
                let mut inputs = task.inputs(directory.cutter);
                inputs.extend(unit.sections().map(|section| (section, task.input_metric())));
                sections.cache.expect(place, &inputs);
                reads.insert(task, (place, inputs));
            }
        }
        Self { sections, known, reads }
    }

    pub fn of_table(
        &mut self,
        balance: Balance,
        metric: Metric,
        meter: &Meter,
    ) -> Result<Digest, TableError> {
        let cutter = self.sections.cutter();
        let mut leaves = BTreeMap::new();
        // Unit by unit, since the sections that one is worked out from are mostly those of the last few.
        for unit in cutter.units(balance) {
            let task = Task { unit, metric };
            let of_unit = match self.known.remove(&task) {
                Some(known) => known,
                None => {
                    unit.sections().map(|section| self.leaves(section, metric)).collect::<Result<_, _>>()?
                }
            };
            leaves.extend(unit.sections().zip(of_unit));
            meter.advance(unit.sections().map(|section| cutter.cells(section) as u64).sum());
            if let Some((place, inputs)) = self.reads.get(&task) {
                self.sections.cache.release(*place, inputs);
            }
        }
        Ok(Digest::new(cutter, (balance, metric), &leaves))
    }

    fn leaves(&self, section: Section, metric: Metric) -> Result<Leaves, TableError> {
        let sections = &self.sections;
        let pair = AxisPair::new(sections.cutter(), section);
        // A codec fills the other cells as it likes.
        let codes = sections.quiet_codes(pair.axes(), metric)?;
        let numbers = || sections.numbers(&sections.open(section, metric)?, pair.axes(), metric, &codes);
        let distances = metric.has_distances().then(numbers).transpose()?;
        Ok(Leaves::new(sections, section, &codes, distances.as_ref()))
    }
}
