//! What the searches of English positions have found, and share.

use std::sync::{Mutex, PoisonError, RwLock};

use super::gaps::Gaps;
use super::history::History;
use super::oracle::BoardOracle;
use super::table::BoardTable;
use crate::matrix::Cpu;
use crate::probe::Coverage;
use crate::search::horizon::Horizon;
use crate::search::visitors::Visitors;

#[derive(Debug)]
pub(in crate::search) struct Memory {
    /// The lock is for growing it.
    table: RwLock<BoardTable>,
    /// Every reader passes this first. Without it, a busy thread keeps one that waits to grow the table out for ever.
    gate: Mutex<()>,
    history: History,
    gaps: Gaps,
}

impl Memory {
    /// With a transposition table of at most `bytes`.
    pub fn new(coverage: &Coverage, bytes: usize) -> Self {
        let mut built: Vec<_> =
            coverage.slices().map(|slice| [slice.mover.pieces(), slice.foe.pieces()]).collect();
        built.sort_unstable();
        Self {
            table: RwLock::new(BoardTable::new(bytes)),
            gate: Mutex::new(()),
            history: History::new(),
            gaps: Gaps::new(|own, foe| built.binary_search(&[own, foe]).is_ok()),
        }
    }

    pub fn clear(&mut self) {
        self.table.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
        self.history.clear();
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
        drop(self.gate.lock());
        let table = &self.table.read().unwrap_or_else(PoisonError::into_inner);
        work(BoardOracle { horizon, gaps, table, history, visitors, cpu: Cpu::detect() })
    }
}
