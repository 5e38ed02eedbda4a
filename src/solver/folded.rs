//! Solving an oversize unit of kings alone for win, loss and draw, in a quarter of the memory and of the time.
//!
//! Mirroring both armies keeps a result. So a half of the tile has all its own [`Fold`] as rows, but only the first block
//! of the opponent's as columns. Captures come in and results go out band by band, so no whole plane is ever held.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::axis::Axes;
use super::blocked::each_blocked_win;
use super::captures::ReadyPass;
pub(crate) use super::mirrors::most_block_lanes;
use super::mirrors::{Fold, MIRRORS};
use super::move_lists::{InnerManMoves, Lister, Steps, TileMoves};
use super::results::settle;
use super::tile::{Half, Role};
use super::values::Captures;
use crate::index::{Balance, Cutter};
use crate::matrix::{BitMatrix, Kernel, Simd};

/// Whether the results of `balance` are solved here. The fold of a lone king would be mostly padding.
pub(crate) fn is_folded(cutter: Cutter, balance: Balance) -> bool {
    cutter.is_oversize(balance) && balance.armies().iter().all(|army| army.men == 0 && army.kings > 1)
}

/// One side of the unit with that side to move.
pub(crate) struct Player<'a> {
    axes: Axes<'a>,
    pass: ReadyPass<'a>,
    fold: Arc<Fold>,
    steps: Arc<Steps>,
}

impl<'a> Player<'a> {
    pub fn new(kernel: Kernel, axes: Axes<'a>, pass: ReadyPass<'a>) -> Self {
        let fold = Fold::new(axes.own);
        let lister = Lister { kernel, own: axes.own, inner: InnerManMoves::Steps };
        let steps = lister.steps(0, &vec![!0; axes.own.width()]).reordered(&fold.army_lanes, &fold.lanes);
        Self { axes, pass, fold: Arc::new(fold), steps: Arc::new(steps) }
    }

    /// Its half of a tile, seeded.
    fn half<S: Simd>(&self, simd: S, role: Role, foe: &Fold) -> Half {
        let own = &self.fold;
        let mut half = Half::default();
        half.reset_lanes(simd, role, [&own.axis, &foe.axis], [0..own.axis.lanes(), 0..foe.block()]);
        for rows in self.axes.cutter.bands(own.block(), self.axes.foe.lanes()) {
            let Captures { quiet, won, lost } = self.captures(rows.clone());
            let decided = if role == Role::Attacker { won } else { lost };
            let [quiet, decided] = [quiet, decided].map(|plane| plane.with_columns(simd, &foe.army_lanes));
            // A row against an image of a column is that image of the row against the column.
            for mirror in 0..MIRRORS {
                let first_row = mirror * own.block() + rows.start;
                half.seed_band([&quiet, &decided], first_row, mirror * foe.block() / 64);
            }
        }
        half
    }

    /// What captures, and the lack of any move, decide in these `rows` of its fold.
    fn captures(&self, rows: Range<usize>) -> Captures {
        let band = self.fold.axis.band(rows);
        let mut captures = self.pass.results(&band);
        each_blocked_win([&band, self.axes.foe], |word, cells| {
            captures.won.words_mut()[word] |= cells & captures.quiet.words()[word];
            captures.quiet.words_mut()[word] &= !cells;
        });
        captures
    }
}

/// The results of one side to move.
pub(crate) struct Results {
    own: Arc<Fold>,
    foe: Arc<Fold>,
    /// The first block of its own fold against all of the foe's.
    lost: BitMatrix,
    not_won: BitMatrix,
}

impl Results {
    /// The cells that are lost and those that are not won, with these `lanes` of the mover's army as rows.
    pub fn band<S: Simd>(&self, simd: S, lanes: Range<usize>) -> [BitMatrix; 2] {
        let block_words = self.foe.block() / 64;
        [&self.lost, &self.not_won].map(|plane| {
            let mut band = BitMatrix::stale(lanes.len(), plane.width());
            let rows = band.words_mut().par_chunks_mut(plane.width()).zip(&self.own.lanes[lanes.clone()]);
            rows.for_each(|(out, lane)| {
                let Some(lane) = lane.map(|lane| lane as usize) else { return out.fill(0) };
                let row = plane.row(lane % self.own.block());
                for (mirror, out) in out.chunks_exact_mut(block_words).enumerate() {
                    let block = mirror ^ (lane / self.own.block());
                    out.copy_from_slice(&row[block * block_words..][..block_words]);
                }
            });
            band.with_columns(simd, &self.foe.lanes)
        })
    }
}

/// The results of each player.
pub(crate) fn solve<S: Simd>(simd: S, players: &[Player]) -> Vec<Results> {
    let opponents = players.iter().rev();
    let (not_won, lost): (Vec<_>, Vec<_>) =
        players.iter().zip(opponents.clone()).map(|(own, foe)| attack(simd, own, foe)).unzip();
    let planes = not_won.into_iter().zip(lost.into_iter().rev());
    let results = |((own, foe), (not_won, lost)): ((&Player, &Player), _)| Results {
        own: own.fold.clone(),
        foe: foe.fold.clone(),
        lost,
        not_won,
    };
    players.iter().zip(opponents).zip(planes).map(results).collect()
}

/// The attacker's `not_won` plane and the defender's `lost` one.
fn attack<S: Simd>(simd: S, attacker: &Player, defender: &Player) -> (BitMatrix, BitMatrix) {
    let mut attack = attacker.half(simd, Role::Attacker, &defender.fold);
    let mut defence = defender.half(simd, Role::Defender, &attacker.fold);
    let moves_of = |player: &Player| TileMoves::Listed(player.steps.clone());
    settle(simd, [&mut attack, &mut defence], |_| moves_of(attacker), |_| moves_of(defender));
    attack.finish();
    defence.finish();
    let turned = |half: Half| {
        let mut seen = BitMatrix::stale(half.rows.len(), half.columns.len() / 64);
        half.store(simd, seen.words_mut(), false);
        drop(half);
        seen.transposed(simd)
    };
    (turned(defence), turned(attack))
}
