//! The foe's army as captures wear it down.

use std::borrow::Cow;

use rayon::prelude::*;

use super::intake::Intake;
use super::jumps::KINDS;
use super::prey::Prey;
use super::removals::{Columns, Removals};
use crate::game::{Kind, Square, SquareSet, Variant};
use crate::index::{Army, ArmyIndex};
use crate::matrix::BitMatrix;
use crate::solver::axis::{Axes, Axis};
use crate::solver::needs::{self, Remainder};
use crate::solver::occupancy::Occupancy;
use crate::solver::values::{Fetch, Values};
use crate::store::TableError;

/// What is left of the foe at one level of the capture tree. Columns count from `first_lane`.
#[derive(Debug)]
pub(super) struct Survivors<'a, T> {
    pub army: Army,
    pub first_lane: u64,
    /// As [`Axis::empty`].
    pub empty: Cow<'a, BitMatrix>,
    /// As [`Axis::holding`].
    pub holding: Cow<'a, [BitMatrix; 2]>,
    /// By kind of piece taken, if the army has it and another piece: the index of what is left, and the removals
    /// by square as the mover sees it.
    pub after: [Option<(usize, Vec<Removals>)>; 2],
    /// By kind: the squares, as the mover sees them, on which some column has that piece.
    pub squares: [SquareSet; 2],
    /// The values once the capture ends here: without a new king, and with one.
    pub tables: [Option<Prey<T>>; 2],
}

impl<'a, T: Values> Survivors<'a, T> {
    /// The levels of the captures of `section`, the whole army first.
    pub fn all(axes: Axes<'a>, intake: Intake, fetch: impl Fetch<T>) -> Result<Vec<Self>, TableError> {
        let Axes { cutter, section, foe, .. } = axes;
        let variant = cutter.variant;
        let remainders = needs::of_captures(cutter, section);
        let prey = Prey::all(axes, &remainders, intake, fetch)?;
        let smaller = |left: &Remainder| {
            let index = ArmyIndex::of(variant, left.army);
            let Occupancy { empty, holding } = Occupancy::of_segments(variant.board(), index, &left.segments);
            Self::new(
                left.army,
                index.first_lane(left.segments.start),
                Cow::Owned(empty),
                Cow::Owned(holding),
            )
        };
        let whole = Self::new(
            foe.index.army(),
            foe.first_lane,
            Cow::Borrowed(&foe.empty),
            Cow::Borrowed(&foe.holding),
        );
        let mut levels = vec![whole];
        levels.par_extend(remainders[1..].par_iter().map(smaller));
        let removals = |(place, left): (usize, &Remainder)| {
            let has_runs = ArmyIndex::of(variant, left.army).has_runs();
            let smaller =
                (has_runs && place > 0).then(|| Axis::new(variant, left.army, left.segments.clone()));
            let listed = has_runs.then(|| smaller.as_ref().unwrap_or(foe));
            KINDS.map(|kind| levels[place].removals(variant, listed, kind, &levels))
        };
        let removals: Vec<_> = remainders.par_iter().enumerate().map(removals).collect();
        for ((level, after), tables) in levels.iter_mut().zip(removals).zip(prey) {
            level.squares = after.each_ref().map(|after| {
                let lists = after.iter().flat_map(|(_, lists)| lists.iter().enumerate());
                lists
                    .filter(|(_, list)| !list.is_empty())
                    .map(|(index, _)| Square::from_index(index))
                    .collect()
            });
            level.after = after;
            level.tables = tables;
        }
        Ok(levels)
    }

    /// A level that leads nowhere yet.
    fn new(army: Army, first_lane: u64, empty: Cow<'a, BitMatrix>, holding: Cow<'a, [BitMatrix; 2]>) -> Self {
        Self {
            army,
            first_lane,
            empty,
            holding,
            after: [None, None],
            squares: [SquareSet::EMPTY; 2],
            tables: [None, None],
        }
    }

    /// Its [`Survivors::after`] for one `kind`, among all `levels`. An army with runs must be `listed`.
    fn removals(
        &self,
        variant: Variant,
        listed: Option<&Axis>,
        kind: Kind,
        levels: &[Self],
    ) -> Option<(usize, Vec<Removals>)> {
        let army = self.army.without(kind)?;
        let left = levels.iter().position(|left| left.army == army)?;
        let columns = [self, &levels[left]].map(|level| Columns {
            index: ArmyIndex::of(variant, level.army),
            first_lane: level.first_lane,
            empty: &level.empty,
            holding: &level.holding,
        });
        let board = variant.board();
        let of_square = |square| Removals::new(board, columns, listed, kind, Square::from_index(square));
        Some((left, (0..board.squares()).into_par_iter().map(of_square).collect()))
    }
}
