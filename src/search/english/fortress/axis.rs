//! The placements that one side may use with so many pieces, and its steps among them.

use std::ops::Range;

use super::placement::{Placement, Role};
use super::strips::{Masks, STRIP};
use crate::matrix::Lists;
use crate::search::english::squares::to_standard;
use crate::search::hashing::KeyMap;

/// A segment ends where the tempo changes, once it has so many lanes. Smaller ones would be mostly padding.
const SEGMENT_LANES: usize = 4 * STRIP;

/// There is at most one for each tempo of up to four men, each with one to seven rows to go.
const MOST_SEGMENTS: usize = 1 + 7 + 13 + 19 + 25;

/// A little more than the mean.
const STEPS_A_PIECE: usize = 3;

/// About the memory that an axis takes for each lane.
pub(super) const LANE_BYTES: usize = 200;

pub(super) type Numbering = KeyMap<Placement, u32>;

pub(super) struct Axis {
    pub role: Role,
    /// By lane. No step leads to a later segment. Each segment is padded to whole strips, with empty placements.
    pub placements: Vec<Placement>,
    pub lanes: Numbering,
    /// As ranges of strips.
    pub segments: Vec<Range<usize>>,
    /// By strip.
    pub masks: Vec<Masks>,
    /// The lanes that each lane has a step to.
    pub steps: Lists<u32>,
    /// The lanes of the same segment that have a step to each lane.
    pub steps_back: Lists<u32>,
}

impl Axis {
    /// The `placements` have the same number of pieces, and none comes twice.
    pub fn new(mut placements: Vec<Placement>, role: Role) -> Self {
        // In this order a step seldom leads far.
        placements.sort_by_cached_key(|it| (it.men_and_tempo(role), it.men(), to_standard(it.kings)));
        let (placements, segments) = in_segments(&placements, role);
        let mut lanes = Numbering::with_capacity_and_hasher(placements.len(), Default::default());
        lanes.extend(placements.iter().copied().zip(0..).filter(|(placement, _)| placement.pieces != 0));
        let mut steps =
            Lists::new(placements.len(), placements.len() * placements[0].count() * STEPS_A_PIECE);
        for placement in &placements {
            for next in placement.stepped(role) {
                steps.items.extend(lanes.get(&next));
            }
            steps.end_row();
        }
        let masks = placements.chunks(STRIP).map(|strip| Masks::new(strip, role)).collect();
        let steps_back = reversed(&steps, &segments);
        Self { role, placements, lanes, segments, masks, steps, steps_back }
    }

    /// The most strips that so many `placements` take. Each segment but the last has less than a strip of padding.
    pub fn most_strips(placements: usize) -> usize {
        placements.div_ceil(STRIP) + (placements / SEGMENT_LANES).min(MOST_SEGMENTS)
    }

    /// The pieces of each placement.
    pub fn pieces(&self) -> usize {
        self.placements[0].count()
    }

    pub fn strips(&self) -> usize {
        self.masks.len()
    }

    #[inline(always)]
    pub fn strip(&self, strip: usize) -> &[Placement] {
        &self.placements[strip * STRIP..][..STRIP]
    }
}

fn in_segments(sorted: &[Placement], role: Role) -> (Vec<Placement>, Vec<Range<usize>>) {
    let mut padded = Vec::new();
    let mut segments: Vec<Range<usize>> = Vec::new();
    let is_level =
        |a: &Placement, b: &Placement| a.men() == b.men() || a.men_and_tempo(role) == b.men_and_tempo(role);
    let mut levels = sorted.chunk_by(is_level).peekable();
    while let Some(level) = levels.next() {
        padded.extend_from_slice(level);
        let first = segments.last().map_or(0, |segment| segment.end);
        if padded.len() - first * STRIP >= SEGMENT_LANES || levels.peek().is_none() {
            padded.resize(padded.len().next_multiple_of(STRIP), Placement::default());
            segments.push(first..padded.len() / STRIP);
        }
    }
    (padded, segments)
}

/// The steps that stay within their segment, by the lane that they reach.
fn reversed(steps: &Lists<u32>, segments: &[Range<usize>]) -> Lists<u32> {
    let each_inner_step = |visit: &mut dyn FnMut(usize, usize)| {
        for segment in segments {
            for from in segment.start * STRIP..segment.end * STRIP {
                let inner = steps.of(from).iter().filter(|&&to| to as usize >= segment.start * STRIP);
                inner.for_each(|&to| visit(from, to as usize));
            }
        }
    };
    // A counting sort, which leaves each list's end at its start.
    let mut starts = vec![0_u32; steps.starts.len()];
    each_inner_step(&mut |_, to| starts[to] += 1);
    (1..starts.len()).for_each(|lane| starts[lane] += starts[lane - 1]);
    let mut items = vec![0; starts[starts.len() - 1] as usize];
    each_inner_step(&mut |from, to| {
        starts[to] -= 1;
        items[starts[to] as usize] = from as u32;
    });
    Lists { starts, items }
}
