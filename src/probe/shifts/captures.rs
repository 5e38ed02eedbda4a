//! Which pieces can capture, and what their captures lead to.

use super::games::{Game, Shifts};
use super::spread::{Spread, Successors, WAYS, only_if};
use crate::game::{CaptureTally, Crowning, Kind, Position, SquareSet};
use crate::index::Word;

/// A bit for each way.
const ALL_WAYS: u32 = (1 << WAYS) - 1;

impl<W: Word, G: Game<Word = W>> Shifts<G> {
    #[inline(always)]
    pub fn can_capture(self, spread: &Spread<W>) -> bool {
        !self.capturers(spread).is_zero()
    }

    /// The mover's pieces that have a capture.
    #[inline(always)]
    pub fn capturers(self, spread: &Spread<W>) -> W {
        let empty = self.empty(spread);
        let prey_of_men = self.prey_of_men(spread);
        let mut capturers = W::zero();
        for ways in [[0, 1], [2, 3]] {
            let mut by_men = W::zero();
            let mut by_kings = W::zero();
            for way in ways {
                let back = |set: W, steps: usize| self.moved(set, way ^ 2, steps);
                let open_behind = back(empty, 1);
                by_men = by_men | back(prey_of_men & open_behind, 1);
                by_kings = by_kings | back(self.flown(spread.foe & open_behind, empty, back), 1);
            }
            let suits_men = self.rules.men_capture_backwards | self.is_forward(spread.turn, ways[0]);
            capturers = capturers | only_if(suits_men, by_men) | by_kings & spread.kings;
        }
        let capturers = capturers & spread.own;
        if self.has_straight_lines { capturers | self.straight_capturers(spread) } else { capturers }
    }

    /// The same along rows and columns, where men jump every way and take anything.
    #[inline(never)]
    fn straight_capturers(self, spread: &Spread<W>) -> W {
        let [starts, ends] = self.row_ends;
        let empty = self.empty(spread);
        // A step along a row must not arrive at the far end of the next row.
        let capturers = |barred: SquareSet, back: &dyn Fn(W, usize) -> W| {
            let allowed = !W::of(barred);
            let victims = back(empty, 1) & spread.foe & allowed;
            let by_kings = back(self.flown(victims, empty & allowed, back), 1) & spread.kings;
            (back(victims, 1) | by_kings) & spread.own & allowed
        };
        let two_rows = 2 * self.step + 1;
        capturers(ends, &|set, steps| set >> steps)
            | capturers(starts, &|set, steps| set << steps)
            | capturers(SquareSet::EMPTY, &|set, steps| set >> (two_rows * steps))
            | capturers(SquareSet::EMPTY, &|set, steps| set << (two_rows * steps))
    }

    /// Fills the empty list `successors` with the positions after the legal captures, given the `capturers`.
    #[inline(always)]
    pub fn push_captures(self, spread: &Spread<W>, capturers: W, successors: &mut Successors<W>) {
        if self.needs_plain_moves() {
            return self.push_plain(spread, Position::push_captures, successors);
        }
        let mut walk = Walk { shifts: self, spread, from: W::zero(), highest: 0, successors };
        for from in capturers.squares() {
            walk.from = from;
            let is_king = !(from & spread.kings).is_zero();
            let start = Landing { square: from, is_king, taken: W::zero(), tally: CaptureTally::default() };
            walk.jump_on(&start, walk.jumps(&start));
        }
    }

    #[inline(always)]
    pub(super) fn prey_of_men(self, spread: &Spread<W>) -> W {
        spread.foe & !only_if(!self.rules.men_capture_kings, spread.kings)
    }

    /// The squares of `set`, and those of `open` that a king flies to from them by `shift`. Each round doubles the
    /// distance.
    #[inline(always)]
    fn flown(self, mut set: W, mut open: W, shift: impl Fn(W, usize) -> W) -> W {
        if self.rules.flying_kings {
            // Beside a jump a king passes at most 7 squares on a board that fits 64 bits, and 9 on the largest.
            let rounds = if W::BITS == 64 { 3 } else { 4 };
            for round in 0..rounds {
                set = set | open & shift(set, 1 << round);
                open = open & shift(open, 1 << round);
            }
        }
        set
    }
}

/// How far a capture has got.
struct Landing<W> {
    square: W,
    is_king: bool,
    /// These stay on the board until the move ends.
    taken: W,
    tally: CaptureTally,
}

