"""Every cluster here is started by the test, and listens on loopback only."""

import os
import subprocess
import sys
import threading

import psutil
import pytest
from distributed import Client, LocalCluster

import crownhead
from crownhead import _building, _plan, cluster
from crownhead.cluster import _dispatcher, _worker

EVERYTHING = {"pieces": 4, "metrics": "dtc,dtw,limit"}


@pytest.fixture(scope="module")
def client():
    """Two worker processes, started as a user would, with no resource declared."""
    local = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        memory_limit="2GiB",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )
    with local, Client(local, set_as_default=False) as client:
        yield client


def command(*arguments):
    return subprocess.run([sys.executable, "-m", "crownhead.cluster", *arguments], capture_output=True, text=True)


def test_a_worker_killed_in_mid_build_changes_no_byte(client, tmp_path, directory, contents):
    victim, missing_at_death = psutil.Process(min(client.run(os.getpid).values())), []

    def kill_once(now):
        if now.files_done == 20:
            victim.kill()
            missing_at_death.append(crownhead.estimate(tmp_path, **EVERYTHING).files)
            (tmp_path / "english" / ".scratch" / ".left.partial").write_bytes(b"half a table")

    report = cluster.build(client, tmp_path, **EVERYTHING, progress=kill_once)
    assert missing_at_death[0] > 0
    assert contents(tmp_path) == contents(directory)
    assert report.files == len(contents(directory)) - 1
    client.wait_for_workers(2)
    assert victim.pid not in client.run(os.getpid).values()


def test_a_stopped_build_carries_on(client, tmp_path, directory, contents):
    def give_up(now):
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        cluster.build(client, tmp_path, **EVERYTHING, progress=give_up)
    assert 0 < cluster.build(client, tmp_path, **EVERYTHING).files < len(contents(directory)) - 1
    assert contents(tmp_path) == contents(directory)
    assert cluster.build(client, tmp_path, **EVERYTHING).files == 0


def test_workers_hand_sections_over_and_leave_no_scratch(client, tmp_path):
    saved, traffic = set(), {}

    def look(now):
        saved.update(tmp_path.glob("scratch/*/*.wld.*"))
        traffic.update(client.run(_worker.traffic))

    cluster.build(client, tmp_path / "tables", pieces=5, scratch=tmp_path / "scratch", progress=look)
    restored, unpacked = map(sum, zip(*traffic.values(), strict=True))
    assert saved
    assert restored == 0 < unpacked
    assert not any((tmp_path / "scratch").iterdir())


def test_a_unit_that_kills_every_worker_stops_the_build(client, tmp_path, monkeypatch):
    monkeypatch.setattr(_dispatcher, "MOST_DEATHS", 1)
    monkeypatch.setattr(_worker, "run_unit", lambda *_: os._exit(1))
    with pytest.raises(crownhead.ClusterError, match="too many workers died while they had the task 1Kv1K"):
        cluster.build(client, tmp_path, material="1Kv1K")
    client.wait_for_workers(2)


def test_a_unit_that_fails_once_is_tried_again(client, tmp_path):
    def make_flaky():
        solver = _worker.solver

        def fail_once(job, worker):
            if threading.current_thread() is threading.main_thread():
                return solver(job, worker)
            _worker.solver = solver
            raise OSError("the file server blinked")

        _worker.solver = fail_once

    client.run(make_flaky)
    assert cluster.build(client, tmp_path, pieces=4).files == 23


def test_a_deleted_file_is_made_again_before_the_units_that_rest_on_it(client, tmp_path, contents):
    crownhead.build(tmp_path, material="2Kv2K")
    whole = contents(tmp_path)
    for name in ("1Kv1K", "2Kv2K"):
        (tmp_path / "english" / f"{name}.0-0.wld").unlink()
    plan = _plan.Plan(crownhead._building.new_builder(tmp_path, "english").select(None, None, ["2Kv2K"], [], None))
    first, second = plan.units
    assert plan.graph.needs(second) == [first]
    cluster.build(client, tmp_path, material="2Kv2K", retries=0)
    assert contents(tmp_path) == whole


def test_the_compact_layout_has_the_bytes_of_a_local_build(client, tmp_path, contents):
    fast = crownhead.build(tmp_path / "alone", material="2Kv1K1M")
    compact = crownhead.build(tmp_path / "alone", material="2Kv1K1M", layout="compact")
    shared = cluster.build(client, tmp_path / "shared", material="2Kv1K1M", layout="compact")
    assert shared.bytes == compact.bytes < fast.bytes
    assert contents(tmp_path / "shared") == contents(tmp_path / "alone")


