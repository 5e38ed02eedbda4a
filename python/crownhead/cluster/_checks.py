"""What is made sure of before any work starts."""

import shutil
import tempfile
from pathlib import Path

from distributed import Client

from .. import _native
from .._plan import Machine, Plan
from ..errors import ClusterError, ResourceError, StorageError
from . import _worker


def check_shared(client: Client, directory: Path) -> None:
    """Fails unless all workers run this release, and can write to `directory`."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
        marker = tempfile.TemporaryDirectory(prefix=".check-", dir=directory)
    except OSError as error:
        raise StorageError(f"cannot write to {directory}: {error.strerror}") from error
    with marker:
        faults = client.run(_worker.find_fault, _native.RELEASE, marker.name, on_error="return")
    for address, fault in sorted(faults.items()):
        if isinstance(fault, BaseException):
            raise ClusterError(f"the worker {address} cannot run crownhead {_native.RELEASE}: {fault}")
        if fault:
            raise ClusterError(f"the worker {address} {fault}")


def enlist(client: Client, directory: Path, memory: int | None) -> dict[str, Machine]:
    """The workers by address, once all are known to be fit for the work."""
    check_shared(client, directory)
    client.register_plugin(_worker.DeclareResources(memory))
    machines: dict[str, Machine] = client.run(_worker.machine)
    if not machines:
        raise ClusterError("the cluster has no workers")
    return dict(sorted(machines.items()))


def check_fit(plan: Plan, machines: dict[str, Machine], directory: Path) -> None:
    largest, most = plan.largest(), max(machine.memory_bytes for machine in machines.values())
    if largest.memory_bytes > most:
        raise ResourceError(
            f"the unit {largest.name} needs {_native.format_size(largest.memory_bytes)} of memory, "
            f"and the largest worker has {_native.format_size(most)}"
        )
    needed, free = sum(unit.output_bytes for unit in plan.units.values()), shutil.disk_usage(directory).free
    if needed > free:
        raise ResourceError(
            f"this build needs about {_native.format_size(needed)} of disk, "
            f"and {directory} has {_native.format_size(free)} free"
        )
