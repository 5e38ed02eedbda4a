"""Times one build on local threads and on Dask workers, compares the bytes, and sets the simulation beside it.

pip install '.[cluster]'
python tools/time_cluster.py                  # English 7, up to 4 a side
python tools/time_cluster.py --pieces 8 --memory 16G
"""

import argparse
import filecmp
import sys
import tempfile
from pathlib import Path

import crownhead
from crownhead import cluster
from crownhead._building import new_builder, select
from crownhead._native import parse_size
from crownhead._plan import Machine, Plan
from crownhead.cluster import _worker

# The workers share one machine, whose system keeps fresh files in memory.
BYTES_A_SECOND = 1e12


def files(tables: Path) -> list[str]:
    return sorted(str(path.relative_to(tables)) for path in tables.glob("*/*") if path.name != ".lock")


def describe(seconds: float, restored_bytes: float, unpacked_bytes: float) -> str:
    return f"{seconds:.1f} s, {restored_bytes / 1e9:.2f} GB restored, {unpacked_bytes / 1e9:.2f} GB unpacked"


def run_on(workers: int, tables: Path, args: argparse.Namespace) -> None:
    """The cores and the memory are divided among the workers."""
    machine = Machine(args.cores // workers, args.memory // workers)
    plan = Plan(select(new_builder(tables, args.variant), args.pieces, args.per_side, (), (), None))
    forecast = plan.forecast([machine] * workers, BYTES_A_SECOND)
    traffic: dict[str, tuple[int, int]] = {}
    with cluster.local_client(workers, threads=machine.threads, memory=machine.memory_bytes) as client:

        def look(now: crownhead.Progress) -> None:
            if now.files_done == now.files:
                traffic.update(client.run(_worker.traffic))

        report = cluster.build(client, tables, args.variant, pieces=args.pieces, per_side=args.per_side, progress=look)
    restored, unpacked = (sum(counts) for counts in zip(*traffic.values(), strict=True))
    print(f"{workers} x {machine.threads} threads: {describe(report.seconds, restored, unpacked)}")
    print(f"    simulated: {describe(forecast.seconds, forecast.restored_bytes, forecast.unpacked_bytes)}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--variant", default="english")
    parser.add_argument("--pieces", type=int, default=7)
    parser.add_argument("--per-side", type=int, default=4)
    parser.add_argument("--cores", type=int, default=2, help="in all")
    parser.add_argument("--memory", type=parse_size, default="8G", help="in all")
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2], help="the size of each cluster to try")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as place:
        alone = Path(place, "alone")
        sizes = {"pieces": args.pieces, "per_side": args.per_side, "threads": args.cores, "memory": args.memory}
        print(f"local: {crownhead.build(alone, args.variant, **sizes).seconds:.1f} s", flush=True)
        for workers in args.workers:
            shared = Path(place, str(workers))
            run_on(workers, shared, args)
            if not files(alone) == files(shared) == filecmp.cmpfiles(alone, shared, files(alone), shallow=False)[0]:
                print("THE BYTES DIFFER")
                return 1
    print("the same bytes")
    return 0


if __name__ == "__main__":
    sys.exit(main())
