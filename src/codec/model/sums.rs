//! A section's weights, laid out for adding up.

use super::weights::{Shape, Weight, Weights};

/// Tables that a piece's number indexes have this many entries, so that the index needs no check.
pub(super) const NUMBERS: usize = 256;

/// Two sums of weights as `first + (second << 16)`.
pub(super) type Sums = u32;

fn packed([first, second]: Weight) -> Sums {
    (first as Sums).wrapping_add((second as Sums) << 16)
}

/// Two logits, in 2 to the power -24 bits, as `first + (second << 32)`.
pub(super) type Logits = u64;

/// Turns [`Sums`] into [`Logits`].
#[derive(Clone, Copy)]
pub(super) struct Scale(u64);

impl Scale {
    /// For weights of `step` 4096ths of a bit.
    #[inline(always)]
    pub fn new(step: u16) -> Self {
        Self(u64::from(step) << 12)
    }

    #[inline(always)]
    pub fn logits(self, sums: Sums) -> Logits {
        let first = sums as i16;
        let second = (sums as i32).wrapping_sub(first.into());
        ((i64::from(first) + (i64::from(second) << 16)) as Logits).wrapping_mul(self.0)
    }
}

/// Where the sums of a pair of pieces lie in a table with a row for each higher piece.
#[inline(always)]
pub(super) fn pair_place(higher: u8, lower: u8) -> u16 {
    u16::from_le_bytes([lower, higher])
}

/// Rows of sums.
#[derive(Debug)]
pub(super) struct Table {
    width: usize,
    sums: Vec<Sums>,
}

impl Table {
    fn new(rows: usize, width: usize, entry: impl Fn(usize, usize) -> Sums) -> Self {
        let mut sums = Vec::with_capacity(rows * width + NUMBERS);
        (0..rows).for_each(|row| sums.extend((0..width).map(|column| entry(row, column))));
        sums.resize(rows * width + NUMBERS, 0);
        Self { width, sums }
    }

    /// A row, and whatever follows it.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[Sums; NUMBERS] {
        self.sums[row * self.width..].first_chunk().expect("the table is padded")
    }
}

/// Rows of sums that are mostly 0.
#[derive(Debug)]
pub(super) struct SparseTable {
    starts: Vec<u32>,
    entries: Vec<(u16, Sums)>,
}

impl SparseTable {
    /// The `triples` of `rows` rows, each of which starts at the place that `start` gives. They are kept under
    /// the `columns` of their places in the row.
    fn new(triples: &[(u32, Weight)], rows: usize, start: impl Fn(usize) -> usize, columns: &[u16]) -> Self {
        let mut table = Self { starts: vec![0], entries: Vec::new() };
        let before = |row: usize| triples.partition_point(|&(place, _)| (place as usize) < start(row));
        table.entries.reserve(before(rows) - before(0));
        for row in 0..rows {
            let entry =
                |&(place, weight): &(u32, Weight)| (columns[place as usize - start(row)], packed(weight));
            table.entries.extend(triples[before(row)..before(row + 1)].iter().map(entry));
            table.starts.push(table.entries.len() as u32);
        }
        table
    }

    /// The entries of a row, each after its column.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[(u16, Sums)] {
        &self.entries[self.starts[row] as usize..self.starts[row + 1] as usize]
    }
}

#[derive(Debug)]
pub(super) struct WeightTables {
    /// The numbers that one side's pieces can have.
    pub numbers: usize,
    /// By the number of a pair of the mover's pieces.
    pub own_pairs: Vec<Sums>,
    /// By the number of a pair of the foe's.
    pub foe_pairs: Vec<Sums>,
    /// By the mover's piece, then by the foe's.
    pub cross_pairs: Table,
    /// By event, then by the mover's piece and lastly the constant. Those of a situation include each piece's own
    /// weight, and those that every threat has.
    pub own_events: Table,
    /// By event, then by the foe's piece.
    pub foe_events: Table,
    /// By the mover's pair, then by the foe's piece.
    pub own_pair_triples: SparseTable,
    /// By the mover's piece, then by the [`pair_place`] of the foe's pair.
    pub foe_pair_triples: SparseTable,
}

impl WeightTables {
    pub fn memory_bytes(&self) -> usize {
        let dense = [
            &self.own_pairs,
            &self.foe_pairs,
            &self.cross_pairs.sums,
            &self.own_events.sums,
            &self.foe_events.sums,
        ];
        let sparse = [&self.own_pair_triples, &self.foe_pair_triples];
        dense.iter().map(|sums| size_of_val(&sums[..])).sum::<usize>()
            + sparse
                .iter()
                .map(|table| size_of_val(&table.starts[..]) + size_of_val(&table.entries[..]))
                .sum::<usize>()
    }

    pub fn new(shape: Shape, Weights { matrix, triples }: &Weights) -> Self {
        let numbers = shape.pieces;
        let pair = |higher: usize, lower: usize| packed(matrix[shape.piece_row(higher) + lower]);
        let pairs = |first: usize| {
            let below = |higher: usize| (first..higher).map(move |lower| pair(higher, lower));
            (first..first + numbers).flat_map(below).collect()
        };
        let with_event = |event: usize, column: usize| {
            let of = |event: usize| packed(matrix[shape.event_row(event) + column]);
            let is_extra = !shape.is_whole(event) || column == shape.constant();
            let alone = if is_extra { 0 } else { pair(column, column) };
            let threat = if shape.is_threat(event) { of(Shape::ANY_THREAT) } else { 0 };
            of(event).wrapping_add(alone).wrapping_add(threat)
        };
        let pieces: Vec<u16> = (0..numbers as u16).collect();
        let places_below = |higher: u8| (0..higher).map(move |lower| pair_place(higher, lower));
        let pair_places: Vec<u16> = (0..numbers as u8).flat_map(places_below).collect();
        Self {
            numbers,
            own_pairs: pairs(0),
            foe_pairs: pairs(numbers),
            cross_pairs: Table::new(numbers, numbers, |own, foe| pair(numbers + foe, own)),
            own_events: Table::new(shape.events(), numbers + 1, |event, own| {
                with_event(event, if own == numbers { shape.constant() } else { own })
            }),
            foe_events: Table::new(shape.events(), numbers, |event, foe| with_event(event, numbers + foe)),
            own_pair_triples: SparseTable::new(
                triples,
                shape.pairs(),
                |pair| shape.own_pair_triples(pair),
                &pieces,
            ),
            foe_pair_triples: SparseTable::new(
                triples,
                numbers,
                |piece| shape.foe_pair_triples(piece),
                &pair_places,
            ),
        }
    }
}
