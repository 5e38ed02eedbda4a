use super::code::{self, CONTEXTS, LONGEST_CODE};
use super::encode::encode_as;
use super::*;
use crate::codec::patches::{Numbering, PATCH_CELLS, patch_of, place_in_patch};
use crate::codec::{Order, outcome_of};
use crate::game::Outcome;
use crate::matrix::{BitMatrix, Kernel, with_simd};

fn payload(bytes: &[u8]) -> Payload {
    let block = [bytes, &[0; 4]].concat();
    Payload::split(|word| u64::from_ne_bytes(block.as_chunks().0[word])).0
}

/// What a scan finds, which milestones must not change.
fn result(bytes: &[u8], cells_before: u32) -> Outcome {
    let result = payload(bytes).result(cells_before, None);
    for milestones in payload(bytes).milestones_with(&payload(bytes)) {
        assert_eq!(payload(bytes).result(cells_before, Some(&milestones)), result);
    }
    result
}

#[test]
fn every_context_has_a_complete_code_that_ends_in_all_ones() {
    for codes in (0..CONTEXTS).map(code::codes) {
        let room: u32 = codes.iter().map(|code| 1 << (LONGEST_CODE - u32::from(code.length))).sum();
        assert_eq!(room, 1 << LONGEST_CODE);
        assert_eq!(u32::from(codes[codes.len() - 1].bits), (1 << LONGEST_CODE) - 1);
    }
}

/// The planes `lost`, `not_won`, `exact` and `capped`. Results change along the rows in some patches and down the
/// columns in others, and many patches have no change at all.
fn random_planes(random: &mut fastrand::Rng, rows: usize, width: usize) -> [BitMatrix; 4] {
    let mut planes = [(); 4].map(|()| BitMatrix::new(rows, width));
    let change_rarity = 1 << random.u32(0..9);
    let need_rarity = 1 << random.u32(0..5);
    let patch_rarity = 1 << random.u32(0..9);
    let mut result = random.u8(..3);
    for patch in 0..rows / 64 * width {
        let is_mixed = random.u32(..patch_rarity) == 0;
        let runs_down = random.bool();
        for cell in 0..64 * 64 {
            if is_mixed && random.u32(..change_rarity) == 0 {
                result = random.u8(..3);
            }
            let [row, bit] = if runs_down { [cell % 64, cell / 64] } else { [cell / 64, cell % 64] };
            let is_needed = random.u32(..need_rarity) == 0;
            let is_capped = is_needed && result == 1 && random.u8(..4) == 0;
            let word = (patch / width * 64 + row) * width + patch % width;
            for (plane, is_set) in
                planes.iter_mut().zip([result == 0, result < 2, is_needed && !is_capped, is_capped])
            {
                plane.words_mut()[word] |= u64::from(is_set) << bit;
            }
        }
    }
    planes
}

#[test]
fn needed_cells_survive_the_round_trip_on_every_kernel() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut turned_patches = 0;
    for round in 0..40 {
        let [rows, width] =
            if round == 0 { [64 * 45, 47] } else { [64 * random.usize(1..12), random.usize(1..20)] };
        let [lost, not_won, exact, capped] = &random_planes(&mut random, rows, width);
        let numbering = Numbering::ALL[usize::from(round % 4 == 3)];
        let cells = Cells { lost, not_won, exact, capped: Some(capped) };
        let mut all = Kernel::available()
            .map(|kernel| with_simd!(kernel, simd => encode_as(simd, &cells, Order::MoverRows, numbering)));
        let coded = all.next().unwrap();
        assert!(all.all(|other| other.blocks == coded.blocks && other.map.starts == coded.map.starts));
        turned_patches += coded.map.turned.iter().map(|word| word.count_ones()).sum::<u32>();

        let payloads: Vec<Payload> = coded.blocks.iter().map(|(bytes, _)| payload(bytes)).collect();
        let mut listed = vec![Outcome::Draw; rows * width * 64];
        for (payload, cells) in payloads.iter().zip(coded.map.starts.windows(2)) {
            let block = &mut listed[cells[0] as usize..cells[1] as usize];
            let mut runs = Vec::new();
            payload.each_run(block.len() as u32, |start, code| runs.push((start as usize, code)));
            runs.push((block.len(), 0));
            runs.windows(2).for_each(|run| block[run[0].0..run[1].0].fill(outcome_of(run[0].1.into())));
        }
        for cell in (0..rows as u64).flat_map(|row| (0..64 * width as u64).map(move |column| [row, column])) {
            let has = |plane: &BitMatrix| {
                plane.row(cell[0] as usize)[cell[1] as usize / 64] >> (cell[1] % 64) & 1 == 1
            };
            let place = numbering.place(cell, 64 * width as u64);
            let patch = patch_of(place, 64 * numbering.width(width) as u64);
            let is_turned = coded.map.turned[patch as usize / 64] >> (patch % 64) & 1 == 1;
            let number = patch * PATCH_CELLS + place_in_patch(place, is_turned);
            let found = listed[number as usize];
            let truth = [Outcome::Win, Outcome::Draw, Outcome::Loss]
                [usize::from(has(not_won)) + usize::from(has(lost))];
            assert!(!has(exact) || found == truth, "{round}: {cell:?}");
            assert!(!has(capped) || found <= truth, "{round}: {cell:?}");
            if number.is_multiple_of(61) {
                let block = coded.map.starts.partition_point(|&start| start <= number) - 1;
                assert_eq!(
                    result(
                        &coded.blocks.payloads()[block * PAYLOAD_BYTES..][..PAYLOAD_BYTES],
                        (number - coded.map.starts[block]) as u32
                    ),
                    found
                );
                assert!(!is_turned || patch - coded.map.starts[block] / PATCH_CELLS < TURNED_WINDOW);
            }
        }
    }
    assert!(turned_patches > 100);
}

#[test]
fn any_bits_give_the_same_result_to_a_scan_and_to_a_listing() {
    let mut random = fastrand::Rng::with_seed(8);
    for round in 0..2000 {
        let mut bytes = [0; PAYLOAD_BYTES];
        random.fill(&mut bytes[round % 50..]);
        let cell = random.u32(..1 << (round % 32));
        let mut listed = 0;
        payload(&bytes).each_run(cell + 1, |_, code| listed = code);
        assert_eq!(result(&bytes, cell), outcome_of(listed.into()));
    }
}
