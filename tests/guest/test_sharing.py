"""The CPU and the disk. Shares are by the guest's own accounts, which the host's load leaves be."""

import contextlib
import os
from pathlib import Path

import pytest

from cluster import wait_for

from . import load
from .desktop import UNIT, Guest
from .machine import Machine
from .variants import LINUXPROC, slurm_with

LAST = (os.SCHED_IDLE, "idle", 1000)
UNTOUCHED = (os.SCHED_OTHER, "none", 0)


@pytest.fixture
def call(guest):
    yield guest.machine.call
    guest.machine.call(load.stop_owner)


def busy_job(guest, *options):
    guest.wait_state("lending")
    return guest.cluster.running_job("--cpus-per-task=2", *options,
                                     workload=["--burn", "--forks=1"])


def wait_rank(call, job, rank):
    wait_for(lambda: {call(load.rank, pid) for pid in job.pids()} == {rank}, f"the rank {rank}")


def check_busy_owner(call):
    call(load.start_owner, load.burn(load.CPUS))
    call(load.shares, 4)
    got = call(load.shares, 4)
    assert got.owner >= 0.97 * (got.owner + got.jobs), got
    assert got.jobs > 0, got
    # Half of a CPU is a service's due. With the jobs' weight it would get a fiftieth.
    assert call(load.service_slowdown) < 5


def check_light_owner(call):
    call(load.start_owner, load.burn(1))
    call(load.shares, 1)
    got = call(load.shares, 4)
    # Services and the kernel come first, and take much in an emulator on a busy host.
    assert got.owner >= 0.97 * (got.owner + got.jobs + got.idle - 1), got
    assert got.jobs >= 0.9 * (got.jobs + got.idle), got


def test_a_busy_owner_keeps_the_cpu_though_jobs_are_in_another_slice(guest, call):
    job = busy_job(guest, "--time=10")
    before = call(load.settings)
    call(load.start_owner, load.burn(load.CPUS))
    assert call(load.shares, 2).jobs > 0.6

    guest.syield("share")
    wait_rank(call, job, LAST)
    check_busy_owner(call)
    wait_for(lambda: job.fields()["TimeLimit"] == "00:11:00")
    check_light_owner(call)

    call(load.stop_owner)
    shared = call(load.settings)
    guest.sh("systemctl daemon-reload")
    wait_for(lambda: call(load.settings) == shared)

    guest.sh(f"systemctl stop {UNIT}")
    assert call(load.settings) == {**before, "user.slice/memory.low": "0"}
    wait_rank(call, job, UNTOUCHED)


@pytest.mark.slow
@pytest.mark.agent("[load]\naction = pause\nabove = 100%")
def test_background_work_comes_first_while_lending(guest, call):
    job = busy_job(guest)
    wait_rank(call, job, LAST)
    check_light_owner(call)
    check_busy_owner(call)
    assert guest.status()["state"] == "lending"

    guest.syield("lend")
    wait_rank(call, job, (os.SCHED_OTHER, "none", 1000))
    assert call(load.shares, 2).jobs > 0.6


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["release", "restart"])
def test_the_admins_weight_comes_back_after_a_crash(guest, call, ending):
    job = busy_job(guest)
    before = call(load.settings)
    guest.syield("drain")
    wait_rank(call, job, LAST)
    try:
        guest.sh("systemctl set-property --runtime system.slice CPUWeight=70")
        wait_for(lambda: call(load.settings)["system.slice/cpu.weight"] == "1")
        call(load.start_owner, load.burn(load.CPUS))
        wait_for(lambda: call(load.settings)["system.slice/cpu.weight"] == "70")

        if ending == "release":
            guest.sh(f"systemctl kill --signal=STOP {UNIT}; systemctl stop --no-block {UNIT};"
                     f"systemctl kill --signal=KILL {UNIT}; systemctl stop {UNIT}")
            call(load.stop_owner)
            guest.sh("slurm-yield-agent --release || systemctl start slurm-yield-release")
        else:
            guest.sh(f"systemctl kill --signal=KILL {UNIT}")
            wait_for(lambda: guest.sh(f"systemctl show -P NRestarts {UNIT}") == "1")
            check_light_owner(call)
            guest.sh(f"systemctl stop {UNIT}")
        assert call(load.settings) == {**before, "user.slice/memory.low": "0",
                                       "system.slice/cpu.weight": "70"}
        wait_rank(call, job, UNTOUCHED)
    finally:
        guest.sh("systemctl revert system.slice")


@pytest.mark.slow
def test_a_starved_job_outlives_its_time_limit(guest, call):
    job = busy_job(guest, "--time=1")
    guest.syield("drain")
    call(load.start_owner, load.burn(load.CPUS))
    # Slurm looks at time limits every 30 s.
    wait_for(lambda: job.fields()["RunTime"] > "00:01:35", timeout=150)
    assert job.fields()["TimeLimit"] == "00:03:00"
    call(load.stop_owner)
    guest.sh(f"touch {guest.cluster.work}/{job.id}.finish")
    job.wait_state("COMPLETED")


@pytest.mark.slow
def test_jobs_give_way_where_slurm_makes_no_cgroups(guest, call):
    with slurm_with(guest, "slurm.conf", LINUXPROC):
        job = busy_job(guest)
        assert "/step_" not in guest.sh(f"cat /proc/{job.pids()[0]}/cgroup")
        before = call(load.settings)
        guest.syield("share")
        wait_rank(call, job, LAST)
        check_light_owner(call)
        check_busy_owner(call)
        guest.sh(f"systemctl stop {UNIT}")
        assert call(load.settings) == {**before, "user.slice/memory.low": "0"}
        call(load.stop_owner)


@pytest.mark.slow
def test_jobs_give_way_on_cgroup_v1(tmp_path):
    with contextlib.closing(Machine(
            Path(os.environ["SLURM_YIELD_IMAGE"]), Path(os.environ["SLURM_YIELD_PACKAGES"]),
            tmp_path,
            "systemd.unified_cgroup_hierarchy=0 SYSTEMD_CGROUP_ENABLE_LEGACY_FORCE=1")) as machine:
        machine.wait_ready()
        guest, call = Guest(machine), machine.call
        guest.reset()
        job = busy_job(guest)
        before = call(load.settings)
        assert before["system.slice/cpu.shares"] == "1024"
        guest.syield("share")
        wait_rank(call, job, LAST)
        check_light_owner(call)
        check_busy_owner(call)
        guest.sh(f"systemctl stop {UNIT}")
        assert call(load.settings) == before
