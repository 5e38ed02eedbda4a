//! From a position to the file, the section and the lanes where it is stored.

use std::hint::select_unpredictable;

use super::Tables;
use super::lookup::Lookup;
use super::shifts::{Game, Spread};
use crate::game::{Color, Position};
use crate::index::{Army, MAX_PIECES, Placement, Section, Slice, Word};
use crate::store::{Access, Guard, Metric, Miss, TableError, UnitFile};

/// Where a position is stored.
#[derive(Clone, Copy)]
pub(super) struct Address<'a> {
    pub file: &'a UnitFile,
    pub side: usize,
    /// The mover's lane and the foe's.
    pub lanes: [u64; 2],
}

impl<'a, W: Word, G: Game<Word = W>> Lookup<'a, G> {
    /// Where a position with pieces on both sides is stored.
    #[inline(always)]
    pub fn address(&self, spread: &Spread<W>) -> Result<Address<'a>, Miss> {
        match self.address_from_tables(spread) {
            Some(address) => Ok(address),
            // Lending a copy lets the position stay in registers on the other path.
            None => {
                self.tables.address(&self.shifts.position(&{ *spread }), self.metric, self.access, self.guard)
            }
        }
    }

    /// [`Tables::address`], if the file is open and both armies have lane tables.
    #[inline(always)]
    fn address_from_tables(&self, spread: &Spread<W>) -> Option<Address<'a>> {
        if self.shifts.has_king_run(spread) || (spread.own | spread.foe).count_ones() as usize > MAX_PIECES {
            return None;
        }
        let (mover_slot, mover_segment, mover_lane) = self.locate(spread.turn, spread.own, spread.kings)?;
        let (foe_slot, foe_segment, foe_lane) = self.locate(!spread.turn, spread.foe, spread.kings)?;
        let table = self.tables.files.table([mover_slot, foe_slot], self.metric).ok()?;
        let [mover_cut, foe_cut] = in_order(mover_slot > foe_slot, &table.cuts[0], &table.cuts[1]);
        let mover_part = mover_cut.part_of(mover_segment);
        let foe_part = foe_cut.part_of(foe_segment);
        // As `Section::side`, in one comparison: no segment of a lane table has a number of 32 bits.
        let is_mover_first = (mover_slot as u64) << 32 | foe_part >= (foe_slot as u64) << 32 | mover_part;
        let file = table.slot(in_order(is_mover_first, mover_part, foe_part)).get(self.guard)?;
        Some(Address { file, side: usize::from(!is_mover_first), lanes: [mover_lane, foe_lane] })
    }

    /// The slot of the army of one side's `pieces`, their segment and their lane.
    #[inline(always)]
    fn locate(&self, color: Color, pieces: W, all_kings: W) -> Option<(usize, u64, u64)> {
        let men = pieces & !all_kings;
        let kings = pieces & all_kings;
        let army = Army { men: men.count_ones() as u8, kings: kings.count_ones() as u8 };
        let table = self.tables.lane_tables.get(color, army)?;
        let (segment, lane) = table.locate(self.shifts.squares(), men, kings);
        Some((table.slot, segment, lane))
    }
}

impl Tables {
    /// Where a `position` with pieces on both sides is stored, by counting. It prepares the quick way for the next time.
    #[inline(never)]
    fn address<'g>(
        &'g self,
        position: &Position,
        metric: Metric,
        access: Access,
        guard: &'g Guard,
    ) -> Result<Address<'g>, Miss> {
        let colors = [position.turn(), !position.turn()];
        let [mover, foe] = colors.map(|color| Army::of(position, color));
        let slice = Slice { mover, foe };
        if slice.pieces() > MAX_PIECES {
            return Err(TableError::TooManyPieces(slice.pieces()).into());
        }
        let cuts = self.files.cuts(slice, metric);
        let placements = Placement::both(position);
        let runs = Placement::runs(position);
        let [(mover_part, mover_lane), (foe_part, foe_lane)] =
            [0, 1].map(|side| cuts[side].locate(placements[side], runs[side]));
        let section = Section { slice, mover_part, foe_part };
        let unit = section.unit();
        let file = match self.files.get(unit, metric, guard) {
            Some(file) => file,
            None if access == Access::MemoryOnly => return Err(Miss::NotInMemory),
            None => self.files.open(unit, metric, guard)?,
        };
        self.lane_tables.make(&self.geometry, colors[0], mover);
        self.lane_tables.make(&self.geometry, colors[1], foe);
        Ok(Address { file, side: section.side(), lanes: [mover_lane, foe_lane] })
    }
}

/// The two as they are if `is_kept`, and else the other way round. A choice between whole arrays would go through memory.
#[inline(always)]
fn in_order<T: Copy>(is_kept: bool, first: T, second: T) -> [T; 2] {
    [select_unpredictable(is_kept, first, second), select_unpredictable(is_kept, second, first)]
}
