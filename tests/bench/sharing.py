"""What an owner keeps of the CPU beside a busy job, in the guest. See docs/sharing.md."""

import argparse
import contextlib
import os
import statistics
import tempfile
from pathlib import Path
from typing import Iterator

from guest import load
from guest.desktop import UNIT, Guest
from guest.machine import Machine

WEIGHT = "systemctl set-property --runtime {} CPUWeight={}"
# By name: what is run before the job, and what comes before its command.
CONTENDERS = {
    "Nothing": ("", ""),
    "`nice 19`": ("", "nice -n 19"),
    "`CPUWeight=5`": (";".join(WEIGHT.format(unit, 5) for unit in (
        "slurmd.service", "desk1_slurmstepd.scope")), ""),
    "`user.slice` at 10000": (WEIGHT.format("user.slice", 10000), ""),
    "slurm-yield, `share`": (f"systemctl start {UNIT}; syield share", ""),
}
HEADINGS = ("Owner, 2 threads", "Owner, 1 thread", "Jobs, of the rest", "Service's time",
            "Wake-up, ms")


def row(name: str, *cells: str) -> None:
    print(f"| {name:<22} | " + " | ".join(f"{cell:<17}" for cell in cells) + " |", flush=True)


def beside(guest: Guest, threads: int, seconds: float) -> load.Shares:
    """From the owner's start on, so that the time to react counts."""
    guest.machine.call(load.start_owner, load.burn(threads))
    return guest.machine.call(load.shares, seconds)


def measure(guest: Guest, name: str, seconds: float, alone: list[float]) -> list[float]:
    """Prints a row, and returns what the owner got with two threads and with one."""
    call = guest.machine.call
    delays = sorted(call(load.wake_up_delays, 500))
    light = beside(guest, 1, seconds)
    busy = beside(guest, load.CPUS, seconds)
    slowdown = call(load.service_slowdown)
    call(load.stop_owner)
    got = [busy.owner, light.owner]
    row(name, *(f"{100 * part / whole:.1f} %" for part, whole in zip(got, alone or got)),
        f"{100 * light.jobs / (load.CPUS - light.owner):.1f} %" if alone else "",
        f"{slowdown:.1f} x", f"{statistics.median(delays):.2f} / {delays[-5]:.2f}")
    return got


@contextlib.contextmanager
def job_under(guest: Guest, setup: str, prefix: str) -> Iterator[None]:
    guest.sh(setup)
    job = guest.cluster.running_job("--cpus-per-task=2", script=(
        f"{prefix} {guest.cluster.workload('--burn', '--forks=1')}"))
    yield
    guest.sh(f"scancel {job.id}; systemctl stop {UNIT};"
             "rm -rf /run/systemd/system.control; systemctl daemon-reload;" + ";".join(
                 WEIGHT.format(unit, 100) for unit in ("user.slice", "desk1_slurmstepd.scope")))
    job.wait_state("CANCELLED")


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench --sharing", description=__doc__)
    parser.add_argument("--seconds", type=float, default=10, help="of each share (default: 10)")
    seconds = parser.parse_args().seconds
    print(f"The host's load is {os.getloadavg()[0]:.2f}. Wake-ups: median / p99.\n")
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Machine(
            Path(os.environ["SLURM_YIELD_IMAGE"]), Path(os.environ["SLURM_YIELD_PACKAGES"]),
            Path(folder))) as machine:
        machine.wait_ready()
        guest = Guest(machine)
        guest.reset()
        guest.sh(f"systemctl stop {UNIT}")
        row("", *HEADINGS)
        row("-" * 22, *["-" * 17] * len(HEADINGS))
        alone = measure(guest, "No job", seconds, [])
        for name, (setup, prefix) in CONTENDERS.items():
            with job_under(guest, setup, prefix):
                measure(guest, name, seconds, alone)
    print(f"\nThe host's load is now {os.getloadavg()[0]:.2f}.")


main()
