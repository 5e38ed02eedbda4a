//! The foe's army as captures wear it down.

use std::borrow::Cow;

use rayon::prelude::*;

use super::intake::Intake;
use super::prey::Prey;
use super::removals::{Lanes, Removals};
use crate::game::{Kind, Square, SquareSet};
use crate::index::{Army, ArmyIndex};
use crate::matrix::BitMatrix;
use crate::solver::axis::{Axes, Axis};
use crate::solver::needs::{self, Remainder};
use crate::solver::occupancy::Occupancy;
use crate::solver::values::Fetch;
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

impl<'a, T> Survivors<'a, T> {
    /// The levels of the captures of `section`, the whole army first.
    pub fn all(axes: Axes<'a>, intake: Intake, fetch: impl Fetch<T>) -> Result<Vec<Self>, TableError> {
        let Axes { cutter, section, foe, .. } = axes;
        let remainders = needs::of_captures(cutter, section);
        let prey = Prey::all(axes, &remainders, intake, fetch)?;
        let board = cutter.variant.board();
        let index = |left: &Remainder| ArmyIndex::of(cutter.variant, left.army);
        let occupancy = |left: &Remainder| Occupancy::of_segments(board, index(left), &left.segments);
        let smaller: Vec<Occupancy> = remainders[1..].par_iter().map(occupancy).collect();
        let listed = |left: &Remainder| {
            index(left).has_runs().then(|| Axis::new(cutter.variant, left.army, left.segments.clone()))
        };
        let listed: Vec<Option<Axis>> = remainders[1..].par_iter().map(listed).collect();
        let Axis { first_lane, empty, holding, .. } = foe;
        let mut all = vec![Lanes {
            index: foe.index,
            first_lane: *first_lane,
            empty,
            holding,
            listed: foe.index.has_runs().then_some(foe),
        }];
        for ((left, Occupancy { empty, holding }), listed) in
            remainders[1..].iter().zip(&smaller).zip(&listed)
        {
            let first_lane = index(left).first_lane(left.segments.start);
            all.push(Lanes { index: index(left), first_lane, empty, holding, listed: listed.as_ref() });
        }
        let after = |lanes: Lanes, kind: Kind| {
            let army = lanes.index.army().without(kind)?;
            let left = all.iter().position(|left| left.index.army() == army)?;
            let squares = (0..board.squares()).into_par_iter().map(Square::from_index);
            Some((
                left,
                squares
                    .map(|square| Removals::new(board, [lanes, all[left]], kind, square))
                    .collect::<Vec<_>>(),
            ))
        };
        let afters: Vec<_> = all
            .par_iter()
            .map(|&lanes| rayon::join(|| after(lanes, Kind::Man), || after(lanes, Kind::King)))
            .collect();

        let first_lanes: Vec<u64> = all.iter().map(|lanes| lanes.first_lane).collect();
        let masks = [(Cow::Borrowed(empty), Cow::Borrowed(holding))].into_iter().chain(
            smaller.into_iter().map(|Occupancy { empty, holding }| (Cow::Owned(empty), Cow::Owned(holding))),
        );
        let mut levels = Vec::new();
        for ((((left, after), first_lane), (empty, holding)), tables) in
            remainders.iter().zip(afters).zip(first_lanes).zip(masks).zip(prey)
        {
            let after: [_; 2] = after.into();
            let squares = after.each_ref().map(|after| {
                let lists = after.iter().flat_map(|(_, lists)| lists.iter().enumerate());
                lists
                    .filter(|(_, list)| !list.is_empty())
                    .map(|(index, _)| Square::from_index(index))
                    .collect()
            });
            levels.push(Self { army: left.army, first_lane, empty, holding, after, squares, tables });
        }
        Ok(levels)
    }
}
