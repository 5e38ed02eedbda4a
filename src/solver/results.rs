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
use super::values::{Counts, Decided, Planes};
use crate::matrix::{BitMatrix, PREFETCH_LINES, Simd};

/// Two attacks run at once unless a tile has more cells than this. Larger tiles are parallel within.
pub(crate) const CONCURRENT_TILE_CELLS: u64 = 1 << 26;
/// What both halves of a tile take for each of its cells.
pub(crate) const TILE_BITS: u128 = 6;

/// One side of a unit with that side to move.
pub(crate) struct Player<'a> {
    pub moves: QuietMoves<'a, Planes>,
    /// The positions without a capture.
    pub quiet: BitMatrix,
}

impl Player<'_> {
    /// Seeds `half`. `quiet` are the quiet cells worth trying, `decided` is as [`Seeds::decided`], and `unsolved` is the
    /// plane of this unit that the half sees.
    pub(super) fn seed<S: Simd>(
        &self,
        simd: S,
        half: &mut Half,
        segment: usize,
        [quiet, decided, unsolved]: [&BitMatrix; 3],
    ) {
        let attacks = half.role == Role::Attacker;
        let sources = self.moves.sources(half.columns.start, unsolved, |planes| {
            if attacks { &planes.lost } else { &planes.not_won }
        });
        let strokes = &self.moves.lists.exits.strokes(segment, PREFETCH_LINES);
        half.seed(simd, &Seeds { quiet, decided, strokes, sources: &sources });
    }
}

/// One plane of the results, and the cells of it that statistics count.
struct CountedPlane {
    plane: BitMatrix,
    count: u64,
}

/// The results of each player, given what its captures have `decided`.
pub(crate) fn solve<S: Simd>(
    simd: S,
    crew: &Crew,
    players: &[Player],
    mut decided: Vec<Decided>,
) -> Vec<(Planes, Counts)> {
    let of_last = decided.pop().expect("a unit has a section");
    let joined = |lost: CountedPlane, not_won: CountedPlane| {
        (
            Planes { lost: lost.plane, not_won: not_won.plane },
            Counts { lost: lost.count, not_won: not_won.count },
        )
    };
    match (players, decided.pop()) {
        ([only], None) => {
            let [lost, not_won] = attack(simd, (crew, 1), [only; 2], [of_last.won, of_last.lost]);
            vec![joined(lost, not_won)]
        }
        ([first, last], Some(of_first)) => {
            let tile_cells = first.moves.own.index.widest_segment() * last.moves.own.index.widest_segment();
            let at_once = if tile_cells > CONCURRENT_TILE_CELLS { 1 } else { 2 };
            let by_first = || attack(simd, (crew, at_once), [first, last], [of_first.won, of_last.lost]);
            let by_last = || attack(simd, (crew, at_once), [last, first], [of_last.won, of_first.lost]);
            let ([last_lost, first_not_won], [first_lost, last_not_won]) =
                if at_once == 1 { (by_first(), by_last()) } else { rayon::join(by_first, by_last) };
            vec![joined(first_lost, first_not_won), joined(last_lost, last_not_won)]
        }
        _ => unreachable!("a unit has one or two sections"),
    }
}

/// The defender's `lost` plane and the attacker's `not_won` one. The `crew` makes so many attacks `at_once`.
///
/// `planes` are the attacker's wins by a capture and the defender's losses. They have the same shapes, so each tile's
/// results overwrite its seeds while those are in the cache.
fn attack<S: Simd>(
    simd: S,
    (crew, at_once): (&Crew, usize),
    players: [&Player; 2],
    planes: [BitMatrix; 2],
) -> [CountedPlane; 2] {
    let mut results = planes.map(|plane| CountedPlane { plane, count: 0 });
    let mut halves: Vec<[Half; 2]> = Vec::new();
    let mut waves = Waves::new(players.map(|player| player.moves.own));
    while let Some(wave) = waves.next(crew, at_once, TILE_BITS) {
        halves.resize_with(halves.len().max(wave.len()), Default::default);
        let halves = &mut halves[..wave.len()];
        let planes = results.each_ref().map(|result| &result.plane);
        let tiles = halves.par_iter_mut().zip(wave);
        tiles.for_each(|(halves, segments)| solve_tile(simd, players, planes, segments, halves));
        for (side, result) in results.iter_mut().enumerate() {
            let axes = [players[side].moves.own, players[side].moves.foe];
            result.count += halves.par_iter().map(|tile| tile[side].count_seen(simd, axes)).sum::<u64>();
            Half::store_all(simd, halves.iter().map(|tile| &tile[side]), &mut result.plane);
        }
    }
    results
}

/// The planes are those of [`attack`], with the results of the earlier tiles.
fn solve_tile<S: Simd>(
    simd: S,
    [attacker, defender]: [&Player; 2],
    [of_attacker, of_defender]: [&BitMatrix; 2],
    [segment, foe_segment]: [usize; 2],
    [attack, defence]: &mut [Half; 2],
) {
    let own = attacker.moves.own;
    let foe = attacker.moves.foe;
    attack.reset(simd, Role::Attacker, [own, foe], [segment, foe_segment]);
    defence.reset(simd, Role::Defender, [foe, own], [foe_segment, segment]);
    if blocked_side_wins(own) {
        find_blocked([own, foe], &attacker.quiet, attack);
        attack.hand_over(simd, defence);
        // Seeding forgets that these were found, and keeps them from being lost.
        find_blocked([foe, own], &defender.quiet, defence);
    }
    attacker.seed(simd, attack, segment, [&attacker.quiet, of_attacker, of_attacker]);
    defender.seed(simd, defence, foe_segment, [&defender.quiet, of_defender, of_defender]);
    settle(
        simd,
        [attack, defence],
        |half| attacker.moves.lists.for_results(segment, || half.open_rows()),
        |half| defender.moves.lists.for_results(foe_segment, || half.open_rows()),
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
pub(crate) fn seed_all<S: Simd>(simd: S, player: &Player, won: &BitMatrix, replies: &Planes) {
    let axes = [player.moves.own, player.moves.foe];
    let mut half = Half::default();
    for segment in 0..axes[0].segment_count() {
        for foe_segment in 0..axes[1].segment_count() {
            half.reset(simd, Role::Attacker, axes, [segment, foe_segment]);
            player.seed(simd, &mut half, segment, [&player.quiet, won, &replies.lost]);
        }
    }
}
