"""The units that a build still has to run, and how they would go on given machines."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from . import _native


class Unit(NamedTuple):
    name: str
    memory_bytes: int
    seconds: float
    output_bytes: int

    @property
    def balance(self) -> str:
        return self.name.partition(".")[0]

    @property
    def metric(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def pieces(self) -> int:
        return sum(map(int, re.findall(r"\d+", self.balance)))

    @property
    def men(self) -> int:
        return sum(map(int, re.findall(r"(\d+)M", self.balance)))


class Machine(NamedTuple):
    """A worker process."""

    threads: int
    memory_bytes: int


class Forecast(NamedTuple):
    seconds: float
    core_seconds: float
    """The time of all cores, also for packing, unpacking and restoring."""
    restored_bytes: float
    """What is brought back from tables, as it is in memory."""
    unpacked_bytes: float
    """Likewise from scratch."""
    read_bytes: float
    written_bytes: float
    most_scratch_bytes: float


class Plan:
    def __init__(self, builder: _native.Builder) -> None:
        self.graph = _native.Graph(builder)
        units = [(Unit(*fields), is_built) for fields, is_built in self.graph.units()]
        self.units = {number: unit for number, (unit, is_built) in enumerate(units) if not is_built}
        self.built = [unit for unit, is_built in units if is_built]

    def largest(self) -> Unit:
        return max(self.units.values(), key=lambda unit: unit.memory_bytes, default=Unit("", 0, 0.0, 0))

    def forecast(self, machines: Sequence[Machine], bytes_a_second: float) -> Forecast:
        """Each machine can read so many `bytes_a_second` from the shared storage, and write as many."""
        return Forecast(**self.graph.forecast(list(machines), bytes_a_second))


def by_table(units: Iterable[Unit]) -> list[Unit]:
    """Each table as its first unit, with the time of them all and the memory of the largest."""
    tables: dict[tuple[str, str], Unit] = {}
    for unit in units:
        first = tables.get((unit.balance, unit.metric), unit._replace(seconds=0.0))
        seconds, memory = first.seconds + unit.seconds, max(first.memory_bytes, unit.memory_bytes)
        tables[unit.balance, unit.metric] = first._replace(seconds=seconds, memory_bytes=memory)
    return list(tables.values())


def repacking_waves(tables: Iterable[Unit]) -> list[list[Unit]]:
    """Groups tables so that none is replaced while another of its wave reads it, which NFS does not allow.

    A table reads only itself and those with fewer pieces or fewer men. The largest go first, while what they read is
    still in the fast layout.
    """
    waves: dict[tuple[int, int], list[Unit]] = {}
    for table in tables:
        waves.setdefault((table.pieces, table.men), []).append(table)
    return [waves[size] for size in sorted(waves, reverse=True)]
