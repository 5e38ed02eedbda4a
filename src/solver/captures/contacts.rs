//! The lines along which the pieces of a row could be in a capture, and the columns in which they are.

use std::ops::Range;

use super::jumps::{KINDS, can_take, ways};
use crate::game::{Board, Heading, Kind, Rules, Square};
use crate::index::Placement;
use crate::solver::axis::Axis;

/// One heading of each line through a square. A board has the first half of them or all.
const LINES: [Heading; 4] = [Heading::ALL[0], Heading::ALL[1], Heading::ALL[4], Heading::ALL[5]];

/// The part that a row's piece plays in a capture.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Attacker,
    Victim,
}

/// A piece of a row, and the squares that the row's other pieces leave open to it along one line.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    kind: Kind,
    at: Square,
    line: usize,
    /// Along the line's heading, and against it.
    open: [usize; 2],
}

/// The contacts that each piece has.
pub(super) fn contacts_of_a_piece(board: &Board) -> usize {
    board.headings().len() / 2
}

/// Calls `visit`, which must be `#[inline(always)]`, with each contact of `placement`.
#[inline(always)]
pub(super) fn each_contact(rules: &Rules, placement: Placement, mut visit: impl FnMut(Contact)) {
    let board = rules.board;
    let pieces = placement.pieces();
    let reach = if rules.flying_kings { usize::MAX } else { 2 };
    for (kind, squares) in [(Kind::Man, placement.men), (Kind::King, placement.kings)] {
        for at in squares {
            for (line, heading) in LINES.into_iter().enumerate().take(contacts_of_a_piece(board)) {
                let mut open = [0; 2];
                for (open, heading) in open.iter_mut().zip([heading, heading.opposite()]) {
                    let ray = board.ray_along(at, heading);
                    *open = ray.len().min(reach);
                    if board.ray_set_along(at, heading).meets(pieces) {
                        *open = ray[..*open].iter().take_while(|&&square| !pieces.contains(square)).count();
                    }
                }
                visit(Contact { kind, at, line, open });
            }
        }
    }
}

impl Contact {
    /// One more than the highest [`Contact::number`].
    pub fn count(board: &Board) -> usize {
        KINDS.len() * contacts_of_a_piece(board) * board.squares() * board.width().pow(2)
    }

    #[inline(always)]
    pub fn number(self, board: &Board) -> usize {
        let piece = (2 * self.line + self.kind as usize) * board.squares() + self.at.index();
        (piece * board.width() + self.open[0]) * board.width() + self.open[1]
    }

    pub fn numbered(number: usize, board: &Board) -> Self {
        let piece = number / board.width().pow(2);
        Self {
            kind: KINDS[piece / board.squares() % 2],
            at: Square::from_index(piece % board.squares()),
            line: piece / board.squares() / 2,
            open: [number / board.width() % board.width(), number % board.width()],
        }
    }

    /// Adds to `attacks` the lanes, in these `words` of `columns`, that make a capture in which its piece has this
    /// `role`. `path` is scratch.
    #[inline(always)]
    pub fn add_attacks(
        self,
        role: Role,
        (columns, words): (&Axis, &Range<usize>),
        path: &mut [u64],
        attacks: &mut [u64],
    ) {
        let rules = columns.variant.rules();
        let empty = |square: Square| &columns.empty.row(square.index())[words.clone()];
        let mask = |is_set: bool| if is_set { !0 } else { 0 };
        for (end, heading) in [LINES[self.line], LINES[self.line].opposite()].into_iter().enumerate() {
            let jumps = |kind| ways(rules, kind) >> heading.number() & 1 == 1;
            let flies = rules.flying_kings && (self.kind == Kind::King || role == Role::Victim);
            // An attacker needs its victim's square and the next. A victim needs its attacker's, and one behind itself.
            let (least, may) = match role {
                Role::Attacker => (2, jumps(self.kind)),
                Role::Victim => (1, self.open[1 - end] > 0),
            };
            if !may || self.open[end] < least {
                continue;
            }
            match role {
                Role::Attacker => path.fill(!0),
                Role::Victim => {
                    path.copy_from_slice(empty(rules.board.ray_along(self.at, heading.opposite())[0]))
                }
            }
            let squares =
                &rules.board.ray_along(self.at, heading)[..if flies { self.open[end] } else { least }];
            for (distance, square) in squares.iter().enumerate() {
                // Which of the columns' pieces count on this square, and a row that must be empty for them to.
                let (counts, landing) = match role {
                    Role::Attacker => {
                        let Some(landing) = squares.get(distance + 1) else { break };
                        (KINDS.map(|victim| can_take(rules, self.kind, victim)), Some(landing))
                    }
                    // With the board turned round, the attacker stands in the direction in which it jumps.
                    Role::Victim => {
                        let takes = |kind| jumps(kind) && can_take(rules, kind, self.kind);
                        ([distance == 0 && takes(Kind::Man), takes(Kind::King)], None)
                    }
                };
                let [men_count, kings_count] = counts.map(mask);
                let no_landing = mask(landing.is_none());
                let men = &columns.holding[Kind::Man as usize].row(square.index())[words.clone()];
                let kings = &columns.holding[Kind::King as usize].row(square.index())[words.clone()];
                let cells = men.iter().zip(kings).zip(empty(*landing.unwrap_or(square)));
                for ((attacks, path), ((men, kings), landing)) in
                    attacks.iter_mut().zip(&mut *path).zip(cells)
                {
                    *attacks |= *path & (men & men_count | kings & kings_count) & (landing | no_landing);
                    *path &= !(men | kings);
                }
            }
        }
    }
}
