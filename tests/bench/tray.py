"""The tray's memory, wake-ups and speed, with 256 jobs and a year of history."""

import ctypes
import time
from typing import Callable

from cluster import Cluster, Desktop, wait_for
from cluster.seat import Seat, write_history

from . import boinc, usage
from .adverse import JOBS
from .contenders import bench_cluster, new_task, program
from .probe import wait_running
from .usage import Samples

WHITE = 0xFFFFFF


class Pixel:
    """One in the middle of the screen, which is white once the window has drawn its list."""

    def __init__(self, desktop: Desktop) -> None:
        self.x11 = ctypes.CDLL("libX11.so.6")
        for function in self.x11.XOpenDisplay, self.x11.XGetImage:
            function.restype = ctypes.c_void_p
        self.display = ctypes.c_void_p(self.x11.XOpenDisplay(desktop.env["DISPLAY"].encode()))

    def white(self) -> bool:
        root = self.x11.XDefaultRootWindow(self.display)
        image = ctypes.c_void_p(self.x11.XGetImage(self.display, root, 400, 500, 1, 1, WHITE, 2))
        value = self.x11.XGetPixel(image, 0, 0)
        self.x11.XDestroyImage(image)
        return bool(value == WHITE)


def milliseconds(begin: Callable[[], object], done: Callable[[], object]) -> float:
    start = time.monotonic()
    begin()
    while not done():
        assert time.monotonic() < start + 30, "the tray did not draw"
        time.sleep(0.002)
    return (time.monotonic() - start) * 1000


def with_panel(desktop: Desktop) -> Seat:
    seat = Seat(desktop)
    desktop.start_notifyd()
    desktop.start_panel()
    return seat


def prepare(cluster: Cluster, jobs: int) -> Seat:
    desktop = cluster.desktop()
    desktop.start_display()
    now = int(time.time())
    write_history(desktop, ((start, start + 1800, f"user{start % 7}" if start // 1800 % 3 else "")
                            for start in range(now - 365 * 86400, now - 1800, 1800)))
    desktop.start_agent("[input]\naction = lend")
    seat = with_panel(desktop)
    cluster.submit(f"--array=1-{jobs}", script="exec sleep infinity")
    wait_for(lambda: sum(bool(job["name"]) for job in desktop.status()["jobs"]) == jobs,
             timeout=300)
    desktop.start_tray()
    seat.wait_headline(f"{jobs} jobs running .*")
    return seat


def at_rest(trials: int) -> Samples:
    with bench_cluster() as cluster:
        return usage.watch("tray", trials, prepare(cluster, 2).desktop.tray.pid)


def boinc_manager(trials: int) -> Samples:
    """Started as at login: in the tray, with no window."""
    with bench_cluster() as cluster:
        desktop, task = cluster.desktop(), new_task()
        desktop.start_display()
        with_panel(desktop)
        boinc.start(desktop, program(cluster, "bench-spin"), task, managed=True)
        wait_running([task])
        manager = desktop.spawn("manager", boinc.program("boincmgr"), "--autostart", "-nd",
                                f"--datadir={desktop.folder}/boinc")
        wait_for(lambda: ":31416" in desktop.run("ss", "-tn", "state", "established").stdout,
                 "the manager to connect")
        return usage.watch("manager", trials, manager.pid)


def window(trials: int) -> Samples:
    with bench_cluster(cpus=JOBS) as cluster:
        seat = prepare(cluster, JOBS)
        desktop, pixel = seat.desktop, Pixel(seat.desktop)
        opens, charts = [], []
        for _ in range(max(1, trials // 40)):
            desktop.tray.restart()
            seat.wait_headline(f"{JOBS} jobs running .*")
            wait_for(lambda: not pixel.white())
            opens.append(milliseconds(
                lambda: desktop.run("slurm-yield-tray", "--window", user=desktop.owner),
                pixel.white))
            pages = seat.window().find(None, "page tab list")
            charts.append(milliseconds(
                lambda: pages.select("History"),
                lambda: any("core-hours" in text for text in pages.children()[-1].names())))
        return {"window": opens, "chart": charts}
