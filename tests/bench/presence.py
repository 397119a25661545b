"""What watching for the owner costs, and how soon load is noticed."""

import statistics
import time
from typing import Callable

from cluster import Cluster, Desktop, wait_for
from cluster.logind import Logind
from cluster.seat import write_history

from . import boinc, usage
from .contenders import CORES, bench_cluster, new_task, program
from .probe import wait_running
from .usage import Samples

TICK, BOINC_TICK = 3, 10
DEFAULTS = "[input]\nidle_after = 5s\nadmit_after = 5s\n[load]\naction = pause\n"

# Slow enough for the agent's limit of 200 calls a second.
PAUSES = """
import sys, time
from gi.repository import Gio
name = "org.slurmyield.Agent1"
agent = Gio.DBusProxy.new_for_bus_sync(
    Gio.BusType.SYSTEM, Gio.DBusProxyFlags.DO_NOT_LOAD_PROPERTIES, None, name,
    "/org/slurmyield/Agent1", name)
for _ in range(int(sys.argv[1])):
    next_pause = time.monotonic() + 0.0102
    agent.Pause("(x)", 0)
    agent.Auto()
    time.sleep(max(0, next_pause - time.monotonic()))
"""


def lending_then_typing(desktop: Desktop, name: str, trials: int, *pids: int,
                        children: bool) -> Samples:
    # A desktop is lent long after the last input, when the reporter has all but stopped looking.
    samples = usage.watch(name, trials, *pids, children=children, settle=90, span=180)
    with desktop.typing():
        return samples | usage.watch(f"{name} typing", trials, *pids, children=children)


def footprint(trials: int) -> Samples:
    with bench_cluster() as cluster:
        desktop = cluster.desktop()
        Logind(desktop).log_in(desktop.owner).activate()
        desktop.start_display()
        desktop.start_agent(DEFAULTS)
        desktop.start_reporter()
        cluster.running_job(workload=["--burn"])
        return lending_then_typing(desktop, "ours", trials, desktop.agent.pid,
                                   desktop.reporter.pid, children=True)


def boinc_footprint(trials: int) -> Samples:
    """Of the client alone: its child is the task."""
    with bench_cluster() as cluster:
        desktop, task = cluster.desktop(), new_task()
        desktop.start_display()
        client = boinc.start(desktop, program(cluster, "bench-spin"), task, busy_percent=100)
        wait_running([task])
        return lending_then_typing(desktop, "boinc", trials, client.pid, children=False)


def growth(trials: int) -> Samples:
    """KiB of anonymous memory gained over 50 pauses a trial. The heap reaches its size only once
    the history has been saved, and then swings about it, so each end is a median of five."""
    with bench_cluster() as cluster:
        desktop, now = cluster.desktop(), int(time.time())
        # The week's history is full, as it would else grow with the time that the trials take.
        write_history(desktop, ((start, start + 1, "alice" if start % 2 else "")
                                for start in range(now - 600, now)))
        agent = desktop.start_agent()
        job = cluster.running_job()

        def after(pauses: int) -> int:
            desktop.run("/usr/bin/python3", "-c", PAUSES, pauses, timeout=600)
            job.wait_progress()
            wait_for(lambda: not cluster.drained())
            return usage.kibibytes(usage.family(agent.pid), "Anonymous")

        sizes = [after(5 * trials) for _ in range(20)]
        return {"growth": [statistics.median(sizes[15:]) - statistics.median(sizes[5:10])],
                "growth sizes": list(map(float, sizes)), "growth trials": [50 * trials]}


def phases(trials: int) -> list[float]:
    """Parts of a sampler's period. Spread evenly, few trials give the median of very many."""
    count = max(1, trials // 22)
    return [(index + 0.5) / count for index in range(count)]


def burn_until(cluster: Cluster, stopped: Callable[[], object]) -> float:
    """Seconds that half of the cores were kept busy."""
    assert not stopped(), "something else counts as load"
    start = time.monotonic()
    burners = [cluster.spawn("burner", "chrt", "--rr", 1, "sha1sum", "/dev/zero")
               for _ in range(max(1, CORES // 2))]
    wait_for(stopped, "load to stop the job", 60)
    delay = time.monotonic() - start
    for burner in burners:
        burner.kill()
    return delay


def load_delay(trials: int) -> Samples:
    delays = []
    with bench_cluster() as cluster:
        desktop = cluster.desktop()
        job = cluster.running_job(workload=["--burn"])
        for phase in phases(trials):
            # A new agent, since load changes its verdict only once a minute.
            desktop.start_agent("[load]\naction = pause")
            time.sleep(2 * TICK)
            time.sleep((phase * TICK - time.monotonic()) % TICK)
            delays.append(burn_until(cluster, job.stopped))
            desktop.agent.stop()
    return {"load": delays}


def boinc_load_delay(trials: int) -> Samples:
    delays = []
    with bench_cluster() as cluster:
        desktop, task = cluster.desktop(), new_task()
        desktop.start_display()
        boinc.start(desktop, program(cluster, "bench-spin"), task, busy_percent=25)
        for phase in phases(trials):
            # It resumes the task when it has looked at the load.
            wait_running([task])
            time.sleep(phase * BOINC_TICK)
            delays.append(burn_until(cluster, task.stopped))
    return {"boinc load": delays}
