"""What the sections of pool.conf gain: docs/groups.md, docs/margin.md, docs/routing.md."""

import os
import statistics
import subprocess
import time
from typing import Optional, Sequence

from cluster import wait_for
from cluster.site import Site

ROUNDS = 3


def start_delays(site: Site, count: int, *options: str, user: Optional[str] = None) -> list[float]:
    """Seconds from sbatch to each job's first command. They all run at once, and then end."""
    began, jobs = [], []
    for _ in range(count):
        began.append(time.time())
        jobs.append(site.submit(*options, script="date +%s.%N; exec sleep 600", user=user))
    wait_for(lambda: all(job.output() for job in jobs), "the jobs to start", 120)
    delays = [float(job.output().split()[0]) - start for job, start in zip(jobs, began)]
    site.run("scancel", *(job.id for job in jobs))
    for job in jobs:
        job.wait_state("CANCELLED")
    return delays


def seconds(delays: Sequence[float]) -> str:
    return f"median {statistics.median(delays):.1f} s, worst {max(delays):.1f} s"


def groups() -> None:
    nodes = {f"node{number}": "CPUs=1" for number in range(6)}
    with Site(nodes, 'PartitionName=none Nodes=""') as site:
        site.adopt("[group physics]\nnodes = node[0-2]\nmembers = @owner\n"
                   "[group biology]\nnodes = node[3-5]\nmembers = @submitter")
        jobs, delays = [site.sleeper(user="owner") for _ in range(6)], []
        for _ in range(ROUNDS):
            wait_for(lambda: len(site.running("owner")) == 6, "one group to fill all nodes", 120)
            delays += start_delays(site, 3, user="submitter")
        site.wake_sleepers()
        for job in jobs:
            job.wait_state("COMPLETED", 120)
        restarts = sum(int(job.fields()["Restarts"]) for job in jobs)
    print(f"Groups: one fills all 6 nodes, and the other's jobs start after {seconds(delays)}. "
          f"All {len(jobs)} jobs completed, after {restarts} preemptions.")


def fill_and_measure(site: Site, title: str) -> int:
    def cores() -> int:
        return sum(map(int, site.run("squeue", "-h", "-tR", "-o%C").stdout.split()))

    site.submit("--array=1-320", "-c4", "--output=/dev/null", script="exec sleep 1200")
    wait_for(lambda: cores() >= 40 * 28, "small jobs to fill the CPU nodes", 300)
    delays = [delay for _ in range(ROUNDS)
              for delay in start_delays(site, 8, "-p", "gpu", "--gpus=1", "-c8")]
    used = cores()
    print(f"{title}: small jobs run on {used} cores; GPU jobs start after {seconds(delays)}.")
    site.run("scancel", "--user=submitter")
    wait_for(lambda: not site.run("squeue", "-h").stdout, "the jobs to end", 300)
    return used


def route() -> None:
    shape = "Sockets=2 CoresPerSocket=14"
    nodes = {**{f"cpu{number}": shape for number in range(1, 41)},
             **{f"gpu{number}": f"{shape} Gres=gpu:2" for number in range(1, 5)}}
    conf = ("GresTypes=gpu\nPartitionName=batch Nodes=cpu[1-40] Default=YES\n"
            "PartitionName=gpu Nodes=gpu[1-4]")
    with Site(nodes, conf, "NodeName=gpu[1-4] Name=gpu File=/dev/null,/dev/zero\n") as site:
        before = fill_and_measure(site, "Without routing")
        site.adopt("[route]\ngpu = batch:gpu\nsmall = batch:any\nsmall_cpus = 12")
        after = fill_and_measure(site, "With routing")
    print(f"That is {after / before - 1:.1%} more.")


def margin() -> None:
    subprocess.run([f"{os.environ['SLURM_YIELD_BENCH']}/bench-margin"], env={"TZ": "UTC"},
                   check=True)
    with Site({f"node{number}": "CPUs=1" for number in range(8)},
              "PartitionName=main Nodes=ALL Default=YES") as site:
        site.save_power()
        site.adopt("[margin main]\nidle = 1\noff_after = 2s")
        site.head.start()
        wait_for(lambda: site.run("sinfo", "-Nho", "%t").stdout.count("idle~") == 7)
        delays = []
        for _ in range(7):
            wait_for(lambda: "idle" in site.run("sinfo", "-Nho", "%t").stdout.split())
            before, start = site.switches(), time.monotonic()
            site.sleeper()
            wait_for(lambda: site.switches() != before)
            delays.append(time.monotonic() - start)
    print(f"Margin: from sbatch to ResumeProgram for the replacement, {seconds(delays)}.")
