"""What watching for the owner costs, and how soon load is noticed."""

import contextlib
import random
import re
import statistics
import time
from pathlib import Path
from typing import Iterator

from cluster import Cluster, Desktop, wait_for
from cluster.logind import Logind

DEFAULTS = "[input]\nidle_after = 5s\nadmit_after = 5s\n[load]\naction = pause\n"
LOAD_TRIALS = 11
SECONDS = 30


def usage(desktop: Desktop) -> tuple[int, float]:
    """Wake-ups and milliseconds of CPU of the agent and the reporter, so far."""
    wakeups, msec = 0, 0.0
    for daemon in desktop.agent, desktop.reporter:
        for task in Path(f"/proc/{daemon.pid}/task").iterdir():
            status = (task / "status").read_text()
            wakeups += int(re.findall(r"^voluntary_ctxt_switches:\s*(\d+)", status, re.M)[0])
            msec += int((task / "schedstat").read_text().split()[0]) / 1e6
    return wakeups, msec


def measure(desktop: Desktop, title: str) -> None:
    time.sleep(10)
    before = usage(desktop)
    time.sleep(SECONDS)
    wakeups, msec = ((new - old) * 60 / SECONDS for new, old in zip(usage(desktop), before))
    print(f"{title}: {wakeups:.0f} wake-ups and {msec:.1f} ms of CPU a minute.", flush=True)


@contextlib.contextmanager
def lending_desktop() -> Iterator[Desktop]:
    with Cluster() as cluster:
        desktop = cluster.desktop()
        Logind(desktop).log_in(desktop.owner).activate()
        desktop.start_display()
        desktop.start_agent(DEFAULTS)
        desktop.start_reporter()
        yield desktop


def footprint() -> None:
    with lending_desktop() as desktop:
        # The reporter's looks for a film grow rare.
        time.sleep(35)
        measure(desktop, "Agent and reporter with no job")
        desktop.cluster.running_job(workload=["--burn"])
        measure(desktop, "With a job that burns CPU")
        with desktop.typing():
            measure(desktop, "While the owner types")


def load_delay() -> None:
    """From the start of one busy thread, with a threshold of half a core, to the job's stop."""
    delays = []
    with Cluster() as cluster:
        desktop = cluster.desktop()
        job = cluster.running_job(workload=["--burn"])
        for _ in range(LOAD_TRIALS):
            # A new agent, since load changes its verdict only once a minute.
            desktop.start_agent("[load]\naction = pause\nabove = 0.5")
            time.sleep(6 + random.uniform(0, 3))
            assert not job.stopped(), "something else counts as load"
            start = time.monotonic()
            burner = desktop.spawn("burner", "chrt", "--rr", 1, "sha1sum", "/dev/zero")
            wait_for(job.stopped)
            delays.append(time.monotonic() - start)
            burner.kill()
            desktop.agent.stop()
    print(f"Load stops a job in a median of {statistics.median(delays):.1f} s, "
          f"and at worst {max(delays):.1f} s.")
