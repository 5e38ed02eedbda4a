"""What runs in a Dask worker."""

import os
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

import distributed
from distributed.core import Status
from distributed.system import MEMORY_LIMIT

from .. import _native
from .._building import check_release, new_builder
from .._plan import Machine

MEMORY = "MEMORY"
"""The Dask resource, in bytes."""
WHOLE_WORKER = "CROWNHEAD"
"""The Dask resource of which a worker has one."""
# Dask pauses a worker at 80% of its limit, and a paused worker would never empty its cache.
_SHARE_OF_LIMIT = 0.7

Outputs = list[tuple[str, int]]
"""Sections, each as the unit that makes it and its place among that unit's."""


@dataclass(frozen=True)
class Job:
    """What all the tasks of one run share."""

    token: str
    release: str
    directories: tuple[Path, ...]
    variant: str
    threads: int | None
    scratch: tuple[Path, int] | None = None
    """Where sections are handed over, and what is to stay free on that disk."""


_lock = threading.Lock()
_solvers: WeakKeyDictionary[distributed.Worker, tuple[Job, _native.Worker]] = WeakKeyDictionary()
_own_declarations: WeakKeyDictionary[distributed.Worker, float | None] = WeakKeyDictionary()


class DeclareResources(distributed.WorkerPlugin):
    """Gives each worker the resources, also those that start or restart during the build."""

    name = "crownhead-resources"

    def __init__(self, most_bytes: int | None) -> None:
        self.most_bytes = most_bytes

    async def setup(self, worker: distributed.Worker) -> None:
        declared = worker.state.total_resources.get(MEMORY)
        limit = worker.memory_manager.memory_limit or MEMORY_LIMIT
        allowed = _own_declarations.setdefault(worker, declared) or limit * _SHARE_OF_LIMIT
        allowed = int(allowed if self.most_bytes is None else min(allowed, self.most_bytes))
        if allowed != declared or WHOLE_WORKER not in worker.state.total_resources:
            await worker.set_resources(**{MEMORY: allowed, WHOLE_WORKER: 1})
            # The scheduler looks again at tasks that fitted nowhere only when a worker starts running.
            if worker.status == Status.running:
                worker.status = Status.paused
                worker.status = Status.running


def find_fault(release: str, marker: str) -> str | None:
    """Why this worker cannot take part, if so. `marker` is a directory that the client has just made."""
    if release != _native.RELEASE:
        return f"runs crownhead {_native.RELEASE}, not {release}; every worker must run the same release"
    directory = os.path.dirname(marker)
    try:
        # Opening the directory makes an NFS client forget what it knew of it.
        os.scandir(directory).close()
        tempfile.TemporaryFile(dir=marker).close()
    except (FileNotFoundError, NotADirectoryError):
        return f"cannot see {directory}; it must be shared storage, at the same path on every worker"
    except OSError as error:
        return f"cannot write to {directory}: {error.strerror}"
    return None


def machine(dask_worker: distributed.Worker) -> Machine:
    return Machine(dask_worker.state.nthreads, int(dask_worker.state.total_resources.get(MEMORY, 0)))


def solver(job: Job, dask_worker: distributed.Worker) -> _native.Worker:
    """This process's solver, which lives from task to task for the sake of its cache."""
    with _lock:
        if dask_worker not in _solvers or _solvers[dask_worker][0] != job:
            _solvers.pop(dask_worker, None)
            threads, memory = machine(dask_worker)
            check_release(job.release)
            builder = new_builder(job.directories, job.variant, job.threads or threads, memory)
            _solvers[dask_worker] = job, _native.Worker(builder, job.scratch)
        return _solvers[dask_worker][1]


def foresee(job: Job, names: list[str], dask_worker: distributed.Worker) -> None:
    solver(job, dask_worker).foresee(names)


def drop_solver(dask_worker: distributed.Worker) -> None:
    with _lock:
        _solvers.pop(dask_worker, None)


def traffic(dask_worker: distributed.Worker) -> tuple[int, int]:
    """The bytes of sections that its solver has restored, and unpacked."""
    return _solvers[dask_worker][1].traffic()


def run_unit(job: Job, name: str, outputs: Outputs, *_requests: object) -> None:
    """Makes a unit and hands over its `outputs`. The requests are arguments only so that Dask waits for them."""
    solver(job, distributed.get_worker()).run_for_others(name, outputs)


def hand_over(job: Job, _name: str, outputs: Outputs) -> None:
    solver(job, distributed.get_worker()).hand_over(outputs)


def compact_table(job: Job, name: str) -> None:
    threads, memory = machine(distributed.get_worker())
    new_builder(job.directories, job.variant, job.threads or threads, memory).compact_balance(name.partition(".")[0])


def checker(job: Job) -> _native.Checker:
    threads, memory = machine(distributed.get_worker())
    return _native.Checker(job.directories, job.variant, job.threads or threads, memory or None)


def check_table(job: Job, name: str, sample: tuple[int, int] | None) -> tuple[int, int, int, list[str]]:
    return checker(job).check_table(name, sample)


def prove_unit(job: Job, name: str) -> tuple[int, int, int, list[str]]:
    return checker(job).prove_unit(name)
