//! Finding the exceptions of a plane, in up to eight patches at a time.

use bytemuck::Zeroable;

use super::chain::Chain;
use super::exception::{AT_ONCE, Exception, ExceptionMaker, Found};
use super::patches::Patches;
use super::{LOSSES, SPAN_CELLS, WINS};
use crate::codec::patches::PATCH_CELLS;
use crate::matrix::Simd;

pub(super) const PATCH_SPANS: usize = (PATCH_CELLS / SPAN_CELLS) as usize;
const MOST_SPANS: usize = 8 * PATCH_SPANS;
/// Spans are tested this many at a time, for a bit each of a word.
const BATCH: usize = 64;

/// Beside the span of an exception: that the background is 1 there.
const ON_ONES: u16 = 1 << 15;
const _: () = assert!(MOST_SPANS <= ON_ONES as usize);

/// Something for each span, with room to write a whole batch after the last.
type BySpan = [u16; MOST_SPANS + BATCH];

/// Scratch for [`Lister::list`].
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Workspace {
    /// For each exception: its span and background, and the cells that must be 0 and those that must be 1.
    spans: BySpan,
    cells: [BySpan; 2],
    found: Found<MOST_SPANS>,
}

/// Follows one plane through a stretch.
pub(super) struct Lister {
    plane: usize,
    pub background: bool,
    maker: ExceptionMaker,
}

impl Lister {
    pub fn new(plane: usize) -> Self {
        Self { plane, background: false, maker: ExceptionMaker::default() }
    }

    /// Adds the exceptions of the first `count` of `patches`, which are lined up and start at the span `first`.
    #[inline(always)]
    pub fn list<S: Simd>(
        &mut self,
        simd: S,
        (patches, count): (&Patches, usize),
        first: u32,
        workspace: &mut Workspace,
        exceptions: &mut Vec<Exception>,
    ) {
        let found = match self.plane {
            WINS => workspace.pick::<S, WINS>(simd, patches, count, &mut self.background),
            _ => workspace.pick::<S, LOSSES>(simd, patches, count, &mut self.background),
        };
        workspace.fill(found);
        self.maker.add(first, &mut workspace.found, found, exceptions);
    }
}

impl Workspace {
    /// Lists the spans that differ from the `background`, and counts them. After each, the background is what the next
    /// needed cell has, so that a change there needs no exception of its own. If there is none, it is as it was at first.
    #[inline(always)]
    fn pick<S: Simd, const PLANE: usize>(
        &mut self,
        simd: S,
        patches: &Patches,
        count: usize,
        background: &mut bool,
    ) -> usize {
        let mut chain = Chain::new(*background);
        let mut found = 0;
        for batch in 0..count * PATCH_SPANS / BATCH {
            let [zeros, ones] = &patches.needed_in_batch::<PLANE>(batch);
            let mut first_ones = [0; BATCH];
            for (first_one, (zeros, ones)) in first_ones.iter_mut().zip(zeros.iter().zip(ones)) {
                *first_one = ones & (zeros | ones).wrapping_neg();
            }
            let needs = [!simd.equal(zeros, 0), !simd.equal(ones, 0)];
            let (exceptions, on_ones) = chain.follow(needs, !simd.equal(&first_ones, 0));
            let mut spans = [0; BATCH];
            simd.assign(&mut spans, on_ones, ON_ONES);
            for (span, number) in spans.iter_mut().zip(0..BATCH as u16) {
                *span |= (BATCH * batch) as u16 + number;
            }
            let [of_zeros, of_ones] = &mut self.cells;
            let outputs = [&mut self.spans, of_zeros, of_ones]
                .map(|lanes| lanes[found..].first_chunk_mut().expect("there is room"));
            simd.compress([&spans, zeros, ones], exceptions, outputs);
            found += exceptions.count_ones() as usize;
        }
        *background = chain.background().unwrap_or(*background);
        self.spans[found] = if *background { ON_ONES } else { 0 };
        found
    }

    /// Fills in what is `found` for the first `count` exceptions.
    #[inline(always)]
    fn fill(&mut self, count: usize) {
        for at in 0..count.next_multiple_of(AT_ONCE).min(MOST_SPANS) {
            let [zeros, ones] = [self.cells[0][at], self.cells[1][at]];
            let [differing, agreeing] = if self.spans[at] >= ON_ONES { [zeros, ones] } else { [ones, zeros] };
            let switches = (self.spans[at] ^ self.spans[at + 1]) >= ON_ONES;
            self.found.spans[at] = self.spans[at] % ON_ONES;
            self.found.switches[at] = switches.into();
            [self.found.patterns[0][at], self.found.patterns[1][at]] =
                patterns(differing, agreeing, switches);
        }
    }
}

/// The two patterns worth trying. Free cells between equal neighbours are like those, and all the others are 0 in the
/// first and 1 in the second. Trying more saves under 0.3%.
#[inline(always)]
fn patterns(differing: u16, agreeing: u16, switches: bool) -> [u16; 2] {
    let free = !(differing | agreeing);
    let like_previous = differing | free & !free.wrapping_add(differing << 1);
    let mut like_next = differing | free & u16::from(switches) << 15;
    let mut passable = free;
    for shift in [1, 2, 4, 8] {
        like_next |= like_next >> shift & passable;
        passable &= passable >> shift;
    }
    [like_previous & like_next, like_previous | like_next]
}
