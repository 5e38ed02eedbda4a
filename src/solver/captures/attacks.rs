//! Who could capture, in the positions that some rows make with some columns.
//!
//! The rows have far fewer contacts between them than they have pieces, so the columns of each are worked out once.

use std::ops::Range;

use rayon::prelude::*;

use super::contacts::{Contact, Role, contacts_of_a_piece, each_contact};
use crate::game::Variant;
use crate::index::Placement;
use crate::matrix::{Chunk, Simd, Words};
use crate::solver::axis::Axis;

/// Threads share out this many rows at a time, and contacts with this many chunks.
const BLOCK_ROWS: usize = 1024;
const BLOCK_CHUNKS: usize = 1024;

/// The contacts of some rows.
pub(crate) struct RowContacts {
    /// Those that some row has.
    contacts: Vec<Contact>,
    /// For each row, `stride` places among them. Those of padding mean nothing.
    places: Vec<u32>,
    stride: usize,
}

impl RowContacts {
    /// Each of the `rows` has so many `pieces`, or is padding.
    pub fn new<S: Simd>(simd: S, variant: Variant, rows: &[Placement], pieces: usize) -> Self {
        let board = variant.board();
        let stride = pieces * contacts_of_a_piece(board);
        let mut places = vec![0; rows.len() * stride];
        let blocks = places.par_chunks_mut(BLOCK_ROWS * stride).zip(rows.par_chunks(BLOCK_ROWS));
        blocks.for_each(|(numbers, rows)| {
            simd.run(
                #[inline(always)]
                || number_contacts(variant, rows, numbers),
            )
        });
        let mut contacts = Vec::new();
        let mut known = vec![None; Contact::count(board)];
        for number in &mut places {
            *number = *known[*number as usize].get_or_insert_with(|| {
                contacts.push(Contact::numbered(*number as usize, board));
                contacts.len() as u32 - 1
            });
        }
        Self { contacts, places, stride }
    }
}

#[inline(always)]
fn number_contacts(variant: Variant, rows: &[Placement], numbers: &mut [u32]) {
    let rules = variant.rules();
    for (numbers, &placement) in numbers.chunks_exact_mut(numbers.len() / rows.len()).zip(rows) {
        let mut count = 0;
        each_contact(
            rules,
            placement,
            #[inline(always)]
            |contact| {
                numbers[count] = contact.number(rules.board) as u32;
                count += 1;
            },
        );
    }
}

/// The columns of each of some [`RowContacts`].
pub(crate) struct Attacks<'a> {
    rows: &'a RowContacts,
    chunks: usize,
    /// By contact, by chunk, and by [`Role`]. They can take many megabytes, which each thread's heap would keep.
    lanes: Words,
}

impl<'a> Attacks<'a> {
    pub fn new(rows: &'a RowContacts) -> Self {
        Self { rows, chunks: 0, lanes: Words::zeroed(0) }
    }

    /// Turns to these `words` of `columns`. Chunks count from the first of them.
    pub fn turn_to<S: Simd>(&mut self, simd: S, columns: &Axis, words: Range<usize>) {
        self.chunks = words.len().div_ceil(8);
        let all = 16 * self.rows.contacts.len() * self.chunks;
        if self.lanes.len() < all {
            self.lanes = Words::stale(all);
        }
        let lanes: &mut [[Chunk<8>; 2]] = bytemuck::cast_slice_mut(&mut self.lanes[..all]);
        let contacts = lanes.par_chunks_mut(self.chunks).zip(&self.rows.contacts);
        contacts.with_min_len(BLOCK_CHUNKS.div_ceil(self.chunks)).for_each_init(
            || [vec![0; words.len()], vec![0; 8 * self.chunks]],
            |[path, attacks], (lanes, contact)| {
                simd.run(
                    #[inline(always)]
                    || {
                        for role in [Role::Attacker, Role::Victim] {
                            attacks.fill(0);
                            contact.add_attacks(role, (columns, &words), path, attacks);
                            for (lanes, &attacks) in lanes.iter_mut().zip(attacks.as_chunks().0) {
                                lanes[role as usize] = Chunk(attacks);
                            }
                        }
                    },
                );
            },
        );
    }

    /// The columns of a `chunk` in which `row` could take a piece, and those that could take one of its. Columns that
    /// make no position with it mean nothing.
    #[inline(always)]
    pub fn of(&self, row: usize, chunk: usize) -> [Chunk<8>; 2] {
        let RowContacts { places, stride, .. } = self.rows;
        let lanes = &self.lanes[16 * chunk..];
        let [mut by_row, mut on_row] = [Chunk::ZERO; 2];
        for &place in &places[row * stride..][..*stride] {
            let Chunk(both) = Chunk::<16>::load(lanes, 16 * place as usize * self.chunks);
            by_row = by_row | Chunk::load(&both, 0);
            on_row = on_row | Chunk::load(&both, 8);
        }
        [by_row, on_row]
    }
}
