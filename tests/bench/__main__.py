"""Times how fast a desktop is handed back, by slurm-yield and by its peers."""

import argparse
import json
import math
import os
import platform
import re
import statistics
from pathlib import Path
from typing import Callable, Optional, Sequence

from cluster import sandbox

from . import contenders, fleet, presence, scale, tray
from .probe import Trial

FRAME_MSEC = 1000 / 60
BOINC_FACTOR = 250
# Each of these trials takes three seconds, and they cannot overlap.
MAX_SRUN_TRIALS = 10

CONTENDERS: dict[str, tuple[str, Callable[[int], list[Trial]]]] = {
    "yield": ("slurm-yield, from a key", contenders.slurm_yield),
    "floor": ("Floor, from a key", contenders.floor),
    "boinc": ("BOINC, from a key", contenders.boinc_client),
    "pause": ("`syield pause`", contenders.syield_pause),
    "suspend": ("`scontrol suspend`, script's program", contenders.suspend_script),
    "srun": ("`scontrol suspend`, srun's task",
             lambda trials: contenders.suspend_srun(min(trials, MAX_SRUN_TRIALS))),
}
NAMES = [*CONTENDERS, "status", "tray", "footprint", "load", "scale", *fleet.DEMONSTRATIONS]


def p99(values: Sequence[float]) -> float:
    return sorted(values)[math.ceil(0.99 * len(values)) - 1]


def summary(values: Sequence[Optional[float]]) -> str:
    known = [value for value in values if value is not None]
    figures = (statistics.median(known), p99(known), max(known)) if known else ()
    return " / ".join(f"{figure:.{2 if figure < 100 else 0}f}" for figure in figures)


def row(name: str, trials: object, freeze: str, last: str) -> None:
    print(f"| {name:<36} | {trials:>6} | {freeze:<22} | {last:<22} |", flush=True)


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (f"{contenders.CORES} cores of {model[1] if model else platform.machine()}, "
            f"Linux {platform.release()}, cgroup v{2 if sandbox.cgroup_v2() else 1}, "
            f"load {os.getloadavg()[0]:.2f} before the run")


def judge(results: dict[str, list[Trial]]) -> None:
    """By the later of the freeze and the last instruction, in each trial."""
    ours = [max(one.freeze or 0, one.last_instruction) for one in results["yield"]]
    print(f"slurm-yield's p99 is {p99(ours):.2f} ms; the target is {FRAME_MSEC:.1f}, one frame.")
    if "boinc" in results:
        theirs = statistics.median(one.last_instruction for one in results["boinc"])
        print(f"Its median is {theirs / statistics.median(ours):.0f} times faster than BOINC's; "
              f"the target is {BOINC_FACTOR}.")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("--trials", type=int, default=200, help="of each (default: 200)")
    parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES)
    parser.add_argument("--json", type=Path, metavar="FILE", help="write every trial there")
    options = parser.parse_args()
    if options.trials < 1:
        parser.error("--trials must be at least 1")
    return options


def main() -> None:
    options = parse_options()
    print(f"{machine()}.\nMilliseconds: median / p99 / worst.\n")
    row("", "Trials", "To the freeze", "To last instruction")
    row("-" * 36, "-----:", "-" * 22, "-" * 22)
    results: dict[str, list[Trial]] = {}
    for name, (title, measure) in CONTENDERS.items():
        if name in options.only:
            results[name] = trials = measure(options.trials)
            row(title, len(trials), summary([one.freeze for one in trials]),
                summary([one.last_instruction for one in trials]))
    print()
    record: dict[str, object] = {name: [one._asdict() for one in trials]
                                 for name, trials in results.items()}
    if "status" in options.only:
        record["status"] = times = contenders.syield_status(options.trials)
        print(f"`syield status` takes {summary(times)}.")
    if "footprint" in options.only:
        presence.footprint()
    if "load" in options.only:
        presence.load_delay()
    if "yield" in results:
        judge(results)
    if "tray" in options.only:
        tray.report()
    if "scale" in options.only:
        scale.report(min(1, options.trials / 200))
    fleet.report(options.only)
    if options.json:
        options.json.write_text(json.dumps(record, indent=1))


main()
