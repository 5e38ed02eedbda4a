use std::array::from_fn;

use super::Decoder;
use super::encode::{self, Encoder};
use crate::codec::patches::{Patch, SIDE};
use crate::matrix::Kernel;

const EMPTY: Patch = [[0; SIDE]; SIDE];

/// A seeded linear congruential generator.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: u32) -> u16 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ((self.0 >> 32) as u32 % bound) as u16
    }

    /// A patch in which about `percent` of the cells are needed, with values from `value`.
    fn patch(&mut self, percent: u16, value: impl Fn(&mut Self, usize, usize) -> u16) -> Patch {
        from_fn(|row| {
            from_fn(|column| if self.below(100) < percent { value(self, row, column) + 1 } else { 0 })
        })
    }

    fn assorted_patches(&mut self) -> Vec<Patch> {
        let mut lone = EMPTY;
        lone[63][62] = u16::MAX;
        vec![
            self.patch(100, |random, row, column| (row % 7 + column % 5) as u16 + random.below(2)),
            self.patch(50, |random, _, _| random.below(200)),
            EMPTY,
            self.patch(2, |random, _, _| random.below(30)),
            self.patch(60, |random, _, _| 1 + u16::from(random.below(300) == 0)),
            self.patch(100, |random, _, _| random.below(65_535)),
            self.patch(90, |random, _, _| {
                [0, 254, 255, 32_767, 32_768, 65_534][usize::from(random.below(6))]
            }),
            self.patch(70, |_, row, _| 300 + row as u16 / 8),
            [[u16::MAX; SIDE]; SIDE],
            lone,
        ]
    }
}

fn fit(sample: &[Patch]) -> Vec<u8> {
    encode::fit(Kernel::from_env().unwrap(), sample)
}

fn encode(shared: &[u8], patches: &[Patch]) -> Vec<u8> {
    // The bytes before a block must survive its carries and the trimming of its zeros.
    let mut out = vec![255, 0];
    Encoder::new(Kernel::from_env().unwrap(), shared).encode(patches, &mut out);
    assert_eq!(out[..2], [255, 0]);
    out.split_off(2)
}

fn assert_decodes(shared: &[u8], block: &[u8], patches: &[Patch]) {
    let mut decoded = vec![[[12_345; SIDE]; SIDE]; patches.len()];
    Decoder::new(shared).unwrap().decode(block, &mut decoded).unwrap();
    let values = decoded.as_flattened().as_flattened();
    for (&cell, &value) in patches.as_flattened().as_flattened().iter().zip(values) {
        assert!(cell == 0 || cell - 1 == value, "{} decoded as {value}", cell - 1);
    }
}

#[test]
fn needed_cells_survive_whatever_was_sampled() {
    let patches = Random(1).assorted_patches();
    for shared in [fit(&patches), fit(&[]), fit(&[EMPTY; 64]), fit(&patches[4..5])] {
        assert_decodes(&shared, &encode(&shared, &patches), &patches);
        for patch in patches.chunks(1) {
            assert_decodes(&shared, &encode(&shared, patch), patch);
        }
    }
}

#[test]
fn short_blocks_end_exactly() {
    let mut random = Random(2);
    for _ in 0..300 {
        let flat = [[random.below(65_536); SIDE]; SIDE];
        let patches = vec![flat; 1 + usize::from(random.below(4))];
        assert_decodes(&[], &encode(&[], &patches), &patches);
    }
}

#[test]
fn the_first_patches_decode_alone() {
    let patches = Random(3).assorted_patches();
    let shared = fit(&patches);
    let block = encode(&shared, &patches);
    for count in 0..4 {
        assert_decodes(&shared, &block, &patches[..count]);
    }
}

#[test]
fn nothing_needed_takes_no_bytes() {
    assert!(fit(&[EMPTY; 4]).is_empty());
    let shared = fit(&Random(4).assorted_patches());
    assert!(encode(&shared, &[EMPTY; 16]).is_empty());
    assert_decodes(&shared, &[], &[[[1; SIDE]; SIDE]; 16]);
    assert!(Decoder::new(&shared).unwrap().memory_bytes() < 10_000);
}

#[test]
fn repeated_rows_and_columns_are_cheap() {
    let mut random = Random(5);
    let kinds: [[u16; 5]; 7] = from_fn(|_| from_fn(|_| random.below(100)));
    let patches = [random.patch(100, |_, row, column| kinds[row % 7][column % 5])];
    assert!(encode(&fit(&patches), &patches).len() < 300);
}

#[test]
fn malformed_shared_bytes_are_refused() {
    assert!(Decoder::new(&[1; 16]).is_none());
    assert!(Decoder::new(&[0; 17]).is_none());
}

#[test]
fn damaged_bytes_give_values_or_a_refusal() {
    let mut random = Random(6);
    let patches = random.assorted_patches();
    let shared = fit(&patches);
    let block = encode(&shared, &patches[..2]);
    let mut refusals = 0;
    for round in 0..600 {
        let mut shared = shared.clone();
        let mut block = block.clone();
        match round % 4 {
            0 => block.truncate(random.below(block.len() as u32).into()),
            1 => block[usize::from(random.below(200))..].fill(255),
            2 => block[usize::from(random.below(200))..].fill_with(|| random.below(256) as u8),
            _ => shared[usize::from(random.below(200))..].fill_with(|| random.below(256) as u8),
        }
        let decoded = Decoder::new(&shared).and_then(|decoder| decoder.decode(&block, &mut [EMPTY; 3]));
        refusals += usize::from(decoded.is_none());
    }
    assert!((1..600).contains(&refusals));
}
