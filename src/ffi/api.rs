//! The functions of `crownhead.h`. A pointer that may be null is an `Option` of a reference, which has the same layout.
//! What an output points to is `MaybeUninit`, since C need not have initialised it.

use std::ffi::{c_char, c_int};
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use smallvec::SmallVec;

use super::fault::{self, Fault, NOT_IN_CACHE, OK, Status, Text, given, status};
use super::types::{CMove, CPosition, CValues, result_code};
use crate::game::{Position, Variant};
use crate::index::MAX_PIECES;
use crate::probe::{MoveLimit, Tables};
use crate::store::Directories;
use crate::store::Metric;

/// The library's release, such as "0.1.0".
#[unsafe(no_mangle)]
extern "C" fn crownhead_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Why this thread's last failed call failed; "" if none has. It lasts until the thread's next failure.
#[unsafe(no_mangle)]
extern "C" fn crownhead_last_error() -> *const c_char {
    fault::last_error_pointer()
}

/// Opens the tables in a directory, which must exist. The variant is named as on the command line: "english",
/// "international" and so on. *tables is null after a failure. Files are opened as probes need them.
/// Several directories, listed as in PATH, are read as one set.
#[unsafe(no_mangle)]
extern "C" fn crownhead_open(
    directory: Text,
    variant: Text,
    tables: Option<&mut MaybeUninit<Option<Box<Tables>>>>,
) -> c_int {
    status(|| {
        let tables = given(tables, "tables")?.write(None);
        let variant: Variant =
            variant.str("variant")?.parse().map_err(|error| Fault::new(Status::BadArgument, error))?;
        let directories = Directories::from_list(directory.path("directory")?);
        // An engine cannot build, so a directory that is not there is a mistake in its settings.
        for path in directories.iter() {
            path.read_dir()
                .map_err(|error| Fault::new(Status::Io, format_args!("{}: {error}", path.display())))?;
        }
        *tables = Some(Box::new(Tables::open(directories, variant)?));
        Ok(OK)
    })
}

/// Frees the tables. Null is allowed.
#[unsafe(no_mangle)]
extern "C" fn crownhead_close(tables: Option<Box<Tables>>) {
    drop(tables);
}

/// Empties the cache and sets its size, which starts at 256 MiB. It holds preloaded files and all that has to be
/// decoded, and takes memory only as it fills.
#[unsafe(no_mangle)]
extern "C" fn crownhead_set_cache_size(tables: Option<&mut Tables>, bytes: usize) -> c_int {
    status(|| {
        let tables = given(tables, "tables")?;
        *tables = Tables::in_directory(tables.directory().clone(), bytes);
        Ok(OK)
    })
}

/// Copies into the cache the results of up to so many pieces, smallest first. Gives 1 if all fitted, and else 0.
#[unsafe(no_mangle)]
extern "C" fn crownhead_preload(tables: Option<&Tables>, pieces: c_int) -> c_int {
    status(|| Ok(given(tables, "tables")?.preload(in_range(pieces, "pieces")?.into())?.into()))
}

/// The most pieces that the results cover, or 0. Unless per_side is null, it gets the most that they cover on one
/// side. This lists the directory, so call it once, and probe only within these numbers.
#[unsafe(no_mangle)]
extern "C" fn crownhead_max_pieces(
    tables: Option<&Tables>,
    per_side: Option<&mut MaybeUninit<c_int>>,
) -> c_int {
    status(|| {
        let extent = given(tables, "tables")?.coverage(Metric::Wld)?.extent(MAX_PIECES);
        if let Some(per_side) = per_side {
            per_side.write(extent.per_side as c_int);
        }
        Ok(extent.pieces as c_int)
    })
}

/// Reads a FEN of the tables' variant, such as "W:WK15,20:B12,K28".
#[unsafe(no_mangle)]
extern "C" fn crownhead_parse_fen(
    tables: Option<&Tables>,
    fen: Text,
    position: Option<&mut MaybeUninit<CPosition>>,
) -> c_int {
    status(|| {
        given(position, "position")?.write(parse(given(tables, "tables")?, fen)?.into());
        Ok(OK)
    })
}

/// The crownhead_result of a position. It is right for every position, captures included.
#[unsafe(no_mangle)]
extern "C" fn crownhead_probe(tables: Option<&Tables>, position: Option<&CPosition>) -> c_int {
    status(|| {
        let found = tables.zip(position).and_then(|(tables, position)| position.probe(tables));
        Ok(found.map_or_else(|| probe_again(tables, position), result_code))
    })
}

/// Sets results[i] to what crownhead_probe would give for positions[i], for count positions. That is quicker than so
/// many calls, since it asks for the memory of several at once. Gives CROWNHEAD_OK or, if any failed, the status of
/// the last that did, whose message is the last error.
#[unsafe(no_mangle)]
unsafe extern "C" fn crownhead_probe_batch(
    tables: Option<&Tables>,
    positions: *const CPosition,
    count: usize,
    results: *mut c_int,
) -> c_int {
    status(|| {
        let tables = given(tables, "tables")?;
        if count == 0 {
            return Ok(OK);
        }
        let positions = given(NonNull::new(positions.cast_mut()), "positions")?;
        let results = given(NonNull::new(results), "results")?;
        // SAFETY: the header asks for `count` of each.
        let positions = unsafe { std::slice::from_raw_parts(positions.as_ptr(), count) };
        // SAFETY: as above.
        let results = unsafe { std::slice::from_raw_parts_mut(results.as_ptr().cast(), count) };
        Ok(probe_batch(tables, positions, results))
    })
}

