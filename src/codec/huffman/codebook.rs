//! The codes of whole runs, looked up so that writing one takes no branch.

use std::array::from_fn;
use std::sync::LazyLock;

use bytemuck::Zeroable;

use super::code::{self, CONTEXTS, Code, SHORT_RUN, SKIPS, SYMBOLS, Symbol};

/// A [`Lead`] passes fewer multiples of [`SHORT_RUN`] than this.
pub(super) const LEAD_MULTIPLES: usize = 64;
const LENGTHS: usize = SHORT_RUN as usize;
/// The tables have room for any byte as a [`Context`], and as each other part of a place, so that none needs a check.
const LEADS: usize = 1 << 12;
const ENDINGS: usize = 1 << 15;

/// A context times 16. Each run waits for that of the one before, and this spares it a shift.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Context(u8);

impl Context {
    pub const FIRST: Self = Self::new(code::FIRST_CONTEXT);

    pub const fn new(number: usize) -> Self {
        Self(16 * number as u8)
    }

    fn number(self) -> usize {
        usize::from(self.0 / 16)
    }

    #[inline(always)]
    fn after_skip(self) -> Self {
        Self(self.0 | Self::new(code::after_skip(0)).0)
    }
}

#[inline(always)]
fn lead_place(context: Context, multiples: usize, leads_to_third: bool) -> usize {
    8 * usize::from(context.0) + LEAD_MULTIPLES * usize::from(leads_to_third) + multiples % LEAD_MULTIPLES
}

#[inline(always)]
fn ending_place(context: Context, first: usize, leeway: usize) -> usize {
    16 * LENGTHS * (leeway % LENGTHS) + first % LENGTHS + 2 * usize::from(context.0)
}

/// The symbols of a run before its last: skips, and perhaps a [`Symbol::Third`]. Its bits are above their count.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Lead(u64);

impl Lead {
    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0 >> 8
    }

    #[inline(always)]
    pub fn length(self) -> usize {
        usize::from(self.0 as u8)
    }

    fn and(self, code: Code) -> Self {
        Self(self.0 + u64::from(code.length) + (u64::from(code.bits) << (8 + self.length())))
    }
}

/// The last symbol of a run.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(4))]
pub(super) struct Ending {
    /// Its bits above their count.
    code: u16,
    pub next_context: Context,
    /// The cells that it gives the run beyond the least.
    pub extra_cells: u8,
}

impl Ending {
    #[inline(always)]
    pub fn bits(&self) -> u64 {
        u64::from(self.code >> 4)
    }

    #[inline(always)]
    pub fn length(&self) -> usize {
        usize::from(self.code & 15)
    }
}

pub(super) struct Codebook {
    codes: [[Code; SYMBOLS]; CONTEXTS],
    leads: Box<[Lead; LEADS]>,
    endings: Box<[Ending; ENDINGS]>,
}

fn zeroed<T: Zeroable + Clone, const N: usize>() -> Box<[T; N]> {
    vec![T::zeroed(); N].try_into().unwrap_or_else(|_| unreachable!("it has that length"))
}

impl Codebook {
    pub fn get() -> &'static Self {
        static CODEBOOK: LazyLock<Codebook> = LazyLock::new(Codebook::new);
        &CODEBOOK
    }

    fn new() -> Self {
        let mut book = Self { codes: from_fn(code::codes), leads: zeroed(), endings: zeroed() };
        for number in 0..CONTEXTS {
            let context = Context::new(number);
            for multiples in 0..LEAD_MULTIPLES {
                let [plain, to_third] = book.find_leads(context, multiples as u64);
                book.leads[lead_place(context, multiples, false)] = plain;
                book.leads[lead_place(context, multiples, true)] = to_third;
            }
            for (first, leeway) in
                (0..LENGTHS).flat_map(|first| (0..LENGTHS).map(move |leeway| (first, leeway)))
            {
                book.endings[ending_place(context, first, leeway)] = book.find_ending(number, first, leeway);
            }
        }
        book
    }

    fn find_leads(&self, mut context: Context, mut multiples: u64) -> [Lead; 2] {
        let mut lead = Lead::zeroed();
        while multiples > 0 {
            let (code, passed) = self.skip(context, multiples);
            lead = lead.and(code);
            context = Context::new(code.next_context.into());
            multiples -= passed;
        }
        [lead, lead.and(self.codes[context.number()][Symbol::THIRD])]
    }

    /// Of equally short codes it takes the latest, which leaves least to the next run.
    fn find_ending(&self, context: usize, first: usize, leeway: usize) -> Ending {
        let codes = &self.codes[context];
        let ends = first..LENGTHS.min(first + leeway + 1);
        let end = ends.rev().min_by_key(|&end| codes[end].length).unwrap_or(first);
        let Code { bits, length, next_context } = codes[end];
        let next_context = Context::new(next_context.into());
        Ending { code: bits << 4 | u16::from(length), next_context, extra_cells: (end - first) as u8 }
    }

    /// The longest skip of at most so many `multiples`, and the multiples that it passes.
    pub fn skip(&self, context: Context, multiples: u64) -> (Code, u64) {
        let skip = SKIPS.partition_point(|&skip| skip <= multiples) - 1;
        (self.codes[context.number()][Symbol::FIRST_SKIP + skip], SKIPS[skip])
    }

    /// The shortest symbols for a run that needs `cells` and one more, and may take `leeway` more than that.
    /// Both must be within the tables.
    #[inline(always)]
    pub fn run(&self, context: Context, cells: u64, leeway: usize, leads_to_third: bool) -> (Lead, &Ending) {
        let lead = self.leads[lead_place(context, (cells / SHORT_RUN) as usize, leads_to_third)];
        let context = std::hint::select_unpredictable(cells < SHORT_RUN, context, context.after_skip());
        (lead, &self.endings[ending_place(context, cells as usize, leeway)])
    }
}
