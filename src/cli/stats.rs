//! `crownhead stats`.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use super::{Context, Failure, note};
use crate::build::Count;
use crate::index::{Balance, Slice};
use crate::notation::Style;
use crate::probe::{Distribution, SliceStats};
use crate::store::Metric;

const CSV_HEADER: &str = "men,kings,foe_men,foe_kings,positions,wins,draws,losses,\
    longest_dtw_win,longest_dtw_loss,longest_dtc_win,longest_dtc_loss";

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// Print one CSV row for each slice
    #[arg(long)]
    csv: bool,
    /// Add the number of wins and losses at each distance; with --csv, print those instead
    #[arg(long)]
    histogram: bool,
    /// Only the slices of up to this many pieces
    #[arg(long, value_name = "N")]
    pieces: Option<usize>,
    /// Only this balance, such as 2K1Mv1K1M
    #[arg(long, value_name = "BALANCE")]
    material: Option<Balance>,
}

/// A slice's statistics in each metric that is built, results first.
struct Row {
    slice: Slice,
    metrics: Vec<(Metric, SliceStats)>,
}

impl Row {
    fn results(&self) -> &SliceStats {
        &self.metrics[0].1
    }

    fn material(&self) -> String {
        let Slice { mover, foe } = self.slice;
        format!("{},{},{},{}", mover.men, mover.kings, foe.men, foe.kings)
    }
}

pub(super) fn run(context: &Context, args: Args) -> Result<(), Failure> {
    let variant = context.variant();
    let mut out = BufWriter::new(io::stdout().lock());
    let tables = context.open(variant)?;
    let mut built = tables.built()?;
    built.retain(|&(balance, _)| {
        args.pieces.is_none_or(|pieces| balance.pieces() <= pieces)
            && args.material.is_none_or(|only| only == balance)
    });
    let mut rows = Vec::new();
    for of_balance in built.chunk_by(|a, b| a.0 == b.0).filter(|tables| tables[0].1 == Metric::Wld) {
        for slice in of_balance[0].0.slices() {
            let metrics = of_balance
                .iter()
                .map(|&(_, metric)| tables.stats(slice, metric).map(|stats| (metric, stats)));
            rows.push(Row { slice, metrics: metrics.collect::<Result<_, _>>()? });
        }
    }
    if rows.is_empty() {
        let title = variant.rules().title;
        let command = context.build_command(variant, "--pieces 4");
        note(format_args!(
            "No such {title} tables are built in {}. To build some:\n  {command}",
            context.directory()?
        ));
    }
    match (args.csv, args.histogram) {
        (true, false) => write_csv(&mut out, &rows)?,
        (true, true) => write_histogram_csv(&mut out, &rows)?,
        (false, _) if rows.is_empty() => {}
        (false, histogram) => {
            writeln!(out, "{}; the side to move is named first\n", variant.full_title())?;
            write_table(&mut out, &rows, Style::of(variant), histogram)?;
        }
    }
    Ok(out.flush()?)
}

fn write_csv(out: &mut impl Write, rows: &[Row]) -> io::Result<()> {
    writeln!(out, "{CSV_HEADER}")?;
    for row in rows {
        let SliceStats { positions, wins, draws, losses } = row.results();
        write!(out, "{},{positions},{},{draws},{}", row.material(), wins.count, losses.count)?;
        for wanted in [Metric::Dtw, Metric::Dtc] {
            let stats = row.metrics.iter().find(|&&(metric, _)| metric == wanted).map(|(_, stats)| stats);
            for longest in
                [stats.and_then(|stats| stats.wins.longest), stats.and_then(|stats| stats.losses.longest)]
            {
                write!(out, ",{}", longest.map(|(plies, _)| plies.to_string()).unwrap_or_default())?;
            }
        }
        writeln!(out)?;
    }
    Ok(())
}

/// Each distance that occurs, with its wins and losses.
fn histogram(stats: &SliceStats) -> impl Iterator<Item = (usize, u64, u64)> {
    let at = |side: &Distribution, plies: usize| side.histogram.get(plies).copied().unwrap_or(0);
    let distances = 0..stats.wins.histogram.len().max(stats.losses.histogram.len());
    distances
        .map(move |plies| (plies, at(&stats.wins, plies), at(&stats.losses, plies)))
        .filter(|&(_, wins, losses)| wins + losses > 0)
}

fn write_histogram_csv(out: &mut impl Write, rows: &[Row]) -> io::Result<()> {
    writeln!(out, "men,kings,foe_men,foe_kings,metric,plies,wins,losses")?;
    for row in rows {
        for (metric, stats) in &row.metrics {
            for (plies, wins, losses) in histogram(stats) {
                writeln!(out, "{},{metric},{plies},{wins},{losses}", row.material())?;
            }
        }
    }
    Ok(())
}

fn write_table(out: &mut impl Write, rows: &[Row], style: Style, with_histogram: bool) -> io::Result<()> {
    let counts = |row: &Row| {
        [row.results().positions, row.results().wins.count, row.results().draws, row.results().losses.count]
    };
    let columns = |counts: [u64; 4]| counts.map(|count| format!("{:>17}", Count(count.into()))).concat();
    writeln!(
        out,
        "{:12}{}",
        "slice",
        ["positions", "wins", "draws", "losses"].map(|name| format!("{name:>17}")).concat()
    )?;
    let mut drawn_by_limit: BTreeMap<u16, ([u64; 2], usize)> = BTreeMap::new();
    for row in rows {
        writeln!(out, "{:12}{}", row.slice, columns(counts(row)))?;
        for (metric, stats) in &row.metrics[1..] {
            if let Metric::Limit(plies) = metric {
                let drawn = [
                    row.results().wins.count.abs_diff(stats.wins.count),
                    row.results().losses.count.abs_diff(stats.losses.count),
                ];
                write_drawn(out, *plies, drawn)?;
                let (total, slices) = drawn_by_limit.entry(*plies).or_default();
                *total = [total[0] + drawn[0], total[1] + drawn[1]];
                *slices += 1;
            } else {
                for (name, side) in [("win ", &stats.wins), ("loss", &stats.losses)] {
                    if let Some((plies, position)) = side.longest {
                        writeln!(out, "    longest {metric} {name} {plies:4}  {}", position.fen(style))?;
                    }
                }
            }
            for (plies, wins, losses) in histogram(stats).filter(|_| with_histogram) {
                writeln!(
                    out,
                    "      {metric} {plies:4}: {:>15} wins {:>15} losses",
                    Count(wins.into()),
                    Count(losses.into())
                )?;
            }
        }
    }
    let total =
        rows.iter().map(counts).fold([0; 4], |sum, counts| std::array::from_fn(|at| sum[at] + counts[at]));
    writeln!(out, "{:12}{}", "total", columns(total))?;
    for (plies, (drawn, slices)) in drawn_by_limit {
        write_drawn(out, plies, drawn)?;
        if slices < rows.len() {
            writeln!(out, "      in the {slices} of these {} slices for which it is built", rows.len())?;
        }
    }
    Ok(())
}

fn write_drawn(out: &mut impl Write, plies: u16, drawn: [u64; 2]) -> io::Result<()> {
    let [wins, losses] = drawn.map(|count| Count(count.into()));
    if plies == crate::game::Rules::NO_MOVE_LIMIT {
        return writeln!(out, "    this game has no move limit");
    }
    writeln!(out, "    the limit of {plies} plies draws {wins} wins and {losses} losses")
}
