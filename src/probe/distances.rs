//! Distances, and results under the move limit.

use super::Tables;
use super::lookup::with_lookup;
use crate::codec::LeftOut;
use crate::game::{Game, Outcome, Position, Variant};
use crate::index::{Balance, Unit};
use crate::store::{Access, Metric, TableError};

/// The rule that draws a game after too many plies without a capture or man move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MoveLimit {
    /// The plies allowed. A win on the last of them stands.
    pub plies: u16,
    /// How many of them have passed.
    pub clock: u16,
}

impl MoveLimit {
    /// The limit of `variant`, with none of it used.
    pub fn of(variant: Variant) -> Self {
        Self { plies: variant.rules().move_limit, clock: 0 }
    }

    /// A game from `start` under this limit, with its clock.
    pub fn game_from(self, start: &Position) -> Game {
        Game::new(*start).with_move_limit(self.plies).with_clock(self.clock)
    }
}

/// All that the tables know of a position, for the side to move. A metric that is not built, and the distance
/// of a draw, is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The result with no move-count rule.
    pub result: Outcome,
    /// Plies until the game is over.
    pub dtw: Option<u16>,
    /// Plies up to and including the next capture or man move, or to the end if that comes first.
    pub dtc: Option<u16>,
    /// The result under the move limit, given the clock.
    pub under_limit: Option<Outcome>,
    /// The dtc when both sides play for `under_limit`.
    pub dtc_under_limit: Option<u16>,
    /// The result under all the variant's draw rules, or `None` where that is not known. [`Tables::evaluate`] gives
    /// it where the other values settle it, and [`Tables::under_rules`] works it out.
    pub under_rules: Option<Outcome>,
}

impl Evaluation {
    /// These values with the `under_rules` that follows from them, in a game that has no history but its clock.
    pub(super) fn with_rules(self, variant: Variant, limit: MoveLimit) -> Self {
        let short_endings = variant.rules().short_endings;
        let plies_left = limit.plies.saturating_sub(limit.clock);
        let safe_plies = short_endings.iter().map(|rule| rule.plies).fold(plies_left, u16::min);
        let is_too_slow = self.dtc.is_some_and(|dtc| dtc > plies_left);
        let under_rules =
            if self.result == Outcome::Draw || self.under_limit == Some(Outcome::Draw) || is_too_slow {
                Some(Outcome::Draw)
            } else if self.dtw.is_some_and(|dtw| dtw <= safe_plies) {
                Some(self.result)
            } else {
                self.under_limit.filter(|_| short_endings.is_empty())
            };
        Self { under_rules, ..self }
    }

    /// These stored values in `game`. They know of its clock alone, so a draw by them holds but a win may not.
    pub(crate) fn in_game(self, game: &Game) -> Self {
        let has_history = || {
            game.ending_counts().any(|(_, count)| count > Some(0))
                || game.positions_about_to_draw().next().is_some()
        };
        Self {
            under_rules: self.under_rules.filter(|&result| result == Outcome::Draw || !has_history()),
            ..self
        }
    }
}

/// A move limit, and which of the metrics that it calls for a set has. A few values follow from the rules alone,
/// but a set that lacks a metric altogether gives none of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Query {
    pub limit: MoveLimit,
    pub(super) has_dtw: bool,
    pub(super) has_dtc: bool,
    pub(super) has_limit: bool,
}

impl Tables {
    /// Every metric that is built for `position`. It works nothing out, and fails as [`Tables::probe`] does.
    pub fn evaluate(&self, position: &Position, limit: MoveLimit) -> Result<Evaluation, TableError> {
        self.evaluate_by(position, self.query(limit)?)
    }

    /// Looking for a metric that is not built costs more than a probe, so one query serves many positions.
    pub(crate) fn query(&self, limit: MoveLimit) -> Result<Query, TableError> {
        let smallest = Unit { balance: Balance::smallest(self.variant()), parts: [0, 0] };
        let has = |metric| {
            let opened = self.attempt(|guard| Ok(self.files.open(smallest, metric, guard).map(drop)?));
            Ok::<_, TableError>(if_built(opened)?.is_some())
        };
        let has_dtw = has(Metric::Dtw)?;
        let has_dtc = has(Metric::Dtc)?;
        Ok(Query { limit, has_dtw, has_dtc, has_limit: has(Metric::Limit(limit.plies))? })
    }

