//! Following a solution, and trying the other moves at each turn.

use std::collections::HashSet;
use std::time::Duration;

use super::{Alternative, Composition, Fault, Report, Verdict, detours, order};
use crate::game::{Move, Outcome, Position};
use crate::search::knowledge::Question;
use crate::search::{Bounds, Limits, OtherMoves, Solver};
use crate::store::TableError;

/// Checks compositions with what a [`Solver`] proves.
///
/// ```
/// use crownhead::search::{Checker, Composition, Limits, Solver, Verdict};
/// use crownhead::{Outcome, Position, Tables, Variant};
///
/// let solver = Solver::new(Tables::open("tables", Variant::English)?)?;
/// let start = Position::from_fen("W:W22:B15", Variant::English)?;
/// let report = Checker::new(&solver, Limits::nodes(50_000)).check(&Composition::new(start, Outcome::Win, []))?;
/// assert_eq!(report.verdict, Verdict::Unsound);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Checker<'a> {
    solver: &'a Solver,
    limits: Limits,
}

impl<'a> Checker<'a> {
    /// A checker that gives `limits` to the author's moves, to the result, and to the other moves of each turn.
    pub fn new(solver: &'a Solver, limits: Limits) -> Self {
        Self { solver, limits }
    }

    /// The verdict on `task`. It fails if a table is damaged or of another variant.
    pub fn check(&self, task: &Composition) -> Result<Report, TableError> {
        self.solver.bounds(&task.start, Limits::time(Duration::ZERO))?;
        let numbered = task.solution.iter().zip(1..).filter(|(ply, _)| ply.before.turn() == task.player());
        let turns: Vec<Alternative> = numbered
            .map(|(ply, number)| Alternative { ply: number, position: ply.before, played: ply.played })
            .collect();
        // The solution comes first, since its proofs lead the search to that of the result.
        let keeps_goal = self.work(task, &turns)?;
        let result = self.solver.bounds(&task.start, self.limits)?;
        let mut report = Report::new(result, task.solution.first().map(|ply| ply.played));
        let mut failing = None;
        for (turn, keeps) in turns.iter().zip(keeps_goal) {
            match keeps.map_or_else(|| task.is_met(self.solver, &after(turn)), |keeps| Ok(Some(keeps)))? {
                Some(true) => {}
                Some(false) => failing = failing.or(Some(*turn)),
                None => report.unsettled.push(*turn),
            }
        }
        if !result.allows(task.stated) {
            report.fault = Some(self.refute_result(task, result)?);
        } else if let Some(turn) = failing {
            let short_of_goal = if task.goal() == Outcome::Win { Outcome::Draw } else { Outcome::Loss };
            report.fault = Some(self.fault(&turn, Bounds { at_most: short_of_goal, ..Bounds::UNKNOWN })?);
        }
        if report.fault.is_some() {
            return Ok(Report { verdict: Verdict::Unsound, ..report });
        }
        if task.solution.is_empty() && task.start.turn() == task.player() {
            self.compare_first_moves(task, &mut report)?;
        }
        for turn in &turns {
            if report.second_solutions.is_empty() {
                self.try_other_moves(task, turn, &mut report)?;
            }
        }
        report.unsettled.sort_by_key(|open| open.ply);
        if let Some(second) = report.second_solutions.first() {
            report.verdict = if second.ply == 1 { Verdict::Cooked } else { Verdict::Dual };
            report.fault = Some(self.fault(second, Bounds { at_least: task.goal(), ..Bounds::UNKNOWN })?);
        } else if report.unsettled.is_empty() && result.exact().is_some() {
            report.verdict = Verdict::Sound;
        }
        Ok(report)
    }

    /// Whether each of `moves` keeps the goal, as far as one search settles that.
    fn work(&self, task: &Composition, moves: &[Alternative]) -> Result<Vec<Option<bool>>, TableError> {
        let needs_win = task.goal() == Outcome::Win;
        let attacker = if needs_win { task.player() } else { !task.player() };
        let questions: Vec<Question> =
            moves.iter().map(|each| Question { position: after(each), attacker }).collect();
        let wins = self.solver.answer(&questions, self.limits)?;
        Ok(wins.into_iter().map(|wins| Some(wins? == needs_win)).collect())
    }

