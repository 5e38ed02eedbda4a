//! Finding the exceptions of a plane, in up to eight patches at a time.

use std::hint::select_unpredictable;

use bytemuck::Zeroable;

use super::SPAN_CELLS;
use super::exception::{Exception, ExceptionMaker};
use super::patches::{Patches, needed};
use crate::codec::patches::PATCH_CELLS;
use crate::matrix::Simd;

pub(super) const PATCH_SPANS: usize = (PATCH_CELLS / SPAN_CELLS) as usize;
const MOST_SPANS: usize = 8 * PATCH_SPANS;
/// Spans are tested this many at a time, for a bit each of a word.
const BATCH: usize = 64;

/// A bit for each span of a batch.
#[derive(Clone, Copy, Zeroable)]
struct Batch {
    /// Whether some cell must be 0, and whether some must be 1.
    needs: [u64; 2],
    /// The same of its first needed cell.
    opens_with: [u64; 2],
    /// What the first needed cell after the batch must be.
    next_bit: bool,
}

/// Scratch for [`Lister::list`].
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Workspace {
    /// For each span, the cells that must be 0 and those that must be 1. They are little-endian.
    cells: [[u16; MOST_SPANS]; 2],
    batches: [Batch; MOST_SPANS / BATCH],
    /// For each exception: its span, whether it switches, and its needed cells that differ and that agree.
    spans: [u16; MOST_SPANS],
    switches: [bool; MOST_SPANS],
    differing: [u16; MOST_SPANS],
    agreeing: [u16; MOST_SPANS],
}

/// Follows one plane through a stretch.
pub(super) struct Lister {
    plane: usize,
    pub background: bool,
    maker: ExceptionMaker,
}

impl Lister {
    pub fn new(plane: usize) -> Self {
        Self { plane, background: false, maker: ExceptionMaker::new(0) }
    }

    /// Adds the exceptions of the first `count` of `patches`, which are lined up and start at the span `first`.
    #[inline(always)]
    pub fn list<S: Simd>(
        &mut self,
        simd: S,
        patches: &Patches,
        count: usize,
        first: u32,
        workspace: &mut Workspace,
        exceptions: &mut Vec<Exception>,
    ) {
        let batches = count * PATCH_SPANS / BATCH;
        workspace.load(patches, self.plane);
        workspace.summarise(simd, batches, self.background);
        let found = workspace.pick(batches, &mut self.background);
        workspace.fill(found);
        let listed = exceptions.len();
        exceptions.resize(listed + found, Exception::default());
        let mut maker = self.maker;
        for (exception, number) in exceptions[listed..].iter_mut().zip(0..MOST_SPANS) {
            let patterns = [workspace.differing[number], workspace.agreeing[number]];
            *exception =
                maker.next(first + u32::from(workspace.spans[number]), workspace.switches[number], patterns);
        }
        self.maker = maker;
    }
}

impl Workspace {
    #[inline(always)]
    fn load(&mut self, patches: &Patches, plane: usize) {
        let [zeros, ones] = &mut self.cells;
        let out = bytemuck::cast_slice_mut::<_, u64>(zeros)
            .iter_mut()
            .zip(bytemuck::cast_slice_mut::<_, u64>(ones));
        for ((zeros, ones), words) in out.zip(patches.words()) {
            let needed = needed(plane, words);
            *zeros = needed[0].to_le();
            *ones = needed[1].to_le();
        }
    }

    /// After the last batch, the `background` is guessed to be as before the first.
    #[inline(always)]
    fn summarise<S: Simd>(&mut self, simd: S, batches: usize, background: bool) {
        let [zeros, ones] = self.cells.each_ref().map(|cells| cells.as_chunks::<BATCH>().0);
        let mut next_bit = background;
        for ((batch, zeros), ones) in self.batches[..batches].iter_mut().zip(zeros).zip(ones).rev() {
            let mut first_ones = [0; BATCH];
            for (first_one, (zeros, ones)) in first_ones.iter_mut().zip(zeros.iter().zip(ones)) {
                *first_one = u16::from_le(*ones) & u16::from_le(zeros | ones).wrapping_neg();
            }
            let needs = [!simd.equal(zeros, 0), !simd.equal(ones, 0)];
            let opens_with_one = !simd.equal(&first_ones, 0);
            let opens_with = [(needs[0] | needs[1]) ^ opens_with_one, opens_with_one];
            *batch = Batch { needs, opens_with, next_bit };
            next_bit = batch.first_bit(!0);
        }
    }

    /// Lists the spans that differ from the `background`, and counts them. After each, the background is what the next
    /// needed cell has, so that a change there needs no exception of its own.
    #[inline(always)]
    fn pick(&mut self, batches: usize, background: &mut bool) -> usize {
        let mut bit = *background;
        let mut count = 0;
        for (number, batch) in self.batches[..batches].iter().enumerate() {
            let mut differing = select_unpredictable(bit, batch.needs[0], batch.needs[1]);
            while differing != 0 {
                let span = (BATCH * number + differing.trailing_zeros() as usize) % MOST_SPANS;
                let later = !(differing ^ (differing - 1));
                let next_bit = batch.first_bit(later);
                let at = count % MOST_SPANS;
                self.spans[at] = span as u16;
                self.switches[at] = next_bit != bit;
                self.differing[at] = u16::from_le(self.cells[usize::from(!bit)][span]);
                self.agreeing[at] = u16::from_le(self.cells[usize::from(bit)][span]);
                count += 1;
                bit = next_bit;
                differing = later & select_unpredictable(bit, batch.needs[0], batch.needs[1]);
            }
        }
        *background = bit;
        count
    }

    /// Replaces the needed cells of the first `count` exceptions by their [`patterns`].
    #[inline(always)]
    fn fill(&mut self, count: usize) {
        let count = count.next_multiple_of(BATCH / 2).min(MOST_SPANS);
        let cells = self.differing[..count].iter_mut().zip(&mut self.agreeing);
        for ((differing, agreeing), &switches) in cells.zip(&self.switches) {
            [*differing, *agreeing] = patterns(*differing, *agreeing, switches);
        }
    }
}

impl Batch {
    /// What the first needed cell must be, `among` its spans or else after them all.
    #[inline(always)]
    fn first_bit(&self, among: u64) -> bool {
        let zero_at = (self.opens_with[0] & among).trailing_zeros();
        let one_at = (self.opens_with[1] & among).trailing_zeros();
        one_at < zero_at + u32::from(self.next_bit)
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
