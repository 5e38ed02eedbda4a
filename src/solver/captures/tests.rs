//! What only large sets ask of the pass: wide keys, long captures, and picking from its inputs.
//!
//! Real tables of that size take too long to build. So the smaller slices get made-up results, and each position's
//! captures are played out against the same results by the plain move generator.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use std::sync::Arc;

use super::priorities::Priorities;
use super::reach::Reach;
use super::scoring::NARROW_PRIORITIES;
use super::sweep::can_sweep;
use super::{Intake, Pass, most_picked_cells};
use crate::game::{Outcome, Position, Variant};
use crate::index::{ArmyIndex, Cutter, Placement, Section, Slice};
use crate::matrix::{BitMatrix, Kernel, Pick};
use crate::solver::{Axes, AxisPair, Captures, Fetch, Planes, Values};

/// The made-up `lost` and `not_won` bits of the 64 columns from `64 * word`, in one row of `slice`.
fn made_up_words(slice: Slice, row: u64, word: u64) -> [u64; 2] {
    let [first, second] =
        [0, 1].map(|salt| BuildHasherDefault::<DefaultHasher>::new().hash_one((slice, row, word, salt)));
    [first & second, first]
}

fn made_up_planes(cutter: Cutter, section: Section) -> Planes {
    let [columns, rows] = cutter.lanes(section);
    let words = columns.start / 64..columns.end / 64;
    let [mut lost, mut not_won] =
        [(); 2].map(|()| BitMatrix::new(rows.clone().count(), words.clone().count()));
    let places = rows.flat_map(|row| words.clone().map(move |word| (row, word)));
    for (at, (row, word)) in places.enumerate() {
        [lost.words_mut()[at], not_won.words_mut()[at]] = made_up_words(section.slice, row, word);
    }
    Planes { lost, not_won }
}

fn made_up_result(position: &Position) -> Outcome {
    if position.pieces(position.turn()).is_empty() {
        return Outcome::Loss;
    }
    let slice = Slice::of(position);
    let [mover, foe] = Placement::both(position);
    let column = ArmyIndex::of(position.variant(), slice.mover).lane(mover);
    let row = ArmyIndex::of(position.variant(), slice.foe).lane(foe);
    match made_up_words(slice, row, column / 64).map(|word| word >> (column % 64) & 1) {
        [1, _] => Outcome::Loss,
        [_, 1] => Outcome::Draw,
        _ => Outcome::Win,
    }
}

fn made_up(cutter: Cutter) -> impl Fetch<Planes> {
    move |smaller, pick: Option<Pick>| Ok(Arc::new(made_up_planes(cutter, smaller)).narrowed(pick))
}

/// Compares every position of `section`. Gives the number whose captures take five pieces.
fn compare(cutter: Cutter, section: Section, intake: Intake) -> usize {
    let pair = AxisPair::new(cutter, section);
    let Axes { own, foe, .. } = pair.axes();
    let pass = Pass::new(Kernel::available().next().unwrap(), pair.axes());
    let found = pass.results(intake, made_up(cutter)).unwrap();

    let mut wide = 0;
    let is_used = |(_, placement): &(usize, &Placement)| !placement.pieces().is_empty();
    for (row, own) in own.placements.iter().enumerate().filter(is_used) {
        for (column, &foe) in foe.placements.iter().enumerate().filter(is_used) {
            let Some(position) = own.against(foe, cutter.variant) else { continue };
            let mut captures = position.legal_moves();
            captures.retain(|legal| legal.is_capture());
            let best = captures.iter().map(|capture| -made_up_result(&position.play(capture))).max();
            let expected = [None, Some(Outcome::Win), Some(Outcome::Loss)].map(|result| best == result);
            let bit = |plane: &BitMatrix| plane.row(row)[column / 64] >> (column % 64) & 1 == 1;
            assert_eq!([&found.quiet, &found.won, &found.lost].map(bit), expected, "{position}");
            wide += usize::from(captures.first().is_some_and(|capture| capture.taken.len() == 5));
        }
    }
    wide
}

