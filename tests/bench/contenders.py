"""Each way of stopping a job, set up on a cluster of its own and tried so many times."""

import contextlib
import functools
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Callable, Iterator

from cluster import Cluster, Desktop, Job, sandbox, wait_for
from cluster.job import process_frozen

from . import boinc
from .probe import MSEC, Keyboard, Task, Trial, trial, wait_running
from .usage import Samples

CORES = len(os.sched_getaffinity(0))
BOINC_LANES = 8
SUSPEND_LANES = 16
FLOOR_IDLE_MSEC = 200


def program(cluster: Cluster, name: str) -> Path:
    """A copy that the cluster's users can run."""
    copy = cluster.folder / name
    if not copy.exists():
        shutil.copy(Path(os.environ["SLURM_YIELD_BENCH"], name), copy)
    return copy


@contextlib.contextmanager
def bench_cluster(**options: Any) -> Iterator[Cluster]:
    """On a real disk, so that a wait for the disk would show."""
    options.setdefault("cpus", max(CORES, SUSPEND_LANES))
    with Cluster(parent=Path("/var/tmp"), **options) as cluster:
        try:
            yield cluster
        except (AssertionError, TimeoutError):
            for name, log in cluster.logs().items():
                print(f"--- {name}", *log.splitlines()[-15:], sep="\n", file=sys.stderr)
            raise


def new_task() -> Task:
    """Its file is in memory: writing back a mapped page would stall the task."""
    number = len(list(sandbox.ROOT.glob("stamp-*")))
    return Task(sandbox.ROOT / f"stamp-{number}")


def spinning_job(cluster: Cluster, count: int, launcher: str = "") -> tuple[Job, list[Task]]:
    tasks = [new_task() for _ in range(count)]
    spin = program(cluster, "bench-spin")
    job = cluster.submit(f"--ntasks={count}", script="".join(
        f"{launcher} {spin} {task.file} &\n" for task in tasks) + "wait")
    wait_running(tasks)
    return job, tasks


@functools.cache
def keyboard(desktop: Desktop) -> Keyboard:
    """The first call starts the display."""
    desktop.start_display()
    return Keyboard(desktop.env["DISPLAY"])


def syield(desktop: Desktop, command: str) -> "subprocess.Popen[bytes]":
    """As root: for another user Python would copy itself first, which takes milliseconds."""
    return subprocess.Popen([desktop.cluster.prefix / "bin/syield", command], env=desktop.env,
                            stdout=subprocess.DEVNULL)


def samples(name: str, trials: list[Trial]) -> Samples:
    """A job counts as stopped at the later of the freeze and its last instruction."""
    return {name: [max(one.freeze or 0, one.last_instruction) for one in trials],
            f"{name} freeze": [one.freeze for one in trials if one.freeze is not None],
            f"{name} last": [one.last_instruction for one in trials]}


def in_lanes(lanes: list[Callable[[], Trial]], trials: int) -> list[Trial]:
    def repeat(number: int) -> list[Trial]:
        return [lanes[number]() for _ in range(number, trials, len(lanes))]

    with ThreadPoolExecutor(len(lanes)) as pool:
        return [one for lane in pool.map(repeat, range(len(lanes))) for one in lane]


def lending(desktop: Desktop) -> list[Task]:
    desktop.start_agent("[input]\nidle_after = 1s\nadmit_after = 1s")
    desktop.start_reporter()
    desktop.wait_state("lending")
    return spinning_job(desktop.cluster, CORES)[1]


def slurm_yield(trials: int) -> Samples:
    with bench_cluster() as cluster:
        keys = keyboard(cluster.desktop())
        tasks = lending(cluster.desktop())
        return samples("yield", [trial(tasks, keys.press, 0.05, True) for _ in range(trials)])


def floor(trials: int) -> Samples:
    with bench_cluster() as cluster:
        keys = keyboard(cluster.desktop())
        _, tasks = spinning_job(cluster, CORES)
        words = ("1", "0") if sandbox.cgroup_v2() else ("FROZEN", "THAWED")
        alarm = cluster.desktop().spawn("floor", program(cluster, "bench-floor"),
                                        tasks[0].freezer(), *words, FLOOR_IDLE_MSEC)
        wait_for(lambda: "watching" in alarm.log())
        time.sleep(FLOOR_IDLE_MSEC / 1000)
        return samples("floor", [trial(tasks, keys.press, 0.05, True) for _ in range(trials)])


def syield_commands(trials: int) -> Samples:
    with bench_cluster() as cluster:
        desktop = cluster.desktop()
        desktop.start_display()
        tasks = lending(desktop)

        def pause() -> Trial:
            started = []
            result = trial(tasks, lambda: started.append(syield(desktop, "pause")), 0.05, True)
            assert started[0].wait() == 0, "syield pause failed"
            desktop.syield("auto")
            return result

        def status() -> float:
            start = time.monotonic_ns()
            assert syield(desktop, "status").wait() == 0, "syield status failed"
            return (time.monotonic_ns() - start) / MSEC

        return {"status": [status() for _ in range(trials)],
                **samples("pause", [pause() for _ in range(max(1, trials // 4))])}


def suspend_once(job: Job, tasks: list[Task]) -> Trial:
    result = trial(tasks, functools.partial(job.cluster.scontrol, "suspend", job.id), 0.2)
    # A resume that overtakes the suspension's own freeze would spoil the next trial.
    wait_for(lambda: all(process_frozen(task.pid()) for task in tasks))
    job.cluster.scontrol("resume", job.id)
    return result


def suspend_script(trials: int) -> Samples:
    with bench_cluster() as cluster:
        return samples("suspend", in_lanes(
            [functools.partial(suspend_once, *spinning_job(cluster, 1))
             for _ in range(min(SUSPEND_LANES, trials))], trials))


def suspend_srun(trials: int) -> Samples:
    with bench_cluster() as cluster:
        job, tasks = spinning_job(cluster, CORES, "srun --exact --ntasks=1")
        return samples("srun", [suspend_once(job, tasks) for _ in range(max(1, trials // 40))])


def boinc_client(trials: int) -> Samples:
    with bench_cluster(nodes=BOINC_LANES) as cluster:
        spin = program(cluster, "bench-spin")
        lanes: list[Callable[[], Trial]] = []
        for desktop in map(cluster.desktop, cluster.nodes):
            keys, task = keyboard(desktop), new_task()
            boinc.start(desktop, spin, task)
            # It looks at the display once a second, so any moment of a second must be as likely.
            lanes.append(functools.partial(trial, [task], keys.press, 1))
        for _ in range(CORES):
            cluster.spawn("filler", "nice", "-19", spin, new_task().file)
        return samples("boinc", in_lanes(lanes, trials))
