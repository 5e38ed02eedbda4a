//! Tables that are built on the spot when a position needs them and that is quick.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use super::{Context, Failure, note, progress};
use crate::build::{Builder, Bytes, Estimate, Seconds};
use crate::game::{Position, Variant};
use crate::index::Balance;
use crate::json::Answer;
use crate::probe::{MoveLimit, Query, Tables};
use crate::store::{Metric, TableError};

/// The longest build that starts without being asked for.
const QUICK_SECONDS: f64 = 60.0;
/// The longest for which metrics that are merely welcome are included.
const EXTRAS_SECONDS: f64 = 30.0;
/// Before a longer build than this, a search is worth trying.
const LONG_SECONDS: f64 = 600.0;
/// How long a stream of answers goes without looking for metrics that another process has added.
const QUERY_LIFETIME: Duration = Duration::from_millis(10);

/// The tables of any variant, opened as they are wanted.
pub(super) struct OnDemand<'a> {
    context: &'a Context,
    may_build: bool,
    tables: HashMap<Variant, Tables>,
    /// With nothing selected. Their copies share what they have worked out of the costs.
    builders: HashMap<Variant, Builder>,
    /// What has been reported as not covered, so that it is said once.
    refused: HashSet<(Variant, Option<Balance>)>,
    last_query: Option<(Variant, Query, Instant)>,
}

impl<'a> OnDemand<'a> {
    pub fn new(context: &'a Context, may_build: bool) -> Self {
        Self {
            context,
            may_build,
            tables: HashMap::new(),
            builders: HashMap::new(),
            refused: HashSet::new(),
            last_query: None,
        }
    }

    pub fn tables(&mut self, variant: Variant) -> Result<&Tables, Failure> {
        if !self.tables.contains_key(&variant) {
            self.tables.insert(variant, self.context.open(variant)?);
        }
        Ok(&self.tables[&variant])
    }

    fn builder(&mut self, variant: Variant, balance: Balance) -> Result<Builder, Failure> {
        let directory = self.context.directory()?;
        let builder = self.builders.entry(variant).or_insert_with(|| Builder::new(directory, variant));
        Ok(builder.clone().material(balance))
    }

    /// As [`Tables::answer`], and quicker for many positions.
    pub fn answer(
        &mut self,
        position: &Position,
        limit: MoveLimit,
        with_moves: bool,
    ) -> Result<Answer, Failure> {
        let variant = position.variant();
        if with_moves {
            return Ok(self.tables(variant)?.answer(position, limit, true)?);
        }
        let query = match self.last_query {
            Some((of, query, made))
                if (of, query.limit) == (variant, limit) && made.elapsed() < QUERY_LIFETIME =>
            {
                query
            }
            _ => {
                let query = self.tables(variant)?.query(limit)?;
                self.last_query.insert((variant, query, Instant::now())).1
            }
        };
        Ok(self.tables(variant)?.stored_answer(position, query)?)
    }

    /// What `read` gives, once the results that it lacks are built, with `extras` if they are quick too. `None` if
    /// that is forbidden, slow or impossible, in which case stderr has been told why.
    pub fn read<T>(
        &mut self,
        variant: Variant,
        extras: &[Metric],
        read: impl Fn(&Tables) -> Result<T, TableError>,
    ) -> Result<Option<T>, Failure> {
        loop {
            let missing = match read(self.tables(variant)?) {
                Err(error) if error.is_not_covered() => error,
                value => return Ok(Some(value?)),
            };
            let TableError::NotBuilt { balance, metric, .. } = missing else {
                if let TableError::NotWorkedOut { balance } = missing {
                    let estimate = self.builder(variant, balance)?.metrics([Metric::Dtc]).estimate()?;
                    note(format_args!(
                        "{missing}\n{}",
                        self.advice(variant, balance, Metric::Dtc, &estimate)
                    ));
                } else if self.refused.insert((variant, None)) {
                    note(format_args!("{missing}; `crownhead solve` searches beyond them"));
                }
                return Ok(None);
            };
            if self.refused.contains(&(variant, Some(balance))) {
                return Ok(None);
            }
            let builder = self.builder(variant, balance)?.metrics([metric]);
            let estimate = builder.estimate()?;
            if !self.may_build
                || metric != Metric::Wld
                || estimate.seconds > QUICK_SECONDS
                || builder.check_fit(&estimate).is_err()
            {
                self.refused.insert((variant, Some(balance)));
                note(format_args!("{missing}\n{}", self.advice(variant, balance, metric, &estimate)));
                return Ok(None);
            }
            let fuller = builder.clone().metrics(extras.iter().copied());
            let is_quick = |estimate: Estimate| {
                estimate.seconds <= EXTRAS_SECONDS && fuller.check_fit(&estimate).is_ok()
            };
            let builder = if is_quick(fuller.estimate()?) { fuller } else { builder };
            let title = variant.rules().title;
            let directory = self.context.directory()?;
            note(format_args!(
                "Building the {title} tables for {balance} in {}",
                directory.first().display()
            ));
            let report = match progress::build_in_turn(&builder) {
                // A directory that cannot be written still answers for the positions that it covers.
                Err(error) if !error.is_bad_request() => {
                    self.refused.insert((variant, Some(balance)));
                    note(format_args!("{missing}, and the build failed: {error}"));
                    return Ok(None);
                }
                outcome => outcome?,
            };
            self.last_query = None;
            note(format_args!(
                "Built in {} with the {} kernel",
                Seconds(report.elapsed.as_secs_f64()),
                report.kernel
            ));
            if report.files == 0 {
                // Another build made them meanwhile, or else the file is there and cannot be opened.
                return Ok(Some(read(self.tables(variant)?)?));
            }
        }
    }

    fn advice(&self, variant: Variant, balance: Balance, metric: Metric, estimate: &Estimate) -> String {
        let metrics =
            if metric == Metric::Wld { String::new() } else { format!(" --metrics {}", metric.name()) };
        let is_long = metric == Metric::Wld && estimate.seconds > LONG_SECONDS;
        let quicker = if is_long {
            "`crownhead solve` may prove this position in seconds, by searching.\n"
        } else {
            ""
        };
        format!(
            "{quicker}Building it takes about {}, {} of disk and {} of memory:\n  {}",
            Seconds(estimate.seconds),
            Bytes(estimate.disk_bytes),
            Bytes(estimate.memory_floor),
            self.context.build_command(variant, &format!("--material {balance}{metrics}")),
        )
    }
}
