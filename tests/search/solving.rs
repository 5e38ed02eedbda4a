//! What the solver says of particular positions.

use std::ops::ControlFlow;
use std::time::Duration;

use crownhead::notation::Style;
use crownhead::search::{Bounds, Limits, OtherMoves, Solution};
use crownhead::{Outcome, Position, TableError, Variant};

use crate::common::{build, position};
use crate::{english_four, solver};

fn without_tables(start: &Position) -> Solution {
    let limits = Limits::nodes(200_000).other_moves(OtherMoves::Full);
    solver(tempfile::tempdir().unwrap(), start.variant()).solve(start, limits).unwrap()
}

#[test]
fn a_shot_is_played_to_the_last_piece() {
    let start = position(Variant::International, "W:W6,17,18,38,41:B8,14,24,34,36");
    let solver = solver(tempfile::tempdir().unwrap(), Variant::International);
    let solution = solver.solve(&start, Limits::nodes(5000)).unwrap();
    assert_eq!(solution.bounds.exact(), Some(Outcome::Win));
    assert_eq!(start.move_text(&solution.line[0], Style::Numeric), "17-12");
    let end = solution.line.iter().fold(start, |position, legal| position.play(legal));
    assert!(end.legal_moves().is_empty() && end.turn() != start.turn());
}

#[test]
fn endless_play_is_a_proved_draw() {
    for (variant, fen) in [(Variant::English, "W:WK32:BK1"), (Variant::Russian, "W:WK32:BK3")] {
        let solution = without_tables(&position(variant, fen));
        assert_eq!(solution.bounds.exact(), Some(Outcome::Draw), "{variant}");
        assert!(!solution.line.is_empty());
    }
}

#[test]
fn a_draw_with_free_kings_is_proved_by_a_fortress() {
    let tables = build(Variant::English, 6, &[]);
    // English 8 has these as draws. The prover alone leaves each open after a million positions.
    for fen in ["B:WK2,K19,K21,K24:BK5,10,K30,K32", "B:WK2,5,9,K29:BK11,K18,K32"] {
        let start = position(Variant::English, fen);
        let solve = || solver(&tables, Variant::English).solve(&start, Limits::nodes(800_000)).unwrap();
        let solution = solve();
        assert_eq!(solution.bounds.exact(), Some(Outcome::Draw), "{fen}");
        assert_eq!(solution.moves[0], (solution.line[0], solution.bounds));
        let again = solve();
        assert_eq!((again.line, again.nodes), (solution.line, solution.nodes));
    }
}

#[test]
fn a_win_is_found_among_repetitions() {
    // The lone king shuttles in the double corner until it is driven out.
    assert_eq!(
        without_tables(&position(Variant::English, "W:WK29,K30:BK1")).bounds.exact(),
        Some(Outcome::Win)
    );
}

#[test]
fn other_winning_moves_are_reported() {
    assert_eq!(without_tables(&position(Variant::English, "W:WK29,K30:BK1")).is_unique(), Some(false));
    // One move pins the man to the edge.
    let solution = without_tables(&position(Variant::English, "W:WK15:B20"));
    let wins = solution.moves.iter().filter(|(_, bounds)| bounds.at_least == Outcome::Win).count();
    assert_eq!((solution.is_unique(), wins), (Some(true), 1));
}

#[test]
fn a_side_with_no_move_has_lost() {
    for fen in ["B:W50:B", "B:W41,47:B36"] {
        let start = position(Variant::International, fen);
        let solution = without_tables(&start);
        assert_eq!((solution.bounds.exact(), solution.moves.len()), (Some(Outcome::Loss), 0), "{fen}");
    }
}

#[test]
fn what_is_not_proved_is_unknown() {
    let (solver, start) = (solver(english_four(), Variant::English), Position::start(Variant::English));
    for limits in [Limits::nodes(2000), Limits::time(Duration::ZERO), Limits::time(Duration::from_millis(20))]
    {
        let solution = solver.solve(&start, limits).unwrap();
        assert_eq!((solution.bounds, solution.line), (Bounds::UNKNOWN, Vec::new()));
    }
    let stopped = solver.solve_with(&start, Limits::time(Duration::MAX), |_| ControlFlow::Break(()));
    assert_eq!(stopped.unwrap().bounds, Bounds::UNKNOWN);
}

#[test]
fn one_thread_and_a_node_limit_are_repeatable() {
    let start = position(Variant::English, "W:W19,27,31:B5,12,17");
    let [first, second] = [(); 2].map(|()| {
        let solution = solver(english_four(), Variant::English).solve(&start, Limits::nodes(5000)).unwrap();
        (solution.line, solution.moves, solution.nodes)
    });
    assert_eq!(first, second);
}

#[test]
fn bad_tables_are_errors() {
    let directory = build(Variant::English, 2, &[]);
    let other = Position::start(Variant::International);
    let refusal = solver(&directory, Variant::English).solve(&other, Limits::nodes(10));
    assert!(matches!(refusal, Err(TableError::WrongVariant { .. })));

    let path = directory.path().join("english/1Kv1K.0-0.wld");
    let bytes = std::fs::read(&path).unwrap();
    std::fs::write(&path, &bytes[..bytes.len() / 2]).unwrap();
    let start = position(Variant::English, "W:WK29,K30:BK1");
    let failure = solver(&directory, Variant::English).threads(2).solve(&start, Limits::nodes(100_000));
    assert!(failure.unwrap_err().to_string().contains("1Kv1K"));
}