def test_no_table_is_repacked_while_another_reads_it(tmp_path):
    plan = _plan.Plan(_building.select(_building.new_builder(tmp_path, "english"), 5, None, (), (), None))
    waves = _plan.repacking_waves(_plan.by_table(plan.units.values()))
    wave_of = {table.balance: place for place, wave in enumerate(waves) for table in wave}
    reads = {
        (unit.balance, plan.units[need].balance)
        for number, unit in plan.units.items()
        for need in plan.graph.needs(number)
    }
    assert ("2Mv2M", "2Mv1K1M") in reads
    assert all(wave_of[reader] < wave_of[read] for reader, read in reads if reader != read)


def test_verification_is_shared_out(client, tmp_path):
    positions = crownhead.build(tmp_path, pieces=3, metrics="dtw").positions
    proof = cluster.verify(client, tmp_path, pieces=3, metrics="dtw", deep=True)
    assert (proof.files, proof.values) == (18, 2 * positions)
    assert 1000 <= cluster.verify(client, tmp_path, pieces=3, sample=1000, seed=1).values < positions
    with pytest.raises(crownhead.NotCoveredError, match="is missing"):
        cluster.verify(client, tmp_path, pieces=4)


def test_a_damaged_file_stops_a_build_and_a_verification(client, tmp_path):
    crownhead.build(tmp_path, pieces=3)
    path = tmp_path / "english" / "2Kv1K.0-0.wld"
    *whole, last = path.read_bytes()
    path.write_bytes(bytes([*whole, last ^ 1]))
    with pytest.raises(crownhead.DamagedTableError, match=path.name):
        cluster.build(client, tmp_path, material="2Kv2K")
    with pytest.raises(crownhead.DamagedTableError, match=f"failed verification:\n.*{path.name}"):
        cluster.verify(client, tmp_path, pieces=3)


def test_a_unit_too_large_for_every_worker_is_refused(client, tmp_path):
    with pytest.raises(crownhead.ResourceError, match=r"the unit \S+ needs .* the largest worker has 1.4 GiB"):
        cluster.build(client, tmp_path, material="5Kv4K")
    assert not any(tmp_path.glob("english/*"))


def test_a_worker_of_another_release_is_refused(client, tmp_path):
    def pretend(release):
        crownhead._native.RELEASE = release

    odd_one = min(client.nthreads())
    client.run(pretend, "0.0.0", workers=[odd_one])
    try:
        with pytest.raises(crownhead.ClusterError, match=f"{odd_one} runs crownhead 0.0.0"):
            cluster.build(client, tmp_path, pieces=2)
    finally:
        client.run(pretend, crownhead.__version__)
    assert not any(tmp_path.glob("english/*"))


def test_a_worker_that_sees_another_directory_is_refused(client, tmp_path):
    def mount_elsewhere():
        check = _worker.find_fault

        def check_elsewhere(release, marker):
            _worker.find_fault = check
            return check(release, marker.replace("shared", "private"))

        _worker.find_fault = check_elsewhere

    (tmp_path / "private" / "english").mkdir(parents=True)
    odd_one = max(client.nthreads())
    client.run(mount_elsewhere, workers=[odd_one])
    with pytest.raises(crownhead.ClusterError, match=f"{odd_one} cannot see"):
        cluster.build(client, tmp_path / "shared", pieces=2)
    assert not any(tmp_path.glob("*/english/*"))


def test_the_command_builds_on_a_scheduler_and_on_its_own_workers(client, tmp_path, directory, contents):
    remote = command("--scheduler", client.scheduler.address, "--tables", tmp_path, "--pieces", "3", "--deep")
    assert "199,520 are proven" in remote.stdout, remote.stderr
    assert remote.stdout.startswith("English draughts: built 199,520 positions")
    local = command("--local", "2", "--tables", tmp_path, "--pieces", "4", "--metrics", "dtc,dtw,limit")
    assert (local.returncode, local.stderr) == (0, "")
    assert contents(tmp_path) == contents(directory)


def test_the_command_checks_its_flags_before_it_starts_a_cluster(tmp_path):
    assert "9 files to build" in command("--tables", tmp_path, "--pieces", "3", "--dry-run").stdout
    refused = command("--tables", tmp_path, "--pieces", "3", "--variant", "chess")
    assert refused.returncode == 2
    assert "chess" in refused.stderr
    assert not any(tmp_path.iterdir())


def test_the_forecast_gains_from_machines_and_refuses_small_ones(tmp_path):
    plan = _plan.Plan(crownhead._building.new_builder(tmp_path, "english").select(8, 4, [], [], None))
    one, four = (plan.forecast([_plan.Machine(2, 64 << 30)] * machines, 1e9) for machines in (1, 4))
    assert one.unpacked_bytes == 0 < four.unpacked_bytes
    assert one.restored_bytes == four.restored_bytes
    assert one.seconds / 4 < four.seconds < one.seconds / 2
    with pytest.raises(crownhead.InputError, match="no machine has the memory"):
        plan.forecast([_plan.Machine(2, 64 << 20)], 1e9)
