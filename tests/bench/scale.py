"""A thousand desktops on a real controller with ten thousand queued jobs."""

import collections
import contextlib
import os
import re
import select
import shutil
import statistics
import subprocess
import time
from pathlib import Path
from typing import Callable, Iterator

from cluster import Cluster, Desktop, process, wait_for

NODES = 1000
QUEUED = 10000
RUSH_SECONDS = 300
# One renewal of the agent's report falls in this time.
REST_SECONDS = 720
RETURNS_A_DAY = 4

# Slurm's own scheduling intervals. Only the pings are off, as one slurmd answers for all.
CONF = f"""\
SchedulerParameters=sched_interval=60
MaxJobCount={2 * QUEUED}
SlurmdTimeout=0
"""


def calls(cluster: Cluster) -> collections.Counter[str]:
    """Those of the kinds that an agent could make, since the controller started."""
    text = cluster.run("sdiag").stdout.partition("by message type")[2].partition("by user")[0]
    return collections.Counter({
        name: int(count) for name, count in re.findall(r"REQUEST_(\w+) .* count:(\d+)", text)
        if name != "STATS_INFO"})


def words(counts: collections.Counter[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.most_common()) or "none"


def milliseconds(cluster: Cluster, *command: str) -> float:
    options = process.launch_options(None, cluster.env)
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True, **options)
    return (time.perf_counter() - start) * 1000


def time_status(cluster: Cluster, trials: int) -> None:
    commands = [("sinfo", "-N", "-p", "sim"), ("syield-pool", "status"),
                ("syield-pool", "status", "--json")]
    # In turns, so that whatever else the machine does falls on all alike.
    rounds = [[milliseconds(cluster, *command) for command in commands] for _ in range(trials)]
    sinfo, table, as_json = (statistics.median(times[i] for times in rounds) for i in range(3))
    print(f"`syield-pool status` takes {table:.1f} ms, {table / sinfo:.2f} times the {sinfo:.1f} "
          f"of `sinfo -N`; the target is 2. With --json, {as_json:.1f} ms.", flush=True)


def time_squeue(cluster: Cluster, enough: Callable[[int], bool]) -> list[float]:
    times: list[float] = []
    while not enough(len(times)):
        times.append(milliseconds(cluster, "squeue"))
        time.sleep(1)
    return times


@contextlib.contextmanager
def crowd_on(cluster: Cluster) -> Iterator["subprocess.Popen[str]"]:
    port = re.findall(r"NodeName=desk1 .*Port=(\d+)", cluster.conf_file.read_text())[0]
    with cluster.conf_file.open("a") as file:
        file.write(f"NodeName=sim[1-{NODES}] CPUs=1 NodeAddr=127.0.0.1 Port={port} State=IDLE\n"
                   f"PartitionName=sim Nodes=sim[1-{NODES}]\n")
    cluster.slurmd["desk1"].restart()
    cluster.slurmctld.restart()
    wait_for(lambda: cluster.run("sinfo", "-hp", "sim", "-o%t").stdout == "idle\n")
    # The program looks for the link beside itself, as the agent does.
    program = cluster.folder / "bin/bench-crowd"
    program.parent.mkdir()
    shutil.copy(Path(os.environ["SLURM_YIELD_BENCH"], program.name), program)
    (cluster.folder / "libexec").symlink_to(cluster.prefix / "libexec")
    with subprocess.Popen([str(program), str(NODES), str(QUEUED)], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True, env=cluster.env) as crowd:
        assert crowd.stdout and crowd.stdout.readline() == "ready\n", "the crowd did not start"
        yield crowd


def time_rush(cluster: Cluster, crowd: "subprocess.Popen[str]", part: float, trials: int) -> None:
    assert crowd.stdin and crowd.stdout
    output, owners = crowd.stdout, round(NODES * part)
    usual = time_squeue(cluster, lambda count: count >= trials)
    before = calls(cluster)
    print(owners, RUSH_SECONDS * part, file=crowd.stdin, flush=True)
    during = time_squeue(cluster, lambda _: bool(select.select([output], [], [], 0)[0]))
    made = calls(cluster) - before
    assert cluster.run("squeue", "-h", "-t", "suspended").stdout.count("\n") == owners
    assert made.pop("JOB_INFO") == len(during), "an agent has loaded the queue"
    made -= collections.Counter(FED_INFO=len(during), PARTITION_INFO=len(during))  # squeue's
    ratio = statistics.median(during) / statistics.median(usual)
    print(f"While {owners} owners arrive in {RUSH_SECONDS * part:.0f} s, `squeue` takes "
          f"{statistics.median(during):.0f} ms (worst {max(during):.0f}), {ratio:.2f} times its "
          f"usual {statistics.median(usual):.0f} (worst {max(usual):.0f}); the target is 2.\n"
          f"The agents' calls in that time: {words(made)}.", flush=True)


def count_return(cluster: Cluster, desktop: Desktop) -> int:
    """Slurm's commands would count too, so the job's processes tell how far things are."""
    def settle() -> None:
        time.sleep(15)

    job = cluster.running_job()
    settle()
    before = calls(cluster)
    for choice in "pause", "auto":
        desktop.syield(choice)
        settle()
    made = calls(cluster) - before
    assert not job.stopped() and made["SUSPEND"] == 2
    print(f"An owner's return and leaving, with one job, takes: {words(made)}.")
    return sum(made.values())


def report(part: float) -> None:
    """`part` shortens the times, and thins the owners out to the same rate."""
    trials = max(2, round(40 * part))
    with Cluster(tracking="linuxproc") as quiet:
        desktop = quiet.desktop()
        desktop.start_agent()
        wait_for(lambda: "state=lending" in quiet.scontrol("show", "node"))
        start, before = time.monotonic(), calls(quiet)
        with Cluster(tracking="linuxproc", conf=CONF) as large, crowd_on(large) as crowd:
            print(f"{NODES} desktops and {QUEUED} queued jobs, at load {os.getloadavg()[0]:.1f}:")
            time_status(large, trials)
            time_rush(large, crowd, part, trials)
            print(f"The load is now {os.getloadavg()[0]:.1f}.", flush=True)
        if part < 1:
            return
        time.sleep(max(0, start + REST_SECONDS - time.monotonic()))
        minutes, made = (time.monotonic() - start) / 60, calls(quiet) - before
        rate = sum(made.values()) / minutes
        print(f"An agent at rest for {minutes:.0f} minutes: {words(made)}; {rate:.2f} a minute.")
        day = rate * 24 * 60 + RETURNS_A_DAY * count_return(quiet, desktop)
        print(f"That is {day:.0f} calls a desktop a day, with {RETURNS_A_DAY} returns.")