#[test]
fn wide_keys_choose_the_captures_that_the_plain_generator_does() {
    let cutter = Cutter::fine(Variant::Italian, 18);
    let mut wide = 0;
    // The first parts have their men furthest on, so their captures lead to the fewest sections.
    for (material, foe_parts) in [("1Kv3K3M", 0..10), ("1K1Mv3K3M", 3..4)] {
        let slice: Slice = material.parse().unwrap();
        assert!(
            Priorities::new(cutter.variant, slice.foe).count() > NARROW_PRIORITIES,
            "{slice} must need wide keys"
        );
        for foe_part in foe_parts {
            wide += compare(cutter, Section { slice, mover_part: 0, foe_part }, Intake::AMPLE);
        }
    }
    // Against three kings and three men, a king that takes five outranks the first 63 priorities.
    assert!(wide > 0);
}

#[test]
fn picked_inputs_hold_all_that_captures_reach_and_no_more_than_the_model_says() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut cut_passes = 0;
    for (variant, material) in [
        (Variant::English, "2K2Mv1K3M"),
        (Variant::English, "4Mv2K2M"),
        (Variant::Russian, "1K3Mv1K3M"),
        (Variant::Italian, "1K3Mv2K2M"),
        (Variant::International, "1K3Mv1K2M"),
        (Variant::Frisian, "3Mv4M"),
    ] {
        let cutter = Cutter::fine(variant, 16);
        let slice: Slice = material.parse().unwrap();
        let [mover, foe] = cutter.cuts(slice).map(|cut| cut.parts());
        let sections =
            (0..100).map(|_| Section { slice, mover_part: random.u64(..mover), foe_part: random.u64(..foe) });
        let sections: Vec<Section> =
            sections.filter(|&section| Intake::AMPLE.picks(cutter, section)).take(3).collect();
        assert_eq!(sections.len(), 3, "{variant} {slice} must pick");
        for section in sections {
            let pair = AxisPair::new(cutter, section);
            let axes = pair.axes();
            let reached = |placements| Reach::new(cutter, section, placements, axes.foe).cells();
            assert!(reached(&axes.own.placements) <= most_picked_cells(cutter, section));
            let bands = Intake::LEAST.bands(axes);
            cut_passes += usize::from(bands.len() > 1);
            for lanes in bands {
                assert!(
                    reached(&axes.own.placements[lanes])
                        <= Intake::LEAST.most_cells_of_a_band(cutter, section)
                );
            }
            compare(cutter, section, Intake::LEAST);
        }
    }
    assert!(cut_passes > 0);
}

#[test]
fn sweeps_find_what_walks_do() {
    let mut random = fastrand::Rng::with_seed(5);
    let kernels: Vec<Kernel> = Kernel::available().collect();
    // A jumped piece first stands in a flying king's way at its fourth jump.
    let materials = ["1K1Mv1K3M", "2Kv2K3M", "1K2Mv1K2M", "3Mv4M", "2K1Mv2M"];
    let mut swept = 0;
    for &variant in Variant::ALL.iter().filter(|variant| variant.rules().shares_tables_of.is_none()) {
        let cutter = Cutter::fine(variant, 20);
        for slice in materials.map(|material| material.parse::<Slice>().unwrap()) {
            let [mover, foe] = cutter.cuts(slice).map(|cut| cut.parts());
            let section = Section { slice, mover_part: random.u64(..mover), foe_part: random.u64(..foe) };
            let pair = AxisPair::new(cutter, section);
            if !can_sweep(pair.axes().own, slice.foe) {
                continue;
            }
            let pass = Pass::new(random.choice(&kernels).copied().unwrap(), pair.axes());
            let by_walks = pass.ready(Intake::LEAST, made_up(cutter)).unwrap().results(pair.axes().own);
            let by_sweep = pass.swept(Intake::LEAST, made_up(cutter)).unwrap();
            let words = |found: &Captures| {
                [&found.quiet, &found.won, &found.lost].map(|plane| plane.words().to_vec())
            };
            assert!(words(&by_sweep) == words(&by_walks), "{variant} {section:?}");
            swept += 1;
        }
    }
    assert!(swept > 50);
}
