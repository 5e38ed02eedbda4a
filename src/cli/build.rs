//! `crownhead build`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use super::selection::{Layout, Resources, Selection};
use super::{Context, Failure, build_digests, dry_run, note, progress, repack};
use crate::build::{BuildError, Builder, Bytes, Count, Report, Seconds};

/// The status that shells give a program which Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    selection: Selection,
    /// How results are stored
    #[arg(long, value_enum, default_value = "fast")]
    layout: Layout,
    #[command(flatten)]
    resources: Resources,
    /// Where to keep solved sections that do not fit in memory [default: among the tables]
    #[arg(long, value_name = "DIR")]
    scratch: Option<PathBuf>,
    /// Add the digest of each new table of results to this TSV file, and compare it with the published one
    #[arg(long, value_name = "FILE")]
    digests: Option<PathBuf>,
    /// Say what the build would take with --memory and --threads as given, and build nothing
    #[arg(long)]
    dry_run: bool,
    /// With --dry-run: print one JSON object
    #[arg(long, requires = "dry_run")]
    json: bool,
}

pub(super) fn run(context: &Context, args: Args) -> Result<(), Failure> {
    let builder = args.resources.apply(args.selection.builder(context)?);
    let builder = args.scratch.into_iter().fold(builder, Builder::scratch);
    let title = context.variant().full_title();
    if args.dry_run {
        return dry_run::run(context, &builder, &args.resources, args.layout.into(), args.json);
    }
    let (report, comparison) = match &args.digests {
        Some(path) => {
            build_digests::run(&builder, path, build).map(|(report, found)| (report, Some(found)))?
        }
        None => (build(&builder)?, None),
    };
    if args.layout == Layout::Compact {
        repack::apply(&builder, args.layout)?;
    }
    let (mut out, directory) = (io::stdout().lock(), context.directory()?);
    if report.files == 0 {
        return Ok(writeln!(out, "{title}: all of it is built already, in {}", directory)?);
    }
    let seconds = report.elapsed.as_secs_f64();
    writeln!(out, "{title}: built {} positions in {}", Count(report.positions), Seconds(seconds))?;
    writeln!(
        out,
        "  rate    {:.1} million positions a second (threads: {}, kernel: {})",
        report.positions as f64 / seconds / 1e6,
        report.threads,
        report.kernel,
    )?;
    if let Some(comparison) = comparison {
        writeln!(out, "  digests {comparison}")?;
    }
    let size = Bytes(builder.stored_bytes()?.into());
    Ok(writeln!(out, "  size    {size}, with {} new files, in {}", report.files, directory)?)
}

/// Ends the process as Ctrl-C would have without a handler, so that a script around it stops too.
fn die_of_interrupt() -> ! {
    #[cfg(unix)]
    // SAFETY: neither call touches this program's memory.
    unsafe {
        libc::signal(libc::SIGINT, libc::SIG_DFL);
        libc::raise(libc::SIGINT);
    }
    std::process::exit(INTERRUPTED)
}

/// Builds with a progress bar, and says what a resumed build starts from and how to resume this one.
fn build(builder: &Builder) -> Result<Report, Failure> {
    // Every file is whole or absent, so there is nothing to wait for. A second handler in one process is refused.
    let _ = ctrlc::try_set_handler(|| {
        note("\nStopped. The finished files are kept: run the same command to carry on.");
        die_of_interrupt();
    });
    let built = builder.built_tasks()?.len();
    if built > 0 && io::stderr().is_terminal() {
        note(format_args!(
            "Carrying on from {} files of {}",
            Count(built as u128),
            Bytes(builder.stored_bytes()?.into())
        ));
    }
    progress::build(builder).map_err(|error| match error {
        BuildError::Memory { .. } | BuildError::Disk { .. } => {
            let advice = dry_run::smaller_set(builder, |smaller| smaller.check_fit(&smaller.estimate()?));
            Failure::failed(format_args!("{error}{advice}"))
        }
        _ => error.into(),
    })
}
