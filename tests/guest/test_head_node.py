"""`syield-pool run` under its own unit."""

from pathlib import Path

import pytest

from cluster import wait_for

from .desktop import UNIT

POOL = "slurm-yield-pool.service"
POOL_CONF = Path("/etc/slurm-yield/pool.conf")


@pytest.mark.slow
def test_the_service_keeps_work_hours_through_an_upgrade_and_undoes_them_when_stopped(guest):
    guest.sh(f"systemctl stop {UNIT}")
    job = guest.cluster.running_job()
    guest.write(POOL_CONF, "[desktops lab]\nnodes = desk1\nwork = Mon-Sun 00:00-24:00\n")
    try:
        guest.sh(f"systemctl restart {POOL}")
        pid = guest.sh(f"systemctl show -P MainPID {POOL}")
        assert guest.sh(f"stat --format=%U /proc/{pid}") == "slurm"
        job.wait_state("SUSPENDED", 150)
        suspended = job.fields()["SuspendTime"]
        guest.apt("install --reinstall /opt/packages/slurm-yield-pool_*.deb")
        wait_for(lambda: guest.sh(f"systemctl show -P MainPID {POOL}") not in (pid, "0"))
        job.stays_stopped(3)
        assert job.fields()["SuspendTime"] == suspended and guest.cluster.drained()
    finally:
        guest.sh(f"systemctl stop {POOL}; rm {POOL_CONF}")
    assert not guest.cluster.drained()
    job.wait_progress()
    job.finish()