/// Like crownhead_probe, but gives CROWNHEAD_NOT_IN_CACHE where that would go to the disk.
#[unsafe(no_mangle)]
extern "C" fn crownhead_probe_cached(tables: Option<&Tables>, position: Option<&CPosition>) -> c_int {
    with_position(tables, position, |tables, position| {
        Ok(tables.probe_cached(position).map_or(NOT_IN_CACHE, result_code))
    })
}

/// Like crownhead_probe, for a FEN.
#[unsafe(no_mangle)]
extern "C" fn crownhead_probe_fen(tables: Option<&Tables>, fen: Text) -> c_int {
    status(|| {
        let tables = given(tables, "tables")?;
        Ok(result_code(tables.probe(&parse(tables, fen)?)?))
    })
}

/// The result and every distance that is built. The game is drawn after move_limit plies without a capture or man
/// move (0 for the variant's own limit), and clock of them have passed.
#[unsafe(no_mangle)]
extern "C" fn crownhead_evaluate(
    tables: Option<&Tables>,
    position: Option<&CPosition>,
    clock: c_int,
    move_limit: c_int,
    values: Option<&mut MaybeUninit<CValues>>,
) -> c_int {
    with_position(tables, position, |tables, position| {
        given(values, "values")?.write(tables.evaluate(position, limit(tables, clock, move_limit)?)?.into());
        Ok(OK)
    })
}

/// The best move under the limit, which is as in crownhead_evaluate. It steers by the variant's other draw rules too, as
/// in a game that starts here. With results alone it works dtc out, usually in milliseconds. If there are too many
/// kings for that, the move has no distance: it keeps the result but may make no progress.
#[unsafe(no_mangle)]
extern "C" fn crownhead_best_move(
    tables: Option<&Tables>,
    position: Option<&CPosition>,
    clock: c_int,
    move_limit: c_int,
    best: Option<&mut MaybeUninit<CMove>>,
) -> c_int {
    with_position(tables, position, |tables, position| {
        let best = given(best, "best")?;
        let limit = limit(tables, clock, move_limit)?;
        let game = limit.game_from(position);
        let no_move = || {
            Fault::new(Status::NoMove, format_args!("{} has no move, and the game is over", position.turn()))
        };
        best.write(CMove::new(position, &tables.best_move(&game)?.ok_or_else(no_move)?));
        Ok(OK)
    })
}

/// Meets again whatever went wrong in a probe, and cures or explains it.
#[cold]
fn probe_again(tables: Option<&Tables>, position: Option<&CPosition>) -> c_int {
    with_position(tables, position, |tables, position| Ok(result_code(tables.probe(position)?)))
}

fn probe_batch(tables: &Tables, positions: &[CPosition], results: &mut [MaybeUninit<c_int>]) -> c_int {
    /// So many positions are converted at a time, on the stack.
    const CHUNK: usize = 64;
    let mut last_failure = OK;
    for (positions, results) in positions.chunks(CHUNK).zip(results.chunks_mut(CHUNK)) {
        let mut results = results.iter_mut();
        let mut give = |code: c_int| {
            last_failure = if code < OK { code } else { last_failure };
            results.next().expect("each position has a result").write(code);
        };
        let valid = positions.iter().map(|position| position.if_valid(tables.variant()));
        match valid.collect::<Option<SmallVec<[Position; CHUNK]>>>() {
            Some(valid) => {
                tables.probe_batch(&valid).for_each(|found| give(status(|| Ok(result_code(found?)))))
            }
            None => positions.iter().for_each(|position| give(crownhead_probe(Some(tables), Some(position)))),
        }
    }
    last_failure
}

#[inline(always)]
fn with_position(
    tables: Option<&Tables>,
    position: Option<&CPosition>,
    work: impl FnOnce(&Tables, &Position) -> Result<c_int, Fault>,
) -> c_int {
    status(|| {
        let tables = given(tables, "tables")?;
        let position = given(position, "position")?;
        match &position.if_valid(tables.variant()) {
            Some(valid) => work(tables, valid),
            None => Err(position.fault(tables.variant())),
        }
    })
}

fn parse(tables: &Tables, fen: Text) -> Result<Position, Fault> {
    Position::from_fen(&fen.str("fen")?, tables.variant())
        .map_err(|error| Fault::new(Status::BadPosition, error))
}

fn limit(tables: &Tables, clock: c_int, move_limit: c_int) -> Result<MoveLimit, Fault> {
    let plies = Some(in_range(move_limit, "move_limit")?).filter(|&plies| plies > 0);
    Ok(MoveLimit {
        plies: plies.unwrap_or(tables.variant().rules().move_limit),
        clock: in_range(clock, "clock")?,
    })
}

fn in_range(number: c_int, name: &str) -> Result<u16, Fault> {
    let refuse = |_| {
        Fault::new(Status::BadArgument, format_args!("`{name}` is {number}, and must be 0 to {}", u16::MAX))
    };
    u16::try_from(number).map_err(refuse)
}
