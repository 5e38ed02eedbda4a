//! Tables of the effect of the symbols that lie whole in the next bits, so that a scan passes a run or two at a step.

use std::sync::LazyLock;

use super::code::{self, CONTEXTS, Code, LONGEST_CODE, Symbol};

/// The bits that one step looks at. With more, the table would not stay in the processor's first cache.
const WINDOW_BITS: u32 = LONGEST_CODE;
const WINDOW: usize = (1 << WINDOW_BITS) - 1;
/// One load of 8 bytes has bits for this many steps.
pub(super) const STEPS_A_LOAD: u32 = 56 / WINDOW_BITS;

/// The codes of two results: the current one's in the low two bits, and the other's in the next two.
///
/// The third result's code is their XOR. So whatever symbols make of the two is again two of the numbers 1 to 3: 1
/// for the current result, 2 for the other and 3 for the third.
type Results = u8;
const UNCHANGED: Results = 1 | 2 << 2;
/// All that [`UNCHANGED`] can become.
const CHANGES: [Results; 6] = [UNCHANGED, 1 | 3 << 2, 2 | 1 << 2, 2 | 3 << 2, 3 | 1 << 2, 3 | 2 << 2];

/// `results`, after one of the [`CHANGES`].
const fn changed(results: Results, change: Results) -> Results {
    let current = results & 3;
    let other = results >> 2;
    let choices = [0, current, other, current ^ other];
    choices[change as usize & 3] | choices[change as usize >> 2] << 2
}

/// [`changed`], by 64 times the place of the change plus the results. It has room for any byte as results, so that an
/// index needs no check.
static CHANGED: [Results; 512] = {
    let mut table = [0; 512];
    let mut at = 0;
    while at < 64 * CHANGES.len() {
        table[at] = changed(at as u8 % 16, CHANGES[at / 64]);
        at += 1;
    }
    table
};

/// By the next [`LONGEST_CODE`] bits: the symbol that they start with.
type Symbols = Vec<(Symbol, Code)>;

fn symbols(context: usize) -> Symbols {
    let mut symbols = vec![(Symbol::Rest, Code::default()); 1 << LONGEST_CODE];
    for (number, code) in code::codes(context).into_iter().enumerate() {
        for entry in symbols[code.bits.into()..].iter_mut().step_by(1 << code.length) {
            *entry = (Symbol::numbered(number), code);
        }
    }
    symbols
}

/// The effect of some symbols. From the lowest bit: 6 for their bits, 3 for their place in [`CHANGES`], 4 for the next
/// context, and the rest for their cells. Each field lies where a scan needs it, with no shift.
#[derive(Clone, Copy)]
pub(super) struct Step(i32);

impl Step {
    /// Its cells are negative, and so count as more than any block has.
    const REST: Self = Self(-1 << Self::CELLS_AT);
    const CELLS_AT: u32 = WINDOW_BITS + 4;
    const MOST_CELLS: u64 = i32::MAX as u64 >> Self::CELLS_AT;

    /// The first `most_symbols` symbols of `window`, or as many as it holds whole.
    fn new(symbols: &[Symbols], mut context: usize, window: usize, most_symbols: usize) -> Self {
        let mut used = 0;
        let mut cells = 0;
        let mut change = UNCHANGED;
        for _ in 0..most_symbols {
            let (symbol, code) = symbols[context][(window >> used) % (1 << LONGEST_CODE)];
            let (more_cells, effect) = match symbol {
                Symbol::End(cells) => (cells, 2 | 1 << 2),
                Symbol::Skip(cells) => (cells, UNCHANGED),
                Symbol::Third => (0, 1 | 3 << 2),
                Symbol::Rest => break,
            };
            if used + u32::from(code.length) > WINDOW_BITS || cells + more_cells > Self::MOST_CELLS {
                break;
            }
            cells += more_cells;
            change = changed(change, effect);
            used += u32::from(code.length);
            context = code.next_context.into();
        }
        if used == 0 {
            return Self::REST;
        }
        let change = CHANGES.iter().position(|&listed| listed == change).expect("all changes are listed");
        Self((used as usize | change << 6 | context << WINDOW_BITS) as i32 | (cells as i32) << Self::CELLS_AT)
    }

    #[inline(always)]
    pub fn cells(self) -> u32 {
        (self.0 >> Self::CELLS_AT) as u32
    }
}

/// By context and then by window. It has room for any 4-bit context, so that an index needs no check.
pub(super) type Steps = [Step; 16 << WINDOW_BITS];

/// The steps of as many symbols as fit, and those of one symbol.
pub(super) static STEPS: LazyLock<[Box<Steps>; 2]> = LazyLock::new(|| {
    let symbols: Vec<Symbols> = (0..CONTEXTS).map(symbols).collect();
    [usize::MAX, 1].map(|most_symbols| {
        let mut steps = Box::new([Step::REST; 16 << WINDOW_BITS]);
        for (at, step) in steps[..CONTEXTS << WINDOW_BITS].iter_mut().enumerate() {
            *step = Step::new(&symbols, at >> WINDOW_BITS, at & WINDOW, most_symbols);
        }
        steps
    })
});

/// How far a scan has got.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    /// The next bits, and the place in the block at which they were loaded.
    bits: u64,
    loaded_at: usize,
    /// The sum of the steps since then, whose lowest 6 bits are the bits that they took.
    taken: i32,
    /// Where the steps of its context start in a table.
    context: usize,
    results: usize,
}

impl Cursor {
    /// `state` is 16 times the context, plus the codes of the two results as a block starts with them.
    #[inline(always)]
    pub fn new(bit: usize, state: u8) -> Self {
        let context = usize::from(state / 16) << WINDOW_BITS;
        Self { bits: 0, loaded_at: bit, taken: 0, context, results: usize::from(state % 16) }
    }

    #[inline(always)]
    pub fn bit(&self) -> usize {
        self.loaded_at + self.taken as usize % 64
    }

    #[inline(always)]
    pub fn state(&self) -> u8 {
        (self.context >> WINDOW_BITS << 4 | self.results) as u8
    }

    /// The code of the current result.
    #[inline(always)]
    pub fn code(&self) -> u8 {
        self.results as u8 & 3
    }

    /// Gets the bits for [`STEPS_A_LOAD`] steps from a block's `bytes`.
    #[inline(always)]
    pub fn load(&mut self, bytes: &[u8]) {
        self.loaded_at = self.bit();
        self.taken = 0;
        let eight = bytes[self.loaded_at / 8..].first_chunk().expect("the ones end a scan");
        self.bits = u64::from_le_bytes(*eight) >> (self.loaded_at % 8);
    }

    #[inline(always)]
    pub fn next(&self, steps: &Steps) -> Step {
        steps[self.context | self.bits as usize & WINDOW]
    }

    #[inline(always)]
    pub fn take(&mut self, Step(step): Step) {
        self.bits = self.bits.wrapping_shr(step as u32);
        self.taken = self.taken.wrapping_add(step);
        self.context = step as usize & 15 << WINDOW_BITS;
        self.results = CHANGED[step as usize & 7 << 6 | self.results].into();
    }
}
