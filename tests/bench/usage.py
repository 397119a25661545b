"""What processes cost: memory, wake-ups and CPU."""

import ctypes
import os
import re
import time
from pathlib import Path

from cluster import sandbox

Samples = dict[str, list[float]]


def family(*pids: int) -> set[int]:
    return set(pids).union(*map(sandbox.descendants, pids))


def kibibytes(pids: set[int], key: str = "Pss") -> int:
    texts = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids)
    return sum(int(re.findall(rf"^{key}: +(\d+)", text, re.M)[0]) for text in texts)


def counters(pids: set[int]) -> dict[str, tuple[int, float]]:
    """Each thread's wake-ups, and each process's milliseconds of CPU with its ended children's."""
    found = {}
    for pid in pids:
        ticks = sum(map(int, sandbox.stat_fields(pid)[13:15]))
        clock = ctypes.c_int()
        assert ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)) == 0
        seconds = time.clock_gettime(clock.value) + ticks / os.sysconf("SC_CLK_TCK")
        found[f"process {pid}"] = 0, seconds * 1000
        for task in Path(f"/proc/{pid}/task").iterdir():
            status = (task / "status").read_text()
            found[task.name] = int(re.findall(r"^voluntary_ctxt\w+:\s*(\d+)", status, re.M)[0]), 0
    return found


def watch(name: str, trials: int, *pids: int, children: bool = True, settle: int = 20,
          span: int = 75) -> Samples:
    """MiB of memory, and wake-ups and CPU a minute. The span holds one of the agent's calls to
    Slurm. It settles first, as GLib's idle threads must end."""
    def processes() -> set[int]:
        return family(*pids) if children else set(pids)

    seconds = min(trials, span)
    time.sleep(min(trials, settle))
    before = counters(processes())
    time.sleep(seconds)
    after = counters(processes())
    wakeups, msec = (sum(now[column] - before.get(thread, (0, 0))[column]
                         for thread, now in after.items()) * 60 / seconds for column in (0, 1))
    return {f"{name} wake-ups": [wakeups], f"{name} cpu": [msec],
            f"{name} pss": [kibibytes(processes()) / 1024],
            f"{name} anonymous": [kibibytes(processes(), "Anonymous") / 1024]}
