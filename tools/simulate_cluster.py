"""Plays the real plans of large builds through the cost model, and prints the table in docs/cluster.md.

    pip install .
    python tools/simulate_cluster.py [--write]

`src/build/plan/forecast.rs` plays a plan out, and `src/build/rates.rs` is the model.
"""

import argparse
import re
import tempfile
from pathlib import Path

from crownhead._building import new_builder, select
from crownhead._native import format_size, format_time, parse_size
from crownhead._plan import Machine, Plan

SETS = [("English", 9), ("English", 10), ("International", 7), ("International", 8), ("Canadian", 6)]
CORES = [16, 256, 1024]
MANUAL = Path(__file__).resolve().parent.parent / "docs" / "cluster.md"


def hours(seconds: float) -> str:
    return f"{seconds / 3600:,.{1 if seconds < 360_000 else 0}f}"


def column(variant: str, pieces: int, per_side: int, machine: Machine, bytes_a_second: float) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as empty:
        plan = Plan(select(new_builder(empty, variant), pieces, per_side, (), (), None))
    clusters = {f"{cores:,} cores": [machine] * max(1, cores // machine.threads) for cores in CORES}
    runs = {cores: plan.forecast(machines, bytes_a_second) for cores, machines in clusters.items()}
    one, middle, _ = runs.values()
    return {
        "Units": f"{len(plan.units):,}",
        "Memory floor": format_size(plan.largest().memory_bytes),
        "Final size": format_size(sum(unit.output_bytes for unit in plan.units.values())),
        "Critical path": format_time(plan.graph.critical_path()),
        **{f"Wall time on {cores}": format_time(run.seconds) for cores, run in runs.items()},
        f"{CORES[1]} cores against {CORES[0]}": f"{one.seconds / middle.seconds:.1f} times",
        "Core-hours, solving alone": hours(sum(unit.seconds for unit in plan.units.values())),
        **{f"Core-hours on {cores}": hours(run.core_seconds) for cores, run in runs.items()},
        f"Read on {CORES[1]} cores": format_size(int(middle.read_bytes)),
        f"Written on {CORES[1]} cores": format_size(int(middle.written_bytes)),
        f"Most scratch on {CORES[1]} cores": format_size(int(middle.most_scratch_bytes)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--set", nargs=2, action="append", metavar=("VARIANT", "PIECES"), help="instead of the usual")
    parser.add_argument("--per-side", type=int, default=5)
    parser.add_argument("--threads", type=int, default=16, help="of each machine")
    parser.add_argument("--memory", type=parse_size, default="512G", help="of each machine")
    parser.add_argument("--storage", type=float, default=1, help="the GB a second of each machine, each way")
    parser.add_argument("--write", action="store_true", help="put the table in docs/cluster.md")
    args = parser.parse_args()
    machine = Machine(args.threads, args.memory)
    columns = {
        f"{name} {size}": column(name, int(size), args.per_side, machine, args.storage * 1e9)
        for name, size in args.set or SETS
    }
    rows = [["Simulated", *columns], ["---", *["--:"] * len(columns)]]
    rows += [[title, *(cells[title] for cells in columns.values())] for title in next(iter(columns.values()))]
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    print(table, end="")
    if args.write:
        manual = MANUAL.read_text(encoding="utf-8")
        MANUAL.write_text(re.sub(r"\| Simulated \|.*\n(\|.*\n)*", table, manual), encoding="utf-8")


if __name__ == "__main__":
    main()
