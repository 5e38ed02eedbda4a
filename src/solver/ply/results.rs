//! The results of a side to move that the compact layout leaves out.

use std::sync::Arc;

use rayon::prelude::*;

use super::link::Link;
use crate::index::Section;
use crate::matrix::{BitMatrix, Simd};
use crate::solver::blocked::add_blocked_wins;
use crate::solver::{Axes, Planes, needs};
use crate::store::TableError;

/// The low and high bits of the codes of the quiet cells of a section. `fetch` gives the results of its successors.
pub(crate) fn results<S: Simd>(
    simd: S,
    axes: Axes,
    fetch: impl Fn(Section) -> Result<Arc<Planes>, TableError>,
) -> Result<[BitMatrix; 2], TableError> {
    let mut best = [(); 2].map(|()| BitMatrix::new(axes.own.lanes(), axes.foe.width()));
    for successor in needs::successors(axes.cutter, axes.section) {
        let link = Link::new(axes, successor, needs::Rows::All);
        let replies = fetch(successor)?;
        let [wins, holds] = best.each_mut().map(|plane| link.bands_of(plane.words_mut()));
        (link.bands(), wins, holds).into_par_iter().for_each(|(band, wins, holds)| {
            link.play(
                simd,
                band,
                #[inline(always)]
                |step| {
                    for (out, plane) in [(&mut *wins, &replies.lost), (&mut *holds, &replies.not_won)] {
                        let cells = step.of_target(plane.words()).iter().zip(step.open);
                        for (out, (reply, open)) in out[step.words()].iter_mut().zip(cells) {
                            *out |= reply & open;
                        }
                    }
                },
            );
        });
    }
    add_blocked_wins(axes, best.each_mut());
    let [mut low, holds] = best;
    low.words_mut().iter_mut().zip(holds.words()).for_each(|(wins, holds)| *wins |= !holds);
    Ok([low, holds])
}
