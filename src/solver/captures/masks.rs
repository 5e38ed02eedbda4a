//! Which positions have a capture at all. That follows from masks alone, with the larger army as lanes.

use rayon::prelude::*;

use super::contacts::{Role, each_contact};
use crate::matrix::{BitMatrix, Simd};
use crate::solver::axis::Axis;

/// The positions in which `own`, to move, has no capture, and those in which it has. Its placements are the rows.
pub(crate) fn quiet_and_capturing<S: Simd>(simd: S, own: &Axis, foe: &Axis) -> [BitMatrix; 2] {
    let by_foe = foe.lanes() < own.lanes();
    let (rows, columns) = if by_foe { (foe, own) } else { (own, foe) };
    let role = if by_foe { Role::Victim } else { Role::Attacker };
    let width = columns.width();
    let mut planes = [(); 2].map(|()| BitMatrix::stale(rows.lanes(), width));
    let [quiet, capturing] = planes.each_mut().map(|plane| plane.words_mut().par_chunks_mut(width));
    (&rows.placements, quiet, capturing).into_par_iter().with_min_len(4096 / width + 1).for_each_init(
        || vec![0; width],
        |path, (&placement, quiet, capturing)| {
            simd.run(
                #[inline(always)]
                || {
                    capturing.fill(0);
                    each_contact(
                        own.variant.rules(),
                        placement,
                        #[inline(always)]
                        |contact| contact.add_attacks(role, (columns, &(0..width)), path, capturing),
                    );
                    columns.legal_against(placement.pieces(), quiet);
                    for (legal, capturing) in quiet.iter_mut().zip(capturing) {
                        (*legal, *capturing) = (*legal & !*capturing, *legal & *capturing);
                    }
                },
            );
        },
    );
    if by_foe { planes.map(|plane| plane.transposed(simd)) } else { planes }
}
