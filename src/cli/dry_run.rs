//! `crownhead build --dry-run`, and what to do about a build that does not fit.

use std::io::{self, Write};

use super::selection::Resources;
use super::{Context, Failure, note};
use crate::build::{BuildError, Builder, Bytes, Count, Layout, Seconds};

pub(super) fn run(
    context: &Context,
    builder: &Builder,
    resources: &Resources,
    layout: Layout,
    json: bool,
) -> Result<(), Failure> {
    let estimate = builder.estimate_as_given(layout)?;
    let mut out = io::stdout().lock();
    if json {
        // Past 64 bits, a count is as near as a JSON number gets.
        let number =
            |count: u128| u64::try_from(count).map_or_else(|_| serde_json::json!(count as f64), Into::into);
        let object = serde_json::json!({
            "positions": number(estimate.positions),
            "files": number(estimate.files),
            "memory_floor_bytes": number(estimate.memory_floor),
            "memory_advised_bytes": number(estimate.memory_advised),
            "scratch_bytes": number(estimate.scratch_bytes),
            "scratch_advised_bytes": number(estimate.scratch_advised),
            "disk_bytes": number(estimate.disk_bytes),
            "seconds": estimate.seconds,
        });
        writeln!(out, "{object}")?;
    } else {
        let layout = if layout == Layout::Compact { "compact" } else { "fast" };
        let machine =
            resources.threads.map_or("here".to_owned(), |threads| format!("with --threads {threads}"));
        writeln!(out, "{}: {} files to build", context.variant().full_title(), Count(estimate.files))?;
        writeln!(out, "  positions  {}", Count(estimate.positions))?;
        writeln!(
            out,
            "  memory     at least {}; {} is advised",
            Bytes(estimate.memory_floor),
            Bytes(estimate.memory_advised)
        )?;
        write!(out, "  scratch    about {}", Bytes(estimate.scratch_bytes))?;
        if estimate.scratch_advised > 0 {
            write!(
                out,
                "; for the time below, {} free on a solid-state disk",
                Bytes(estimate.scratch_advised)
            )?;
        }
        writeln!(out)?;
        writeln!(out, "  disk       about {} in the {layout} layout", Bytes(estimate.disk_bytes))?;
        writeln!(
            out,
            "  time       about {} {machine}, and {} of CPU time",
            Seconds(estimate.seconds),
            Seconds(estimate.core_seconds)
        )?;
    }
    let check = |builder: &Builder| {
        let estimate = builder.estimate()?;
        match resources.memory.map(u128::from) {
            // The plan may be for another machine.
            Some(allowed) if allowed < estimate.memory_floor => {
                Err(BuildError::Memory { needed: estimate.memory_floor, allowed })
            }
            Some(_) => Ok(()),
            None => builder.check_fit(&estimate),
        }
    };
    if let Err(refusal) = check(builder) {
        note(format_args!("warning: {refusal}{}", smaller_set(builder, check)));
    }
    Ok(())
}

/// The words that follow a refusal, and name the largest set that passes `check`.
pub(super) fn smaller_set(builder: &Builder, check: impl Fn(&Builder) -> Result<(), BuildError>) -> String {
    let Some([pieces, per_side]) = builder.largest_set_that(|smaller| check(smaller).is_ok()) else {
        return String::new();
    };
    let per_side = if per_side + 1 < pieces { format!(" --per-side {per_side}") } else { String::new() };
    format!("; the largest set that fits is --pieces {pieces}{per_side}")
}