/// The jumps from one square: a bit for each way that has one, and by way the piece that it takes.
struct Jumps<W> {
    ways: u32,
    victims: [W; WAYS],
}

/// The search for the captures of the piece that starts `from` a square.
struct Walk<'a, W, G> {
    shifts: Shifts<G>,
    spread: &'a Spread<W>,
    from: W,
    /// The priority of the successors so far.
    highest: u64,
    successors: &'a mut Successors<W>,
}

impl<W: Word, G: Game<Word = W>> Walk<'_, W, G> {
    #[inline(always)]
    fn open(&self) -> W {
        self.shifts.empty(self.spread) | self.from
    }

    /// It takes no branch that depends on the position, since those would be guessed wrong.
    #[inline(always)]
    fn jumps(&self, here: &Landing<W>) -> Jumps<W> {
        let Self { shifts, spread, .. } = *self;
        let open = self.open();
        let prey = (shifts.prey_of_men(spread) | only_if(here.is_king, spread.foe)) & !here.taken;
        let goes_back = here.is_king | shifts.rules.men_capture_backwards;
        let mut jumps = Jumps { ways: 0, victims: [W::zero(); WAYS] };
        for way in 0..WAYS {
            let ahead = |set: W, steps: usize| shifts.moved(set, way, steps);
            let reached = shifts.flown(here.square, only_if(here.is_king, open), ahead);
            let victim = ahead(reached, 1) & prey & shifts.moved(open, way ^ 2, 1);
            let is_allowed = goes_back | shifts.is_forward(spread.turn, way);
            jumps.victims[way] = victim;
            jumps.ways |= u32::from(is_allowed & !victim.is_zero()) << way;
        }
        jumps
    }

    /// Follows each of the `jumps` from `here` to every end.
    #[inline(always)]
    fn jump_on(&mut self, here: &Landing<W>, jumps: Jumps<W>) {
        let Self { shifts, spread, .. } = *self;
        let rules = &shifts.rules;
        let last_row = W::of(shifts.crowning_rows[spread.turn as usize]);
        for way in u64::from(jumps.ways).indices().map(|way| way % WAYS) {
            let victim = jumps.victims[way];
            let takes_king = !(victim & spread.kings).is_zero();
            let ahead = |set: W, steps: usize| shifts.moved(set, way, steps);
            let first = ahead(victim, 1);
            let squares = shifts.flown(first, only_if(here.is_king, self.open()), ahead);
            let is_crowned = (rules.crowning == Crowning::AtOnce) & !(first & last_row).is_zero();
            let mut next = Landing {
                square: first,
                is_king: here.is_king | is_crowned,
                taken: here.taken | victim,
                tally: here.tally.and(if takes_king { Kind::King } else { Kind::Man }),
            };
            let mut goes_on = false;
            for square in squares.squares() {
                next.square = square;
                let mut further = self.jumps(&next);
                // Going straight on is the same move from every landing square.
                further.ways &= ALL_WAYS ^ u32::from(square != first) << way;
                if further.ways != 0 {
                    goes_on = true;
                    self.jump_further(&next, further);
                }
            }
            if !goes_on {
                let stops = if rules.stops_behind_king && takes_king { first } else { squares };
                self.end(&next, stops, last_row);
            }
        }
    }

    /// Most captures have one jump, so only the first is inlined.
    #[inline(always)]
    fn jump_further(&mut self, here: &Landing<W>, jumps: Jumps<W>) {
        self.shifts.cpu().run(
            #[inline(always)]
            || self.jump_on(here, jumps),
        );
    }

    /// Ends a capture on each of the `stops`, unless a better one makes it illegal.
    #[inline(always)]
    fn end(&mut self, last: &Landing<W>, stops: W, last_row: W) {
        let piece = if (self.from & self.spread.kings).is_zero() { Kind::Man } else { Kind::King };
        let priority = self.shifts.rules.capture_choice.priority(piece, last.tally);
        if priority < self.highest {
            return;
        }
        if priority > self.highest {
            self.highest = priority;
            self.successors.clear();
        }
        for to in stops.squares() {
            let next =
                self.spread.after([self.from, to], last.taken, last.is_king | !(to & last_row).is_zero());
            if !self.successors.contains(&next) {
                self.successors.push(next);
            }
        }
    }
}
