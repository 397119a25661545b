"""The hand-back when something makes it harder, and by other roads than X and the freezer."""

import ctypes
import functools
import os
import struct
from pathlib import Path

from cluster import Cluster, Desktop, session, wait_for
from cluster.seat import Seat

from .contenders import CORES, bench_cluster, keyboard, lending, samples, spinning_job
from .probe import Task, Trial, trial, wait_running
from .usage import Samples

JOBS = 256
SYS_PROCESS_MADVISE = 440
MADV_PAGEOUT = 21

FLOOD = """
from gi.repository import Gio, GLib
bus, name = Gio.bus_get_sync(Gio.BusType.SYSTEM), "org.slurmyield.Agent1"
def ask(*_):
    bus.call(name, "/org/slurmyield/Agent1", "org.freedesktop.DBus.Properties", "GetAll",
             GLib.Variant("(s)", (name,)), None, 0, -1, None, ask)
for _ in range(64):
    ask()
GLib.MainLoop().run()
"""

NUDGE_ON_DEMAND = session.REMOTE_CONTROL + """
import sys
print("ready", flush=True)
for _ in open(sys.argv[1]):
    session.NotifyPointerMotionRelative("(dd)", 1, 1)
"""


def fewer(trials: int) -> range:
    return range(max(1, trials // 12))


def from_a_key(desktop: Desktop, tasks: list[Task], trials: int) -> list[Trial]:
    freezes = desktop.cluster.tracking == "cgroup"
    return [trial(tasks, keyboard(desktop).press, 0.05, freezes) for _ in fewer(trials)]


def lending_on_x(cluster: Cluster) -> tuple[Desktop, list[Task]]:
    keyboard(cluster.desktop())
    return cluster.desktop(), lending(cluster.desktop())


def many_jobs(trials: int) -> Samples:
    """The first job and the last are watched; those between them sleep."""
    with bench_cluster(cpus=JOBS + CORES) as cluster:
        desktop, tasks = lending_on_x(cluster)
        cluster.submit(f"--array=3-{JOBS}", script="exec sleep infinity")
        wait_for(lambda: len(desktop.status()["jobs"]) == JOBS - 1, timeout=300)
        tasks += spinning_job(cluster, 1)[1]
        return samples("many", from_a_key(desktop, tasks, trials))


def page_out(pid: int) -> None:
    """The kernel keeps pages that are locked or shared, and anonymous ones if there is no swap."""
    process, dropped = os.pidfd_open(pid), False
    for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
        start, end = (int(address, 16) for address in line.split()[0].split("-"))
        dropped |= ctypes.CDLL(None).syscall(
            SYS_PROCESS_MADVISE, process, struct.pack("QQ", start, end - start), 1, MADV_PAGEOUT,
            0) > 0
    os.close(process)
    assert dropped, "process_madvise refused every mapping"


def paged_out(trials: int) -> Samples:
    with bench_cluster() as cluster:
        desktop, tasks = lending_on_x(cluster)
        os.sync()

        def once() -> Trial:
            wait_running(tasks)
            wait_for(lambda: not cluster.drained())
            for daemon in desktop.agent, desktop.reporter:
                page_out(daemon.pid)
            return from_a_key(desktop, tasks, 1)[0]

        return samples("paged", [once() for _ in fewer(trials)])


def hung_controller(trials: int) -> Samples:
    with bench_cluster() as cluster:
        desktop, tasks = lending_on_x(cluster)
        cluster.slurmctld.hang()
        try:
            return samples("hung", from_a_key(desktop, tasks, trials))
        finally:
            cluster.slurmctld.unhang()


def bus_flood(trials: int) -> Samples:
    with bench_cluster() as cluster:
        desktop, tasks = lending_on_x(cluster)
        flood = desktop.spawn("flood", "/usr/bin/python3", "-c", FLOOD, user="stranger")
        results = from_a_key(desktop, tasks, trials)
        assert flood.running() and not flood.log(), "the flood failed"
        flood.kill()
        return samples("flood", results)


def linuxproc(trials: int) -> Samples:
    with bench_cluster(tracking="linuxproc") as cluster:
        return samples("linuxproc", from_a_key(*lending_on_x(cluster), trials))


def wayland(trials: int) -> Samples:
    with bench_cluster() as cluster:
        desktop, pipe = cluster.desktop(), cluster.folder / "nudges"
        desktop.start_session_bus()
        session.start_mutter(desktop)
        os.mkfifo(pipe)
        mouse = desktop.spawn("mouse", "/usr/bin/python3", "-c", NUDGE_ON_DEMAND, pipe,
                              user=desktop.owner)
        wait_for(lambda: "ready" in mouse.log())
        os.sched_setscheduler(mouse.pid, os.SCHED_FIFO, os.sched_param(1))
        with pipe.open("wb", buffering=0) as nudges:
            nudge = functools.partial(nudges.write, b"\n")
            nudge()
            tasks = lending(desktop)
            # Its tail is the longest, so it gets enough trials for a true p99.
            return samples("wayland", [trial(tasks, nudge, 0.05, True) for _ in range(trials)])


def tray_click(trials: int) -> Samples:
    """From the mouse button's release on the menu's item, with input itself no trigger."""
    with bench_cluster() as cluster:
        desktop = cluster.desktop()
        keys, seat = keyboard(desktop), Seat(desktop)
        desktop.start_agent("[input]\naction = lend")
        desktop.start_notifyd()
        desktop.start_panel()
        desktop.start_tray()
        tasks, results = spinning_job(cluster, CORES)[1], []

        def click() -> None:
            keys.button(down=True)
            results.append(trial(tasks, functools.partial(keys.button, down=False), 0.05, True))

        for _ in fewer(trials // 2):
            seat.wait_headline(".* running .*")
            seat.click("Keep it for me", "Until I say", button=click)
            desktop.syield("auto")
        return samples("click", results)
