"""Batteries, staying awake, sleep and shutdown, with the real UPower and logind."""

import signal
import sys
from pathlib import Path

import pytest

from cluster import logind as logind_module
from cluster import wait_for
from cluster.logind import Logind
from cluster.presence import keeps_running, wait_paused, wait_resumed

AWAKE = ("sleep", "block")
DELAY = ("shutdown:sleep", "delay")
UPOWER = "org.freedesktop.UPower"
# What polkit allows at a seat. It tells a login by its cgroup, which only the guest has.
AS_AT_THE_SEAT = """
polkit.addRule(function(action, subject) {
    if (/^org.freedesktop.login1.suspend(-multiple-sessions)?$/.test(action.id))
        return polkit.Result.YES;
});
"""


class Supplies:
    def __init__(self, desktop, machine):
        self.desktop = desktop
        self.driver = desktop.spawn(
            "upower", "umockdev-wrapper", sys.executable, "-I",
            Path(logind_module.__file__).with_name("supplies.py"), machine,
            env={"TMPDIR": str(desktop.folder)}, ready=lambda: desktop.on_bus(UPOWER))

    def plug(self, plugged):
        self.driver.signal(signal.SIGUSR2 if plugged else signal.SIGUSR1)

    def on_battery(self):
        return "true" in self.desktop.run("busctl", "get-property", UPOWER,
                                          "/org/freedesktop/UPower", UPOWER, "OnBattery").stdout


@pytest.fixture
def logind(cluster):
    return Logind(cluster.desktop())


def test_a_laptop_stays_awake_for_jobs_and_pauses_them_on_battery(cluster, logind):
    desktop = cluster.desktop()
    supplies = Supplies(desktop, "laptop")
    desktop.start_agent()
    desktop.wait_state("lending")
    wait_for(lambda: AWAKE not in logind.locks())
    job = cluster.running_job()
    wait_for(lambda: AWAKE in logind.locks())

    supplies.plug(False)
    wait_paused(desktop, job, "battery")
    wait_for(lambda: AWAKE not in logind.locks())
    supplies.plug(True)
    wait_resumed(job)

    desktop.syield("pause")
    wait_paused(desktop, job, "choice")
    assert AWAKE in logind.locks()
    cluster.run("scancel", job.id)
    wait_for(lambda: AWAKE not in logind.locks())


def test_a_mouse_or_a_ups_is_not_a_battery(cluster, logind):
    desktop = cluster.desktop()
    desktop.start_agent()
    supplies = Supplies(desktop, "desktop")
    desktop.wait_state("lending")
    wait_for(supplies.on_battery)
    wait_for(lambda: AWAKE in logind.locks())
    job = cluster.running_job()
    keeps_running(job, 2)


def test_a_desktop_does_not_doze_off_but_its_owner_can_put_it_to_sleep(cluster, desktop, logind):
    def suspend():
        return desktop.run("busctl", "call", "org.freedesktop.login1", "/org/freedesktop/login1",
                           "org.freedesktop.login1.Manager", "Suspend", "b", "false",
                           user="owner", check=False)

    desktop.start_polkit(AS_AT_THE_SEAT)
    logind.log_in("owner").activate()
    job = cluster.running_job()
    wait_resumed(job)
    wait_for(lambda: AWAKE in logind.locks())
    assert "authentication required" in suspend().stderr

    with desktop.typing():
        wait_for(lambda: AWAKE not in logind.locks())
        assert suspend().returncode == 0
    wait_for(lambda: logind.started("suspend.target"))


@pytest.mark.agent("[power]\nstay_awake = never")
def test_each_sleep_requeues_jobs_first_and_the_node_returns(cluster, desktop, logind):
    job = cluster.running_job()
    for restarts in "12":
        wait_for(lambda: logind.locks() == {DELAY})
        logind.suspend()
        assert cluster.drained()
        assert job.fields()["Restarts"] == restarts
        job.wait_state("PENDING")
        assert "Delay lock is active" not in logind.daemon.log()
        logind.wake()
        job.wait_state("RUNNING")
        job.wait_progress()
    job.finish()


def test_a_shutdown_requeues_a_paused_job_without_holding_it(cluster, desktop, logind):
    job = cluster.running_job()
    desktop.syield("pause")
    wait_paused(desktop, job, "choice")
    logind.power_off()
    assert job.fields()["Restarts"] == "1"
    job.wait_state("PENDING")
    assert job.fields()["Priority"] != "0"
