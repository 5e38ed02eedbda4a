//! The placements of one part of an army, in the forms that prediction reads.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use crate::game::{Board, Kind, Square, Variant};
use crate::index::{Army, Cut, Cutter, MAX_PIECES, Section};

/// The words of a row that the rules are applied to at once.
pub(crate) const STRIP_WORDS: usize = 8;
/// Every piece of a lane that is padding.
const NO_PIECE: u8 = u8::MAX;

pub(crate) type Plane = [u64; STRIP_WORDS];

#[inline(always)]
pub(crate) fn each_word(mut word: impl FnMut(usize) -> u64) -> Plane {
    let mut plane = [0; STRIP_WORDS];
    for (at, out) in plane.iter_mut().enumerate() {
        *out = word(at);
    }
    plane
}

#[inline(always)]
pub(crate) fn is_empty(plane: &Plane) -> bool {
    plane.iter().fold(0, |any, word| any | word) == 0
}

/// A piece as one number: its square as its owner sees the board, plus the number of squares for a man.
pub(crate) fn piece(board: &Board, number: u8) -> (Kind, Square) {
    match usize::from(number).checked_sub(board.squares()) {
        Some(index) => (Kind::Man, Square::from_index(index)),
        None => (Kind::King, Square::from_index(number.into())),
    }
}

/// The lanes of a strip that have a piece on one square.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Occupants {
    pub any: Plane,
    pub kings: Plane,
}

/// [`STRIP_WORDS`] words of lanes, as columns.
#[derive(Debug)]
pub(crate) struct Strip {
    /// The lanes that are not padding.
    pub used: Plane,
    /// The lanes whose pieces' rows add up to an odd number.
    pub odd: Plane,
    /// By square, as the opponent sees it.
    pub squares: Box<[Occupants]>,
}

#[derive(Debug)]
pub(crate) struct Lanes {
    pub variant: Variant,
    pub army: Army,
    pub first_lane: u64,
    count: usize,
    /// The [`piece`]s of each lane, ascending, and then [`MAX_PIECES`] more, so that so many can be read from any lane.
    pieces: Vec<u8>,
    strips: OnceLock<Vec<Strip>>,
}

impl Lanes {
    /// The lanes of `part`. Sections that are open at the same time share them.
    pub fn of(variant: Variant, cut: Cut, part: u64) -> Arc<Self> {
        type Key = (u8, Army, [u64; 2]);
        static LISTED: Mutex<BTreeMap<Key, Weak<Lanes>>> = Mutex::new(BTreeMap::new());
        let listed = || LISTED.lock().unwrap_or_else(PoisonError::into_inner);
        let segments = cut.segments(part);
        let key = (variant.rules().game_type, cut.index.army(), [segments.start, segments.end]);
        let known = listed().get(&key).and_then(Weak::upgrade);
        known.unwrap_or_else(|| {
            let lanes = Arc::new(Self::new(variant, cut, segments));
            listed().insert(key, Arc::downgrade(&lanes));
            lanes
        })
    }

    fn new(variant: Variant, cut: Cut, segments: Range<u64>) -> Self {
        let army = cut.index.army();
        let squares = variant.board().squares();
        let lanes = cut.index.lanes_of(&segments);
        let count = (lanes.end - lanes.start) as usize;
        let mut pieces = Vec::with_capacity(count * army.pieces() + MAX_PIECES);
        for placement in segments.flat_map(|segment| cut.index.placements(&(segment..segment + 1))) {
            let end = pieces.len() + army.pieces();
            pieces.extend(placement.kings.iter().map(|square| square.index() as u8));
            pieces.extend(placement.men.iter().map(|square| (squares + square.index()) as u8));
            pieces.resize(end, NO_PIECE);
        }
        pieces.extend([NO_PIECE; MAX_PIECES]);
        Self { variant, army, first_lane: lanes.start, count, pieces, strips: OnceLock::new() }
    }

    /// The number of lanes, padding included.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn list_bytes(&self) -> usize {
        self.pieces.len()
    }

    /// The memory that [`Lanes::strips`] adds.
    pub fn strip_bytes(&self) -> usize {
        let strip = size_of::<Strip>() + self.variant.board().squares() * size_of::<Occupants>();
        self.count().div_ceil(64 * STRIP_WORDS) * strip
    }

    /// The pieces of each lane in turn.
    #[inline(always)]
    pub(crate) fn all_pieces(&self) -> &[u8] {
        &self.pieces
    }

    /// The pieces of `lane`, unless it is padding.
    #[inline(always)]
    pub fn pieces(&self, lane: usize) -> Option<&[u8]> {
        Some(&self.pieces[lane * self.army.pieces()..][..self.army.pieces()]).filter(|all| all[0] != NO_PIECE)
    }

    #[inline]
    pub(crate) fn strips(&self) -> &[Strip] {
        let strip = |first: usize| {
            let board = self.variant.board();
            let squares = vec![Occupants::default(); board.squares()].into();
            let mut strip = Strip { used: Plane::default(), odd: Plane::default(), squares };
            for lane in first..self.count().min(first + 64 * STRIP_WORDS) {
                let word = lane / 64 % STRIP_WORDS;
                let bit = 1 << (lane % 64);
                for &number in self.pieces(lane).unwrap_or_default() {
                    let (kind, square) = piece(board, number);
                    let occupants = &mut strip.squares[board.turn_square(square).index()];
                    occupants.any[word] |= bit;
                    occupants.kings[word] |= bit * u64::from(kind == Kind::King);
                    strip.odd[word] ^= bit * (board.row(square) as u64 % 2);
                    strip.used[word] |= bit;
                }
            }
            strip
        };
        self.strips.get_or_init(|| (0..self.count()).step_by(64 * STRIP_WORDS).map(strip).collect())
    }
}

/// The mover's lanes of `section`, and the foe's.
pub(crate) fn both_lanes(cutter: Cutter, section: Section) -> [Arc<Lanes>; 2] {
    let [mover, foe] = cutter.cuts(section.slice);
    [Lanes::of(cutter.variant, mover, section.mover_part), Lanes::of(cutter.variant, foe, section.foe_part)]
}
