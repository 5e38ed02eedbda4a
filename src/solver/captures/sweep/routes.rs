//! Listing the routes of some captors against a strip of columns, as if their rests were off the board.

use super::captors::Captors;
use super::leavings::{Finish, Leaving, Leavings};
use super::lines::{Jump, Lines, Span};
use crate::game::{Crowning, Kind, Rules, Square, SquareSet};
use crate::index::{Army, ArmyIndex, Placement};
use crate::matrix::{Chunk, ones};
use crate::solver::axis::Axis;
use crate::solver::captures::jumps::{KINDS, can_take};
use crate::solver::captures::priorities::Priorities;

/// The words of the columns that are swept together.
pub(super) const STRIP_WORDS: usize = 8;
pub(super) const STRIP: usize = 64 * STRIP_WORDS;

/// The foe's.
pub(super) const MOST_PIECES: usize = 8;
const UNKNOWN: u64 = u64::MAX;

/// A route as far as the first landing of one of its jumps.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    /// The leg before it, or else 0, which is none.
    pub after: u32,
    pub spans: [Span; 2],
    onset: u32,
    column: u16,
    jump: Jump,
    jumper: Kind,
    /// The victim's place among the column's pieces.
    victim: u8,
    /// These are from before the jump: a bit for each piece that is taken, their sequence, and what the foe has left.
    taken: u8,
    sequence: u8,
    remainder: u8,
}

/// The end of a route.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub leg: u32,
    pub onset: u32,
    pub leaving: Leaving,
    /// From the last victim to the landing.
    pub span: Span,
    pub rank: u8,
}

/// The way from a start to an *onset*: a first jump in one column. All that follows is the same from every start.
#[derive(Clone, Copy)]
pub(super) struct Approach {
    pub onset: u32,
    pub column: u16,
    pub span: Span,
}

#[derive(Default)]
pub(super) struct Routes {
    pub onsets: usize,
    /// Numbered from 1.
    pub legs: Vec<Leg>,
    pub stops: Vec<Stop>,
    /// By start.
    pub approaches: Vec<Vec<Approach>>,
}

/// What the foe can have left, and what a capture is worth.
pub(super) struct Quarry<'a> {
    pub foe: &'a Axis,
    pub priorities: Priorities,
    /// That of taking the last piece, by the capturing kind.
    pub last_ranks: [u8; 2],
    /// By the place of each army among the prey: its index, and the place of what is left without a man or a king.
    remainders: Vec<(&'static ArmyIndex, [Option<u8>; 2])>,
}

impl<'a> Quarry<'a> {
    /// The foe's whole army is the first of the `armies`.
    pub fn new(foe: &'a Axis, armies: &[Army]) -> Self {
        let priorities = Priorities::new(foe.variant, armies[0]);
        let place = |army| armies.iter().position(|&listed| Some(listed) == army).map(|place| place as u8);
        let remainder =
            |&army: &Army| (ArmyIndex::of(foe.variant, army), KINDS.map(|kind| place(army.without(kind))));
        Self {
            foe,
            last_ranks: KINDS.map(|by| priorities.least_last_rank(by) as u8),
            priorities,
            remainders: armies.iter().map(remainder).collect(),
        }
    }
}

/// The foe's pieces in one column, as the mover sees them. A piece that has been jumped stays in the way.
#[derive(Clone, Copy)]
struct Column {
    pieces: SquareSet,
    /// The same in ascending order, and a bit for each of those that is a king.
    squares: [Square; MOST_PIECES],
    kings: u8,
}

pub(super) struct RouteLister<'a> {
    quarry: &'a Quarry<'a>,
    rules: &'static Rules,
    lines: &'static Lines,
    first_word: usize,
    pieces: usize,
    columns: Vec<Column>,
    /// By the pieces that are taken and by column: the foe's lane, or [`UNKNOWN`].
    lanes: Vec<u64>,
    pub routes: Routes,
}

impl<'a> RouteLister<'a> {
    pub fn new(quarry: &'a Quarry<'a>) -> Self {
        let variant = quarry.foe.variant;
        Self {
            quarry,
            rules: variant.rules(),
            lines: Lines::of(variant),
            first_word: 0,
            pieces: quarry.foe.index.army().pieces(),
            columns: Vec::new(),
            lanes: Vec::new(),
            routes: Routes { approaches: vec![Vec::new(); variant.board().squares()], ..Routes::default() },
        }
    }

    /// Turns to the strip that starts with this word.
    pub fn turn_to(&mut self, first_word: usize) {
        let placements = self.quarry.foe.placements[64 * first_word..].iter().take(STRIP);
        self.first_word = first_word;
        let board = self.rules.board;
        let column = |placement: &Placement| {
            let pieces = board.turn_set(placement.pieces());
            let mut column = Column { pieces, squares: [Square::from_index(0); MOST_PIECES], kings: 0 };
            for (place, square) in pieces.iter().enumerate() {
                column.squares[place] = square;
                column.kings |= u8::from(placement.kings.contains(board.turn_square(square))) << place;
            }
            column
        };
        self.columns.clear();
        self.columns.extend(placements.map(column));
        self.lanes.clear();
        self.lanes.resize(STRIP << self.pieces, UNKNOWN);
    }

    #[inline(always)]
    pub fn list(&mut self, captors: &Captors, leavings: &mut Leavings) {
        self.routes.onsets = 0;
        self.routes.legs.clear();
        self.routes.stops.clear();
        captors.starts.iter().for_each(|start| self.routes.approaches[start.index()].clear());
        let mut done = 0;
        for &jump in &captors.first_jumps {
            self.open(captors, jump);
            while let Some(&leg) = self.routes.legs.get(done) {
                done += 1;
                self.follow(captors.piece, done as u32, leg, leavings);
            }
        }
    }

