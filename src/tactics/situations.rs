//! What the rules alone say of a strip of one row: which cells have no capture, and the situation of each.

use super::lanes::{Lanes, Plane, STRIP_WORDS, Strip, each_word, is_empty, piece};
use super::shots;
use crate::game::{Direction, Heading, Kind, Rules, Square, SquareSet};
use crate::matrix::Cpu;

/// The bits in the number of a situation.
const SITUATION_BITS: usize = 7;
/// The situations below this have no threat.
pub(crate) const FIRST_THREAT: u8 = 4;
/// The bit of a situation that says that there is more than one threat.
pub(crate) const SEVERAL_THREATS: u8 = 64;

/// The cells of a strip.
#[derive(Debug)]
pub(crate) struct Tactics {
    has_shots: bool,
    /// The wanted positions in which the mover has no capture.
    pub quiet: Plane,
    /// By each eight cells of a word, and by word: a byte for each, from the lowest.
    situations: [Plane; 8],
}

impl Tactics {
    #[inline(always)]
    pub fn new(has_shots: bool) -> Self {
        Self { has_shots, quiet: Plane::default(), situations: Default::default() }
    }

    /// Works out the `wanted` cells of the mover's `pieces` against a strip of `foe`.
    #[inline]
    pub fn survey(&mut self, cpu: Cpu, pieces: &[u8], foe: &Lanes, strip: usize, wanted: &Plane) {
        let quiet = cpu.run_widest(
            #[inline(always)]
            || Row::new(pieces, foe, strip).quiet(),
        );
        self.survey_quiet(cpu, pieces, foe, strip, &each_word(|at| quiet[at] & wanted[at]));
    }

    /// As [`Tactics::survey`], of cells that are known to be `quiet`.
    #[inline]
    pub fn survey_quiet(&mut self, cpu: Cpu, pieces: &[u8], foe: &Lanes, strip: usize, quiet: &Plane) {
        self.quiet = *quiet;
        if is_empty(quiet) {
            return;
        }
        let mut planes = [Plane::default(); 8];
        cpu.run_widest(
            #[inline(always)]
            || {
                if self.has_shots {
                    let bits = shots::situations(cpu, foe.variant, pieces, &foe.strips()[strip], quiet);
                    planes[..shots::SITUATION_BITS].copy_from_slice(&bits);
                } else {
                    let bits = Row::new(pieces, foe, strip).situations();
                    planes[..SITUATION_BITS].copy_from_slice(&bits);
                }
            },
        );
        // For AVX-512 the compiler makes this five times as slow.
        cpu.run(
            #[inline(always)]
            || self.situations = as_bytes(planes),
        );
    }

    /// The situation of each cell of `word`, as [`shots::situations`] numbers them, or else by threats. If the foe
    /// could capture, were it to move, that is `4 * (i + 1) + d` for the first of the mover's pieces `i` and then the
    /// first direction `d` from which it can be jumped. If there are others, [`SEVERAL_THREATS`] is added. Without a
    /// threat it is the parity of the sum of all pieces' rows.
    #[inline(always)]
    pub fn situations(&self, word: usize) -> [u8; 64] {
        bytemuck::cast(self.situations.each_ref().map(|eights| eights[word].to_le_bytes()))
    }

    /// One of [`Tactics::situations`].
    #[cfg(feature = "build")]
    #[inline(always)]
    pub fn situation(&self, word: usize, bit: usize) -> u8 {
        (self.situations[bit / 8 % 8][word] >> (bit % 8 * 8)) as u8
    }
}

/// Turns `planes` that have one bit of each cell's number into planes that have the whole numbers of eight cells.
#[inline(always)]
fn as_bytes(mut planes: [Plane; 8]) -> [Plane; 8] {
    // The first three give each cell a byte, and the others put the bytes in order.
    swap_bits::<1, 1>(&mut planes);
    swap_bits::<2, 2>(&mut planes);
    swap_bits::<4, 4>(&mut planes);
    swap_bits::<1, 8>(&mut planes);
    swap_bits::<2, 16>(&mut planes);
    swap_bits::<4, 32>(&mut planes);
    planes
}

/// Exchanges the bit `PLANE` of the number of a plane with the bit `PLACE` of the place in a word.
#[inline(always)]
fn swap_bits<const PLANE: usize, const PLACE: u32>(planes: &mut [Plane; 8]) {
    let low_places = u64::MAX / ((1 << PLACE) + 1);
    for pair in 0..4 {
        let lower = pair / PLANE * 2 * PLANE + pair % PLANE;
        let [low, high] = [planes[lower], planes[lower + PLANE]];
        let changes = each_word(|at| (low[at] >> PLACE ^ high[at]) & low_places);
        planes[lower] = each_word(|at| low[at] ^ changes[at] << PLACE);
        planes[lower + PLANE] = each_word(|at| high[at] ^ changes[at]);
    }
}

/// The mover's pieces against a strip.
struct Row<'a> {
    rules: &'static Rules,
    pieces: &'a [u8],
    own: SquareSet,
    strip: &'a Strip,
    foe_flies: bool,
}

