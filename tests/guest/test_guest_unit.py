"""Debian's BOINC, under its own unit, as the guest below Slurm. Nobody is logged in, as on a
dedicated node."""

import contextlib
from pathlib import Path

import pytest

from bench import boinc
from cluster import wait_for
from cluster.desktop import agent_config

from .desktop import AGENT_CONF, UNIT

BOINC = "boinc-client.service"
SETTINGS = f"[guest]\nunit = {BOINC}\n"
FOLDER = Path("/var/lib/boinc")
CGROUP = f"/sys/fs/cgroup/system.slice/{BOINC}"
TASK = """\
#!/usr/bin/python3 -IS
import ctypes, glob, os
ctypes.CDLL(glob.glob("/usr/lib/*/libboinc_api.so.*")[0]).boinc_init()
open("/var/lib/boinc/computing", "w").close()
os.fork()
while True:
    pass
"""


@pytest.fixture
def project(guest):
    for name, text in {**boinc.files(""), f"{boinc.PROJECT}/spin": TASK}.items():
        guest.write(FOLDER / name, text.replace("<run_if_user_active>0", "<run_if_user_active>1"))
    guest.sh(f"chmod +x {FOLDER}/{boinc.PROJECT}/spin; chown -R boinc: {FOLDER}/")


def unit(guest, name):
    return guest.sh(f"systemctl show -P {name} {BOINC}")


@contextlib.contextmanager
def frozen_and_then_stopped(guest):
    guest.sh(f"rm -f /run/frozen; (until grep -q 'frozen 1' {CGROUP}/cgroup.events; do sleep 0.3;"
             f"test -e {CGROUP}; done; touch /run/frozen) >/dev/null 2>&1 &")
    yield
    wait_for(lambda: unit(guest, "ActiveState") == "inactive", "BOINC to stop")
    assert guest.machine.call(Path("/run/frozen").exists)
    assert unit(guest, "Result") == "success"


def wait_computing(guest):
    mark = FOLDER / "computing"
    wait_for(lambda: guest.machine.call(mark.exists), "BOINC to compute", 120)
    guest.machine.call(mark.unlink)


@pytest.mark.agent(SETTINGS)
def test_boinc_gets_what_the_owner_and_slurm_leave(guest, project, show_on_failure):
    show_on_failure(lambda: {BOINC: guest.sh(f"journalctl -n 40 -o short-precise -u {BOINC}")})
    wait_computing(guest)
    run = unit(guest, "InvocationID")
    # Only now, since the test's own commands are load too. BOINC alone fills both cores.
    guest.write(AGENT_CONF, agent_config("", "owner", SETTINGS + "[load]\naction=pause\nabove=75%"))
    guest.sh(f"systemctl reload {UNIT}; sleep 9")
    assert not guest.cluster.drained()
    assert (unit(guest, "ActiveState"), unit(guest, "InvocationID")) == ("active", run)
    guest.write(AGENT_CONF, agent_config("", "owner", SETTINGS))
    guest.sh(f"systemctl reload {UNIT}")

    with frozen_and_then_stopped(guest):
        job = guest.cluster.running_job()
    assert "Exiting" in guest.sh(f"journalctl _SYSTEMD_INVOCATION_ID={run}")
    job.finish()

    wait_computing(guest)
    with contextlib.ExitStack() as owner, frozen_and_then_stopped(guest):
        owner.enter_context(guest.typing())

    guest.sh(f"systemctl start {BOINC}; systemctl stop {UNIT}")
    wait_for(lambda: unit(guest, "MainPID") == "0", "BOINC to end with the agent")


@pytest.mark.agent("[guest]\nunit = stubborn.service")
def test_a_guest_that_cannot_be_stopped_stays_frozen(guest):
    def frozen():
        return "frozen 1" in guest.sh("cat /sys/fs/cgroup/system.slice/stubborn.service/*.events")

    guest.write(Path("/run/systemd/system/stubborn.service"),
                "[Unit]\nRefuseManualStop=yes\n[Service]\nExecStart=sleep infinity\n")
    guest.sh("systemctl daemon-reload; systemctl start stubborn")
    try:
        guest.sh("syield pause")
        wait_for(lambda: "guest.unit: Operation refused" in guest.sh(f"journalctl -u {UNIT}"))
        wait_for(frozen)
        guest.sh("syield lend")
        wait_for(lambda: not frozen())
    finally:
        guest.sh("systemctl kill --signal=KILL stubborn; syield auto")
