use std::collections::HashSet;

use super::*;
use crate::game::{Color, KingRun, MoveList, Position, Square, SquareSet, Variant};
use crate::matrix::Cpu;

fn random_position(variant: Variant, random: &mut fastrand::Rng) -> Option<Position> {
    let board = variant.board();
    let mut sets = [SquareSet::EMPTY; 4];
    let mut free = board.all();
    let most_kinds = if random.u8(..4) == 0 { 2 } else { 4 };
    for _ in 0..random.usize(1..16) {
        let square = Square::from_index(random.usize(..board.squares()));
        sets[random.usize(..most_kinds)] |= SquareSet::of(square) & free;
        free = free.without(square);
    }
    let men = [sets[0] - board.crowning_row(Color::White), sets[1] - board.crowning_row(Color::Black)];
    let turn = if random.bool() { Color::White } else { Color::Black };
    let position = Position::new(variant, turn, men, [sets[2], sets[3]]).ok()?;
    let run = position.kings(turn).iter().next().and_then(|king| KingRun::new(king, random.u8(..4)));
    Some(position.with_king_run(turn, run.unwrap_or_default()).unwrap_or(position))
}

fn assert_agrees<G: Game>(shifts: Shifts<G>, position: &Position) {
    let spread = shifts.spread(position);
    assert_eq!(shifts.position(&spread), *position);
    if let Some(result) = shifts.ending(&spread) {
        let has_no_foe = !position.is_ended_by_crowning() && !position.pieces(position.turn()).is_empty();
        assert_eq!(if has_no_foe { -result } else { result }, position.result_without_a_move(), "{position}");
        return;
    }
    assert_eq!(shifts.can_capture(&spread), position.must_capture(), "{position}");
    let mut found = [Successors::new(), Successors::new()];
    shifts.push_captures(&spread, shifts.capturers(&spread), &mut found[0]);
    shifts.push_steps(&spread, &mut found[1]);
    if shifts.can_capture(&spread)
        && let Some(next) = shifts.forced_capture(&spread, shifts.capturers(&spread))
    {
        assert!(found[0].as_slice() == [next], "{position}");
    }
    let mut expected = [MoveList::new(), MoveList::new()];
    position.push_captures(&mut expected[0]);
    position.push_quiet_moves(&mut expected[1]);
    for (found, expected) in found.iter().zip(expected) {
        let found: HashSet<_> = found.iter().map(|next| shifts.position(next)).collect();
        assert_eq!(found, expected.iter().map(|legal| position.play(legal)).collect(), "{position}");
    }
}

#[test]
fn shifts_find_the_moves_that_the_plain_generator_does() {
    let mut random = fastrand::Rng::with_seed(1);
    for &variant in Variant::ALL {
        let geometry = &Geometry::new(variant);
        for position in (0..20_000).filter_map(|_| random_position(variant, &mut random)) {
            assert_agrees(Shifts(Any::<u128>::new(geometry, Cpu::PORTABLE)), &position);
            if geometry.fits_64_bits() {
                assert_agrees(Shifts(Any::<u64>::new(geometry, Cpu::PORTABLE)), &position);
            }
            with_shifts!(geometry, Cpu::detect(), shifts => assert_agrees(shifts, &position));
        }
    }
}

#[test]
fn most_captures_leave_no_choice() {
    let mut random = fastrand::Rng::with_seed(2);
    let geometry = &Geometry::new(Variant::English);
    let shifts = Shifts(Any::<u64>::new(geometry, Cpu::PORTABLE));
    let positions = (0..2000).filter_map(|_| random_position(Variant::English, &mut random));
    let spreads = positions.filter(Position::must_capture).map(|position| shifts.spread(&position));
    let (forced, others): (Vec<_>, Vec<_>) =
        spreads.partition(|spread| shifts.forced_capture(spread, shifts.capturers(spread)).is_some());
    assert!(forced.len() > others.len(), "{} against {}", forced.len(), others.len());
}

#[test]
fn sets_make_a_spread_just_where_they_make_a_position() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut counts = [0; 2];
    for &variant in Variant::ALL {
        let geometry = &Geometry::new(variant);
        for position in (0..2000).filter_map(|_| random_position(variant, &mut random)).collect::<Vec<_>>() {
            let kings = position.kings(Color::White) | position.kings(Color::Black);
            let mut sets = [position.pieces(Color::White), position.pieces(Color::Black), kings];
            sets[random.usize(..3)].0 ^= 1 << random.usize(..variant.board().squares() + 8);
            let [white, black, kings] = sets;
            let made = Position::new(
                variant,
                position.turn(),
                [white - kings, black - kings],
                [white & kings, black & kings],
            );
            let expected = made.ok().filter(|_| (kings - (white | black)).is_empty());
            let found = with_shifts!(geometry, Cpu::detect(), shifts => {
                shifts.spread_if_valid(position.turn(), sets).map(|spread| shifts.position(&spread))
            });
            assert_eq!(found, expected, "{sets:?}");
            counts[usize::from(found.is_some())] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 5000), "{counts:?}");
}
