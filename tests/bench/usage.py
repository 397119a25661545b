"""What processes cost: memory, wake-ups and CPU."""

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
    """Each thread's wake-ups and milliseconds of CPU so far, and the CPU of ended children."""
    found = {}
    for pid in pids:
        ticks = sum(map(int, sandbox.stat_fields(pid)[13:15]))
        found[f"children of {pid}"] = 0, ticks * 1000 / os.sysconf("SC_CLK_TCK")
        for task in Path(f"/proc/{pid}/task").iterdir():
            status = (task / "status").read_text()
            found[task.name] = (int(re.findall(r"^voluntary_ctxt\w+:\s*(\d+)", status, re.M)[0]),
                                int((task / "schedstat").read_text().split()[0]) / 1e6)
    return found


def watch(name: str, trials: int, *pids: int, children: bool = True) -> Samples:
    """MiB of PSS, and wake-ups and CPU a minute. Settles first, as GLib's idle threads must end."""
    def processes() -> set[int]:
        return family(*pids) if children else set(pids)

    # Long enough for one of the agent's calls to Slurm.
    seconds = min(trials, 75)
    time.sleep(min(trials, 20))
    before = counters(processes())
    time.sleep(seconds)
    after = counters(processes())
    wakeups, msec = (sum(now[column] - before.get(thread, (0, 0))[column]
                         for thread, now in after.items()) * 60 / seconds for column in (0, 1))
    return {f"{name} wake-ups": [wakeups], f"{name} cpu": [msec],
            f"{name} pss": [kibibytes(processes()) / 1024]}
