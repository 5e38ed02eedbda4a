//! The solver, its limits and its answers.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use super::Bounds;
use super::knowledge::{Knowledge, Question};
use super::line::main_line;
use super::schedule::{Budget, Scheduler};
use crate::game::{Move, Outcome, Position};
use crate::probe::{MoveLimit, Tables, if_built};
use crate::store::TableError;

/// Where the line of a draw is cut off.
const DRAWN_PLIES: usize = 40;
/// The safety searches' graphs have the memory divided by this. The transposition table and any fortresses have the rest.
const GRAPH_DIVISOR: usize = 6;
/// [`OtherMoves::Brief`] has at least the limit divided by this.
const BRIEF_DIVISOR: u32 = 10;

/// How hard to try, once a win is proved, to settle whether the other first moves win too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OtherMoves {
    /// Give only what the proof happened to show.
    Skip,
    /// For a tenth of the limit, or as long as the proof took if that is more.
    Brief,
    /// For all that is left of the limit.
    Full,
}

/// When a search gives up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    time: Duration,
    nodes: u64,
    other_moves: OtherMoves,
    wants_line: bool,
}

impl Limits {
    /// At most `time`. With none, only the tables and forced captures are used.
    pub fn time(time: Duration) -> Self {
        Self { time, nodes: u64::MAX, other_moves: OtherMoves::Brief, wants_line: true }
    }

    /// About `nodes` expanded positions, however long they take. On one thread this gives the same answer every time.
    pub fn nodes(nodes: u64) -> Self {
        Self::time(Duration::MAX).and_nodes(nodes)
    }

    /// These limits, or about `nodes` expanded positions if that comes first.
    #[must_use]
    pub fn and_nodes(self, nodes: u64) -> Self {
        Self { nodes, ..self }
    }

    /// These limits, with this much care for the other first moves. The default is [`OtherMoves::Brief`].
    #[must_use]
    pub fn other_moves(self, other_moves: OtherMoves) -> Self {
        Self { other_moves, ..self }
    }

    /// These limits, with only the first move of the main line. Playing a win out from results alone can take seconds,
    /// which no limit counts.
    #[must_use]
    pub fn without_line(self) -> Self {
        Self { wants_line: false, ..self }
    }

    fn budget(self, began: Instant) -> Budget {
        let is_repeatable = self.nodes < u64::MAX;
        Budget {
            began,
            is_repeatable,
            deadline: began.checked_add(self.time),
            last_node: self.nodes,
            nodes: 0,
        }
    }
}

/// How far a search has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The positions expanded.
    pub nodes: u64,
    /// The time since it began.
    pub elapsed: Duration,
    /// Whether a win is proved, and the search is now trying the other first moves.
    pub is_won: bool,
}

/// What a search has proved, for the side to move and with no move-count rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution {
    /// The result, or the results that are still possible.
    pub bounds: Bounds,
    /// Play in which every move keeps the result. It need not be the shortest. A win is played to its end, unless
    /// an ending has too many kings to work out.
    /// If the result is open but cannot be a loss, this is one move that does not lose.
    pub line: Vec<Move>,
    /// Every legal move with what its player gets: the line's first, and then the best first.
    pub moves: Vec<(Move, Bounds)>,
    /// The positions expanded. A proof in bit matrices counts as those that would take as long.
    pub nodes: u64,
    /// The time taken.
    pub elapsed: Duration,
}

impl Solution {
    /// Of a won position, whether exactly one first move wins, if that is settled.
    pub fn is_unique(&self) -> Option<bool> {
        let count = |test: fn(&Bounds) -> Outcome| {
            self.moves.iter().filter(|(_, bounds)| test(bounds) == Outcome::Win).count()
        };
        match (count(|bounds| bounds.at_least), count(|bounds| bounds.at_most)) {
            (1, 1) => Some(true),
            (2.., _) => Some(false),
            _ => None,
        }
    }
}

