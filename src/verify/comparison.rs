//! Comparing the digests of tables with the published ones.

use std::collections::BTreeMap;

use super::digest::{Digester, KnownLeaves};
use super::meter::{Meter, Watch};
use super::verifier::Digests;
use super::{Problem, Report, Stage, Verifier, published};
use crate::build::Task;
use crate::index::Balance;
use crate::matrix::Recycling;
use crate::sections::Sections;
use crate::store::Metric;

impl Verifier {
    /// `leaves` are those that a proof has hashed already.
    pub(super) fn check_digests(
        &self,
        sections: Sections,
        leaves: KnownLeaves,
        memory: u128,
        tasks: &[Task],
        watch: Watch,
        report: &mut Report,
    ) {
        if self.digests == Digests::None {
            return;
        }
        let published = published::digests(self.cutter.variant);
        let mut tables: BTreeMap<(Balance, Metric), Vec<Task>> = BTreeMap::new();
        for &task in
            tasks.iter().filter(|task| self.units.is_empty() || self.balances.contains(&task.unit.balance))
        {
            tables.entry((task.unit.balance, task.metric)).or_default().push(task);
        }
        report.unpublished = tables.keys().filter(|table| !published.contains_key(table)).count();
        tables.retain(|table, _| self.digests == Digests::All || published.contains_key(table));
        let meter =
            Meter::new(Stage::Digests, tables.values().flatten().map(|task| self.cells(task)).sum(), watch);
        // The cells that a file leaves out are worked out from other sections, which this keeps.
        sections.cache.allow((memory / 4 * 3) as u64);
        let _recycling = Recycling::within(memory);
        let directory = sections.directory.clone();
        let mut digester = Digester::new(sections, tables.values().flatten().copied(), leaves);
        for ((balance, metric), files) in tables.into_iter().take_while(|_| !self.is_stopped()) {
            let digest = match digester.of_table(balance, metric, &meter) {
                Ok(digest) => digest,
                Err(error) => {
                    report.problems.push(error.into());
                    continue;
                }
            };
            match published.get(&(balance, metric)) {
                Some(&published) if published == digest.hex => {
                    report.digests_matched += 1;
                    report.digests_proved +=
                        usize::from(published::is_proved(self.cutter.variant, balance, metric));
                }
                Some(&published) => {
                    let path = match files[..] {
                        [only] => directory.file(only.unit, metric),
                        _ => directory.path().join(format!("{balance}.*.{metric}")),
                    };
                    report.problems.push(Problem::Digest {
                        path,
                        table: (balance, metric),
                        found: digest.hex.clone(),
                        published: published.into(),
                    });
                }
                None => {}
            }
            report.digests.push(digest);
        }
    }
}
