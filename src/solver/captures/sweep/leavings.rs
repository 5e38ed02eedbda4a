//! The results of what captures leave, turned so that a column has a bit for each rest.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hash, Hasher};

use super::captors::{Captors, GROUP, GROUP_WORDS, NO_LANE, Rests};
use crate::game::Square;
use crate::matrix::{Band, Simd, Words, prefetch};
use crate::probe::Premixed;
use crate::solver::captures::prey::{Prey, Source};
use crate::solver::values::Planes;

/// For 64 columns: the low and the high bit of the code of the result, for the side that has captured.
type Patch = [[Rests; 2]; 64];

/// The patches that are allocated together. They fill a huge page.
const SLAB_PATCHES: usize = 512;
const PATCH_WORDS: usize = size_of::<Patch>() / 8;
const NO_WORD: (u64, u32) = (u64::MAX, 0);

/// The way in which a capture ends, but for what the foe has left.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Finish {
    /// The place of the foe's army among the prey.
    pub remainder: u8,
    pub crowns: bool,
    pub landing: Square,
}

impl Finish {
    #[inline(always)]
    fn number(self) -> usize {
        (2 * usize::from(self.remainder) + usize::from(self.crowns)) * Square::COUNT + self.landing.index()
    }
}

/// A finish, and a word of the foe's lanes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Subject {
    finish: Finish,
    word: u64,
}

impl Hash for Subject {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let mixed = (self.word << 16 ^ self.finish.number() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        state.write_u64(mixed ^ mixed >> 32);
    }
}

/// The patches of one [`Captors`]. A subject has a *slot*: a patch for each group, one after the other.
#[derive(Default)]
struct Slots {
    /// Each slot's first patch, and the strip that read it last.
    taken: HashMap<Subject, (u32, u32), BuildHasherDefault<Premixed>>,
    free: Vec<u32>,
}

/// A column of the first patch of a slot.
#[derive(Clone, Copy)]
pub(super) struct Leaving(u32);

pub(super) struct Leavings<'a> {
    /// By remainder: without a new king, and with one.
    prey: &'a [[Option<Prey<Planes>>; 2]],
    captors: &'a [Captors<'a>],
    slabs: Vec<Words>,
    patches: usize,
    /// By captors.
    slots: Vec<Slots>,
    strip: u32,
    current: usize,
    /// By [`Finish::number`]: the word that was asked for last, and its slot.
    recent: Vec<(u64, u32)>,
    /// The slots that are still to be filled.
    new: Vec<(Subject, u32)>,
    /// The leaving of taking the last piece, in every group.
    pub last: Leaving,
}

