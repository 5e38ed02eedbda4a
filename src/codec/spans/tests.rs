use super::codebooks::{self, CODEBOOKS, NEAR_GAPS, Token};
use super::encode::encode_as;
use super::patterns::{PATTERNS, RANKS};
use super::tokens::{CHOICES, Kind};
use super::*;
use crate::codec::patches::{CellNumbers, Numbering, PATCH_CELLS, turned_if};
use crate::codec::{Coded, Order, outcome_at};
use crate::game::{ALL_RESULTS, Outcome};
use crate::matrix::{BitMatrix, Kernel, Portable, with_simd};

fn payload(bytes: &[u8]) -> Payload {
    let mut payload = Payload::BLANK;
    payload.block_mut()[..PAYLOAD_BYTES].copy_from_slice(bytes);
    payload
}

/// What a scan finds, which a narrower window must not contradict.
fn result(bytes: &[u8], cells_before: u32) -> Outcome {
    let result = payload(bytes).result(cells_before, ALL_RESULTS);
    for [floor, ceiling] in [[Outcome::Loss, Outcome::Draw], [Outcome::Draw, Outcome::Win]] {
        let within = payload(bytes).result(cells_before, [floor, ceiling]);
        assert_eq!(within.clamp(floor, ceiling), result.clamp(floor, ceiling));
    }
    result
}

fn decoded(coded: &Coded) -> Vec<Pair> {
    let mut pairs = vec![[0; 2]; *coded.map.starts.last().unwrap() as usize / 64];
    let mut decoder = Decoder::new(&mut pairs);
    for ((bytes, _), cells) in coded.blocks.iter().zip(coded.map.starts.windows(2)) {
        decoder.append(&payload(bytes), 0..((cells[1] - cells[0]) / SPAN_CELLS) as u32);
    }
    decoder.finish();
    pairs
}

fn sketched(coded: &Coded) -> Vec<PatchSketch> {
    let patches = (coded.map.starts.last().unwrap() / PATCH_CELLS) as usize;
    let mut survey = Survey::new(patches);
    for ((bytes, _), cells) in coded.blocks.iter().zip(coded.map.starts.windows(2)) {
        survey.append(&payload(bytes), 0..((cells[1] - cells[0]) / SPAN_CELLS) as u32);
    }
    let turned = (0..patches).map(|patch| coded.map.turned[patch / 64] >> (patch % 64) & 1 == 1);
    survey.finish(turned.collect()).collect()
}

fn scanned(coded: &Coded, cell: u64) -> Outcome {
    let block = coded.map.starts.partition_point(|&start| start <= cell) - 1;
    let bytes = &coded.blocks.payloads()[block * PAYLOAD_BYTES..][..PAYLOAD_BYTES];
    result(bytes, (cell - coded.map.starts[block]) as u32)
}

#[test]
fn every_codebook_has_a_token_for_every_exception() {
    for codebook in 0..CODEBOOKS {
        let tokens = codebooks::tokens(codebook);
        assert_eq!(tokens.len(), 256);
        assert!(matches!(tokens[255], Token::Skip(_)) && tokens.contains(&Token::Skip(NEAR_GAPS)));
        for (gap, switches) in (0..NEAR_GAPS).flat_map(|gap| [(gap, false), (gap, true)]) {
            for rank in 0..=u16::MAX {
                let code = CHOICES.codebooks[codebook].code(Kind::new(gap, switches, rank));
                let width = u32::from(code.width);
                let first_rank = (u32::from(rank) >> width << width) as u16;
                assert_eq!(
                    tokens[usize::from(code.token)],
                    Token::Exception { gap, switches, first_rank, width }
                );
            }
        }
    }
}

