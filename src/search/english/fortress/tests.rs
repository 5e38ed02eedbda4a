//! Fortresses against the tables, and against the conditions of a proof.

use std::sync::atomic::AtomicBool;

use super::placement::{Placement, Role};
use super::{Builder, Fortress, plan};
use crate::game::{Color, Outcome, Position, Variant};
use crate::matrix::{Kernel, metering};
use crate::probe::{Coverage, Tables};
use crate::search::english::board::Board;
use crate::search::english::gaps::Gaps;
use crate::search::horizon::Horizon;
use crate::store::Metric;

/// Four pieces a side, and the defender's men have far to go.
const EIGHT: &str = "W:W25,26,K1,K29:BK4,K20,K27,K28";

/// Tables, and what a builder needs to know of them.
struct Site {
    tables: Tables,
    coverage: Coverage,
    gaps: Gaps,
    stop: AtomicBool,
    _directory: tempfile::TempDir,
}

impl Site {
    fn with_tables_of(pieces: usize) -> Self {
        let directory = tempfile::tempdir().unwrap();
        crate::build::Builder::new(&directory, Variant::English).pieces(pieces).run().unwrap();
        let tables = Tables::open(&directory, Variant::English).unwrap();
        let coverage = tables.coverage(Metric::Wld).unwrap();
        let gaps = Gaps::new(|own, foe| own + foe <= pieces);
        Self { tables, coverage, gaps, stop: AtomicBool::new(false), _directory: directory }
    }

    fn builder(&self) -> Builder<'_> {
        let horizon = Horizon { tables: &self.tables, coverage: &self.coverage };
        Builder { horizon, gaps: &self.gaps, kernel: Kernel::fastest(), bytes: 1 << 30, stop: &self.stop }
    }
}

/// Black attacks.
fn board(fen: &str) -> Board {
    Board::of(&Position::from_fen(fen, Variant::English).unwrap(), Color::Black)
}

/// So many seeded cells of each ending, with the attacker to move.
fn sample(fortress: &Fortress, count: usize) -> Vec<Board> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut boards = Vec::new();
    for held in &fortress.endings {
        let [columns, rows] = [&fortress.columns[held.pieces[0] - 1], &held.rows].map(|numbering| {
            let mut placements: Vec<Placement> = numbering.keys().copied().collect();
            placements.sort_unstable();
            placements
        });
        for _ in 0..count {
            let [attack, defence] = [&columns, &rows].map(|all| all[random.usize(..all.len())]);
            if attack.pieces & defence.pieces == 0 {
                boards.push(Board::new([attack.pieces, defence.pieces, attack.kings | defence.kings], false));
            }
        }
    }
    boards
}

#[test]
fn with_every_row_each_kernel_gives_the_results_of_the_tables() {
    let site = Site::with_tables_of(5);
    for fen in ["W:W29,30:B1,2,3", "W:W29,30,K5:B3,4"] {
        let [attack, defence] = Placement::both(&board(fen));
        for kernel in Kernel::available() {
            let rows = plan::reachable(defence, Role::Defender).pop().unwrap();
            let endings = plan::endings([attack.count(), defence.count()], rows);
            let columns = plan::reachable(attack, Role::Attacker);
            let fortress = Builder { kernel, ..site.builder() }.solve(columns, endings).unwrap();
            for board in sample(&fortress, 3000) {
                let position = board.position();
                let wins = site.tables.probe(&position).unwrap() == Outcome::Win;
                assert_eq!(fortress.holds(&board), !wins, "{kernel}: {position}");
            }
        }
    }
}

/// This is all that a proof needs, and it is checked by the plain move generator.
#[test]
fn every_move_from_a_held_position_has_an_answer_that_is_held() {
    let site = Site::with_tables_of(4);
    for fen in [EIGHT, "B:WK7,K18,K32:BK4,19,K30,K31", "W:W21,K7,K18,K32:BK4,12,K30"] {
        let (fortress, _) = site.builder().build(&board(fen), 100_000).unwrap().unwrap();
        let holds = |position: &Position| {
            position.pieces(Color::Black).is_empty() || fortress.holds(&Board::of(position, Color::Black))
        };
        let after = |position: Position| position.legal_moves().into_iter().map(move |it| position.play(&it));
        let held = sample(&fortress, 10_000).into_iter().filter(|board| fortress.holds(board));
        let held: Vec<Position> = held.map(|board| board.position()).collect();
        assert!(held.len() > 10_000, "{fen}");
        for position in held {
            assert!(after(position).all(|next| after(next).any(|answer| holds(&answer))), "{position}");
        }
    }
}

#[test]
fn it_keeps_to_its_memory() {
    let site = Site::with_tables_of(4);
    for (fen, bytes) in
        [(EIGHT, 150 << 20), ("W:WK1,K2:B3,4,9,K30", 250 << 20), ("W:W29,30,K5:BK3", 20 << 20)]
    {
        let builder = Builder { bytes, ..site.builder() };
        let peak = metering::peak_bytes(|| {
            assert!(builder.build(&board(fen), u64::MAX).unwrap().is_some(), "{fen}")
        });
        assert!(peak <= bytes, "{fen}: {peak}");
    }
}

#[test]
fn there_is_none_without_the_work_or_the_memory_or_once_it_is_stopped() {
    let site = Site::with_tables_of(4);
    let is_built = |builder: Builder, nodes| builder.build(&board(EIGHT), nodes).unwrap().is_some();
    assert!(!is_built(site.builder(), 1000));
    assert!(!is_built(Builder { bytes: 10 << 20, ..site.builder() }, 100_000));
    assert!(!is_built(Builder { stop: &AtomicBool::new(true), ..site.builder() }, 100_000));
}
