//! The solver's stages, one at a time, for `benches/solver.rs`. This is no part of the interface.

use std::hint::black_box;

use super::make::Maker;
use super::{BuildError, Builder, code};
use crate::index::{Balance, Unit};
use crate::matrix::{Recycling, with_simd};
use crate::solver::{AxisPair, InnerManMoves, results};
use crate::store::Metric;

/// Calls `time` with the name of each stage of the first unit of `balance`, which `builder` has built, and a function
/// that runs it.
pub fn each(
    builder: &Builder,
    balance: Balance,
    mut time: impl FnMut(&str, &(dyn Fn() + Sync)),
) -> Result<(), BuildError> {
    let sections = &builder.sections()?;
    let _recycling = Recycling::within(u64::MAX.into());
    sections.cache.allow(u64::MAX);
    let pair = AxisPair::of_unit(sections.cutter(), Unit { balance, parts: [0, 0] });
    let planes = sections.planes(pair.axes().section, Metric::Wld)?;
    let replies = sections.planes(pair.axes().section.reversed(), Metric::Wld)?;
    with_simd!(sections.kernel, simd => {
        let maker = Maker { simd, sections, crew: sections.crew(), digests: None, sides: pair.both_ways() };
        let captures = |side: usize| sections.captures(maker.sides[side], Metric::Wld);
        let (players, decided) = maker.players(Metric::Wld, InnerManMoves::Steps, captures)?;
        let escapes = || sections.escapes(pair.axes());
        let quiet = &players[0].quiet;
        time("captures", &|| drop(black_box(captures(0))));
        time("seeding", &|| results::seed_all(simd, &players[0], &decided[0].won, &replies));
        time("king moves", &|| drop(black_box(results::solve(simd, &maker.crew, &players, decided.clone()))));
        time("transposes", &|| drop(black_box(quiet.transposed(simd))));
        time("coding", &|| drop(black_box(code::results(simd, pair.axes(), Metric::Wld, &planes, quiet, escapes))));
    });
    Ok(())
}