    /// Lists the onsets with this `jump`, and the approaches to them.
    #[inline(always)]
    fn open(&mut self, captors: &Captors, jump: Jump) {
        let foe = self.quarry.foe;
        let empty = |square: Square| foe.empty.chunk::<STRIP_WORDS>(square.index(), self.first_word);
        let mut columns = Chunk::ZERO;
        for victim in KINDS.into_iter().filter(|&victim| can_take(self.rules, captors.piece, victim)) {
            columns = columns | foe.holding[victim as usize].chunk(jump.victim.index(), self.first_word);
        }
        let (landing, span) = self.lines.after(jump, captors.piece).landings[0];
        columns = columns & empty(landing);
        columns.0[self.columns.len() / 64..].fill(0);

        let first_onset = self.routes.onsets;
        let mut onsets = None;
        for (start, approach) in self.lines.before(jump, captors.piece) {
            columns = columns & empty(start);
            let Chunk(opened) = *onsets.get_or_insert(columns);
            let mut before = first_onset as u32;
            for (word, (columns, opened)) in columns.0.into_iter().zip(opened).enumerate() {
                for bit in ones(columns) {
                    let onset = before + (opened & !(!0 << bit)).count_ones();
                    let column = (64 * word + bit) as u16;
                    self.routes.approaches[start.index()].push(Approach { onset, column, span: approach });
                }
                before += opened.count_ones();
            }
        }
        for (word, columns) in onsets.unwrap_or(Chunk::ZERO).0.into_iter().enumerate() {
            for column in ones(columns).map(|bit| 64 * word + bit) {
                self.routes.legs.push(Leg {
                    after: 0,
                    spans: [Span::EMPTY, span],
                    onset: self.routes.onsets as u32,
                    column: column as u16,
                    jump,
                    jumper: captors.piece,
                    victim: (self.columns[column].pieces & SquareSet::first(jump.victim.index())).len() as u8,
                    taken: 0,
                    sequence: Priorities::NO_SEQUENCE as u8,
                    remainder: 0,
                });
                self.routes.onsets += 1;
            }
        }
    }

    /// Lists the stops of the leg that has this `number`, and the legs that go on from it.
    #[inline(always)]
    fn follow(&mut self, piece: Kind, number: u32, leg: Leg, leavings: &mut Leavings) {
        let Leg { jump, onset, .. } = leg;
        let column = self.columns[usize::from(leg.column)];
        let victim = KINDS[usize::from(column.kings >> leg.victim & 1)];
        let Some(remainder) = self.quarry.remainders[usize::from(leg.remainder)].1[victim as usize] else {
            let rank = self.quarry.last_ranks[piece as usize];
            return self.routes.stops.push(Stop {
                leg: number,
                onset,
                leaving: leavings.last,
                span: Span::EMPTY,
                rank,
            });
        };
        let taken = leg.taken | 1 << leg.victim;
        let sequence = Priorities::extend(leg.sequence.into(), victim);

        let landings = &self.lines.after(jump, leg.jumper).landings;
        let crowns = piece == Kind::Man
            && (leg.jumper == Kind::King) | self.rules.board.top_row().contains(landings[0].0);
        let most = if self.rules.stops_behind_king && victim == Kind::King { 1 } else { usize::MAX };
        let lane = self.lane_without(leg.column.into(), taken, remainder);
        let rank = self.quarry.priorities.rank(piece, sequence) as u8;
        for &(landing, span) in landings.iter().take(most).take_while(|(at, _)| !column.pieces.contains(*at))
        {
            let leaving = leavings.ask_for(Finish { remainder, crowns, landing }, lane);
            self.routes.stops.push(Stop { leg: number, onset, leaving, span, rank });
        }

        let jumper = if self.rules.crowning == Crowning::AtOnce && crowns { Kind::King } else { leg.jumper };
        let sequel = self.lines.after(jump, jumper);
        if !sequel.targets.meets(column.pieces) {
            return;
        }
        let immune = if can_take(self.rules, jumper, Kind::King) { 0 } else { column.kings };
        let next = Leg { after: number, jumper, taken, sequence: sequence as u8, remainder, ..leg };
        let legs = &mut self.routes.legs;
        for victim in ones(u64::from(!(taken | immune)) % (1 << self.pieces)) {
            let turn = sequel.turn_to(column.squares[victim % MOST_PIECES]);
            // Few turns are open, and a branch would mostly be mispredicted for those.
            legs.push(Leg { spans: turn.spans, jump: turn.next, victim: victim as u8, ..next });
            legs.truncate(legs.len() - usize::from(turn.crossed.meets(column.pieces)));
        }
    }

    /// The lane of what is left of a `column` without the pieces that are `taken`, which is this `remainder`.
    #[inline(always)]
    fn lane_without(&mut self, column: usize, taken: u8, remainder: u8) -> u64 {
        let lane = &mut self.lanes[STRIP * usize::from(taken) + column];
        if *lane == UNKNOWN {
            let squares = ones(taken.into()).map(|place| self.columns[column].squares[place % MOST_PIECES]);
            let whole = self.quarry.foe.placements[64 * self.first_word + column];
            let left = squares.fold(whole, |left, square| left.without(self.rules.board.turn_square(square)));
            *lane = self.quarry.remainders[usize::from(remainder)].0.lane(left);
        }
        *lane
    }
}