impl<'a> Row<'a> {
    #[inline(always)]
    fn new(pieces: &'a [u8], foe: &'a Lanes, strip: usize) -> Self {
        let rules = foe.variant.rules();
        let mut own = SquareSet::EMPTY;
        for &number in pieces {
            own = own.with(piece(rules.board, number).1);
            // Or else the compiler vectorises across pieces, which are too few.
            std::hint::black_box(());
        }
        let foe_flies = rules.flying_kings && foe.army.kings > 0;
        Self { rules, pieces, own, strip: &foe.strips()[strip], foe_flies }
    }

    #[inline(always)]
    fn foes(&self, square: Square) -> &Plane {
        &self.strip.squares[square.index()].any
    }

    #[inline(always)]
    fn kings(&self, square: Square) -> &Plane {
        &self.strip.squares[square.index()].kings
    }

    #[inline(always)]
    fn quiet(&self) -> Plane {
        let mut quiet = self.strip.used;
        for &number in self.pieces {
            let (kind, from) = piece(self.rules.board, number);
            quiet = each_word(|at| quiet[at] & !self.foes(from)[at]);
            let goes_back = kind == Kind::King || self.rules.men_capture_backwards;
            let ways = if goes_back { self.rules.board.headings() } else { Heading::UP };
            let immune = u64::from(kind == Kind::Man && !self.rules.men_capture_kings).wrapping_neg();
            for &way in ways {
                let mut open = [!0; STRIP_WORDS];
                for jump in self.rules.board.ray_along(from, way).windows(2) {
                    if self.own.contains(jump[0]) || self.own.contains(jump[1]) {
                        break;
                    }
                    let victims = self.foes(jump[0]);
                    let kings = self.kings(jump[0]);
                    let behind = self.foes(jump[1]);
                    quiet = each_word(|at| {
                        quiet[at] & !(open[at] & victims[at] & !(kings[at] & immune) & !behind[at])
                    });
                    if kind == Kind::Man || !self.rules.flying_kings {
                        break;
                    }
                    open = each_word(|at| open[at] & !victims[at]);
                }
            }
        }
        quiet
    }

    /// The columns in which a foe that lies in the direction `way` could jump the mover's piece on `victim`.
    #[inline(always)]
    fn threats(&self, kind: Kind, victim: Square, way: Direction) -> Plane {
        let rules = self.rules;
        let board = self.rules.board;
        let ([next, further @ ..], [landing, ..]) =
            (board.ray(victim, way), board.ray(victim, way.opposite()))
        else {
            return Plane::default();
        };
        if self.own.contains(*landing) || self.own.contains(*next) {
            return Plane::default();
        }
        let men_can = (rules.men_capture_backwards || matches!(way, Direction::UpLeft | Direction::UpRight))
            && (rules.men_capture_kings || kind == Kind::Man);
        let mut attackers = *if men_can { self.foes(*next) } else { self.kings(*next) };
        if self.foe_flies {
            let mut blocked = *self.foes(*next);
            for &square in further {
                if self.own.contains(square) {
                    break;
                }
                attackers = each_word(|at| attackers[at] | self.kings(square)[at] & !blocked[at]);
                blocked = each_word(|at| blocked[at] | self.foes(square)[at]);
            }
        }
        each_word(|at| attackers[at] & !self.foes(*landing)[at])
    }

    /// Adds the threats to a piece from one `way` to the `bits` of the situations, and takes them from the `calm` cells.
    #[inline(always)]
    fn add_threats(
        &self,
        (kind, victim): (Kind, Square),
        way: Direction,
        bits: &mut [Plane; SITUATION_BITS],
        calm: &mut Plane,
    ) {
        let threats = self.threats(kind, victim, way);
        for (bit, plane) in bits[..2].iter_mut().enumerate() {
            let chosen = (way as u64 >> bit & 1).wrapping_neg();
            *plane = each_word(|at| plane[at] | threats[at] & calm[at] & chosen);
        }
        bits[6] = each_word(|at| bits[6][at] | threats[at] & !calm[at]);
        *calm = each_word(|at| calm[at] & !threats[at]);
    }

    #[inline(always)]
    fn situations(&self) -> [Plane; SITUATION_BITS] {
        let mut bits = [Plane::default(); SITUATION_BITS];
        let mut calm = [!0; STRIP_WORDS];
        let mut rows = 0;
        for (place, &number) in self.pieces.iter().enumerate() {
            let (kind, victim) = piece(self.rules.board, number);
            let calm_before = calm;
            rows += self.rules.board.row(victim) as u64;
            // Written out, since the compiler would keep a loop, and look up each direction's rays in it.
            self.add_threats((kind, victim), Direction::ALL[0], &mut bits, &mut calm);
            self.add_threats((kind, victim), Direction::ALL[1], &mut bits, &mut calm);
            self.add_threats((kind, victim), Direction::ALL[2], &mut bits, &mut calm);
            self.add_threats((kind, victim), Direction::ALL[3], &mut bits, &mut calm);
            for (bit, plane) in bits[2..6].iter_mut().enumerate() {
                let chosen = ((place as u64 + 1) >> bit & 1).wrapping_neg();
                *plane = each_word(|at| plane[at] | (calm_before[at] ^ calm[at]) & chosen);
            }
        }
        bits[0] = each_word(|at| bits[0][at] | calm[at] & (self.strip.odd[at] ^ (rows % 2).wrapping_neg()));
        bits
    }
}
