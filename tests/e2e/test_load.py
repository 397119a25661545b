"""The owner's CPU load and programs. The sandbox shows the agent this test's processes alone."""

import shlex
import shutil

import pytest

from cluster import stays
from cluster.presence import keeps_running, wait_paused, wait_resumed

# Low, so that a burner passes it even on a busy machine, and need not take a whole core.
LOAD = "[load]\naction = pause\nabove = 0.15"

# Uses so much of a core, whatever it must wait for, for so many seconds.
BURN = """
import sys, time
part, seconds = map(float, sys.argv[1:])
start, used = time.monotonic(), time.process_time()
while time.monotonic() < start + seconds:
    if time.process_time() - used > part * (time.monotonic() - start):
        time.sleep(0.01)
"""
SHORT_LIVED = "while :; do sh -c 'for i in $(seq 5000); do :; done'; sleep 0.01; done"
# So that load gets its CPU however busy other tests keep the machine.
FIRST = ["chrt", "--rr", "1"]


def burn(desktop, part, seconds=1000):
    return desktop.spawn("burner", *FIRST, "/usr/bin/python3", "-ISc", BURN, part, seconds)


@pytest.fixture
def desktop(cluster):
    return cluster.desktop()


def test_load_pauses_and_does_not_flap_round_the_threshold(cluster, desktop):
    job = cluster.running_job()
    desktop.start_agent(LOAD)
    burner = burn(desktop, 0.4)
    job.wait_stopped()
    burner.kill()
    wait_paused(desktop, job, "load")
    burn(desktop, 0.25, 5)
    job.stays_stopped(40)
    wait_resumed(job, 60)
    burn(desktop, 0.4, 9)
    keeps_running(job, 9)


def test_a_spike_is_not_load_but_short_lived_processes_are(cluster, desktop):
    desktop.start_agent(LOAD)
    job = cluster.running_job()
    # These fall on different parts of the agent's tick.
    for _ in range(3):
        burn(desktop, 1, 0.9)
        stays(lambda: not job.stopped(), 7)
    desktop.spawn("make", *FIRST, "sh", "-c", SHORT_LIVED)
    wait_paused(desktop, job, "load")


@pytest.mark.parametrize("cluster", [{"tracking": "cgroup"}, {"tracking": "linuxproc"}],
                         indirect=True, ids=["cgroup", "linuxproc"])
def test_the_work_of_jobs_is_not_the_owners(cluster, desktop):
    desktop.start_agent(LOAD)
    job = cluster.running_job(script=f"{shlex.join([*FIRST, 'sh', '-c', SHORT_LIVED])} &"
                              f"{cluster.workload()}", user="root")
    cluster.submit(script="timeout 4 sha1sum /dev/zero", user="owner")
    stays(lambda: not job.stopped(), 13)
    assert job.state() == "RUNNING"


def test_a_named_program_pauses_unless_a_job_runs_it(cluster, desktop):
    program = shutil.copy("/bin/sleep", cluster.work / "Video-Conference-Tool")
    desktop.start_agent("[programs]\nnames = steam, video-conference-tool")
    job = cluster.running_job(script=f"{program} 1000 & {cluster.workload()}")
    keeps_running(job, 4)
    call = desktop.spawn("call", program, 1000, user="owner")
    wait_paused(desktop, job, "program")
    assert "video-conference-tool" in desktop.syield("status").stdout
    call.kill()
    wait_resumed(job)
