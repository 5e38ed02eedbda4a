"""One use of a Dask cluster."""

import dataclasses
import itertools
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from distributed import Client, Future, KilledWorker, as_completed

from .. import _arguments, _native
from .._arguments import Directories
from .._building import new_builder
from .._plan import Machine, Unit
from ..errors import ClusterError
from . import _checks, _worker
from ._worker import Outputs


def too_many_deaths(task: object) -> ClusterError:
    return ClusterError(f"too many workers died while they had the task {task}; see their logs")


class Session:
    def __init__(self, client: Client, job: _worker.Job, machines: dict[str, Machine], retries: int) -> None:
        self.machines = machines
        self._client, self._job, self._retries = client, job, retries
        self._numbers = itertools.count()

    def share_scratch(self, scratch: tuple[Path, int] | None) -> None:
        self._job = dataclasses.replace(self._job, scratch=scratch)

    def call_roll(self) -> bool:
        """Brings `machines` up to date, and says whether any has come or gone."""
        if self._client.nthreads().keys() == self.machines.keys():
            return False
        answers: dict[str, Machine] = self._client.run(_worker.machine, on_error="ignore")
        # One that has only just joined declares its memory a moment later.
        present = {address: machine for address, machine in sorted(answers.items()) if machine.memory_bytes}
        has_changed, self.machines = present != self.machines, present
        return has_changed

    def submit_unit(self, address: str, unit: Unit, outputs: Outputs, requests: list[Future[Any]]) -> Future[Any]:
        resources = {_worker.MEMORY: unit.memory_bytes}
        return self._submit(_worker.run_unit, unit, outputs, *requests, workers=[address], resources=resources)

    def submit_request(self, address: str, unit: Unit, outputs: Outputs) -> Future[Any]:
        """Has a worker hand over the `outputs` that `unit` reads, before it starts anything else."""
        return self._submit(_worker.hand_over, unit, outputs, workers=[address], priority=1)

    def submit_alone(self, function: Callable[..., object], unit: Unit, *arguments: object) -> Future[Any]:
        """For a task that uses all of a worker's threads. It goes to one that could build `unit`, if there is one."""
        most_memory = max((machine.memory_bytes for machine in self.machines.values()), default=0)
        resources = {_worker.MEMORY: min(unit.memory_bytes, most_memory), _worker.WHOLE_WORKER: 1}
        return self._submit(function, unit, *arguments, resources=resources, priority=unit.seconds)

    def _submit(self, function: Callable[..., object], unit: Unit, *arguments: object, **options: Any) -> Future[Any]:
        key = (f"{function.__name__}-{self._job.token}", unit.name, next(self._numbers))
        future: Future[Any] = self._client.submit(
            function, self._job, unit.name, *arguments, key=key, retries=self._retries, **options
        )
        return future

    def results(self, futures: dict[Unit, Future[Any]]) -> Iterator[tuple[Unit, Any]]:
        """Each result as it comes. A failure, or leaving off, cancels the rest."""
        units = {future.key: unit for unit, future in futures.items()}
        try:
            for future, result in as_completed(futures.values(), loop=self._client.loop, with_results=True):
                yield units[future.key], future.result() if future.cancelled() else result
        finally:
            self.cancel(futures.values())

    def cancel(self, futures: Iterable[Future[Any]]) -> None:
        with suppress(OSError):
            self._client.cancel(list(futures))

    def foresee(self, address: str, units: list[Unit]) -> None:
        """Tells a worker what it is likely to run. It is only a hint, so a worker that is gone is no error."""
        with suppress(OSError):
            names = [unit.name for unit in units]
            self._client.run(_worker.foresee, self._job, names, workers=[address], on_error="ignore")

    def drop_solvers(self) -> None:
        """Frees the workers' caches."""
        with suppress(OSError):
            self._client.run(_worker.drop_solver, on_error="ignore")


@contextmanager
def session(
    client: Client,
    directory: Directories | None,
    variant: str | None,
    threads: int | None,
    memory: int | str | None,
    retries: int,
) -> Iterator[Session]:
    tables, variant = _arguments.tables_directories(directory), _arguments.variant_name(variant)
    job = _worker.Job(uuid.uuid4().hex, _native.RELEASE, tuple(tables), variant, threads)
    retries = _arguments.whole("retries", retries, 0, 1000)
    machines = _checks.enlist(client, new_builder(tables, variant).path(), _arguments.size("memory", memory))
    run = Session(client, job, machines, retries)
    try:
        yield run
    except KilledWorker as error:
        raise too_many_deaths(error.task) from error
    finally:
        run.drop_solvers()
