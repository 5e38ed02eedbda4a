"""Measures builds on all cores, and fits the cost model of src/build/rates.rs to them.

    python3 tools/fit_costs.py measure DIR english 7 4    # builds into DIR, which must lack that variant
    python3 tools/fit_costs.py fit                        # prints the coefficients

Measurements are kept in data/build-costs.tsv, a row for each balance, with a size of 0 where that is kept
out of the fit, as a check on it.
The script needs NumPy and psutil.
"""

import argparse
import csv
import io
import math
import re
import subprocess
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

ROOT = Path(__file__).resolve().parent.parent
COSTS = ROOT / "data/build-costs.tsv"
SHORT_KINGS = {"english", "italian"}
SQUARES = {"international": 50, "canadian": 72}
# As in src/index/cut.rs.
OVERSIZE_CELLS = 2**30
# Smaller balances take mostly the time to write a file.
FEWEST_POSITIONS = 5_000_000


class Cost(NamedTuple):
    variant: str
    balance: str
    positions: int
    seconds: float
    size: int


def armies(balance: str) -> list[tuple[int, int]]:
    """The men and kings of each side."""
    sides = [{kind: int(count) for count, kind in re.findall(r"(\d+)([KM])", army)} for army in balance.split("v")]
    return [(side.get("M", 0), side.get("K", 0)) for side in sides]


class Shape(NamedTuple):
    """What the costs of a balance are taken to follow from, as `Shape` in src/build/rates.rs."""

    cells_per_position: float
    time_features: list[float]
    size_features: list[float]


def shape(cost: Cost) -> Shape:
    (men, kings), (foe_men, foe_kings) = armies(cost.balance)
    larger, smaller = men + kings, foe_men + foe_kings
    squares = SQUARES.get(cost.variant, 32)
    flies = cost.variant not in SHORT_KINGS
    excess_bits = (larger + smaller) * math.log2(squares) - (33 if flies else 36)
    is_oversize = math.comb(squares - men, kings) * math.comb(squares - foe_men, foe_kings) >= OVERSIZE_CELLS
    leaves_out_threats = excess_bits >= 0 and smaller > 1 and not is_oversize
    growth = math.log1p(max(excess_bits, 0) / 4) * squares / 50 if flies else float(excess_bits >= 0)
    lead = larger - smaller
    leads = [float(min(lead, 4) == pieces) for pieces in range(5)]
    men_share, foe_men_share = men / larger, foe_men / smaller
    even_shares = [men_share + foe_men_share, (men_share - foe_men_share) ** 2]
    shares_by_lead = [
        *(share * (lead == 0) for share in even_shares),
        *(share * (lead == 1) for share in (men_share, foe_men_share)),
        *(share * (lead >= 2) for share in (men_share, foe_men_share)),
    ]
    lead_over_safe_kings = min(lead, 2) * (cost.variant == "italian")
    return Shape(
        math.comb(squares, smaller) / math.comb(squares - larger, smaller),
        [1, float(smaller == 1), float(smaller == 2), float(lead < 2 and not flies), growth],
        [*leads, math.log(squares / 32), float(leaves_out_threats), *shares_by_lead, lead_over_safe_kings],
    )


def timeline(command: list[str | Path]) -> tuple[list[float], list[float]]:
    """Runs `command`, and gives some times of day, and the CPU time that it had taken by each."""
    times, seconds = [time.time()], [0.0]
    process = psutil.Popen(command)
    while process.poll() is None:
        taken = process.cpu_times()
        times.append(time.time())
        seconds.append(taken.user + taken.system)
        time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return times, seconds


def costs_of(program: Path, tables: Path, variant: str, clock: tuple[list[float], list[float]]) -> list[Cost]:
    """The CPU time from one file to the next counts for the latter. Threads blur that only between balances."""
    seconds: defaultdict[str, float] = defaultdict(float)
    sizes: Counter[str] = Counter()
    last = 0.0
    for file in sorted((tables / variant).glob("*.wld"), key=lambda file: file.stat().st_mtime):
        balance, status = file.name.split(".")[0], file.stat()
        taken = float(np.interp(status.st_mtime, *clock))
        seconds[balance] += taken - last
        sizes[balance] += status.st_size
        last = taken
    positions: Counter[frozenset[tuple[int, int]]] = Counter()
    command: list[str | Path] = [program, "--tables", tables, "--variant", variant, "stats", "--csv"]
    stats = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    for row in csv.DictReader(io.StringIO(stats)):
        sides = [(int(row[f"{side}men"]), int(row[f"{side}kings"])) for side in ("", "foe_")]
        positions[frozenset(sides)] += int(row["positions"])
    costs = [Cost(variant, name, positions[frozenset(armies(name))], seconds[name], sizes[name]) for name in sizes]
    return [cost._replace(seconds=round(cost.seconds, 3)) for cost in costs if cost.positions >= FEWEST_POSITIONS]


def measure(options: argparse.Namespace) -> list[Cost]:
    flags = f"--variant {options.variant} --pieces {options.pieces} --per-side {options.per_side}".split()
    memory = ["--memory", options.memory] if options.memory else []
    clock = timeline([options.program, "build", "--tables", options.tables, *flags, *memory])
    return costs_of(options.program, options.tables, options.variant, clock)


def read_costs() -> list[Cost]:
    lines = COSTS.read_text().splitlines()[1:] if COSTS.exists() else []
    rows = (line.split("\t") for line in lines)
    return [Cost(row[0], row[1], int(row[2]), float(row[3]), int(row[4])) for row in rows]


def fit(features: list[list[float]], counts: list[float], totals: list[float]) -> list[float]:
    """Poisson regression of `totals` over `counts`, under which the sums come out right."""
    inputs, observed = np.array(features), np.array(totals)
    expected = np.maximum(observed, 1)
    for _ in range(50):
        targets, weights = np.log(expected / counts) + observed / expected - 1, np.sqrt(expected)
        solution = np.linalg.lstsq(inputs * weights[:, None], targets * weights, rcond=None)[0]
        expected = np.exp(inputs @ solution) * counts
    return [round(float(coefficient), 3) + 0.0 for coefficient in solution]


def fit_times(costs: list[Cost]) -> list[float]:
    cells = [cost.positions * shape(cost).cells_per_position for cost in costs]
    return fit([shape(cost).time_features for cost in costs], cells, [cost.seconds * 1e9 for cost in costs])


def fit_sizes(costs: list[Cost]) -> list[float]:
    costs = [cost for cost in costs if cost.size > 0]
    features = [shape(cost).size_features for cost in costs]
    return fit(features, [cost.positions for cost in costs], [cost.size for cost in costs])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("fit")
    measuring = commands.add_parser("measure")
    for name, kind in [("tables", Path), ("variant", str), ("pieces", int), ("per_side", int)]:
        measuring.add_argument(name, type=kind)
    measuring.add_argument("--program", type=Path, default=ROOT / "target/release/crownhead")
    measuring.add_argument("--memory")
    options = parser.parse_args()
    if options.command == "measure":
        costs = {(cost.variant, cost.balance): cost for cost in read_costs() + measure(options)}
        COSTS.write_text("".join("\t".join(map(str, row)) + "\n" for row in [Cost._fields, *costs.values()]))
        return
    for family, is_short in [("SHORT_KINGS", True), ("FLYING_KINGS", False)]:
        rows = [cost for cost in read_costs() if (cost.variant in SHORT_KINGS) == is_short]
        print(f"const {family}: Fit = Fit {{ nanoseconds: {fit_times(rows)}, bytes: {fit_sizes(rows)} }};")


if __name__ == "__main__":
    main()
