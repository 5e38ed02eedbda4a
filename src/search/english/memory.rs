//! What the searches of English positions have found, and share.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use super::board::Board;
use super::fortress::{self, Fortress};
use super::gaps::Gaps;
use super::history::History;
use super::oracle::BoardOracle;
use super::table::BoardTable;
use crate::game::{Color, Position};
use crate::index::Slice;
use crate::matrix::{Cpu, Kernel};
use crate::probe::Coverage;
use crate::search::horizon::Horizon;
use crate::search::visitors::Visitors;
use crate::store::TableError;

/// The latest one against each attacker, by its colour.
type Fortresses = [Option<Arc<Fortress>>; 2];

#[derive(Debug)]
pub(in crate::search) struct Memory {
    /// The lock is for growing it.
    table: RwLock<BoardTable>,
    /// Every reader passes this first. Without it, a busy thread keeps one that waits to grow the table out for ever.
    gate: Mutex<()>,
    fortresses: Mutex<Fortresses>,
    fortress_bytes: usize,
    history: History,
    gaps: Gaps,
}

impl Memory {
    /// Within `bytes`.
    pub fn new(coverage: &Coverage, bytes: usize) -> Self {
        let mut built: Vec<_> =
            coverage.slices().map(|slice| [slice.mover.pieces(), slice.foe.pieces()]).collect();
        built.sort_unstable();
        let fortress_bytes = fortress_bytes(coverage, bytes);
        Self {
            table: RwLock::new(BoardTable::new(bytes - fortress_bytes)),
            gate: Mutex::new(()),
            fortresses: Mutex::default(),
            fortress_bytes,
            history: History::new(),
            gaps: Gaps::new(|own, foe| built.binary_search(&[own, foe]).is_ok()),
        }
    }

    fn fortresses(&self) -> MutexGuard<'_, Fortresses> {
        self.fortresses.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn clear(&mut self) {
        self.table.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
        *self.fortresses() = Fortresses::default();
        self.history.clear();
    }

    pub fn can_fortify(&self, position: &Position) -> bool {
        let fits = |color: Color| (1..=fortress::MOST_PIECES).contains(&position.pieces(color).len());
        self.fortress_bytes > 0 && fits(Color::White) && fits(Color::Black)
    }

    /// Builds a fortress against `attacker` that is worth about so many `nodes`, and gives those that it took.
    pub fn fortify(
        &self,
        horizon: Horizon,
        (position, attacker): (&Position, Color),
        nodes: u64,
        stop: &AtomicBool,
    ) -> Result<u64, TableError> {
        let kept: usize = self.fortresses().iter().flatten().map(|fortress| fortress.bytes()).sum();
        let bytes = self.fortress_bytes.saturating_sub(kept);
        let builder = fortress::Builder { horizon, gaps: &self.gaps, kernel: Kernel::fastest(), bytes, stop };
        let Some((fortress, worth)) = builder.build(&Board::of(position, attacker), nodes)? else {
            return Ok(0);
        };
        self.fortresses()[attacker as usize] = Some(Arc::new(fortress));
        Ok(worth)
    }

    /// Makes room for so many more `nodes`, on up to so many `threads`.
    pub fn expect(&self, nodes: u64, threads: usize) {
        let _gate = self.gate.lock().unwrap_or_else(PoisonError::into_inner);
        let has_room = self.table.read().unwrap_or_else(PoisonError::into_inner).expect(nodes);
        if !has_room {
            self.table.write().unwrap_or_else(PoisonError::into_inner).grow(threads);
        }
    }

    pub fn with_oracle<R>(
        &self,
        horizon: Horizon,
        visitors: &Visitors,
        work: impl FnOnce(BoardOracle) -> R,
    ) -> R {
        let Self { history, gaps, .. } = self;
        let fortresses = &self.fortresses().clone();
        drop(self.gate.lock());
        let table = &self.table.read().unwrap_or_else(PoisonError::into_inner);
        work(BoardOracle { horizon, gaps, table, fortresses, history, visitors, cpu: Cpu::detect() })
    }
}

/// Fortresses get half of the `bytes`, unless that is too little or the tables leave them nothing to prove.
fn fortress_bytes(coverage: &Coverage, bytes: usize) -> usize {
    // Every ending that a fortress can have is built before this one.
    let is_the_last =
        |slice: Slice| [slice.mover.men, slice.foe.men].map(usize::from) == [fortress::MOST_PIECES; 2];
    if bytes / 2 < fortress::LEAST_BYTES || coverage.slices().any(is_the_last) { 0 } else { bytes / 2 }
}
