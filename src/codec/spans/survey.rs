//! Finding the lines in which a plane has one value throughout, from the tokens alone.

use std::hint::select_unpredictable;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::backgrounds::{Backgrounds, Change};
use super::{LINE_SPANS, LOSSES, Payload, WINS, result_of};
use crate::codec::Pair;
use crate::codec::patches::SIDE;
use crate::game::Window;

/// The bit of [`PatchSketch::flags`] that is set if the patch is turned.
const TURNED: usize = 2;

/// What is plain in a patch.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PatchSketch {
    /// For each plane, the lines that have its most common value throughout.
    plain: Pair,
    /// That value, as the bit with the plane's number.
    flags: u64,
}

impl PatchSketch {
    /// The worst result and the best that a `cell` of the patch may have. It is numbered as if that were not turned.
    #[inline(always)]
    pub fn bounds(&self, cell: u64) -> Window {
        let flag = |bit: usize| self.flags >> bit & 1 == 1;
        let line = select_unpredictable(flag(TURNED), cell, cell / SIDE as u64) % SIDE as u64;
        let is = |plane: usize, value: bool| (self.plain[plane] >> line & 1 == 1) & (flag(plane) == value);
        [result_of([is(WINS, true), !is(LOSSES, false)]), result_of([!is(WINS, false), is(LOSSES, true)])]
    }
}

/// Sketches some patches, span by span.
pub(crate) struct Survey {
    /// For each patch and each plane, the lines that may have both values.
    mixed: Vec<Pair>,
    backgrounds: Backgrounds<LINE_SPANS>,
}

impl Survey {
    pub fn new(patches: usize) -> Self {
        Self { mixed: vec![[0; 2]; patches], backgrounds: Backgrounds::new(patches * SIDE * LINE_SPANS) }
    }

    /// As [`super::Decoder::append`].
    #[inline(always)]
    pub fn append(&mut self, payload: &Payload, spans: Range<u32>) {
        self.backgrounds.append(
            payload,
            spans,
            #[inline(always)]
            |Change { plane, span, switches, cells }| {
                let is_mixed = (cells != 0) | switches & !span.is_multiple_of(LINE_SPANS);
                let line = span / LINE_SPANS;
                self.mixed[line / SIDE][plane] |= u64::from(is_mixed) << (line % SIDE);
            },
        );
    }

    /// The sketch of each patch, given whether that is `turned`.
    pub fn finish(self, turned: Vec<bool>) -> impl Iterator<Item = PatchSketch> {
        let patches = self.mixed.into_iter().zip(self.backgrounds.finish()).zip(turned);
        patches.map(|((mixed, backgrounds), is_turned)| {
            let mut sketch = PatchSketch { plain: [0; 2], flags: u64::from(is_turned) << TURNED };
            for plane in [WINS, LOSSES] {
                let by_value = [!backgrounds[plane], backgrounds[plane]].map(|lines| lines & !mixed[plane]);
                let value = by_value[1].count_ones() > by_value[0].count_ones();
                sketch.plain[plane] = by_value[usize::from(value)];
                sketch.flags |= u64::from(value) << plane;
            }
            sketch
        })
    }
}
