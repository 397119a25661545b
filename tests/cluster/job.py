"""A submitted job, as Slurm and the kernel see it."""

from pathlib import Path
from typing import TYPE_CHECKING, Optional

from . import sandbox, workload
from .wait import TIMEOUT, stays, wait_for

if TYPE_CHECKING:
    from .client import Client


def cgroup_of(pid: int) -> Path:
    """The process's folder in the tree that can freeze it."""
    lines = (line.split(":", 2) for line in Path(f"/proc/{pid}/cgroup").read_text().splitlines())
    paths = {controller: path for _, controller, path in lines}
    return sandbox.hierarchy() / paths.get("" if sandbox.cgroup_v2() else "freezer", "").lstrip("/")


def process_frozen(pid: int) -> bool:
    file, mark = (("cgroup.events", "frozen 1") if sandbox.cgroup_v2()
                  else ("freezer.state", "FROZEN"))
    try:
        return mark in (cgroup_of(pid) / file).read_text()
    except OSError:
        return False


def process_stopped(pid: int) -> bool:
    return sandbox.stat_fields(pid)[:1] == [b"T"] or process_frozen(pid)


def check_result(output: str) -> None:
    """Fails unless each worker printed the hash that belongs to its count."""
    results = [line.split() for line in output.splitlines() if line.startswith("result ")]
    assert results, f"the job printed no result:\n{output}"
    for _, steps, printed in results:
        digest = b""
        for _ in range(int(steps)):
            digest = workload.extend(digest)
        assert printed == digest.hex(), f"wrong result after {steps} steps"


class Job:
    """Progress, pids and results are those of the job's workload.py processes."""

    def __init__(self, cluster: "Client", job_id: int) -> None:
        self.cluster = cluster
        self.id = job_id

    def fields(self) -> dict[str, str]:
        return self.cluster.show("job", self.id)

    def state(self) -> str:
        return self.fields()["JobState"]

    def wait_state(self, state: str, timeout: float = TIMEOUT) -> None:
        __tracebackhide__ = True
        try:
            wait_for(lambda: self.state() == state, timeout=timeout)
        except TimeoutError:
            raise TimeoutError(f"job {self.id} is {self.state()}, not {state}") from None

    def _counters(self, node: Optional[str]) -> list[Path]:
        return list(self.cluster.work.glob(f"{self.id}.{node or '*'}.[0-9]*"))

    def pids(self, node: Optional[str] = None) -> list[int]:
        """The workers that are alive."""
        pids = (int(counter.suffix[1:]) for counter in self._counters(node))
        return [pid for pid in pids if sandbox.stat_fields(pid)[:1] not in ([], [b"Z"])]

    def progress(self, node: Optional[str] = None) -> int:
        """Steps made so far, by all workers of all runs."""
        return sum(int(counter.read_text() or 0) for counter in self._counters(node))

    def stopped(self, node: Optional[str] = None) -> bool:
        """Whether the kernel holds every worker still. Unlike progress, load cannot feign it."""
        pids = self.pids(node)
        return bool(pids) and all(map(process_stopped, pids))

    def wait_progress(self, node: Optional[str] = None) -> None:
        __tracebackhide__ = True
        before = self.progress(node)
        wait_for(lambda: self.progress(node) > before + 1, f"job {self.id} to make progress")

    def wait_stopped(self, node: Optional[str] = None) -> None:
        __tracebackhide__ = True
        wait_for(lambda: self.stopped(node), f"job {self.id} to stop")

    def stays_stopped(self, seconds: float = 0.5, node: Optional[str] = None) -> None:
        __tracebackhide__ = True
        before = self.progress(node)
        stays(lambda: self.progress(node) == before, seconds, f"job {self.id} makes no progress")

    def output(self) -> str:
        file = self.cluster.work / f"slurm-{self.id}.out"
        return file.read_text(errors="replace") if file.exists() else ""

    def finish(self) -> None:
        """Tells the workers to end, and fails unless the job completes with a right result."""
        (self.cluster.work / f"{self.id}.finish").touch()
        self.wait_state("COMPLETED")
        check_result(self.output())
