//! A small number for each cell of a strip, in binary.

use super::strip::Plane;

/// A plane for each bit, lowest first. There are only as many as the largest number needs.
#[derive(Default)]
pub(super) struct Digits {
    /// Those beyond the `used` are kept for their memory.
    planes: Vec<Plane>,
    used: usize,
    words: usize,
}

impl Digits {
    /// Sets the cells of so many `words` to 0.
    pub fn reset(&mut self, words: usize) {
        self.used = 0;
        self.words = words;
    }

    /// Makes sure of so many `planes`.
    #[inline(always)]
    pub fn widen(&mut self, planes: usize) {
        while self.used < planes {
            self.add_plane();
        }
    }

    #[cold]
    fn add_plane(&mut self) {
        if self.planes.len() == self.used {
            self.planes.push(Plane::default());
        }
        self.planes[self.used].reset(self.words);
        self.used += 1;
    }

    #[inline(always)]
    pub fn planes(&self) -> &[Plane] {
        &self.planes[..self.used]
    }

    #[inline(always)]
    pub fn planes_mut(&mut self) -> &mut [Plane] {
        &mut self.planes[..self.used]
    }
}
