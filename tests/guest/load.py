"""Runs in the guest: the owner's programs, and who got the CPU by the kernel's own accounts."""

import os
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

CGROUPS = Path("/sys/fs/cgroup")
CPUS = 2
OWNER_UNIT = "owner-work.service"
SETTINGS = ("cpu.weight", "cpu.max", "memory.low", "memory.min", "memory.swap.max",
            "cpu.shares", "cpu.cfs_quota_us")


class Shares(NamedTuple):
    """In CPUs."""

    owner: float
    jobs: float
    idle: float


def burn(threads: int) -> str:
    return "(while :; do :; done) & " * threads + "wait"


def start_owner(script: str) -> None:
    """Where a desktop's programs run, and with their OOM score."""
    stop_owner()
    subprocess.run(["systemd-run", "--quiet", "--collect", f"--unit={OWNER_UNIT}", "--uid=owner",
                    "--slice=user.slice", "--property=OOMScoreAdjust=200",
                    "--property=KillSignal=KILL", "sh", "-c", script], check=True)


def stop_owner() -> None:
    subprocess.run(["systemctl", "stop", OWNER_UNIT], stderr=subprocess.DEVNULL, check=False)


def hierarchy() -> Path:
    return CGROUPS if (CGROUPS / "cgroup.controllers").exists() else CGROUPS / "cpu,cpuacct"


def used(*patterns: str) -> float:
    """Seconds of CPU."""
    cgroups = [cgroup for pattern in patterns for cgroup in hierarchy().glob(pattern)]
    if hierarchy() != CGROUPS:
        return sum(int((cgroup / "cpuacct.usage").read_text()) for cgroup in cgroups) / 1e9
    return sum(int((cgroup / "cpu.stat").read_text().split()[1]) for cgroup in cgroups) / 1e6


def shares(seconds: float) -> Shares:
    def totals() -> tuple[float, ...]:
        """Of three readings the quickest, since this process may be starved during one."""
        return min(reading() for _ in range(3))[1:]

    def reading() -> tuple[float, ...]:
        start = time.monotonic()
        idle = int(Path("/proc/stat").read_text().split()[4]) / os.sysconf("SC_CLK_TCK")
        jobs = used("system.slice/*slurmstepd.scope", "system.slice/slurmd.service")
        owner = used("user.slice")
        return time.monotonic() - start, start, owner, jobs, idle

    before = totals()
    time.sleep(seconds)
    span, *spent = (after - earlier for earlier, after in zip(before, totals()))
    return Shares(*(part / span for part in spent))


def service_slowdown(work: float = 0.3) -> float:
    """How many times its CPU time a piece of work takes in a system service, which this is."""
    start, end = time.monotonic(), time.process_time() + work
    while time.process_time() < end:
        pass
    return (time.monotonic() - start) / work


def wake_up_delays(count: int) -> list[float]:
    """The milliseconds that a program of the owner's waits for a CPU after each short sleep."""
    script = ("import os, time\n"
              "file = os.open('/proc/self/schedstat', os.O_RDONLY)\n"
              f"print(*[time.sleep(0.007) or int(os.pread(file, 99, 0).split()[1])"
              f" for _ in range({count + 1})])")
    waited = list(map(int, subprocess.check_output([
        "systemd-run", "--quiet", "--scope", "--uid=owner", "--slice=user.slice",
        "python3", "-ISc", script]).split()))
    return [(after - before) / 1e6 for before, after in zip(waited, waited[1:])]


def settings() -> dict[str, str]:
    """Of the top cgroups, and of all that are Slurm's."""
    cgroups = [*hierarchy().glob("*.slice"), *hierarchy().glob("system.slice/*slurm[sd]*/**")]
    return {str(file.relative_to(hierarchy())): file.read_text().strip()
            for cgroup in cgroups for name in SETTINGS if (file := cgroup / name).exists()}


def rank(pid: int) -> tuple[int, str, int]:
    """Its scheduling policy, disk priority and OOM score."""
    disk = subprocess.run(["ionice", "-p", str(pid)], capture_output=True, text=True, check=True)
    return (os.sched_getscheduler(pid), disk.stdout.split(":")[0].strip(),
            int(Path(f"/proc/{pid}/oom_score_adj").read_text()))


def mebibytes(pid: int, field: str) -> int:
    """RssAnon or VmSwap."""
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{field}:")[1].split()[0]) >> 10


def counter(file: str, name: str) -> int:
    """From /proc/vmstat or /proc/meminfo."""
    words = Path(file).read_text().replace(":", " ").split()
    return int(words[words.index(name) + 1])
