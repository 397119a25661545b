"""What systemd makes of the units, and does when the agent fails."""

import re

import pytest

from cluster import wait_for

from .desktop import UNIT
from .test_service import paused_job


def show(guest, name):
    return guest.sh(f"systemctl show -P {name} {UNIT}")


def test_the_units_are_valid_and_the_agent_is_locked_down(guest):
    units = guest.sh("dpkg -L slurm-yield slurm-yield-pool | grep 'system/.*service$'").split()
    assert len(units) >= 2
    # It exits with 0 after an unknown key.
    result = guest.run("systemd-analyze", "verify", "--man=no", *units)
    assert "slurm-yield" not in result.stdout + result.stderr
    report = guest.sh(f"systemd-analyze security {UNIT}")
    assert float(re.search(r"Overall exposure level.*: ([\d.]+)", report)[1]) <= 4, report


@pytest.mark.slow
def test_the_watchdog_replaces_a_hung_agent_and_no_job_runs(guest):
    assert show(guest, "WatchdogUSec") == "3min"
    with guest.unit_settings("[Service]\nWatchdogSec=15s"):
        guest.sh(f"systemctl restart {UNIT}")
        job = paused_job(guest)
        before = job.progress()
        # A new program must keep feeding the watchdog, too.
        guest.sh(f"systemctl kill --kill-who=main --signal=USR2 {UNIT}")
        job.stays_stopped(20)
        assert show(guest, "NRestarts") == "0"

        guest.sh(f"systemctl kill --kill-who=main --signal=STOP {UNIT}")
        wait_for(lambda: show(guest, "NRestarts") == "1", timeout=60)
    assert "Watchdog timeout" in guest.sh(f"journalctl -b -u {UNIT}")
    wait_for(lambda: guest.syield("status", check=False).returncode == 0)
    job.stays_stopped(3)
    assert job.progress() == before
    guest.syield("auto")
    job.wait_progress()
    job.finish()


@pytest.mark.slow
def test_the_node_is_released_when_systemd_gives_up_on_the_agent(guest):
    job = paused_job(guest)
    with guest.unit_settings("[Service]\nExecStart=\nExecStart=false"):
        guest.sh(f"systemctl kill --signal=KILL {UNIT}")
        job.wait_state("RUNNING", 90)
        assert show(guest, "ActiveState") == "failed"
    wait_for(lambda: not guest.cluster.drained())
    job.wait_progress()
    job.finish()
