//! The moves that stay within a segment, and listing those of one row's kings.

use super::axis::Axis;
use crate::game::{Direction, Square};
use crate::index::Ranker;
use crate::matrix::Chunk;

/// More than the steps of any row: eleven kings on the largest board have at most 231.
const ROOM: usize = 256;

/// A move that stays within its segment. The steps of a flying king along one diagonal are consecutive.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed)]
pub(super) struct Step {
    row: u32,
    /// The square that it goes to, above a bit that is set for the first step along a diagonal.
    way: u8,
}

impl Step {
    #[inline(always)]
    pub fn new(row: u32, to: Square, starts_ray: bool) -> Self {
        Self { row, way: 2 * to.index() as u8 + u8::from(starts_ray) }
    }

    /// The same move, to another `row`.
    pub fn moved_to(self, row: u32) -> Self {
        Self { row, ..self }
    }

    /// Counted from the segment's first.
    #[inline(always)]
    pub fn row(self) -> usize {
        self.row as usize
    }

    /// The index of the square.
    #[inline(always)]
    pub fn to(self) -> usize {
        usize::from(self.way / 2)
    }

    /// All columns if it is the first step along its diagonal, and else none.
    #[inline(always)]
    pub fn restart<const W: usize>(self) -> Chunk<W> {
        Chunk::spread(self.way)
    }
}

/// The steps of one row at a time.
pub(super) struct RowSteps<'a> {
    own: &'a Axis,
    ranker: Ranker,
    steps: [Step; ROOM],
    count: usize,
}

impl<'a> RowSteps<'a> {
    pub fn new(own: &'a Axis) -> Self {
        Self { own, ranker: Ranker::new(), steps: [Step { row: 0, way: 0 }; ROOM], count: 0 }
    }

    #[inline(always)]
    pub fn all(&self) -> &[Step] {
        &self.steps[..self.count]
    }

    #[inline(always)]
    pub fn push(&mut self, step: Step) {
        self.steps[self.count] = step;
        self.count += 1;
    }

    /// Starts afresh with those of the kings in a `row` of the segment that begins at `first_lane`.
    #[inline(always)]
    pub fn list_kings(&mut self, first_lane: usize, row: usize) {
        let rules = self.own.variant.rules();
        let index = self.own.index;
        let placement = self.own.placements[first_lane + row];
        let run = self.own.run(first_lane + row);
        self.count = 0;
        self.ranker.set(placement);
        let first_row = (row as u64 - self.ranker.rank() - index.run_offset(placement.kings, run)) as u32;
        let reach = if rules.flying_kings { usize::MAX } else { 1 };
        let free_kings = run.free_among(placement.kings);
        for (king, from) in placement.kings.iter().enumerate().filter(|&(_, from)| free_kings.contains(from))
        {
            self.ranker.lift(king, index.army().kings.into());
            let first_step = self.count;
            let ray = |way| rules.board.ray(from, way).iter().take(reach);
            // Written out, since the compiler would keep a loop, and then test `rises` at each step.
            self.add_ray(ray(Direction::UpLeft), false, first_row);
            self.add_ray(ray(Direction::UpRight), false, first_row);
            self.add_ray(ray(Direction::DownLeft), true, first_row);
            self.add_ray(ray(Direction::DownRight), true, first_row);
            if index.has_runs() {
                for step in &mut self.steps[first_step..self.count] {
                    let to = Square::from_index(step.to());
                    let kings = placement.kings.without(from).with(to);
                    step.row += index.run_offset(kings, run.after_move(from, to)) as u32;
                }
            }
        }
    }

    /// Adds the steps of the lifted king along a `ray`, which leads to higher squares if it `rises`.
    #[inline(always)]
    fn add_ray<'r>(&mut self, ray: impl Iterator<Item = &'r Square>, rises: bool, first_row: u32) {
        let mut count = self.count;
        for &to in ray.take_while(|&&to| self.ranker.is_empty(to)) {
            let row = first_row + self.ranker.after_king_move(to, rises) as u32;
            self.steps[count % ROOM] = Step::new(row, to, false);
            count += 1;
        }
        // With no step, this marks one that is past the end.
        self.steps[self.count % ROOM].way |= 1;
        self.count = count;
    }
}
