"""Building tables on this machine, whole or a unit at a time."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from . import _arguments, _native
from ._arguments import Directories, Layout, Names, StrPath
from .errors import ClusterError, InputError

_MOST_COUNT = 2**16 - 1


@dataclass(frozen=True, slots=True)
class Progress:
    """How far a build has got."""

    unit: str
    """A unit that has just started or ended."""
    files_done: int
    files: int
    fraction: float
    """The share of the work that is done, from 0 to 1."""


@dataclass(frozen=True, slots=True)
class Report:
    """What a build did."""

    positions: int
    files: int
    bytes: int
    """The size of all that was asked for, built now or before."""
    seconds: float


@dataclass(frozen=True, slots=True)
class Estimate:
    """What a build still has to do. The disk and the time come from a model."""

    positions: int
    files: int
    memory_floor: int
    """The least memory with which it can run, in bytes."""
    disk_bytes: int
    core_seconds: float


Watcher = Callable[[Progress], object]


def build(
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
    progress: Watcher | bool = False,
) -> Report:
    """Builds the tables that are missing. The arguments are the flags of `crownhead build`.

    `progress` is True for a bar, or a function to call about ten times a second. Ctrl-C, or an exception in that
    function, stops the build once the units in flight are written, and the same call carries on from there.
    """
    builder = select(new_builder(directory, variant, threads, memory), pieces, per_side, material, metrics, move_limit)
    started, compacts = time.monotonic(), _arguments.is_compact(layout)
    with watching(progress) as watch:
        positions, files = builder.scratch(scratch).run(lambda *fields: watch(Progress(*fields)))
    if compacts:
        with watching(progress) as watch:
            builder.compact(lambda *fields: watch(Progress(*fields)))
    return Report(positions, files, builder.stored_bytes(), time.monotonic() - started)


def estimate(
    directory: Directories | None = None,
    variant: str | None = None,
    *,
    pieces: int | None = None,
    per_side: int | None = None,
    material: Names = (),
    metrics: Names = (),
    move_limit: int | None = None,
) -> Estimate:
    """What `build` would take. It is quick for any size of build."""
    builder = select(new_builder(directory, variant), pieces, per_side, material, metrics, move_limit)
    return Estimate(*builder.estimate())


class Worker:
    """Runs units of `crownhead plan`, from any number of threads, in a directory that other workers share.

    It keeps recent inputs in memory, so use one worker for many units. If `release` is given and this package is of
    another, it raises `ClusterError`.
    """

    def __init__(
        self,
        directory: Directories | None = None,
        variant: str | None = None,
        *,
        threads: int | None = None,
        memory: int | str | None = None,
        release: str | None = None,
    ) -> None:
        check_release(release)
        self._worker = _native.Worker(new_builder(directory, variant, threads, memory), None)

    def run(self, unit: str) -> int | None:
        """Makes a unit's file and gives its size, or None if it was there already.

        It may be killed, run again, or run twice at once. It raises `NotCoveredError` if a need is not built.
        """
        return self._worker.run(unit)

    def foresee(self, units: list[str]) -> None:
        """Says which units it is likely to run next, in order, so that it keeps only what those will read."""
        self._worker.foresee(units)

    def finish(self) -> None:
        """Ends a build: clears what killed workers left, and records the tables that are complete."""
        self._worker.finish()


def check_release(release: str | None) -> None:
    if release not in (None, _native.RELEASE):
        raise ClusterError(
            f"the plan is of release {release}, and this is {_native.RELEASE}; every worker must run the same release"
        )


def new_builder(
    directory: Directories | None, variant: str | None, threads: int | None = None, memory: int | str | None = None
) -> _native.Builder:
    return _native.Builder(
        _arguments.tables_directories(directory),
        _arguments.variant_name(variant),
        _arguments.whole_if_any("threads", threads, 1, _MOST_COUNT) or 0,
        _arguments.size("memory", memory),
    )


def select(
    builder: _native.Builder,
    pieces: int | None,
    per_side: int | None,
    material: Names,
    metrics: Names,
    move_limit: int | None,
) -> _native.Builder:
    balances = _arguments.names(material)
    if pieces is None and not balances:
        raise InputError("say what to build, with pieces or material")
    if pieces is None and per_side is not None:
        raise InputError("per_side needs pieces")
    return builder.select(
        _arguments.whole_if_any("pieces", pieces, 0, _MOST_COUNT),
        _arguments.whole_if_any("per_side", per_side, 0, _MOST_COUNT),
        balances,
        _arguments.names(metrics),
        _arguments.whole_if_any("move_limit", move_limit, 1, _arguments.MOST_PLIES),
    )


@contextmanager
def watching(progress: Watcher | bool) -> Iterator[Watcher]:
    """The function that a `progress` argument stands for."""
    if callable(progress):
        yield progress
    elif not progress:
        yield lambda _: None
    else:
        from tqdm.auto import tqdm

        layout = "{bar:32} {percentage:3.0f}%  {elapsed} gone, {remaining} left  {desc}"
        with tqdm(total=1.0, bar_format=layout, miniters=0, smoothing=0) as bar:

            def show(now: Progress) -> None:
                files = f"{now.files_done}/{now.files} files, " if now.files else ""
                bar.set_description_str(files + now.unit, refresh=False)
                bar.n = min(now.fraction, 1.0)
                bar.update(0)

            yield show
