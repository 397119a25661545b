"""What the tests of presence assert, by the job and by Slurm."""

from .desktop import AgentClient
from .job import Job
from .wait import stays, wait_for

# Longer than the tests' idle_after and one of the agent's ticks together.
A_WHILE = 5.5


def wait_paused(desktop: AgentClient, job: Job, reason: str) -> None:
    __tracebackhide__ = True
    job.wait_stopped()
    wait_for(lambda: bool(desktop.status()["reason"] == reason), f"the reason to be {reason}")
    job.wait_state("SUSPENDED")


def wait_resumed(job: Job, timeout: float = 30) -> None:
    __tracebackhide__ = True
    wait_for(lambda: not job.stopped(), f"job {job.id} to resume", timeout)
    job.wait_progress()
    job.wait_state("RUNNING")


def keeps_running(job: Job, seconds: float = A_WHILE) -> None:
    __tracebackhide__ = True
    stays(lambda: not job.stopped(), seconds, f"job {job.id} runs")
    job.wait_progress()
    assert job.state() == "RUNNING"
