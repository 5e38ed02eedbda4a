"""Verification, shared out by table and by unit."""

import math
import random
from collections import Counter

from distributed import Client

from .. import _arguments
from .._arguments import Directories, Names
from .._building import Watcher, new_builder, select
from .._plan import Plan, Unit, by_table
from .._upkeep import Verification
from ..errors import DamagedTableError, NotCoveredError
from . import _worker
from ._session import session
from ._tally import tally

__all__ = ["Verification", "verify"]

# Dask's scheduler spends memory and time on every task, so it gets one wave at a time.
WAVE_UNITS = 20_000


def verify(
    client: Client,
    directory: Directories | None = None,
    variant: str | None = None,
    *,
    pieces: int | None = None,
    per_side: int | None = None,
    material: Names = (),
    metrics: Names = (),
    move_limit: int | None = None,
    deep: bool = False,
    sample: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    retries: int = 3,
    progress: Watcher | bool = False,
) -> Verification:
    """As `crownhead verify`, for the tables that `build` makes with the same arguments.

    It checks checksums and published digests. `deep` also proves every value, or `sample` instead checks that many
    random ones of each metric. It raises `DamagedTableError` with the problems found, one to a line.
    """
    builder = select(new_builder(directory, variant, threads, memory), pieces, per_side, material, metrics, move_limit)
    sample = _arguments.whole_if_any("sample", sample, 1, 2**62)
    seed = random.getrandbits(32) if seed is None else _arguments.whole("seed", seed, 0, 2**64 - 1)
    plan = Plan(builder)
    if missing := next(iter(plan.units.values()), None):
        raise NotCoveredError(f"{builder.path() / missing.name} is missing; build the set first")
    tables, proofs = by_table(plan.built), plan.built if deep and sample is None else []
    work = Counter[str]()
    for table in tables:
        work[table.metric] += math.ceil(table.seconds * 1e6)

    def share(table: Unit) -> tuple[int, int] | None:
        return None if sample is None else (-(-sample * math.ceil(table.seconds * 1e6) // work[table.metric]), seed)

    files = digests = values = 0
    problems: set[str] = set()
    with session(client, directory, variant, threads, memory, retries) as run:
        with tally(progress, tables) as count:
            futures = {table: run.submit_alone(_worker.check_table, table, share(table)) for table in tables}
            for table, (sound, matched, checked, found) in run.results(futures):
                files, digests, values = files + sound, digests + matched, values + checked
                problems.update(found)
                count(table)
        with tally(bool(proofs) and progress, proofs) as count:
            for first in range(0, len(proofs), WAVE_UNITS):
                futures = {unit: run.submit_alone(_worker.prove_unit, unit) for unit in proofs[first:][:WAVE_UNITS]}
                for unit, (_, _, checked, found) in run.results(futures):
                    values += checked
                    problems.update(found)
                    count(unit)
    if problems:
        verdict = f"the {builder.title()} tables failed verification" + (f" (seed {seed})" if sample else "")
        raise DamagedTableError("\n".join([f"{verdict}:", *sorted(problems)]))
    return Verification(files, digests, values)
