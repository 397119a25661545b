"""One trial: wait until the tasks run, disturb them, and see when they stopped."""

import contextlib
import ctypes
import mmap
import os
import random
import select
import struct
import time
from pathlib import Path
from typing import Callable, Iterator, NamedTuple, Optional

from cluster import sandbox, wait_for
from cluster.job import cgroup_of

STAMP = struct.Struct("qq")
MSEC = 1_000_000
IN_MODIFY = 2
SHIFT_KEYCODE = 50


class Trial(NamedTuple):
    """Milliseconds from the disturbance."""

    freeze: Optional[float]
    last_instruction: float


class Task:
    """A bench-spin process, seen through its file."""

    def __init__(self, file: Path) -> None:
        self.file = file
        file.write_bytes(bytes(STAMP.size))
        file.chmod(0o666)
        with file.open("r+b") as opened:
            self._memory = mmap.mmap(opened.fileno(), STAMP.size)

    def pid(self) -> int:
        return int(STAMP.unpack(self._memory)[0])

    def stamp(self) -> int:
        return int(STAMP.unpack(self._memory)[1])

    def stopped(self) -> bool:
        """A starved task has an old stamp too, but is still runnable."""
        return (time.monotonic_ns() - self.stamp() > 20 * MSEC
                and sandbox.stat_fields(self.pid())[0] != b"R")

    def freezer(self) -> Path:
        return cgroup_of(self.pid()) / ("cgroup.freeze" if sandbox.cgroup_v2() else "freezer.state")


class Keyboard:
    """XTEST from this process, since starting xdotool takes longer than what is measured."""

    def __init__(self, display: str) -> None:
        self._xlib, self._xtest = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
        self._xlib.XOpenDisplay.restype = ctypes.c_void_p
        self._display = ctypes.c_void_p(self._xlib.XOpenDisplay(display.encode()))
        assert self._display, f"cannot open {display}"
        # The server's first key is slow: it then switches its keymap to this device.
        self.press()

    def press(self) -> None:
        for down in True, False:
            self._xtest.XTestFakeKeyEvent(self._display, SHIFT_KEYCODE, down, ctypes.c_ulong(0))
        self._xlib.XFlush(self._display)

    def button(self, down: bool) -> None:
        self._xtest.XTestFakeButtonEvent(self._display, 1, down, ctypes.c_ulong(0))
        self._xlib.XFlush(self._display)


@contextlib.contextmanager
def real_time() -> Iterator[None]:
    """Keeps the observer's own wait for a core out of the figures. Children do not inherit it."""
    os.sched_setscheduler(0, os.SCHED_FIFO | os.SCHED_RESET_ON_FORK, os.sched_param(1))
    try:
        yield
    finally:
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))


@contextlib.contextmanager
def watching(freezer: Path) -> Iterator[int]:
    """A descriptor that turns readable on a write to the file, or to its like one cgroup up."""
    libc = ctypes.CDLL(None)
    watch = libc.inotify_init1(os.O_CLOEXEC)
    try:
        for file in freezer, freezer.parent.with_name(freezer.name):
            assert libc.inotify_add_watch(watch, bytes(file), IN_MODIFY) >= 0, f"no {file}"
        yield watch
    finally:
        os.close(watch)


def wait_running(tasks: list[Task]) -> None:
    now = time.monotonic_ns()
    deadline = now + 60_000 * MSEC
    # Not wait_for, whose growing pauses would add minutes to a run.
    while not all(task.stamp() > now for task in tasks):
        assert time.monotonic_ns() < deadline, "the tasks do not run"
        time.sleep(0.01)


def trial(tasks: list[Task], disturb: Callable[[], object], within: float,
          freezes: bool = False) -> Trial:
    """Disturbs at a random moment `within` so many seconds, once the tasks have run for 50 ms."""
    wait_running(tasks)
    with contextlib.ExitStack() as stack:
        time.sleep(0.05)
        freezers = {task.freezer() for task in tasks if freezes}
        watches = [stack.enter_context(watching(freezer)) for freezer in freezers]
        stack.enter_context(real_time())
        time.sleep(random.SystemRandom().uniform(0, within))
        start = time.monotonic_ns()
        disturb()
        freeze = None
        for watch in watches:
            assert select.select([watch], [], [], 30)[0], "nothing wrote to the freezer"
            freeze = (time.monotonic_ns() - start) / MSEC
        time.sleep(0.025)
        wait_for(lambda: all(task.stopped() for task in tasks), "the tasks to stop")
        last = (max(task.stamp() for task in tasks) - start) / MSEC
    assert last > -200, "the tasks had stopped before they were disturbed"
    return Trial(freeze, max(last, 0))
