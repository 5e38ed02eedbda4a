"""Builds the tables that are missing, on a Dask cluster whose workers share the tables' directory."""

from __future__ import annotations

import argparse
import multiprocessing
import os
import sys
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from .. import _native, cluster
from .._building import Progress, Watcher, estimate, new_builder
from ..errors import ClusterError, Error, InputError

if TYPE_CHECKING:
    from distributed import Client

LOG_SECONDS = 60


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m crownhead.cluster", description=__doc__)
    add = parser.add_argument_group("what to build, as for `crownhead build`").add_argument
    add("--variant", help="default: CROWNHEAD_VARIANT, else english")
    add("--tables", metavar="DIR", action="append", help="at the same path on every worker; default: CROWNHEAD_TABLES")
    add("--pieces", type=int, metavar="N", help="every slice of up to this many pieces")
    add("--per-side", type=int, metavar="K", help="with --pieces: at most this many on a side")
    add("--material", action="append", default=[], metavar="BALANCE", help="one balance and all that it needs")
    add("--metrics", action="append", default=[], metavar="LIST", help="of wld, dtc, dtw and limit; default: wld")
    add("--move-limit", type=int, metavar="PLIES", help="for the limit metric; default: the variant's")
    add("--layout", choices=["fast", "compact"], default="fast", help="how results are stored; default: fast")
    add("--dry-run", action="store_true", help="say what the build would take, and build nothing")
    add = parser.add_argument_group("what to check afterwards, as for `crownhead verify`").add_argument
    add("--verify", action="store_true", help="checksums and published digests")
    add("--deep", action="store_true", help="those, and the proof of every value")
    add("--sample", type=positive, metavar="N", help="those, and this many random values instead of all")
    add("--seed", type=int, metavar="N", help="with --sample: draw the same positions as an earlier run")
    where = parser.add_argument_group("where to build it")
    add = where.add_mutually_exclusive_group().add_argument
    add("--scheduler", metavar="ADDRESS", help="a running Dask scheduler, such as tcp://head:8786")
    add("--scheduler-file", metavar="FILE", help="the file in which a Dask scheduler writes its address")
    add("--local", type=positive, metavar="N", help="start this many workers here; the default is 1")
    add = where.add_argument
    add("--workers", type=positive, default=1, metavar="N", help="wait until the scheduler has this many")
    add("--threads", type=positive, metavar="N", help="the threads of each worker")
    add("--memory", metavar="SIZE", help="the most memory for each worker, such as 512M or 8G")
    add("--scratch", metavar="DIR", help="shared storage for what workers hand over; default: among the tables")
    add("--retries", type=int, default=3, metavar="N", help="how often a unit that fails is tried again; default: 3")
    return parser


def note(message: object) -> None:
    print(message, file=sys.stderr, flush=True)


def start_importing() -> None:
    """Has the process that local workers are forked from import Dask, while this one does the same."""
    if sys.platform == "linux":
        from multiprocessing import forkserver

        os.environ.setdefault("DASK_DISTRIBUTED__WORKER__MULTIPROCESSING_METHOD", "forkserver")
        multiprocessing.set_forkserver_preload(["crownhead.cluster._worker"])
        forkserver.ensure_running()


@contextmanager
def connect(args: argparse.Namespace, least_memory: int) -> Iterator[Client]:
    if args.scheduler is None and args.scheduler_file is None:
        start_importing()
        own = cluster.local_client(args.local or 1, threads=args.threads, memory=args.memory, least_memory=least_memory)
        with own as client:
            yield client
        return
    from distributed import Client

    place = args.scheduler or args.scheduler_file
    if not place:
        raise InputError("the scheduler's address is empty")
    note(f"Connecting to the scheduler at {place}")
    try:
        client = Client(args.scheduler, scheduler_file=args.scheduler_file, set_as_default=False)
    except ValueError as error:
        raise InputError(f"{place!r} is not a scheduler's address, such as tcp://head:8786: {error}") from error
    except OSError as error:
        raise ClusterError(f"cannot reach the scheduler at {place}: {error}") from error
    with client:
        if (present := len(client.nthreads())) < args.workers:
            note(f"Waiting for workers: {present} of {args.workers} are there")
            client.wait_for_workers(args.workers)
        yield client


def progress() -> Watcher | bool:
    """A bar on a terminal, and otherwise a line now and then, for a batch job's log."""
    last = time.monotonic()

    def log(now: Progress) -> None:
        nonlocal last
        if time.monotonic() - last >= LOG_SECONDS:
            last = time.monotonic()
            note(f"{now.fraction:.1%} done: {now.files_done}/{now.files} files, {now.unit}")

    return sys.stderr.isatty() or log


def run(args: argparse.Namespace) -> None:
    selection: dict[str, Any] = {
        "pieces": args.pieces,
        "per_side": args.per_side,
        "material": args.material,
        "metrics": ",".join(args.metrics) or "wld",
        "move_limit": args.move_limit,
    }
    builder = new_builder(args.tables, args.variant, args.threads, args.memory)
    ahead = estimate(args.tables, args.variant, **selection)
    if args.dry_run:
        print(f"{builder.title()} draughts: {ahead.files:,} files to build")
        print(f"  positions  {ahead.positions:,}")
        print(f"  memory     at least {_native.format_size(ahead.memory_floor)} on one worker")
        print(f"  disk       about {_native.format_size(ahead.disk_bytes)} in the fast layout")
        print(f"  time       about {_native.format_time(ahead.core_seconds)} on one core")
        return
    with connect(args, ahead.memory_floor) as client:
        shared: dict[str, Any] = {"threads": args.threads, "memory": args.memory, "retries": args.retries}
        files: dict[str, Any] = {"layout": args.layout, "scratch": args.scratch}
        report = cluster.build(client, args.tables, args.variant, **selection, **shared, **files, progress=progress())
        if report.files:
            took = _native.format_time(report.seconds)
            print(f"{builder.title()} draughts: built {report.positions:,} positions in {took}")
        else:
            print(f"{builder.title()} draughts: all of it is built already")
        print(f"  size    {_native.format_size(report.bytes)}, with {report.files} new files, in {builder.path()}")
        if args.verify or args.deep or args.sample:
            sys.stdout.flush()
            shared.update(deep=args.deep, sample=args.sample, seed=args.seed)
            sound = cluster.verify(client, args.tables, args.variant, **selection, **shared, progress=progress())
            print(f"{builder.title()} draughts: verified {sound.files:,} files")
            print(f"  digests  {sound.digests_matched:,} equal the published ones")
            print(f"  values   {sound.values:,} {'are proven' if args.deep and not args.sample else 'were sampled'}")


def main() -> int:
    arguments = parser()
    args = arguments.parse_args()
    if args.pieces is None and (args.per_side is not None or not args.material):
        arguments.error("--per-side needs --pieces" if args.material else "give --pieces or --material")
    try:
        run(args)
    except Error as error:
        note(f"error: {error}")
        return 2 if isinstance(error, InputError) else 1
    except BrokenPipeError:
        return 0
    except (CancelledError, OSError) as error:
        note(f"error: the cluster was lost ({error}); run the same command again to carry on")
        return 1
    except KeyboardInterrupt:
        note("stopped; run the same command again to carry on")
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
