//! Keys as planes of bits.

use std::ops::BitAnd;

use crate::matrix::Chunk;

/// The keys of `64 * W` cells in `P` planes, lowest bit first: two for the code of a result, which is 1 for a loss, 2
/// for a draw and 3 for a win, and the others for a priority. 0 is no capture.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Keys<const P: usize, const W: usize>(pub [Chunk<W>; P]);

impl<const P: usize, const W: usize> Keys<P, W> {
    pub const NONE: Self = Self([Chunk::ZERO; P]);

    /// Those of the `cells` of a capture, whose result has these `code` bits.
    #[inline(always)]
    pub fn new(cells: Chunk<W>, code: &[Chunk<W>; 2], rank: u8) -> Self {
        let mut planes = [cells; P];
        for (bit, plane) in planes.iter_mut().enumerate() {
            *plane = match bit.checked_sub(2) {
                None => cells & code[bit],
                Some(bit) => cells & Chunk::spread(rank >> bit),
            };
        }
        Self(planes)
    }

    /// Raises each key to that of `other`, where that is higher.
    #[inline(always)]
    pub fn raise(planes: &mut [Chunk<W>; P], Self(other): Self) {
        let mut is_lower = Chunk::ZERO;
        for (&own, other) in planes.iter().zip(other) {
            is_lower = is_lower ^ (own ^ other) & (is_lower ^ other);
        }
        for (own, other) in planes.iter_mut().zip(other) {
            *own = *own ^ (*own ^ other) & is_lower;
            // Or else the compiler puts a word of each plane into a vector, and shuffles them there and back.
            std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
        }
    }
}

/// Keeps the keys of some cells.
impl<const P: usize, const W: usize> BitAnd<Chunk<W>> for Keys<P, W> {
    type Output = Self;

    #[inline(always)]
    fn bitand(mut self, cells: Chunk<W>) -> Self {
        self.0.iter_mut().for_each(|plane| *plane = *plane & cells);
        self
    }
}
