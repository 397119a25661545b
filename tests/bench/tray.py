"""The tray's memory, wake-ups and speed, with 256 jobs and a year of history."""

import ctypes
import os
import re
import statistics
import time
from pathlib import Path
from typing import Callable

from cluster import Cluster, Desktop, sandbox, wait_for
from cluster.seat import Seat, write_history

JOBS = 256
TRIALS = 10
REST_SECONDS = 60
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


def memory(pid: int) -> str:
    text = Path(f"/proc/{pid}/smaps_rollup").read_text()
    total, own = (int(re.findall(rf"^{key}: +(\d+)", text, re.M)[0]) / 1024
                  for key in ("Pss", "Pss_Anon"))
    return f"{total:.1f} MiB PSS, {own:.1f} of it anonymous"


def wake_ups(pid: int) -> int:
    """Of all threads in a minute, once the idle ones of GLib's pools have ended."""
    def switches() -> int:
        return sum(int(count) for file in Path(f"/proc/{pid}/task").glob("*/status")
                   for count in re.findall(r"ctxt_switches:\s+(\d+)", file.read_text()))

    time.sleep(20)
    before = switches()
    time.sleep(REST_SECONDS)
    return switches() - before


def cpu_percent(pid: int, seconds: int = 10) -> float:
    def used() -> float:
        return sum(map(int, sandbox.stat_fields(pid)[11:13])) / os.sysconf("SC_CLK_TCK")

    before = used()
    time.sleep(seconds)
    return 100 * (used() - before) / seconds


def prepare(cluster: Cluster) -> Seat:
    desktop = cluster.desktop()
    desktop.start_display()
    now = int(time.time())
    write_history(desktop, ((start, start + 1800, f"user{start % 7}" if start // 1800 % 3 else "")
                            for start in range(now - 365 * 86400, now - 1800, 1800)))
    desktop.start_agent("[input]\naction = lend")
    seat = Seat(desktop)
    desktop.start_notifyd()
    desktop.start_panel()
    cluster.submit(f"--array=1-{JOBS}", script="exec sleep infinity")
    wait_for(lambda: sum(bool(job["name"]) for job in desktop.status()["jobs"]) == JOBS,
             timeout=300)
    return seat


def report() -> None:
    with Cluster(cpus=JOBS) as cluster:
        seat = prepare(cluster)
        desktop, pixel = seat.desktop, Pixel(seat.desktop)
        tray = desktop.start_tray()
        seat.wait_headline(f"{JOBS} jobs running .*")
        print(f"The tray at rest: {wake_ups(tray.pid)} wake-ups a minute; {memory(tray.pid)}.")

        opens, charts = [], []
        for _ in range(TRIALS):
            tray.restart()
            seat.wait_headline(f"{JOBS} jobs running .*")
            wait_for(lambda: not pixel.white())
            opens.append(milliseconds(
                lambda: desktop.run("slurm-yield-tray", "--window", user=desktop.owner),
                pixel.white))
            pages = seat.window().find(None, "page tab list")
            charts.append(milliseconds(
                lambda: pages.select("History"),
                lambda: any("core-hours" in text for text in pages.children()[-1].names())))
        for what, times in ("Launcher to first window drawn", opens), ("History page", charts):
            print(f"{what}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms.")

        seat.window("Jobs")
        print(f"Showing the jobs: {cpu_percent(tray.pid):.1f} % of a core.")
        desktop.run("xdotool", "mousemove", 640, 400, "key", "Escape")
        wait_for(lambda: not seat.screen.program("slurm-yield-tray").look(None, "frame"))
        print(f"Closed again: {wake_ups(tray.pid)} wake-ups a minute; {memory(tray.pid)}.")
