//! One side's pieces, and the moves that they would have on an empty board.

use std::hash::{Hash, Hasher};

use crate::matrix::ones;
use crate::search::english::board::Board;
use crate::search::english::leads::{Leads, lead_parts};
use crate::search::english::squares::{BOTTOM_ROW, TOP_ROW, step, to_standard};
use crate::search::hashing::mix;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Attacker,
    Defender,
}

impl Role {
    #[inline(always)]
    pub fn foe(self) -> Self {
        if self == Self::Defender { Self::Attacker } else { Self::Defender }
    }

    #[inline(always)]
    pub fn is_forward(self, way: usize) -> bool {
        (way < 2) == (self == Self::Defender)
    }

    #[inline(always)]
    fn crowning_row(self) -> u32 {
        if self == Self::Defender { TOP_ROW } else { BOTTOM_ROW }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Placement {
    pub pieces: u32,
    pub kings: u32,
}

impl Hash for Placement {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(mix(&[self.pieces, self.kings]));
    }
}

impl Placement {
    /// Those of `board`, by [`Role`].
    #[inline(always)]
    pub fn both(board: &Board) -> [Self; 2] {
        let sides = if board.is_defending() { [board.foes, board.own] } else { [board.own, board.foes] };
        sides.map(|pieces| Self { pieces, kings: pieces & board.kings })
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.pieces.count_ones() as usize
    }

    #[inline(always)]
    pub fn men(self) -> u32 {
        self.pieces & !self.kings
    }

    /// The number of its men, and the rows that they have to go. Every move of a man lowers this pair.
    pub fn men_and_tempo(self, role: Role) -> (u32, usize) {
        let rows_to_go = |index: usize| if role == Role::Defender { index / 4 } else { 7 - index / 4 };
        (self.men().count_ones(), ones(to_standard(self.men()).into()).map(rows_to_go).sum())
    }

    #[inline(always)]
    pub fn without(self, squares: u32) -> Self {
        Self { pieces: self.pieces & !squares, kings: self.kings & !squares }
    }

    /// The pieces that may go `way`.
    #[inline(always)]
    pub fn going(self, way: usize, role: Role) -> u32 {
        if role.is_forward(way) { self.pieces } else { self.kings }
    }

    #[inline(always)]
    pub fn moved(self, from: u32, to: u32, role: Role) -> Self {
        let new_king = if self.kings & from != 0 { to } else { to & role.crowning_row() };
        Self { pieces: self.pieces & !from | to, kings: self.kings & !from | new_king }
    }

    /// The placement after each step.
    #[inline(always)]
    pub fn stepped(self, role: Role) -> impl Iterator<Item = Self> {
        let starts = Leads::new(|way| self.going(way, role) & step(!self.pieces, 3 - way)).iter();
        starts.map(lead_parts).map(move |(from, way)| self.moved(from, step(from, way), role))
    }

    /// The placement after each single jump.
    #[inline(always)]
    pub fn jumped(self, role: Role) -> impl Iterator<Item = Self> {
        let starts = self.jumps(role).map(lead_parts);
        starts.map(move |(from, way)| self.moved(from, step(step(from, way), way), role))
    }

    /// The leads along which a piece could jump, if the foe's pieces were right.
    #[inline(always)]
    pub fn jumps(self, role: Role) -> impl Iterator<Item = usize> {
        let free = !self.pieces;
        Leads::new(|way| self.going(way, role) & step(step(free, 3 - way) & free, 3 - way)).iter()
    }

    /// The leads along which a piece could be jumped, if the foe's pieces were right.
    #[inline(always)]
    pub fn exposures(self) -> impl Iterator<Item = usize> {
        let free = !self.pieces;
        Leads::new(|way| self.pieces & step(free, way) & step(free, 3 - way)).iter()
    }
}

/// Each square of `set`, as a set.
#[inline(always)]
pub(super) fn singles(set: u32) -> impl Iterator<Item = u32> {
    ones(set.into()).map(|bit| 1 << bit)
}
