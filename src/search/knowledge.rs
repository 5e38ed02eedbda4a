//! All that a solver knows: its tables, and what its searches have found. Searches run on it in the form that suits
//! the game.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::english::{Board, Memory};
use super::heuristic::{Heuristic, Weighting};
use super::horizon::Horizon;
use super::mobility::Steps;
use super::oracle::Oracle;
use super::proof_numbers::ProofNumbers;
use super::prover::Prover;
use super::safety;
use super::terrain::Terrain;
use super::transpositions::TranspositionTable;
use super::visitors::Visitors;
use crate::game::{Color, Position, Variant};
use crate::probe::{Coverage, Tables};
use crate::store::{Metric, TableError};

/// Can `attacker` force a win from `position`?
#[derive(Clone, Copy)]
pub(super) struct Question {
    pub position: Position,
    pub attacker: Color,
}

impl Question {
    pub fn is_attackers_turn(&self) -> bool {
        self.position.turn() == self.attacker
    }
}

#[derive(Clone, Copy)]
pub(super) enum Search {
    Proof(Weighting),
    /// With a graph of at most so many bytes.
    Safety(usize),
}

#[derive(Debug)]
enum Findings {
    English(Box<Memory>),
    Other { transpositions: TranspositionTable, steps: Box<Steps>, heuristic: Heuristic },
}

#[derive(Debug)]
pub(super) struct Knowledge {
    pub tables: Arc<Tables>,
    pub coverage: Coverage,
    visitors: Visitors,
    findings: Findings,
}

/// Evaluates `$body` with the `$terrain` of `$question`, and its position as the `$node` of that.
macro_rules! with_terrain {
    ($knowledge:expr, $question:expr, $weighting:expr, |$terrain:ident, $node:ident| $body:expr) => {{
        let Question { position, attacker } = $question;
        let horizon = $knowledge.horizon();
        let visitors = &$knowledge.visitors;
        match &$knowledge.findings {
            Findings::English(memory) => {
                let $node = &Board::of(&position, attacker);
                memory.with_oracle(horizon, visitors, |$terrain| $body)
            }
            Findings::Other { transpositions, steps, heuristic } => {
                let weighting = $weighting;
                let $terrain =
                    Oracle { horizon, transpositions, visitors, steps, heuristic, attacker, weighting };
                let $node = &position;
                $body
            }
        }
    }};
}

impl Findings {
    fn new(variant: Variant, coverage: &Coverage, bytes: usize) -> Self {
        if variant == Variant::English {
            return Self::English(Box::new(Memory::new(coverage, bytes)));
        }
        let transpositions = TranspositionTable::new(bytes);
        Self::Other { transpositions, steps: Box::new(Steps::of(variant)), heuristic: Heuristic::of(variant) }
    }
}

impl Knowledge {
    /// Of the tables that are built now, with hardly any room for findings.
    pub fn new(tables: Arc<Tables>) -> Result<Self, TableError> {
        let coverage = tables.coverage(Metric::Wld)?;
        let findings = Findings::new(tables.variant(), &coverage, 0);
        Ok(Self { tables, coverage, visitors: Visitors::new(), findings })
    }

    /// Starts afresh, with at most `bytes` for findings.
    pub fn within(self, bytes: usize) -> Self {
        Self { findings: Findings::new(self.tables.variant(), &self.coverage, bytes), ..self }
    }

    pub fn forget(&mut self) {
        match &mut self.findings {
            Findings::English(memory) => memory.clear(),
            Findings::Other { transpositions, .. } => transpositions.clear(),
        }
    }

    pub fn horizon(&self) -> Horizon<'_> {
        Horizon { tables: &self.tables, coverage: &self.coverage }
    }

    /// What is known or guessed without a search.
    pub fn assess(&self, question: Question) -> Result<ProofNumbers, TableError> {
        with_terrain!(self, question, Weighting::Endings, |terrain, node| terrain.assess(node))
    }

    /// Whether the attacker wins, if that is known without a search.
    pub fn answer(&self, question: Question) -> Result<Option<bool>, TableError> {
        Ok(self.assess(question)?.attacker_wins(question.is_attackers_turn()))
    }

    /// Makes room for the findings of so many more `nodes`. That can take a fifth as long as the searches so far.
    pub fn expect(&self, nodes: u64, threads: usize) {
        if let Findings::English(memory) = &self.findings {
            memory.expect(nodes, threads);
        }
    }

    /// Whether a fortress can be built for `question`.
    pub fn can_fortify(&self, question: Question) -> bool {
        matches!(&self.findings, Findings::English(memory) if memory.can_fortify(&question.position))
    }

    /// Builds a fortress for `question` that is worth about so many `nodes`, if it can. Gives what [`Knowledge::search`] does.
    pub fn fortify(
        &self,
        question: Question,
        nodes: u64,
        stop: &AtomicBool,
    ) -> Result<(ProofNumbers, u64), TableError> {
        let taken = match &self.findings {
            Findings::English(memory) => {
                memory.fortify(self.horizon(), (&question.position, question.attacker), nodes, stop)?
            }
            Findings::Other { .. } => 0,
        };
        Ok((self.assess(question)?, taken))
    }

    /// Searches until `question` is settled, for about `nodes`, or until `stop` is set. Gives its numbers, and the nodes
    /// that it took.
    pub fn search(
        &self,
        question: Question,
        search: Search,
        nodes: u64,
        stop: &AtomicBool,
    ) -> Result<(ProofNumbers, u64), TableError> {
        let weighting = if let Search::Proof(weighting) = search { weighting } else { Weighting::Endings };
        with_terrain!(self, question, weighting, |terrain, node| {
            let mut prover = Prover::new(terrain, stop);
            let numbers = match search {
                Search::Proof(_) => prover.prove(node, nodes)?,
                Search::Safety(bytes) => safety::solve(&mut prover, node, nodes, bytes)?,
            };
            Ok((numbers, prover.nodes))
        })
    }
}
