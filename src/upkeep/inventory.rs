//! What a directory holds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::build::Layout;
use crate::codec::Coding;
use crate::game::Variant;
use crate::index::{Balance, MAX_PIECES, Unit};
use crate::probe::Coverage;
use crate::store::{Directory, List, Metric, Table, TableError, UnitFile, with_needs};

/// What is built of one variant in one metric.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Holding {
    /// The variant.
    pub variant: Variant,
    /// The metric.
    pub metric: Metric,
    /// Every balance of up to this many pieces is built, with up to `per_side` a side. It is 0 if none is.
    pub pieces: usize,
    /// See `pieces`.
    pub per_side: usize,
    /// The balances beyond those that are built too.
    pub others: Vec<Balance>,
    /// The balances that lack files: those of an unfinished build, and those that have gone missing.
    pub incomplete: Vec<Balance>,
    /// The files that are there.
    pub files: usize,
    /// Their size.
    pub bytes: u64,
    /// How many of them cannot be opened, or are links that lead nowhere.
    pub unreadable: usize,
    /// The layouts of the others.
    pub layouts: Vec<Layout>,
    /// The versions of their formats.
    pub formats: Vec<u32>,
}

/// What the directory `tables` holds of `variant`, or else of every variant, by metric. It reads the header of each
/// file, and no more.
///
/// ```
/// use crownhead::build::Builder;
/// use crownhead::{Variant, upkeep};
///
/// let directory = tempfile::tempdir()?;
/// Builder::new(&directory, Variant::English).pieces(3).run()?;
/// assert_eq!(upkeep::inventory(&directory, None)?[0].pieces, 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn inventory(tables: impl AsRef<Path>, variant: Option<Variant>) -> Result<Vec<Holding>, TableError> {
    let mut holdings = Vec::new();
    for &each in Variant::ALL
        .iter()
        .filter(|&&each| variant.map_or(each.of_tables() == each, |variant| variant == each))
    {
        match Directory::find(tables.as_ref(), each) {
            // It is another variant's own directory.
            Err(TableError::WrongVariant { .. }) if variant.is_none() => {}
            found => holdings.extend(holdings_of(found?)?),
        }
    }
    Ok(holdings)
}

fn holdings_of(directory: Directory) -> Result<Vec<Holding>, TableError> {
    let complete = directory.complete()?;
    let mut units: BTreeMap<Metric, Vec<Unit>> = BTreeMap::new();
    // It is for `verify` to complain of a damaged list.
    let listed = List::ALL.into_iter().filter_map(|list| directory.read_list(list).ok().flatten());
    let mut expected: BTreeSet<Table> = listed.flatten().collect();
    for (unit, metric) in directory.files()? {
        units.entry(metric).or_default().push(unit);
        expected.insert((unit.balance, metric));
    }
    let expected: BTreeSet<Table> =
        expected.into_iter().flat_map(|table| with_needs(directory.variant(), table)).collect();
    let holding = |metric: Metric| {
        let extent = Coverage::new(directory.variant(), &complete, metric).extent(MAX_PIECES);
        let balances = expected.iter().filter(|table| table.1 == metric).map(|table| table.0);
        let (mut others, incomplete): (Vec<_>, _) =
            balances.partition(|&balance| complete.contains(&(balance, metric)));
        others.retain(|balance| {
            balance.pieces() > extent.pieces || balance.armies()[0].pieces() > extent.per_side
        });
        let mut holding = Holding {
            variant: directory.variant(),
            metric,
            pieces: extent.pieces,
            per_side: extent.per_side,
            others,
            incomplete,
            files: 0,
            bytes: 0,
            unreadable: 0,
            layouts: Vec::new(),
            formats: Vec::new(),
        };
        holding.add_files(&directory, units.get(&metric).map_or(&[], Vec::as_slice));
        holding
    };
    let metrics: BTreeSet<Metric> = expected.iter().map(|table| table.1).collect();
    Ok(metrics.into_iter().map(holding).collect())
}

impl Holding {
    fn add_files(&mut self, directory: &Directory, units: &[Unit]) {
        let mut codings = Vec::new();
        let mut formats = BTreeSet::new();
        for &unit in units {
            self.files += 1;
            self.bytes += directory.file(unit, self.metric).metadata().map_or(0, |metadata| metadata.len());
            match UnitFile::open(directory, unit, self.metric) {
                Ok(file) => {
                    codings.extend(file.sections().map(|stored| stored.coding));
                    formats.insert(file.version());
                }
                Err(_) => self.unreadable += 1,
            }
        }
        // The compact layout keeps its smallest sections as format 1 has them, so those alone make no set a mixed one.
        let is_compact = codings.contains(&Coding::Model);
        let is_fast = if is_compact { codings.contains(&Coding::Spans) } else { !codings.is_empty() };
        self.layouts.extend(is_fast.then_some(Layout::Fast));
        self.layouts.extend(is_compact.then_some(Layout::Compact));
        self.formats.extend(formats);
    }

    /// The object that `crownhead tables --json` prints.
    pub fn to_json(&self) -> serde_json::Value {
        let names = |balances: &[Balance]| balances.iter().map(Balance::to_string).collect::<Vec<_>>();
        serde_json::json!({
            "variant": self.variant.rules().name,
            "metric": self.metric.to_string(),
            "pieces": self.pieces,
            "per_side": self.per_side,
            "files": self.files,
            "bytes": self.bytes,
            "layouts": self.layout_names(),
            "formats": self.formats,
            "others": names(&self.others),
            "incomplete": names(&self.incomplete),
            "unreadable": self.unreadable,
        })
    }

    /// Its layouts, as `--layout` has them.
    pub fn layout_names(&self) -> Vec<&'static str> {
        self.layouts.iter().map(|&layout| if layout == Layout::Fast { "fast" } else { "compact" }).collect()
    }
}