#[test]
fn the_order_of_the_patterns_is_that_of_the_format() {
    // `docs/format.md` gives this checksum.
    let bytes: Vec<u8> = PATTERNS.iter().flat_map(|pattern| pattern.to_le_bytes()).collect();
    assert_eq!(crc32fast::hash(&bytes), 0xB809_60A6);
    for (patterns, ranks) in PATTERNS.chunks(1 << 16).zip(RANKS.chunks(1 << 16)) {
        assert!((0..=u16::MAX).all(|pattern| patterns[usize::from(ranks[usize::from(pattern)])] == pattern));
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
    let mut cells_by_certainty = [0; 2];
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

        let pairs = decoded(&coded);
        let sketches = sketched(&coded);
        let numbers = CellNumbers::new(numbering, Order::MoverRows, &[0..rows as u64, 0..64 * width as u64]);
        for cell in (0..rows as u64).flat_map(|row| (0..64 * width as u64).map(move |column| [row, column])) {
            let has = |plane: &BitMatrix| {
                plane.row(cell[0] as usize)[cell[1] as usize / 64] >> (cell[1] % 64) & 1 == 1
            };
            let unturned = numbers.of(cell);
            let patch = unturned / PATCH_CELLS;
            let is_turned = coded.map.turned[patch as usize / 64] >> (patch % 64) & 1 == 1;
            let number = turned_if(is_turned, unturned);
            let found = outcome_at(pairs[number as usize / 64], number as usize % 64);
            let truth = [Outcome::Win, Outcome::Draw, Outcome::Loss]
                [usize::from(has(not_won)) + usize::from(has(lost))];
            assert!(!has(exact) || found == truth, "{round}: {cell:?}");
            assert!(!has(capped) || found <= truth, "{round}: {cell:?}");
            let [worst, best] = sketches[patch as usize].bounds(unturned);
            assert!(worst <= found && found <= best, "{round}: {cell:?}");
            cells_by_certainty[usize::from(worst == best)] += 1;
            if number.is_multiple_of(61) {
                let block = coded.map.starts.partition_point(|&start| start <= number) - 1;
                assert_eq!(scanned(&coded, number), found);
                assert!(!is_turned || patch - coded.map.starts[block] / PATCH_CELLS < TURNED_WINDOW);
            }
        }
    }
    assert!(turned_patches > 100);
    let [open, certain] = cells_by_certainty;
    assert!(open > 100_000 && certain > open, "{cells_by_certainty:?}");
}

#[test]
fn gaps_of_any_length_are_skipped() {
    let mut random = fastrand::Rng::with_seed(9);
    let rows = 1 << 17;
    for wins in [1, 2, 5, 40, 300, 3000] {
        let [lost, mut not_won, mut exact] = [(); 3].map(|()| BitMatrix::new(rows, 1));
        exact.words_mut().fill(!0);
        not_won.words_mut().fill(!0);
        let won: Vec<usize> = (1..wins).map(|_| random.usize(..64 * rows)).chain([64 * rows - 1]).collect();
        won.iter().for_each(|cell| not_won.words_mut()[cell / 64] &= !(1 << (cell % 64)));
        let cells = Cells { lost: &lost, not_won: &not_won, exact: &exact, capped: None };
        let coded = encode_as(Portable, &cells, Order::MoverRows, Numbering::Rows);
        assert!(coded.blocks.len() <= 1 + wins / 50);
        assert!(decoded(&coded).iter().zip(not_won.words()).all(|(&pair, &not_won)| pair == [!not_won, !0]));
        assert!(won.iter().all(|&cell| scanned(&coded, cell as u64) == Outcome::Win));
    }
}

#[test]
fn any_bytes_give_the_same_result_to_a_scan_and_to_a_decoder() {
    let mut random = fastrand::Rng::with_seed(8);
    for round in 0..4000 {
        let mut bytes = [0; PAYLOAD_BYTES];
        random.fill(&mut bytes[round % 3 * (round % 50)..]);
        let cell = random.u32(..1 << (round % 28));
        let span = cell / SPAN_CELLS as u32;
        let mut pairs = [[0; 2]];
        let mut decoder = Decoder::new(&mut pairs);
        decoder.append(&payload(&bytes), span..span + 1);
        decoder.finish();
        assert_eq!(result(&bytes, cell), outcome_at(pairs[0], cell as usize % SPAN_CELLS as usize));
    }
}
