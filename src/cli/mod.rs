//! The command line.

mod annotate;
mod build;
mod build_digests;
mod check;
mod completions;
mod context;
mod cure;
mod diagram;
mod dry_run;
mod dxp;
mod export;
mod failure;
mod find;
mod hub;
mod input;
mod line;
#[cfg(unix)]
mod lost_pages;
mod manpage;
mod map;
mod on_demand;
mod output;
mod perft;
mod plan;
mod probe;
mod progress;
mod remove;
mod repack;
mod selection;
#[cfg(feature = "web")]
mod serve;
mod solve;
mod solvers;
mod stats;
mod tables;
mod unit;
mod verdict;
mod verify;

use std::ffi::OsString;

use clap::{CommandFactory, Parser, Subcommand};

use self::context::Context;
use self::failure::{Failure, note};
#[cfg(feature = "python")]
pub(crate) use self::verify::journal_directory;

/// Solves draughts endgames, and looks positions up in the tables.
#[derive(Debug, Parser)]
#[command(name = "crownhead", bin_name = "crownhead", version)]
struct Cli {
    #[command(flatten)]
    context: Context,
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Build the tables that are missing
    Build(build::Args),
    /// Look positions up
    Probe(probe::Args),
    /// Print best play to the end
    Line(line::Args),
    /// Prove positions beyond the tables by search
    Solve(solve::Args),
    /// Mark the moves in a PDN file that change the proven result
    Annotate(annotate::Args),
    /// Say whether each composition of a book is sound
    Check(check::Args),
    /// Search the tables for puzzles and records
    Find(find::Args),
    /// Show the result with one piece on each free square
    Map(map::Args),
    /// Draw positions as SVG, or as a sheet to print
    Diagram(diagram::Args),
    /// Count wins, draws and losses by slice
    Stats(stats::Args),
    /// Say what is built, how complete it is and how large
    Tables(tables::Args),
    /// Delete tables by pieces, metric or material
    Remove(remove::Args),
    /// Check the tables' files, and with --deep their values
    Verify(verify::Args),
    /// Change the layout of built tables
    Repack(repack::Args),
    /// Write tables in another engine's format
    Export(export::Args),
    /// Play as a Hub engine
    Hub(hub::Args),
    /// Play games against a 10x10 program over DXP
    Dxp(dxp::Args),
    /// Serve the board page and the HTTP API
    #[cfg(feature = "web")]
    Serve(serve::Args),
    /// List the units of work of a build, and what each needs
    Plan(plan::Args),
    /// Run units of a plan
    Unit(unit::Args),
    /// Count move paths
    Perft(perft::Args),
    /// Print a shell completion script
    Completions(completions::Args),
    /// Generate the manual page
    Manpage(manpage::Args),
}

/// Runs the command in `args`, the first of which is the program's name, and gives its exit status.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let Cli { context, command } = match Cli::try_parse_from(args) {
        Ok(cli) => cli,
        Err(usage) => {
            // A closed pipe is no reason to change the status.
            let _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    #[cfg(unix)]
    lost_pages::read_as_zeros();
    let outcome = match command {
        Command::Build(args) => build::run(&context, args),
        Command::Probe(args) => probe::run(&context, args),
        Command::Line(args) => line::run(&context, args),
        Command::Solve(args) => solve::run(&context, args),
        Command::Annotate(args) => annotate::run(&context, args),
        Command::Check(args) => check::run(&context, args),
        Command::Find(args) => find::run(&context, args),
        Command::Map(args) => map::run(&context, args),
        Command::Diagram(args) => diagram::run(&context, args),
        Command::Stats(args) => stats::run(&context, args),
        Command::Tables(args) => tables::run(&context, args),
        Command::Remove(args) => remove::run(&context, args),
        Command::Verify(args) => verify::run(&context, args),
        Command::Repack(args) => repack::run(&context, args),
        Command::Export(args) => export::run(&context, args),
        Command::Hub(args) => hub::run(&context, args),
        Command::Dxp(args) => dxp::run(&context, args),
        #[cfg(feature = "web")]
        Command::Serve(args) => serve::run(&context, args),
        Command::Plan(args) => plan::run(&context, args),
        Command::Unit(args) => unit::run(&context, args),
        Command::Perft(args) => perft::run(&context, args),
        Command::Completions(args) => completions::run(Cli::command(), args),
        Command::Manpage(args) => manpage::run(Cli::command(), args),
    };
    outcome.map_or_else(Failure::report, |()| 0)
}
