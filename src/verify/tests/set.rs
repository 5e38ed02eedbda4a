//! A small set of tables that a test may falsify.

use std::collections::HashMap;
use std::fs;

use tempfile::TempDir;

use crate::build::Builder;
use crate::codec::spans::{self, Cells};
use crate::codec::{Coded, Order, runs};
use crate::game::{Outcome, Position};
use crate::index::{Balance, Cutter, Section, Slice, Unit};
use crate::matrix::{Kernel, Portable};
use crate::probe::Tables;
use crate::sections::Sections;
use crate::solver::{Axes, AxisPair, Planes};
use crate::store::{Directory, Metric, NewSection, StoredSection, UnitFile, assemble, forge};
use crate::verify::Verifier;

pub const DISTANCES: [Metric; 3] = [Metric::Dtc, Metric::Dtw, Metric::Limit(6)];

pub struct Set {
    pub root: TempDir,
    pub directory: Directory,
}

impl Set {
    pub fn empty(cutter: Cutter) -> Self {
        let root = tempfile::tempdir().unwrap();
        Self { directory: Directory::with_cutter(root.path(), cutter), root }
    }

    pub fn new(cutter: Cutter, material: &str, metrics: &[Metric]) -> Self {
        let set = Self::empty(cutter);
        set.builder(material, metrics).run().unwrap();
        set
    }

    pub fn builder(&self, material: &str, metrics: &[Metric]) -> Builder {
        let mut builder = Builder::new(&self.root, self.directory.variant());
        builder.directory = self.directory.clone();
        builder.material(material.parse().unwrap()).metrics(metrics.iter().copied())
    }

    pub fn verifier(&self) -> Verifier {
        let mut verifier = Verifier::new(&self.root, self.directory.variant());
        verifier.cutter = self.directory.cutter;
        verifier
    }

    pub fn tables(&self) -> Tables {
        Tables::in_directory(self.directory.clone(), 1 << 24)
    }

    pub fn bytes(&self) -> Vec<Vec<u8>> {
        let files = self.directory.files().unwrap();
        files.iter().map(|&(unit, metric)| fs::read(self.directory.file(unit, metric)).unwrap()).collect()
    }

    /// Writes the results of `unit` again, in a version of the format, with `lies` in place of the true ones.
    pub fn plant(&self, unit: Unit, version: u32, lies: &HashMap<Position, Outcome>) {
        let (cutter, kernel) = (self.directory.cutter, Kernel::from_env().unwrap());
        let reader = Sections::new(self.directory.clone(), kernel);
        let file = UnitFile::open(&self.directory, unit, Metric::Wld).unwrap();
        let code = |(section, stored): (Section, &StoredSection)| {
            let pair = AxisPair::new(cutter, section);
            let Axes { own, foe, .. } = pair.axes();
            let truth = reader.planes(section, Metric::Wld).unwrap();
            let mut planes = Planes { lost: truth.lost.clone(), not_won: truth.not_won.clone() };
            for (row, column) in
                (0..foe.lanes()).flat_map(|row| (0..own.lanes()).map(move |column| (row, column)))
            {
                let position = own.placements[column].against(foe.placements[row], cutter.variant);
                let position = position.filter(|position| Slice::of(position) == section.slice);
                let Some(&lie) = position.and_then(|position| lies.get(&position)) else { continue };
                for (plane, is_set) in
                    [(&mut planes.lost, lie == Outcome::Loss), (&mut planes.not_won, lie != Outcome::Win)]
                {
                    let word = &mut plane.words_mut()[row * own.width() + column / 64];
                    *word = *word & !(1 << (column % 64)) | u64::from(is_set) << (column % 64);
                }
            }
            let quiet = reader.captures(pair.axes(), Metric::Wld).unwrap().quiet;
            let exact = &quiet.transposed(Portable);
            let cells = Cells { lost: &planes.lost, not_won: &planes.not_won, exact, capped: None };
            let coded = match version {
                1 => runs::encode(Portable, &planes.codes(Portable), &quiet),
                _ => Coded { left_out: stored.left_out, ..spans::encode(Portable, &cells, Order::FoeRows) },
            };
            NewSection { summary: stored.summary.clone(), coded }
        };
        let sections: Vec<NewSection> = unit.sections().zip(&file.results).map(code).collect();
        drop(file);
        fs::write(self.directory.file(unit, Metric::Wld), assemble(cutter, unit, Metric::Wld, &sections))
            .unwrap();
    }

    pub fn reseal(&self, unit: Unit, metric: Metric, change: impl FnOnce(&mut [NewSection])) {
        forge(&self.directory, unit, metric, change);
    }
}

pub fn only_unit(material: &str) -> Unit {
    Unit { balance: material.parse().unwrap(), parts: [0, 0] }
}

/// The positions of `balance` that have a cell, with White to move.
pub fn stored_results(tables: &Tables, balance: Balance) -> Vec<(Position, Outcome)> {
    let all = balance.slices().flat_map(|slice| tables.iter_slice(slice)).map(Result::unwrap);
    all.filter(|(position, _)| !position.must_capture()).collect()
}
