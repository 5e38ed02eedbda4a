//! The geometry of captures, as tables. Squares are as the mover sees them.

use std::sync::OnceLock;

use crate::game::{Heading, Kind, Rules, Square, SquareSet, Variant};
use crate::matrix::ones;
use crate::solver::captures::jumps::{KINDS, ways};

const WAYS: usize = 4;

/// Consecutive squares of a diagonal. Those of no square and of one come first.
#[derive(Clone, Copy, Default)]
pub(super) struct Span(u16);

impl Span {
    pub const EMPTY: Self = Self(0);

    #[inline(always)]
    pub fn of(square: Square) -> Self {
        Self(1 + square.index() as u16)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A jump over `victim`, in the direction with this number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Jump {
    pub victim: Square,
    pub way: u8,
}

/// The way from one jump into the next.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub next: Jump,
    /// The squares that it needs empty, up to the first landing of the next, and the same as spans.
    pub crossed: SquareSet,
    pub spans: [Span; 2],
}

/// What a piece can do after one jump.
pub(super) struct Sequel {
    /// The squares that it can land on, each with the span that leads there.
    pub landings: Vec<(Square, Span)>,
    /// The squares that it may jump next.
    pub targets: SquareSet,
    /// By square: the place of the turn that jumps it. The first turn needs the whole board, and stands for none.
    places: [u8; 128],
    turns: Vec<Turn>,
}

impl Sequel {
    #[inline(always)]
    pub fn turn_to(&self, target: Square) -> &Turn {
        &self.turns[usize::from(self.places[target.index() % 128])]
    }
}

pub(super) struct Lines {
    rules: &'static Rules,
    /// Each span of two squares or more, as a shorter one and its last square.
    pub long_spans: Vec<(Span, Square)>,
    /// By jump and by kind.
    sequels: Vec<[Sequel; 2]>,
}

impl Lines {
    pub fn of(variant: Variant) -> &'static Self {
        static LINES: [OnceLock<Lines>; Variant::ALL.len()] = [const { OnceLock::new() }; Variant::ALL.len()];
        LINES[variant as usize].get_or_init(|| Self::new(variant.rules()))
    }

    fn new(rules: &'static Rules) -> Self {
        let jumps = || {
            let squares = rules.board.all().iter();
            squares.flat_map(|victim| (0..WAYS as u8).map(move |way| Jump { victim, way }))
        };
        let mut lines = Self { rules, long_spans: Vec::new(), sequels: Vec::new() };
        for jump in jumps() {
            let sequels = KINDS.map(|kind| Sequel {
                landings: lines.landings(jump, kind),
                targets: SquareSet::EMPTY,
                places: [0; 128],
                turns: Vec::new(),
            });
            lines.sequels.push(sequels);
        }
        for jump in jumps() {
            for kind in KINDS {
                let turns = lines.turns(jump, kind);
                let sequel = &mut lines.sequels[jump.number()][kind as usize];
                (0..)
                    .zip(&turns)
                    .skip(1)
                    .for_each(|(place, turn)| sequel.places[turn.next.victim.index()] = place);
                sequel.targets = turns[1..].iter().map(|turn| turn.next.victim).collect();
                sequel.turns = turns;
            }
        }
        lines
    }

    #[inline(always)]
    pub fn after(&self, jump: Jump, kind: Kind) -> &Sequel {
        &self.sequels[jump.number()][kind as usize]
    }

    /// The squares from which a piece could make `jump`, nearest first, each with the span from there to the victim.
    #[inline(always)]
    pub fn before(&self, jump: Jump, kind: Kind) -> impl Iterator<Item = (Square, Span)> {
        let behind = &self.after(jump.reversed(), kind).landings;
        let between = [Span::EMPTY].into_iter().chain(behind.iter().map(|&(_, span)| span));
        behind.iter().map(|&(start, _)| start).zip(between)
    }

    fn landings(&mut self, jump: Jump, kind: Kind) -> Vec<(Square, Span)> {
        let board = self.rules.board;
        let reach = if kind == Kind::King && self.rules.flying_kings { usize::MAX } else { 1 };
        let mut landings: Vec<(Square, Span)> = Vec::new();
        for &landing in board.ray_along(jump.victim, Heading::ALL[usize::from(jump.way)]).iter().take(reach) {
            let span = landings.last().map_or(Span::of(landing), |&(_, shorter)| {
                self.long_spans.push((shorter, landing));
                Span((board.squares() + self.long_spans.len()) as u16)
            });
            landings.push((landing, span));
        }
        landings
    }

    fn turns(&self, jump: Jump, kind: Kind) -> Vec<Turn> {
        let mut turns = vec![Turn { next: jump, crossed: self.rules.board.all(), spans: [Span::EMPTY; 2] }];
        let mut landed = SquareSet::EMPTY;
        for &(landing, to_landing) in &self.after(jump, kind).landings {
            // Going straight on is the same move from every landing square.
            let goes_straight = landed.is_empty();
            landed = landed.with(landing);
            for way in ones(ways(self.rules, kind).into()).map(|way| way as u8) {
                if way == jump.reversed().way || way == jump.way && !goes_straight {
                    continue;
                }
                let ray = &self.after(Jump { victim: landing, way }, kind).landings;
                let mut passed = landed;
                for (place, &(victim, _)) in ray.iter().enumerate() {
                    let next = Jump { victim, way };
                    let Some(&(behind, alone)) = self.after(next, kind).landings.first() else { break };
                    let to_behind = ray.get(place + 1).map_or(alone, |&(_, span)| span);
                    turns.push(Turn { next, crossed: passed.with(behind), spans: [to_landing, to_behind] });
                    passed = passed.with(victim);
                }
            }
        }
        turns
    }
}

impl Jump {
    #[inline(always)]
    fn number(self) -> usize {
        WAYS * self.victim.index() + usize::from(self.way)
    }

    #[inline(always)]
    fn reversed(self) -> Self {
        Self { way: Heading::ALL[usize::from(self.way)].opposite().number() as u8, ..self }
    }
}
