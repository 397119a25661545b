"""Measures slurm-yield and its peers in one run, and prints one table."""

import argparse
import json
import os
import platform
import re
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, Optional

from cluster import sandbox

from . import adverse, contenders, fleet, presence, scale, table, tray
from .usage import Samples

MEASURES: dict[str, Callable[[int], Samples]] = {
    "yield": contenders.slurm_yield,
    "floor": contenders.floor,
    "boinc": contenders.boinc_client,
    "many": adverse.many_jobs,
    "paged": adverse.paged_out,
    "hung": adverse.hung_controller,
    "flood": adverse.bus_flood,
    "wayland": adverse.wayland,
    "linuxproc": adverse.linuxproc,
    "syield": contenders.syield_commands,
    "click": adverse.tray_click,
    "srun": contenders.suspend_srun,
    "load": presence.load_delay,
    "boinc-load": presence.boinc_load_delay,
    "window": tray.window,
    "footprint": presence.footprint,
    "boinc-footprint": presence.boinc_footprint,
    "tray": tray.at_rest,
    "manager": tray.boinc_manager,
    "suspend": contenders.suspend_script,
    "growth": presence.growth,
}
# These count events or time whole seconds, so each group runs at once. The footprints run alone: a
# second copy of a program would halve its PSS, and a second task would look like the owner's load.
TOGETHER = [["tray", "manager"], ["suspend", "growth"]]
# These print a report of their own, and run only when named.
REPORTS: dict[str, Callable[[int], object]] = {
    "week": lambda _: subprocess.check_call(Path(os.environ["SLURM_YIELD_BENCH"], "bench-week")),
    "scale": lambda trials: scale.report(min(1, trials / 200)),
    "groups": lambda _: fleet.groups(),
    "margin": lambda _: fleet.margin(),
    "route": lambda _: fleet.route(),
}


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (f"{contenders.CORES} cores of {model[1] if model else platform.machine()}, "
            f"Linux {platform.release()}, cgroup v{2 if sandbox.cgroup_v2() else 1}, "
            f"load {os.getloadavg()[0]:.2f} before the run.")


def in_a_sandbox(name: str, trials: int) -> Optional[Samples]:
    """None if the measure failed, which need not spoil the others."""
    start = time.monotonic()
    with tempfile.NamedTemporaryFile("r") as file:
        failed = subprocess.call([sys.executable, "-I", sandbox.__file__, sys.executable, "-m",
                                  "bench", f"--trials={trials}", f"--json={file.name}",
                                  f"--only={name}"])
        print(f"{name} {'failed after' if failed else 'took'} {time.monotonic() - start:.0f} s",
              file=sys.stderr, flush=True)
        return None if failed else dict(json.loads(file.read() or "{}"))


def measure_all(names: list[str], trials: int) -> list[Optional[Samples]]:
    groups = [[name] for name in names if not any(name in group for group in TOGETHER)]
    groups += [[name for name in group if name in names] for group in TOGETHER]
    with ThreadPoolExecutor() as pool:
        return [result for group in groups
                for result in pool.map(in_a_sandbox, group, [trials] * len(group))]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("--trials", type=int, default=200,
                        help="of the main rows; the others scale with it (default: 200)")
    parser.add_argument("--only", nargs="+", choices=[*MEASURES, *REPORTS], default=list(MEASURES),
                        metavar="NAME", help="of: %(choices)s")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write every trial there")
    options = parser.parse_args()
    if options.trials < 1:
        parser.error("--trials must be at least 1")
    return options


def main() -> int:
    options = parse_options()
    if sandbox.isolated():
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        name, = options.only
        if name in REPORTS:
            REPORTS[name](options.trials)
        else:
            options.json.write_text(json.dumps(MEASURES[name](options.trials)))
        return 0

    print(machine(), flush=True)
    results = measure_all(options.only, options.trials)
    samples = {key: values for result in results for key, values in (result or {}).items()}
    if samples:
        print("", *table.render(samples), sep="\n")
    if options.json:
        options.json.write_text(json.dumps(samples, indent=1))
    return 1 if None in results else 0


sys.exit(main())