/// Proves positions by searching forwards into the tables, which may be any mix of balances, or none.
///
/// ```
/// use std::time::Duration;
/// use crownhead::search::{Limits, Solver};
/// use crownhead::{Outcome, Position, Tables, Variant};
///
/// let solver = Solver::new(Tables::open("tables", Variant::International)?)?;
/// let position = Position::from_fen("W:W6,17,18,38,41:B8,14,24,34,36", Variant::International)?;
/// let solution = solver.solve(&position, Limits::time(Duration::from_secs(10)))?;
/// assert_eq!(solution.bounds.exact(), Some(Outcome::Win));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Solver {
    knowledge: Knowledge,
    graph_bytes: usize,
    threads: usize,
}

impl Solver {
    /// The memory that [`Solver::new`] allows. It is taken only as the search needs it.
    pub const DEFAULT_MEMORY_BYTES: usize = 1 << 30;

    /// A solver on every core, for the tables that are built now. This lists their directory.
    pub fn new(tables: impl Into<Arc<Tables>>) -> Result<Self, TableError> {
        let solver = Self { knowledge: Knowledge::new(tables.into())?, graph_bytes: 0, threads: 0 };
        Ok(solver.threads(0).memory(Self::DEFAULT_MEMORY_BYTES))
    }

    /// Uses this many threads; 0 means every core.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        let threads = NonZero::new(threads).or_else(|| thread::available_parallelism().ok());
        Self { threads: threads.map_or(1, NonZero::get), ..self }
    }

    /// Keeps the search within `bytes`, apart from the tables' own cache.
    #[must_use]
    pub fn memory(self, bytes: usize) -> Self {
        let graph_bytes = bytes / GRAPH_DIVISOR;
        Self { knowledge: self.knowledge.within(bytes - graph_bytes), graph_bytes, ..self }
    }

    /// The tables that it searches into.
    pub fn tables(&self) -> &Tables {
        &self.knowledge.tables
    }

    /// The most pieces for which those tables have every balance.
    pub fn table_pieces(&self) -> usize {
        self.knowledge.coverage.complete_pieces()
    }

    /// Drops what earlier searches learnt. Keeping it is always sound, and helps with related positions.
    pub fn forget(&mut self) {
        self.knowledge.forget();
    }

    /// What can be proved of `position` within `limits`. It fails if a table is damaged or of another variant.
    pub fn solve(&self, position: &Position, limits: Limits) -> Result<Solution, TableError> {
        self.solve_with(position, limits, |_| ControlFlow::Continue(()))
    }

    /// Like [`Solver::solve`], with `watch` called several times a second. It may end the search early.
    pub fn solve_with(
        &self,
        position: &Position,
        limits: Limits,
        mut watch: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Solution, TableError> {
        let began = Instant::now();
        let mut budget = limits.budget(began);
        let mut report =
            |nodes, is_won| watch(&Progress { nodes, elapsed: began.elapsed(), is_won }).is_continue();
        let bounds = self.value(position, &mut budget, &mut |nodes| report(nodes, false))?;
        let line = match bounds {
            _ if limits.wants_line => self.line(position, bounds)?,
            Bounds { at_least: Outcome::Loss, .. } => Vec::new(),
            _ => Vec::from_iter(self.first_move(position, bounds)?),
        };
        let mut moves = Vec::new();
        for legal in position.legal_moves() {
            let at_least = if line.first() == Some(&legal) { bounds.at_least } else { Outcome::Loss };
            moves.push((legal, Bounds { at_least, ..bounds }.and(-self.known(&position.play(&legal))?)));
        }
        if bounds.at_least == Outcome::Win && limits.other_moves != OtherMoves::Skip {
            if limits.other_moves == OtherMoves::Brief {
                let spent = began.elapsed();
                let more_time = spent.max(limits.time / BRIEF_DIVISOR);
                let more_nodes = budget.nodes.max(limits.nodes / u64::from(BRIEF_DIVISOR));
                budget.deadline = began.checked_add(limits.time.min(spent + more_time));
                budget.last_node = limits.nodes.min(budget.nodes + more_nodes);
            }
            self.try_other_moves(position, &mut moves, &mut budget, &mut |nodes| report(nodes, true))?;
        }
        moves.sort_by_key(|(legal, bounds)| (line.first() != Some(legal), -bounds.at_least, -bounds.at_most));
        Ok(Solution { bounds, line, moves, nodes: budget.nodes, elapsed: began.elapsed() })
    }

    /// The value of `position` alone.
    pub(super) fn bounds(&self, position: &Position, limits: Limits) -> Result<Bounds, TableError> {
        self.value(position, &mut limits.budget(Instant::now()), &mut |_| true)
    }

    /// The answers to `questions` that one search within `limits` finds.
    pub(super) fn answer(
        &self,
        questions: &[Question],
        limits: Limits,
    ) -> Result<Vec<Option<bool>>, TableError> {
        self.scheduler().answer(questions, |_| false, &mut limits.budget(Instant::now()), &mut |_| true)
    }

    /// A move that gets at least `bounds.at_least`, which is proved.
    pub(super) fn first_move(&self, position: &Position, bounds: Bounds) -> Result<Option<Move>, TableError> {
        if self.knowledge.coverage.has(position) {
            // A main line would work out the whole of a win, which can take seconds.
            let moves = if_built(self.tables().stored_moves(position, MoveLimit::of(position.variant())))?;
            if let Some(moves) = moves {
                return Ok(moves.first().map(|best| best.played));
            }
        }
        Ok(main_line(&self.knowledge, position, bounds.at_least, 1)?.first().copied())
    }

    fn line(&self, position: &Position, bounds: Bounds) -> Result<Vec<Move>, TableError> {
        let plies = match (bounds.exact(), bounds.at_least) {
            (Some(Outcome::Draw), _) => DRAWN_PLIES,
            (Some(_), _) => usize::MAX,
            (None, Outcome::Loss) => 0,
            (None, _) => 1,
        };
        main_line(&self.knowledge, position, bounds.at_least, plies)
    }

    /// What is known of `position` without a search.
    pub(super) fn known(&self, position: &Position) -> Result<Bounds, TableError> {
        let wins = |attacker| self.knowledge.answer(Question { position: *position, attacker });
        Ok(Bounds::from_wins(wins(position.turn())?, wins(!position.turn())?))
    }

    fn value(
        &self,
        position: &Position,
        budget: &mut Budget,
        report: &mut dyn FnMut(u64) -> bool,
    ) -> Result<Bounds, TableError> {
        if position.variant() != self.tables().variant() {
            // The tables word the refusal.
            if_built(self.tables().probe(position))?;
        }
        let questions =
            [position.turn(), !position.turn()].map(|attacker| Question { position: *position, attacker });
        let wins = self.scheduler().answer(&questions, |wins| wins.contains(&Some(true)), budget, report)?;
        Ok(Bounds::from_wins(wins[0], wins[1]))
    }

    fn try_other_moves(
        &self,
        position: &Position,
        moves: &mut [(Move, Bounds)],
        budget: &mut Budget,
        report: &mut dyn FnMut(u64) -> bool,
    ) -> Result<(), TableError> {
        let is_open = |bounds: Bounds| bounds.exact().is_none() && bounds.allows(Outcome::Win);
        let open: Vec<_> = moves.iter_mut().filter(|(_, bounds)| is_open(*bounds)).collect();
        let after = |legal: &Move| Question { position: position.play(legal), attacker: position.turn() };
        let questions: Vec<Question> = open.iter().map(|(legal, _)| after(legal)).collect();
        for ((_, bounds), wins) in
            open.into_iter().zip(self.scheduler().answer(&questions, |_| false, budget, report)?)
        {
            *bounds = bounds.and(Bounds::from_wins(wins, None));
        }
        Ok(())
    }

    fn scheduler(&self) -> Scheduler<'_> {
        Scheduler { knowledge: &self.knowledge, threads: self.threads, graph_bytes: self.graph_bytes }
    }
}