    pub(crate) fn evaluate_by(&self, position: &Position, query: Query) -> Result<Evaluation, TableError> {
        let result = self.probe(position)?;
        let limited = if query.has_limit { if_built(self.under_limit(position, query.limit))? } else { None };
        let is_decisive = result != Outcome::Draw;
        let value = Evaluation {
            result,
            dtw: if query.has_dtw && is_decisive {
                if_built(self.plies(position, result, Metric::Dtw))?
            } else {
                None
            },
            dtc: if query.has_dtc && is_decisive {
                if_built(self.plies(position, result, Metric::Dtc))?
            } else {
                None
            },
            under_limit: limited.map(|(result, _)| result),
            dtc_under_limit: limited.and_then(|(_, dtc)| dtc),
            under_rules: None,
        };
        let value = value.with_rules(position.variant(), query.limit);
        let is_out_of_time = query.limit.clock >= query.limit.plies;
        if value.under_rules.is_none() && (is_out_of_time || has_ended(position)) {
            let is_over = position.legal_moves().is_empty();
            return Ok(Evaluation {
                under_rules: Some(if is_over { result } else { Outcome::Draw }),
                ..value
            });
        }
        Ok(value)
    }

    /// Plies until the game is over, or `None` for a draw. It needs `wld` and `dtw` tables.
    pub fn dtw(&self, position: &Position) -> Result<Option<u16>, TableError> {
        let result = self.probe(position)?;
        (result != Outcome::Draw).then(|| self.plies(position, result, Metric::Dtw)).transpose()
    }

    /// Plies up to and including the next capture or man move, or `None` for a draw. It needs `wld` tables and,
    /// unless there is a capture, `dtc` ones.
    pub fn dtc(&self, position: &Position) -> Result<Option<u16>, TableError> {
        let result = self.probe(position)?;
        (result != Outcome::Draw).then(|| self.plies(position, result, Metric::Dtc)).transpose()
    }

    /// The result under `limit` and, unless that is a draw, its dtc. It needs `limit` tables built for that
    /// number of plies.
    pub fn under_limit(
        &self,
        position: &Position,
        limit: MoveLimit,
    ) -> Result<(Outcome, Option<u16>), TableError> {
        let metric = Metric::Limit(limit.plies);
        let result = self.result(position, metric)?;
        if result != Outcome::Draw {
            let dtc = self.plies(position, result, metric)?;
            if u32::from(dtc) + u32::from(limit.clock) <= u32::from(limit.plies) {
                return Ok((result, Some(dtc)));
            }
        }
        Ok((Outcome::Draw, None))
    }

    /// The distance in `metric` of a position whose `result` is decisive.
    pub(super) fn plies(
        &self,
        position: &Position,
        result: Outcome,
        metric: Metric,
    ) -> Result<u16, TableError> {
        let turn = position.turn();
        if has_ended(position) {
            return Ok(0);
        }
        let is_quiet = !position.pieces(!turn).is_empty() && !position.must_capture();
        if is_quiet && let Some(stored) = self.stored_distance(position, result, metric)? {
            // With the offset, wins in dtw are odd and losses even, so the lowest bit is not stored.
            return Ok(if metric == Metric::Dtw {
                let plies = stored.saturating_mul(2) | u16::from(result == Outcome::Win);
                plies.saturating_sub(self.variant().rules().dtw_offset())
            } else {
                stored
            });
        }
        if !is_quiet && metric != Metric::Dtw {
            return Ok(1);
        }
        self.plies_by_moves(position, result, metric)
    }

    /// As [`Tables::plies`], from the distances after each move that keeps the result. A file leaves out either wins
    /// or losses, so those are stored or have a capture.
    fn plies_by_moves(
        &self,
        position: &Position,
        result: Outcome,
        metric: Metric,
    ) -> Result<u16, TableError> {
        let mut best = None;
        for legal in position.legal_moves() {
            let next = position.play(&legal);
            if result == Outcome::Win && self.result(&next, metric.of_results())? != Outcome::Loss {
                continue;
            }
            let is_counted = metric == Metric::Dtw || !position.converts(&legal);
            let plies = if is_counted { self.plies(&next, -result, metric)?.saturating_add(1) } else { 1 };
            let better = if result == Outcome::Win { u16::min } else { u16::max };
            best = Some(better(best.unwrap_or(plies), plies));
        }
        Ok(best.unwrap_or(0))
    }

    /// The number in the cell of a quiet position, unless its file leaves out those with this `result`.
    fn stored_distance(
        &self,
        position: &Position,
        result: Outcome,
        metric: Metric,
    ) -> Result<Option<u16>, TableError> {
        let own_kind = if result == Outcome::Win { LeftOut::Wins } else { LeftOut::Losses };
        self.attempt(|guard| {
            with_lookup!(self, metric, Access::Disk, guard, lookup => {
                let address = lookup.address(&lookup.shifts.spread(position))?;
                let stored = &address.file.distances[address.side];
                (stored.left_out != own_kind).then(|| lookup.distance(stored, address.lanes)).transpose()
            })
        })
    }
}

/// Whether the material alone shows that the game is over.
fn has_ended(position: &Position) -> bool {
    position.pieces(position.turn()).is_empty() || position.is_ended_by_crowning()
}

/// `None` if the tables do not cover the value.
pub(crate) fn if_built<T>(value: Result<T, TableError>) -> Result<Option<T>, TableError> {
    match value {
        Err(error) if error.is_not_covered() => Ok(None),
        value => value.map(Some),
    }
}
