"""The installed agent under its systemd unit, on cgroup v2."""

import pytest

from cluster import stays, wait_for

from .desktop import UNIT


def test_typing_pauses_a_job_which_then_finishes(guest):
    guest.wait_state("lending")
    job = guest.cluster.running_job("--time=10", workload=["--ignore-tstp", "--forks=1"])
    with guest.typing():
        job.wait_stopped()
        assert "frozen 1" in guest.sh(
            f"cat /sys/fs/cgroup$(cut -d: -f3 /proc/{job.pids()[0]}/cgroup)/cgroup.events")
        job.wait_state("SUSPENDED")
        assert guest.cluster.drained()
        waiting = guest.cluster.submit()
        before = job.progress(), job.fields()["RunTime"]
        job.stays_stopped(3)
        assert (job.progress(), job.fields()["RunTime"]) == before
        assert waiting.state() == "PENDING"
    job.wait_progress()
    job.finish()
    waiting.wait_progress()


def paused_job(guest, *choice):
    guest.wait_state("lending")
    job = guest.cluster.running_job()
    guest.syield("pause", *choice)
    job.wait_stopped()
    job.wait_state("SUSPENDED")
    return job


@pytest.mark.slow
def test_a_job_cancelled_while_paused_ends_and_drains_nothing(guest):
    job = paused_job(guest)
    guest.run("scancel", job.id)
    job.wait_state("CANCELLED")
    wait_for(lambda: not job.pids())
    guest.syield("auto")
    wait_for(lambda: guest.cluster.node()["State"] == "IDLE")


def test_a_pause_outlasts_a_crash_and_ends_when_the_service_stops(guest):
    job = paused_job(guest)
    before = job.progress()
    guest.sh(f"systemctl kill --signal=KILL {UNIT}")
    wait_for(lambda: guest.sh(f"systemctl show -P NRestarts {UNIT}") == "1")
    wait_for(lambda: guest.syield("status", check=False).returncode == 0)
    job.stays_stopped(3)
    assert job.progress() == before

    guest.sh(f"systemctl stop {UNIT}")
    assert guest.sh(f"systemctl show -P Result {UNIT}") == "success"
    assert not guest.cluster.drained()
    job.wait_progress()
    job.finish()


@pytest.mark.slow
def test_a_timed_choice_outlasts_a_reboot(guest):
    guest.syield("pause", "--for", "3h")
    until = guest.status()["until"]
    assert until
    wait_for(guest.cluster.drained)
    job = guest.cluster.submit()
    boot = guest.sh("cat /proc/sys/kernel/random/boot_id")

    guest.reboot()
    assert guest.sh("cat /proc/sys/kernel/random/boot_id") != boot
    wait_for(lambda: guest.syield("status", check=False).returncode == 0)
    status = guest.status()
    assert (status["state"], status["reason"], status["until"]) == ("paused", "choice", until)
    stays(lambda: job.state() == "PENDING", 3)
    assert job.progress() == 0

    guest.syield("auto")
    job.wait_progress()
    job.finish()
