"""Handing a build to Dask."""

import time
from contextlib import closing
from pathlib import Path

from distributed import Client

from .. import _arguments, _native
from .._arguments import Directories, Layout, Names, StrPath
from .._building import Estimate, Report, Watcher, new_builder, select
from .._plan import Plan, Unit, by_table, repacking_waves
from . import _checks, _worker
from ._dispatcher import Dispatcher
from ._session import Session, session
from ._tally import tally


def build(
    client: Client,
    directory: Directories | None = None,
    variant: str | None = None,
    *,
    pieces: int | None = None,
    per_side: int | None = None,
    material: Names = (),
    metrics: Names = (),
    move_limit: int | None = None,
    layout: Layout = "fast",
    threads: int | None = None,
    memory: int | str | None = None,
    scratch: StrPath | None = None,
    retries: int = 3,
    progress: Watcher | bool = False,
) -> Report:
    """As `crownhead.build`, on the workers of `client`. `threads` and `memory` are for each worker.

    Workers hand sections over through `scratch`, which they must share. By default it is among the tables.
    A unit that fails is tried `retries` more times. Whatever stops the build, the same call carries on from there.
    """
    started, compacts = time.monotonic(), _arguments.is_compact(layout)
    builder = select(new_builder(directory, variant, threads, memory), pieces, per_side, material, metrics, move_limit)
    plan, positions = Plan(builder), Estimate(*builder.estimate()).positions
    keeper = _native.Worker(new_builder(directory, variant, threads=1), None)
    with session(client, directory, variant, threads, memory, retries) as run:
        _checks.check_fit(plan, run.machines, builder.path())
        if scratch is not None:
            scratch = Path(scratch).absolute()
            _checks.check_shared(client, scratch)
        if plan.units:
            keeper.clear_scratch()
            coordinator = _native.Coordinator(builder.scratch(scratch), plan.graph)
            with closing(coordinator), tally(progress, plan.units.values()) as count:
                Dispatcher(run, plan, coordinator).run(count)
        keeper.finish()
        if compacts:
            run.drop_solvers()
            _compact(run, [*plan.built, *plan.units.values()], progress)
            builder.clear_partial_files()
    return Report(positions, len(plan.units), builder.stored_bytes(), time.monotonic() - started)


def _compact(run: Session, units: list[Unit], progress: Watcher | bool) -> None:
    tables = by_table(unit for unit in units if unit.metric == "wld")
    with tally(progress, tables) as count:
        for wave in repacking_waves(tables):
            for table, _ in run.results({table: run.submit_alone(_worker.compact_table, table) for table in wave}):
                count(table)
