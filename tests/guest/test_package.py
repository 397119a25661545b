"""Installing, upgrading and removing the packages with apt, on a node that is in use."""

import pytest

from cluster import wait_for

from .desktop import AGENT_CONF, UNIT
from .test_service import paused_job

PACKAGES = "slurm-yield slurm-yield-tray slurm-yield-pool"


def files_left(guest):
    return guest.sh("find /etc /run /usr/bin /usr/libexec /usr/lib/systemd /var/lib -maxdepth 4"
                    " -name '*slurm-yield*' -prune -print", check=False).split()


def claim_everything(guest):
    job = paused_job(guest)
    guest.syield("reserve", "--from", "tomorrow 9:00", "--for", "2h")
    wait_for(lambda: "ReservationName" in guest.cluster.scontrol("show", "reservation"))
    assert guest.cluster.drained()
    return job


def assert_released(guest, job):
    assert job.state() == "RUNNING"
    assert not guest.cluster.drained()
    assert "ReservationName" not in guest.cluster.scontrol("show", "reservation")
    job.wait_progress()
    job.finish()


def test_purging_leaves_nothing_and_installing_is_the_whole_set_up(guest):
    job = claim_everything(guest)
    guest.sh(f"rm -r {AGENT_CONF.parent}")
    assert "leftover" not in guest.apt(f"purge {PACKAGES}")
    assert_released(guest, job)
    assert files_left(guest) == []

    job = guest.cluster.running_job()
    guest.log_in("owner")
    guest.install()
    assert guest.sh(f"systemctl is-enabled {UNIT}") == "enabled"
    with guest.typing():
        job.wait_stopped()
        job.wait_state("SUSPENDED")
    guest.syield("lend")
    job.wait_progress()
    job.finish()
    # These fail at once if a library is missing.
    guest.sh("slurm-yield-tray --version; slurm-yield-idle --version; syield-pool --version")


def test_an_upgrade_during_a_pause_lets_no_job_run(guest):
    guest.wait_state("lending")
    job = guest.cluster.running_job()
    pid = guest.sh(f"systemctl show -P MainPID {UNIT}")
    program = f"stat --dereference --format=%i /proc/{pid}/exe"
    old = guest.sh(program)
    with guest.typing():
        job.wait_stopped()
        job.wait_state("SUSPENDED")
        before = job.progress(), job.fields()["SuspendTime"]
        guest.install()
        new = guest.sh("stat --format=%i /usr/bin/slurm-yield-agent")
        wait_for(lambda: guest.sh(program) == new != old, "the new program to run")
        wait_for(lambda: guest.syield("status", check=False).returncode == 0)
        job.stays_stopped(3)
        assert (job.progress(), job.fields()["SuspendTime"]) == before
    job.wait_progress()
    job.finish()


@pytest.mark.slow
def test_removal_releases_what_a_dead_agent_left(guest):
    job = claim_everything(guest)
    with guest.unit_settings("[Service]\nRestart=no"):
        guest.sh("systemctl mask --runtime slurm-yield-release.service;"
                 f"systemctl kill --signal=KILL {UNIT}")
        wait_for(lambda: guest.sh(f"systemctl show -P ActiveState {UNIT}") == "failed")
        guest.sh("systemctl unmask --runtime slurm-yield-release.service")
    assert job.stopped()
    assert "leftover" not in guest.apt(f"remove {PACKAGES}")
    assert_released(guest, job)


@pytest.mark.slow
def test_a_purge_while_the_controller_is_away_is_finished_after_a_reboot(guest):
    job = claim_everything(guest)
    guest.sh(f"rm -r {AGENT_CONF.parent}; systemctl stop slurmctld")
    try:
        assert "keeps trying" in guest.apt(f"purge {PACKAGES}")
        job.wait_progress()
    finally:
        guest.reboot()
    wait_for(lambda: not files_left(guest), "the copy to delete itself", 120)
    assert not guest.cluster.drained()
    assert "ReservationName" not in guest.cluster.scontrol("show", "reservation")


@pytest.mark.slow
def test_a_removal_while_the_controller_is_away_is_finished_when_it_returns(guest):
    job = claim_everything(guest)
    guest.sh("systemctl stop slurmctld")
    try:
        assert "keeps trying" in guest.apt(f"remove {PACKAGES}")
        job.wait_progress()
    finally:
        guest.sh("systemctl start slurmctld")
    wait_for(lambda: "leftover" not in str(files_left(guest)), "the copy to delete itself", 120)
    assert_released(guest, job)


def test_the_head_nodes_package_needs_no_agent_and_no_desktop(guest):
    needs = guest.sh("dpkg-query -Wf '${Depends}, ${Recommends}' slurm-yield-pool")
    assert "libslurm" in needs
    assert not [word for word in ("slurm-yield", "gtk", "libx", "wayland") if word in needs]
