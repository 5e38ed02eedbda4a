//! Which spans are exceptions, worked out for 64 at a time with a bit for each.
//!
//! Only spans with a needed cell count. After an exception the background is the first needed cell of the next, so that
//! one is an exception only if it needs both values. After any other span the background stays.

/// What the last span with a needed cell passes on.
pub(super) struct Chain {
    opened_with_one: bool,
    was_exception: bool,
}

impl Chain {
    pub fn new(background: bool) -> Self {
        Self { opened_with_one: background, was_exception: false }
    }

    /// `None` if it depends on the next needed cell.
    pub fn background(&self) -> Option<bool> {
        (!self.was_exception).then_some(self.opened_with_one)
    }

    /// The exceptions among the next spans, and those of them at which the background is 1. `needs` are the spans with a cell
    /// that must be 0, and with one that must be 1.
    #[inline(always)]
    pub fn follow(&mut self, needs: [u64; 2], opens_with_one: u64) -> (u64, u64) {
        let needed = needs[0] | needs[1];
        let mixed = needs[0] & needs[1];
        let after_one;
        (after_one, self.opened_with_one) = following(opens_with_one, needed, self.opened_with_one);
        // Of the spans that differ only from the one before, every other one in a run is an exception.
        let (after_mixed, _) = following(mixed, needed, self.was_exception);
        let changes = (opens_with_one ^ after_one) & !mixed & !after_mixed;
        let (after_change, _) = following(changes, needed, false);
        let odd = [1, 2, 4, 8, 16, 32].into_iter().fold(needed, |odd, shift| odd ^ odd << shift);
        let odd_starts = changes & !after_change & odd;
        let in_odd_runs = changes & !(changes | !needed).wrapping_add(odd_starts);
        let exceptions = mixed | changes & !(in_odd_runs ^ odd);
        let after_exception;
        (after_exception, self.was_exception) = following(exceptions, needed, self.was_exception);
        (exceptions, after_exception & opens_with_one | !after_exception & after_one)
    }
}

/// The `needed` spans that follow one of `these`, and whether the next after all would. The first does if `carried`.
#[inline(always)]
fn following(these: u64, needed: u64, carried: bool) -> (u64, bool) {
    let (sum, carries) = (!needed).overflowing_add(these << 1 | u64::from(carried));
    (sum & needed, carries | (these >> 63 == 1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::ones;

    #[test]
    fn a_chain_finds_what_going_span_by_span_does() {
        let mut random = fastrand::Rng::with_seed(6);
        let mut chain = Chain::new(true);
        let mut background = Some(true);
        for _ in 0..5000 {
            let mut draw = || (0..random.usize(..7)).fold(!0, |bits, _| bits & random.u64(..));
            let [needed, mixed, opens_with_one] = [draw(), draw(), draw()];
            let needs = [mixed | !opens_with_one, mixed | opens_with_one].map(|spans| spans & needed);
            let mut expected = (0, 0);
            for span in ones(needed) {
                let bit = background.unwrap_or(opens_with_one >> span & 1 == 1);
                let differs = needs[usize::from(!bit)] >> span & 1;
                expected = (expected.0 | differs << span, expected.1 | (differs & u64::from(bit)) << span);
                background = (differs == 0).then_some(bit);
            }
            let (exceptions, on_ones) = chain.follow(needs, opens_with_one & needed);
            assert_eq!((exceptions, on_ones & exceptions), expected);
            assert_eq!(chain.background(), background);
        }
    }
}
