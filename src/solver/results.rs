//! Solving a unit for win, loss and draw.
//!
//! One side's wins and the other's losses depend only on each other, so a unit is two separate attacks, or one
//! when both sides are the same.

use rayon::prelude::*;

use super::blocked::{blocked_side_wins, find_blocked};
use super::crew::Crew;
use super::move_lists::{TileMoves, are_worth_listing};
use super::quiet_moves::QuietMoves;
use super::tile::{Half, Role, Seeds, Waves};
use super::values::{Captures, Planes};
use crate::matrix::{BitMatrix, PREFETCH_LINES, Simd};

/// Two attacks run at once unless a tile has more cells than this. Larger tiles are parallel within.
pub(crate) const CONCURRENT_TILE_CELLS: u64 = 1 << 26;
/// What both halves of a tile take for each of its cells.
pub(crate) const TILE_BITS: u128 = 6;

/// One side of a unit with that side to move.
pub(crate) struct Player<'a> {
    pub moves: QuietMoves<'a, Planes>,
    pub captures: Captures,
}

impl Player<'_> {
    /// Seeds `half`. `quiet` are the quiet cells worth trying, and `unsolved` is the plane of this unit that the half sees.
    pub(super) fn seed<S: Simd>(
        &self,
        simd: S,
        half: &mut Half,
        segment: usize,
        quiet: &BitMatrix,
        unsolved: &BitMatrix,
    ) {
        let attacks = half.role == Role::Attacker;
        let sources = self.moves.sources(half.columns.start, unsolved, |planes| {
            if attacks { &planes.lost } else { &planes.not_won }
        });
        let decided = if attacks { &self.captures.won } else { &self.captures.lost };
        let strokes = &self.moves.lists.exits.strokes(segment, PREFETCH_LINES);
        half.seed(simd, &Seeds { quiet, decided, strokes, sources: &sources });
    }
}

/// The results of each player.
pub(crate) fn solve<S: Simd>(simd: S, crew: &Crew, players: &[Player]) -> Vec<Planes> {
    match players {
        [only] => {
            let (not_won, lost) = attack(simd, (crew, 1), only, only);
            vec![Planes { lost, not_won }]
        }
        [first, second] => {
            let tile_cells = first.moves.own.index.widest_segment() * second.moves.own.index.widest_segment();
            let at_once = if tile_cells > CONCURRENT_TILE_CELLS { 1 } else { 2 };
            let by_first = || attack(simd, (crew, at_once), first, second);
            let by_second = || attack(simd, (crew, at_once), second, first);
            let (by_first, by_second) =
                if at_once == 1 { (by_first(), by_second()) } else { rayon::join(by_first, by_second) };
            vec![
                Planes { not_won: by_first.0, lost: by_second.1 },
                Planes { not_won: by_second.0, lost: by_first.1 },
            ]
        }
        _ => unreachable!("a unit has one or two sections"),
    }
}

/// The attacker's `not_won` plane and the defender's `lost` one. The `crew` makes so many attacks `at_once`.
fn attack<S: Simd>(
    simd: S,
    (crew, at_once): (&Crew, usize),
    attacker: &Player,
    defender: &Player,
) -> (BitMatrix, BitMatrix) {
    let own = attacker.moves.own;
    let foe = attacker.moves.foe;
    let mut not_won = BitMatrix::stale(foe.lanes(), own.width());
    let mut lost = BitMatrix::stale(own.lanes(), foe.width());
    let mut halves: Vec<[Half; 2]> = Vec::new();
    let mut waves = Waves::new([own, foe]);
    while let Some(wave) = waves.next(crew, at_once, TILE_BITS) {
        halves.resize_with(halves.len().max(wave.len()), Default::default);
        let halves = &mut halves[..wave.len()];
        let tiles = halves.par_iter_mut().zip(wave);
        tiles.for_each(|(halves, segments)| {
            solve_tile(simd, [attacker, defender], [&lost, &not_won], segments, halves)
        });
        Half::store_all(simd, halves.iter().map(|[attack, _]| attack), &mut lost);
        Half::store_all(simd, halves.iter().map(|[_, defence]| defence), &mut not_won);
    }
    (not_won, lost)
}

/// `lost` and `not_won` are as [`attack`] gives them, and have the earlier tiles.
fn solve_tile<S: Simd>(
    simd: S,
    [attacker, defender]: [&Player; 2],
    [lost, not_won]: [&BitMatrix; 2],
    [segment, foe_segment]: [usize; 2],
    [attack, defence]: &mut [Half; 2],
) {
    let own = attacker.moves.own;
    let foe = attacker.moves.foe;
    attack.reset(simd, Role::Attacker, [own, foe], [segment, foe_segment]);
    defence.reset(simd, Role::Defender, [foe, own], [foe_segment, segment]);
    if blocked_side_wins(own) {
        find_blocked([own, foe], &attacker.captures.quiet, attack);
        attack.hand_over(simd, defence);
        // Seeding forgets that these were found, and keeps them from being lost.
        find_blocked([foe, own], &defender.captures.quiet, defence);
    }
    attacker.seed(simd, attack, segment, &attacker.captures.quiet, lost);
    defender.seed(simd, defence, foe_segment, &defender.captures.quiet, not_won);
    settle(
        simd,
        [attack, defence],
        |half| attacker.moves.lists.for_tile(segment, || half.open_rows()),
        |half| defender.moves.lists.for_tile(foe_segment, || half.open_rows()),
    );
}

/// Plays the seeded halves of a tile against each other until nothing changes. Steps are asked for when they
/// are first needed, and again once few rows are left to fly from.
pub(super) fn settle<S: Simd>(
    simd: S,
    [attack, defence]: [&mut Half; 2],
    attacker_steps: impl Fn(&Half) -> TileMoves,
    defender_steps: impl Fn(&Half) -> TileMoves,
) {
    attack.hand_over(simd, defence);
    let pull = |half: &mut Half, moves: &mut Option<TileMoves>, ask: &dyn Fn(&Half) -> TileMoves| {
        moves.take_if(|moves| matches!(moves, TileMoves::Flown(_)) && are_worth_listing(&half.open_rows()));
        let moves = moves.get_or_insert_with(|| ask(half));
        half.pull(simd, moves);
    };
    let [mut attacks, mut defences] = [None, None];
    loop {
        pull(defence, &mut defences, &defender_steps);
        if !defence.hand_over(simd, attack) {
            break;
        }
        pull(attack, &mut attacks, &attacker_steps);
        if !attack.hand_over(simd, defence) {
            break;
        }
    }
}

/// Only seeds each tile of an attack on `replies`, so that a benchmark can time that.
#[cfg(feature = "stages")]
pub(crate) fn seed_all<S: Simd>(simd: S, player: &Player, replies: &Planes) {
    let axes = [player.moves.own, player.moves.foe];
    let mut half = Half::default();
    for segment in 0..axes[0].segment_count() {
        for foe_segment in 0..axes[1].segment_count() {
            half.reset(simd, Role::Attacker, axes, [segment, foe_segment]);
            player.seed(simd, &mut half, segment, &player.captures.quiet, &replies.lost);
        }
    }
}