impl<'a> Leavings<'a> {
    pub fn new(prey: &'a [[Option<Prey<Planes>>; 2]], captors: &'a [Captors<'a>], last_wins: bool) -> Self {
        let mut leavings = Self {
            prey,
            captors,
            slabs: Vec::new(),
            patches: 0,
            slots: captors.iter().map(|_| Slots::default()).collect(),
            strip: 0,
            current: 0,
            recent: vec![NO_WORD; 2 * prey.len() * Square::COUNT],
            new: Vec::new(),
            last: Leaving(0),
        };
        let groups = captors.iter().map(Captors::groups).max().unwrap_or(0);
        leavings.allocate(groups);
        for group in 0..groups {
            leavings.patch_mut(group)[0] = [Rests::FULL, if last_wins { Rests::FULL } else { Rests::ZERO }];
        }
        leavings
    }

    /// Turns to another strip of columns. It keeps only what the last one read: keeping more saves next to nothing.
    pub fn next_strip(&mut self) {
        for Slots { taken, free } in &mut self.slots {
            let unread = taken.extract_if(|_, &mut (_, strip)| strip != self.strip);
            free.extend(unread.map(|(_, (slot, _))| slot));
        }
        self.strip += 1;
    }

    /// Turns to the captors that have this number.
    pub fn turn_to(&mut self, captors: usize) {
        self.current = captors;
        self.recent.fill(NO_WORD);
    }

    /// Where the result will be, after [`Leavings::fill`], of a `finish` that leaves the foe's `lane`.
    #[inline(always)]
    pub fn ask_for(&mut self, finish: Finish, lane: u64) -> Leaving {
        let word = lane / 64;
        let slot = match self.recent[finish.number()] {
            (recent, slot) if recent == word => slot,
            _ => self.slot_of(Subject { finish, word }),
        };
        Leaving(64 * slot + (lane % 64) as u32)
    }

    fn slot_of(&mut self, subject: Subject) -> u32 {
        let slots = &mut self.slots[self.current];
        let slot = if let Some((slot, strip)) = slots.taken.get_mut(&subject) {
            *strip = self.strip;
            *slot
        } else {
            let slot = slots.free.pop().unwrap_or_else(|| self.allocate(self.captors[self.current].groups()));
            self.slots[self.current].taken.insert(subject, (slot, self.strip));
            self.new.push((subject, slot));
            slot
        };
        self.recent[subject.finish.number()] = (subject.word, slot);
        slot
    }

    fn allocate(&mut self, patches: usize) -> u32 {
        let first = self.patches;
        self.patches += patches;
        self.slabs
            .resize_with(self.patches.div_ceil(SLAB_PATCHES), || Words::stale(SLAB_PATCHES * PATCH_WORDS));
        first as u32
    }

    #[inline(always)]
    fn patch_mut(&mut self, patch: usize) -> &mut Patch {
        &mut bytemuck::cast_slice_mut(&mut self.slabs[patch / SLAB_PATCHES])[patch % SLAB_PATCHES]
    }

    /// The bits of the codes of `leaving` for the rests of `group`.
    #[inline(always)]
    pub fn codes(&self, Leaving(place): Leaving, group: usize) -> &[Rests; 2] {
        let place = place as usize + 64 * group;
        let slab = self.slabs[place / (64 * SLAB_PATCHES)].as_chunks::<{ 2 * GROUP_WORDS }>().0;
        bytemuck::cast_ref(&slab[place % (64 * SLAB_PATCHES)])
    }

    /// Reads all that has been asked for.
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S) {
        let mut new = std::mem::take(&mut self.new);
        new.sort_unstable();
        let all_prey = self.prey;
        let source = |Subject { finish, word }: Subject| {
            let prey = all_prey[usize::from(finish.remainder)][usize::from(finish.crowns)].as_ref();
            Source::new(prey.expect("the needs cover every capture"), 64 * word)
        };
        let reads_same_rows = |&(first, _): &(Subject, u32), &(second, _): &(Subject, u32)| {
            first.finish == second.finish && source(first).column_part == source(second).column_part
        };
        let captors = &self.captors[self.current];
        let mut rows = GroupRows { rows: [(0, 0); GROUP], tables: Vec::new() };
        for slots in new.chunk_by(reads_same_rows) {
            let (first, _) = slots[0];
            for group in 0..captors.groups() {
                rows.find(
                    captors.lanes_after(first.finish.landing, first.finish.crowns, group),
                    source(first),
                );
                for &(subject, slot) in slots {
                    let word = source(subject).word;
                    let patch = self.patch_mut(slot as usize + group);
                    rows.read(word, patch);
                    simd.transpose_band(bytemuck::cast_mut::<_, Band>(patch));
                }
            }
        }
        new.clear();
        self.new = new;
    }
}

/// The rows that the rests of a group lead to with one finish.
struct GroupRows<'a> {
    /// Each rest that leads anywhere, and the first word of its row.
    rows: [(u8, usize); GROUP],
    /// The sections that those lie in, each with the first of the `rows` that it has no more.
    tables: Vec<(&'a Planes, usize)>,
}

impl<'a> GroupRows<'a> {
    /// Finds these `lanes` of `source`, and asks for its first word in each.
    #[inline(always)]
    fn find(&mut self, mut lanes: &[u64], mut source: Source<'a, Planes>) {
        let all = lanes.len();
        let mut count = 0;
        self.tables.clear();
        while let Some(skipped) = lanes.iter().position(|&lane| lane != NO_LANE) {
            lanes = &lanes[skipped..];
            let (table, _) = source.row(lanes[0]);
            let [lost, not_won] = [&table.lost, &table.not_won].map(|plane| &plane.words()[source.word..]);
            let width = table.lost.width();
            while let [lane, later @ ..] = lanes {
                if let Some(row) = source.row_nearby(*lane) {
                    prefetch(lost, row * width, 1);
                    prefetch(not_won, row * width, 1);
                    self.rows[count % GROUP] = ((all - lanes.len()) as u8, row * width);
                    count += 1;
                } else if *lane != NO_LANE {
                    break;
                }
                lanes = later;
            }
            self.tables.push((table, count));
        }
    }

    /// Puts one `word` of each row into its place in `patch`. Other places may hold anything, since no route gets
    /// there.
    #[inline(always)]
    fn read(&self, word: usize, patch: &mut Patch) {
        let mut first = 0;
        for &(table, end) in &self.tables {
            let lost = &table.lost.words()[word..];
            let not_won = &table.not_won.words()[word..][..lost.len()];
            for &(rest, at) in &self.rows[first..end] {
                let [low, high] = &mut patch[usize::from(rest % 64)];
                low.0[usize::from(rest / 64)] = lost[at] | !not_won[at];
                high.0[usize::from(rest / 64)] = not_won[at];
            }
            first = end;
        }
    }
}
