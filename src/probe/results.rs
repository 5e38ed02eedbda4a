//! The ways to ask for a result.

use super::Tables;
use super::lookup::with_lookup;
use super::overlap::GROUP;
use crate::game::{ALL_RESULTS, Color, Outcome, Position, SquareSet, Window};
use crate::store::{Access, Metric, TableError};

impl Tables {
    /// The result for the side to move, with no move-count rule.
    ///
    /// It needs the `wld` table of the position's material and, since files leave out what a short search gives, those
    /// that play can reach from there. It fails if one of them is not built ([`TableError::is_not_covered`]) or is
    /// damaged, or if the position is of another variant.
    #[inline(always)]
    pub fn probe(&self, position: &Position) -> Result<Outcome, TableError> {
        self.result(position, Metric::Wld)
    }

    /// The result of `position` in `metric`, which has results.
    #[inline(always)]
    pub(crate) fn result(&self, position: &Position, metric: Metric) -> Result<Outcome, TableError> {
        self.result_within(position, metric, ALL_RESULTS)
    }

    #[inline(always)]
    fn result_within(
        &self,
        position: &Position,
        metric: Metric,
        window: Window,
    ) -> Result<Outcome, TableError> {
        self.check_variant(position)?;
        self.attempt(
            #[inline(always)]
            |guard| {
                with_lookup!(self, metric, Access::Disk, guard, lookup => {
                    lookup.within(&lookup.shifts.spread(position), window)
                })
            },
        )
    }

    /// [`Tables::probe`] of the side to move and the sets that `read` gives: White's pieces, Black's and the kings among
    /// them. That is quicker than making a position. `None` if they make none, or if anything else goes wrong.
    #[inline(always)]
    pub(crate) fn probe_sets(&self, read: impl Fn() -> Option<(Color, [SquareSet; 3])>) -> Option<Outcome> {
        let guard = &self.readers.enter();
        with_lookup!(self, Metric::Wld, Access::Disk, guard, lookup => {
            lookup.shifts.cpu().run(
                #[inline(always)]
                || {
                    let (turn, sets) = read()?;
                    lookup.search(lookup.shifts.spread_if_valid(turn, sets)?, ALL_RESULTS).ok()
                },
            )
        })
    }

    /// Whether the side to move gets more than `floor`, which is quicker to tell than its result.
    #[cfg(feature = "build")]
    pub(crate) fn beats(&self, position: &Position, floor: Outcome) -> Result<bool, TableError> {
        let window = [floor, if floor == Outcome::Loss { Outcome::Draw } else { Outcome::Win }];
        Ok(self.result_within(position, Metric::Wld, window)? > floor)
    }

    /// Like [`Tables::probe`], but `None` unless all that it needs is in memory, so that it never waits for the disk.
    ///
    /// That is so for [preloaded](Tables::preload) files, and for what earlier probes have read and is still there. For
    /// the latter it asks the system, which takes a microsecond or two. Windows is not asked, and Linux tells only
    /// the owner of a file and those who may write to it. Otherwise a page counts as present once it has been read.
    pub fn probe_cached(&self, position: &Position) -> Option<Outcome> {
        if position.variant() != self.variant() {
            return None;
        }
        let guard = &self.readers.enter();
        with_lookup!(self, Metric::Wld, Access::MemoryOnly, guard, lookup => lookup.result(position).ok())
    }

    /// [`Tables::probe`] of each of `positions`, in order. It asks for the memory of several positions at once, which
    /// is quicker on tables that do not fit the processor's cache.
    ///
    /// ```no_run
    /// use crownhead::{Position, Tables, Variant};
    ///
    /// let tables = Tables::open("tables", Variant::English)?;
    /// let position = Position::from_fen("W:WK15,20:B12,K28", Variant::English)?;
    /// let replies: Vec<_> = position.legal_moves().iter().map(|legal| position.play(legal)).collect();
    /// let results = tables.probe_batch(&replies).collect::<Result<Vec<_>, _>>()?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn probe_batch<'a>(
        &'a self,
        positions: &'a [Position],
    ) -> impl Iterator<Item = Result<Outcome, TableError>> + 'a {
        positions.chunks(GROUP).flat_map(move |group| {
            let guard = &self.readers.enter();
            let found = with_lookup!(self, Metric::Wld, Access::Disk, guard, lookup => lookup.group(group));
            // Whatever went wrong is met again, and dealt with, by a probe of its own.
            group.iter().zip(found).map(|(position, found)| found.map_or_else(|| self.probe(position), Ok))
        })
    }
}
