"""Memory, on a machine that really runs out of it."""

import contextlib
from pathlib import Path

import pytest

from cluster import wait_for

from . import load
from .desktop import UNIT
from .variants import LINUXPROC, slurm_with

HOG = "python3 -IS /opt/tests/guest/hog.py"
NO_SWAP = "ConstrainSwapSpace=yes\n"
PATIENCE = 120


class Hogs:
    """Programs that hold memory, by name. The one called `owner` is the owner's."""

    def __init__(self, guest):
        self.guest = guest
        self.call = guest.machine.call
        guest.sh("rm -f /srv/work/*.hog")
        guest.wait_state("lending")
        self.kills = self.call(load.counter, "/proc/vmstat", "oom_kill")

    def available(self):
        return self.call(load.counter, "/proc/meminfo", "MemAvailable") >> 10

    def pid(self, name):
        return int(wait_for(lambda: self.guest.sh(f"cat /srv/work/{name}.hog", check=False),
                            f"{name} to fill its memory", PATIENCE))

    def job(self, name, mebibytes, *options):
        job = self.guest.cluster.submit(f"--mem={mebibytes + 40}", *options,
                                        script=f"exec {HOG} {name}.hog {mebibytes}")
        return job, self.pid(name)

    def owner(self, mebibytes, pause=0):
        self.call(load.start_owner, f"exec {HOG} /srv/work/owner.hog {mebibytes} {pause}")
        return self.pid("owner")

    def finish(self, name, job):
        self.guest.sh(f"rm /srv/work/{name}.hog")
        job.wait_state("COMPLETED", PATIENCE)

    def alive(self, pid):
        return self.call(Path(f"/proc/{pid}").exists)

    def killed_by_kernel(self):
        return self.call(load.counter, "/proc/vmstat", "oom_kill") - self.kills


@pytest.fixture
def hogs(guest):
    yield Hogs(guest)
    guest.machine.call(load.stop_owner)
    guest.sh("rm -f /srv/work/*.hog")


@pytest.fixture
def swap(guest):
    guest.sh("fallocate -l 700M /swap; chmod 600 /swap; mkswap /swap; swapon /swap")
    yield
    guest.machine.call(load.stop_owner)
    guest.sh("scancel --partition=main --full --signal=KILL; swapoff /swap; rm /swap",
             timeout=PATIENCE)


@pytest.mark.parametrize("site", [
    None,
    pytest.param(("cgroup.conf", NO_SWAP), marks=pytest.mark.slow),
    pytest.param(("slurm.conf", LINUXPROC), marks=pytest.mark.slow),
], ids=["usual", "no-swap-for-jobs", "linuxproc"])
def test_a_paused_jobs_memory_goes_to_swap_when_the_owner_needs_it(guest, hogs, swap, site):
    with slurm_with(guest, *site) if site else contextlib.nullcontext():
        job, pid = hogs.job("job", 200)
        before = hogs.call(load.settings)
        guest.syield("pause")
        job.wait_state("SUSPENDED")
        assert hogs.call(load.mebibytes, pid, "VmSwap") == 0

        # This leaves too much for the kernel to swap by itself.
        owner = hogs.owner(hogs.available() - 130)
        wait_for(lambda: hogs.call(load.mebibytes, pid, "VmSwap") > 100, timeout=PATIENCE)
        assert hogs.call(load.mebibytes, owner, "VmSwap") == 0
        hogs.call(load.stop_owner)

        guest.syield("auto")
        job.wait_state("RUNNING")
        assert hogs.call(load.settings) == before
        hogs.finish("job", job)
        assert job.fields()["Restarts"] == "0"


def test_the_agent_stays_in_ram_when_its_child_is_swapped_out(guest, swap):
    def part_swapped(pid):
        swapped, kept = (guest.machine.call(load.counter, f"/proc/{pid}/status", field)
                         for field in ("VmSwap", "RssAnon"))
        return swapped / (swapped + kept)

    guest.wait_state("lending")
    agent = guest.sh(f"systemctl show -P MainPID {UNIT}")
    child = guest.sh(f"pgrep -P {agent}")
    guest.sh(f"echo 1G >/sys/fs/cgroup/system.slice/{UNIT}/memory.reclaim", check=False)
    assert part_swapped(child) > 0.5
    assert part_swapped(agent) < 0.15


@pytest.mark.parametrize("choice", ["pause", pytest.param("share", marks=pytest.mark.slow)])
def test_the_job_that_frees_enough_at_the_least_loss_is_requeued(guest, hogs, choice):
    old, old_pid = hogs.job("old", 170, "--cpus-per-task=2")
    young, young_pid = hogs.job("young", 150)
    small, small_pid = hogs.job("small", 5)
    guest.syield(choice)
    small.wait_state("SUSPENDED" if choice == "pause" else "RUNNING")
    guest.sh("timeout 200 busctl monitor --match member=JobEvicted >/run/evicted 2>&1 &")

    owner = hogs.owner(hogs.available() - 10, pause=0.01)
    young.wait_state("PENDING")
    assert "requeued because desk1 ran out of memory" in young.fields()["AdminComment"]
    assert f'UINT32 {young.id};' in guest.sh("cat /run/evicted")
    assert 'STRING "memory"' in guest.sh("cat /run/evicted")
    assert [hogs.alive(pid) for pid in (owner, old_pid, small_pid, young_pid)] == [1, 1, 1, 0]
    assert hogs.killed_by_kernel() == 0
    assert guest.cluster.drained()

    hogs.call(load.stop_owner)
    guest.sh("rm /srv/work/young.hog")
    guest.syield("auto")
    hogs.pid("young")
    hogs.finish("young", young)


@pytest.mark.slow
def test_a_job_that_cannot_be_requeued_dies_before_the_owners_program(guest, hogs):
    _, pid = hogs.job("job", 200, "--no-requeue")
    guest.syield("pause")
    owner = hogs.owner(hogs.available() + 50, pause=0.01)
    assert (hogs.alive(owner), hogs.alive(pid)) == (True, False)


@pytest.mark.slow
@pytest.mark.parametrize("keep", ["25%", "0"])
def test_the_owners_memory_stays_in_ram_while_a_job_swaps(guest, hogs, swap, keep):
    guest.syield("set", "keep.memory", keep)
    owner = hogs.owner(150)
    job, _ = hogs.job("job", 800)
    hogs.finish("job", job)
    assert (hogs.call(load.mebibytes, owner, "VmSwap") == 0) == (keep != "0")
    assert job.fields()["Restarts"] == "0"


@pytest.mark.slow
def test_the_owners_memory_gives_way_to_a_job_that_may_not_swap(guest, hogs, swap):
    # Under ConstrainSwapSpace, Slurm 22.05 still lets a job swap as much as it has asked for.
    limit = "/sys/fs/cgroup/system.slice/*slurmstepd.scope/memory.swap.max"
    guest.sh(f"echo 0 | tee {limit}")
    try:
        guest.syield("set", "keep.memory", "60%")
        owner = hogs.owner(400)
        job, pid = hogs.job("job", hogs.available() + 150)
        assert hogs.call(load.mebibytes, pid, "VmSwap") == 0
        hogs.finish("job", job)
        assert hogs.call(load.mebibytes, owner, "VmSwap") > 0
        assert job.fields()["Restarts"] == "0"
    finally:
        guest.sh(f"echo max | tee {limit}")
