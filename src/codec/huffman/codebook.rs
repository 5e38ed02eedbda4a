//! The codes of whole runs, looked up so that writing one takes no branch.

use std::array::from_fn;
use std::sync::LazyLock;

use super::code::{self, CONTEXTS, Code, SHORT_RUN, SKIPS, SYMBOLS, Symbol};

/// A [`Lead`] passes fewer multiples of [`SHORT_RUN`] than this.
pub(super) const LEAD_MULTIPLES: usize = 64;
const LENGTHS: usize = SHORT_RUN as usize;
/// Tables have a power of two of contexts, so that an index needs no check.
const SLOTS: usize = CONTEXTS.next_power_of_two();

/// The symbols of a run before its last: skips, and perhaps a [`Symbol::Third`]. Its bits are above their count.
#[derive(Clone, Copy, Default)]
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
#[derive(Clone, Copy, Default)]
#[repr(align(4))]
pub(super) struct Ending {
    /// Its bits above their count.
    code: u16,
    pub next_context: u8,
    /// The cells that it gives the run beyond the least.
    pub extra_cells: u8,
}

impl Ending {
    #[inline(always)]
    pub fn bits(self) -> u64 {
        u64::from(self.code >> 4)
    }

    #[inline(always)]
    pub fn length(self) -> usize {
        usize::from(self.code & 15)
    }
}

pub(super) struct Codebook {
    codes: [[Code; SYMBOLS]; CONTEXTS],
    leads: [[[Lead; 2]; SLOTS]; LEAD_MULTIPLES],
    endings: [[[Ending; LENGTHS]; SLOTS]; LENGTHS],
}

impl Codebook {
    pub fn get() -> &'static Self {
        static CODEBOOK: LazyLock<Box<Codebook>> = LazyLock::new(Codebook::new);
        &CODEBOOK
    }

    fn new() -> Box<Self> {
        let mut book = Box::new(Self {
            codes: from_fn(code::codes),
            leads: [[[Lead::default(); 2]; SLOTS]; LEAD_MULTIPLES],
            endings: [[[Ending::default(); LENGTHS]; SLOTS]; LENGTHS],
        });
        for context in 0..CONTEXTS {
            for multiples in 0..LEAD_MULTIPLES {
                book.leads[multiples][context] = book.find_leads(context, multiples as u64);
            }
            for leeway in 0..LENGTHS {
                book.endings[leeway][context] = from_fn(|first| book.find_ending(context, first, leeway));
            }
        }
        book
    }

    fn find_leads(&self, mut context: usize, mut multiples: u64) -> [Lead; 2] {
        let mut lead = Lead::default();
        while multiples > 0 {
            let (code, passed) = self.skip(context, multiples);
            lead = lead.and(code);
            context = code.next_context.into();
            multiples -= passed;
        }
        [lead, lead.and(self.codes[context][Symbol::THIRD])]
    }

    /// Of equally short codes it takes the latest, which leaves least to the next run.
    fn find_ending(&self, context: usize, first: usize, leeway: usize) -> Ending {
        let codes = &self.codes[context];
        let ends = first..LENGTHS.min(first + leeway + 1);
        let end = ends.rev().min_by_key(|&end| codes[end].length).unwrap_or(first);
        let Code { bits, length, next_context } = codes[end];
        Ending { code: bits << 4 | u16::from(length), next_context, extra_cells: (end - first) as u8 }
    }

    /// The longest skip of at most so many `multiples`, and the multiples that it passes.
    pub fn skip(&self, context: usize, multiples: u64) -> (Code, u64) {
        let skip = SKIPS.partition_point(|&skip| skip <= multiples) - 1;
        (self.codes[context][Symbol::FIRST_SKIP + skip], SKIPS[skip])
    }

    /// The shortest symbols for a run that needs `cells` and one more, and may take `leeway` more than that.
    /// Both must be within the tables.
    #[inline(always)]
    pub fn run(&self, context: usize, cells: u64, leeway: usize, leads_to_third: bool) -> (Lead, Ending) {
        let multiples = (cells / SHORT_RUN) as usize % LEAD_MULTIPLES;
        let lead = self.leads[multiples][context % SLOTS][usize::from(leads_to_third)];
        let context = std::hint::select_unpredictable(cells < SHORT_RUN, context, code::after_skip(context));
        let endings = &self.endings[leeway % LENGTHS];
        (lead, endings[context % SLOTS][cells as usize % LENGTHS])
    }
}
