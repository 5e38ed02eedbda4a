"""A cluster of processes on this machine."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import dask.config
import psutil
from dask.system import CPU_COUNT
from distributed import Client, LocalCluster
from distributed.system import MEMORY_LIMIT

from .. import _arguments
from ._worker import MEMORY, WHOLE_WORKER

_LOOPBACK = "127.0.0.1"
_MOST_WORKERS = 1024
# A terminal sends it to the workers too, which would each print a traceback. The client closes them.
_IGNORE_CTRL_C = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)"
_SETTINGS = {
    # Dask's default has malloc give every large block back at once, and the solver then waits for fresh pages.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    "distributed.scheduler.work-stealing-interval": "200ms",
    "distributed.scheduler.active-memory-manager.start": False,
    "distributed.client.scheduler-info-interval": "30s",
    # These watch Python code, and the work is not in Python.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "30s",
}


@contextmanager
def local_client(
    workers: int, *, threads: int | None = None, memory: int | str | None = None, least_memory: int = 0
) -> Iterator[Client]:
    """A client of `workers` processes that listen on loopback only.

    `threads` and `memory` are for each. By default they share the cores and three fifths of the free memory, or
    more of it to give each `least_memory`.
    """
    workers = _arguments.whole("workers", workers, 1, _MOST_WORKERS)
    free = min(psutil.virtual_memory().available, MEMORY_LIMIT) // workers
    given = _arguments.size("memory", memory)
    allowed = min(free, max(free * 3 // 5, least_memory) if given is None else given)
    with (
        dask.config.set(_SETTINGS),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=threads or max(1, CPU_COUNT // workers),
            host=_LOOPBACK,
            dashboard_address=f"{_LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
            preload=[_IGNORE_CTRL_C],
            # The solver keeps to the resource by itself.
            memory_limit=0,
            resources={MEMORY: allowed, WHOLE_WORKER: 1},
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client
