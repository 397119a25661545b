"""Input devices, the console, sleep, shutdown and the clock, which need a machine of their own."""

import contextlib

import pytest

from cluster import stays, wait_for
from cluster.presence import keeps_running, wait_paused, wait_resumed

from .desktop import UNIT


def lent_job(guest):
    guest.wait_state("lending")
    return guest.cluster.running_job()


def count_devices(guest):
    return int(guest.sh("ls /dev/input | grep -c event"))


@contextlib.contextmanager
def plugged_in(guest, driver):
    before = count_devices(guest)
    guest.machine.monitor("device_add", driver=driver, id="plugged")
    wait_for(lambda: count_devices(guest) > before)
    yield
    guest.machine.monitor("device_del", id="plugged")
    wait_for(lambda: count_devices(guest) == before)


def test_a_mouse_counts_each_time_it_is_plugged_in(guest):
    def move():
        guest.machine.monitor("input-send-event", events=[
            {"type": "abs", "data": {"axis": "x", "value": next(places)}}])
        return job.stopped()

    places = iter(range(100, 30000, 100))
    job = lent_job(guest)
    for _ in range(2):
        # The guest has no other device that tells a place rather than a motion.
        with plugged_in(guest, "usb-tablet"):
            keeps_running(job, 1)
            wait_for(move)
            assert guest.status()["reason"] == "input"
        wait_resumed(job)


@pytest.mark.slow
def test_typing_at_the_login_prompt_pauses_and_buttons_are_not_watched(guest):
    job = lent_job(guest)
    pid = guest.sh(f"systemctl show -P MainPID {UNIT}")
    opened = guest.sh(f"for device in $(readlink /proc/{pid}/fd/* | grep /dev/input/); do"
                      " cat /sys/class/input/${device##*/}/device/name; done")
    assert "keyboard" in opened and "Power Button" not in opened
    with guest.typing():
        wait_paused(guest, job, "input")
        job.stays_stopped(4)
    wait_resumed(job)


@pytest.mark.agent("[input]\naction = lend")
@pytest.mark.slow
def test_typing_on_a_console_pauses(guest):
    guest.log_in()
    job = lent_job(guest)
    wait_resumed(job)
    wait_for(lambda: guest.press_key("ret") or job.state() == "SUSPENDED")
    wait_paused(guest, job, "terminal")
    wait_resumed(job)


@pytest.mark.agent("[load]\naction = pause\nabove = 0.7")
@pytest.mark.slow
def test_load_outside_the_job_pauses_it(guest):
    guest.wait_state("lending")
    job = guest.cluster.running_job(script="(while :; do /bin/true; done) & exec "
                                    + guest.cluster.workload())
    keeps_running(job, 8)
    guest.sh("systemd-run --uid=owner --unit=burner -p CPUWeight=10000 sha1sum /dev/zero")
    try:
        wait_paused(guest, job, "load")
    finally:
        guest.sh("systemctl stop burner")


def pause_for_an_hour_by_typing(guest, job):
    guest.syield("set", "input.idle_after", "1h")
    with guest.typing():
        wait_paused(guest, job, "input")


def test_sleep_requeues_is_not_idle_time_and_the_node_returns(guest):
    job = lent_job(guest)
    assert "block" in guest.sh("systemd-inhibit --list | grep slurm-yield")
    before = int(guest.sh("date +%s"))
    pause_for_an_hour_by_typing(guest, job)
    guest.suspend()
    stays(lambda: guest.machine.power() == "suspended", 15)
    guest.wake()
    job.wait_state("PENDING")
    assert job.fields()["Restarts"] == "1"
    wait_for(lambda: guest.status()["reason"] == "input")
    idle = wait_for(lambda: guest.status()["idle_seconds"], timeout=60)
    assert idle < int(guest.sh("date +%s")) - before - 13
    assert job.state() == "PENDING"

    guest.syield("unset", "input.idle_after")
    job.wait_state("RUNNING", 60)
    job.wait_progress()
    assert "delay" in guest.sh("systemd-inhibit --list | grep slurm-yield")
    with guest.typing():
        job.wait_stopped()


@pytest.mark.slow
def test_a_shutdown_requeues_a_job_which_then_finishes(guest):
    job = lent_job(guest)
    guest.reboot()
    job.wait_state("RUNNING", 120)
    assert job.fields()["Restarts"] == "1"
    assert "NODE_FAILURE" not in job.output()
    job.wait_progress()
    job.finish()


@pytest.mark.agent("[input]\nidle_after = 10min\nadmit_after = 1h")
@pytest.mark.slow
def test_one_bump_pauses_for_under_a_minute_and_typing_for_longer(guest):
    job = lent_job(guest)
    guest.press_key()
    job.wait_stopped()
    wait_resumed(job, 120)

    with guest.typing():
        wait_paused(guest, job, "input")
    until = wait_for(lambda: guest.status()["until"], timeout=60)
    assert until > int(guest.sh("date +%s")) + 5 * 60


@pytest.mark.slow
def test_a_step_of_the_clock_ends_a_choice_but_is_not_idle_time(guest):
    job = lent_job(guest)
    pause_for_an_hour_by_typing(guest, job)
    guest.syield("pause", "--for", "2h")
    wait_for(lambda: guest.status()["idle_seconds"], timeout=60)
    guest.sh("date --set='+3 hours'")
    try:
        wait_for(lambda: guest.status()["reason"] == "input")
        assert guest.status()["idle_seconds"] < 3600
        job.stays_stopped(2)
    finally:
        # Slurm's own timers would wait three hours for the clock to catch up.
        guest.sh("date --set='-3 hours'; systemctl restart munge slurmctld slurmd")