    /// Those of `moves` that are proved to work. The ones that stay open go into `report`.
    fn working(
        &self,
        task: &Composition,
        moves: &[Alternative],
        report: &mut Report,
    ) -> Result<Vec<Alternative>, TableError> {
        let works = self.work(task, moves)?;
        let with = |wanted| {
            moves.iter().zip(&works).filter(move |(_, works)| **works == wanted).map(|(each, _)| *each)
        };
        report.unsettled.extend(with(None));
        Ok(with(Some(true)).collect())
    }

    fn try_other_moves(
        &self,
        task: &Composition,
        turn: &Alternative,
        report: &mut Report,
    ) -> Result<(), TableError> {
        let mut others = moves_of(turn.ply, turn.position);
        others.retain(|other| !are_alike(&turn.position, other.played, turn.played));
        let so_far = task.solution[..turn.ply].iter().map(|ply| ply.after());
        let solution: HashSet<Position> = so_far.chain([task.start]).collect();
        for other in self.working(task, &others, report)? {
            if order::transposes(&task.solution[turn.ply - 1..], other.played) {
                report.transpositions.push(other);
            } else if detours::must_return(self.solver, task, &after(&other), &solution)? {
                report.time_losses.push(other);
            } else {
                report.second_solutions.push(other);
            }
        }
        Ok(())
    }

    /// With no solution to follow, the first move that works on its own is taken for the key.
    fn compare_first_moves(&self, task: &Composition, report: &mut Report) -> Result<(), TableError> {
        let mut working = self.working(task, &moves_of(1, task.start), report)?;
        for first in working.clone() {
            let others = working.iter().filter(|&&other| other != first).map(after);
            let solution: HashSet<Position> = others.chain([task.start]).collect();
            if working.len() > 1 && detours::must_return(self.solver, task, &after(&first), &solution)? {
                working.retain(|&other| other != first);
                report.time_losses.push(first);
            }
        }
        let Some((key, others)) = working.split_first() else { return Ok(()) };
        report.key = Some(key.played);
        for &other in others.iter().filter(|other| !are_alike(&task.start, other.played, key.played)) {
            if order::are_both_needed(self.solver, task, [key.played, other.played])? {
                report.transpositions.push(other);
            } else {
                report.second_solutions.push(other);
            }
        }
        Ok(())
    }

    /// The fault of a composition whose side to move gets `result`, and not what is stated.
    fn refute_result(&self, task: &Composition, result: Bounds) -> Result<Fault, TableError> {
        let first = |played| Alternative { ply: 1, position: task.start, played };
        if result.at_least > task.stated {
            if let Some(better) = self.solver.first_move(&task.start, result)? {
                return self.fault(&first(better), result);
            }
        } else if let Some(key) = task.solution.first() {
            return self.fault(&first(key.played), Bounds { at_least: Outcome::Loss, ..result });
        }
        let (_, continuation) = self.known_play(&task.start)?;
        Ok(Fault { ply: 1, position: task.start, played: None, proved: result, continuation })
    }

    /// The fault of `turn`, whose player is known to get `proved` by it.
    fn fault(&self, turn: &Alternative, proved: Bounds) -> Result<Fault, TableError> {
        let (for_foe, continuation) = self.known_play(&after(turn))?;
        let proved = proved.and(-for_foe);
        Ok(Fault { ply: turn.ply, position: turn.position, played: Some(turn.played), proved, continuation })
    }

    /// The value and the main line that the searches so far give.
    fn known_play(&self, position: &Position) -> Result<(Bounds, Vec<Move>), TableError> {
        let solution =
            self.solver.solve(position, Limits::time(Duration::ZERO).other_moves(OtherMoves::Skip))?;
        Ok((solution.bounds, solution.line))
    }
}

fn after(turn: &Alternative) -> Position {
    turn.position.play(&turn.played)
}

fn moves_of(ply: usize, position: Position) -> Vec<Alternative> {
    position.legal_moves().into_iter().map(|played| Alternative { ply, position, played }).collect()
}

/// Whether two moves are one, or differ only in where a king lands after it takes the last piece.
fn are_alike(position: &Position, one: Move, other: Move) -> bool {
    let foes = position.pieces(!position.turn());
    one == other || one.from == other.from && one.taken == foes && other.taken == foes
}
