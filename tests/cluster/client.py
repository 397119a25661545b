"""Slurm's commands, as a submitter and an admin use them."""

import re
import shlex
from pathlib import Path
from typing import Any, Optional, Sequence

from . import process
from .job import Job
from .process import Environment, Result


def parse_record(text: str) -> dict[str, str]:
    """Reads `scontrol show`, where a value runs up to the next key or the end of its line."""
    pairs = re.findall(r"(?:^|\s)([A-Z][\w:/]*)=(.*?)(?=\s+[A-Z][\w:/]*=|\s*$)", text, re.M)
    return dict(reversed(pairs))


class Client:
    """Commands and jobs run in `work`. `program` is workload.py, where jobs can read it."""

    def __init__(self, work: Path, program: Path, submitter: Optional[str],
                 env: Environment) -> None:
        self.work = work
        self.program = program
        self.submitter = submitter
        self.env = dict(env)

    def run(self, *command: object, user: Optional[str] = None, env: Optional[Environment] = None,
            **options: Any) -> Result:
        """Runs a command to its end, and fails if it does, unless check=False."""
        __tracebackhide__ = True
        return process.run(command, user, {**self.env, **(env or {})}, self.work, **options)

    def scontrol(self, *arguments: object) -> str:
        __tracebackhide__ = True
        return self.run("scontrol", *arguments).stdout

    def show(self, kind: str, name: object) -> dict[str, str]:
        """The fields of a job, node, partition or reservation."""
        return parse_record(self.scontrol("show", kind, name))

    def node(self, name: str = "desk1") -> dict[str, str]:
        return self.show("node", name)

    def drained(self, name: str = "desk1") -> bool:
        return "DRAIN" in self.node(name)["State"]

    def workload(self, *options: str) -> str:
        """The shell command that runs workload.py, for use in a batch script."""
        return shlex.join(["/usr/bin/python3", "-IS", str(self.program), str(self.work), *options])

    def submit(self, *sbatch_options: str, script: Optional[str] = None,
               workload: Sequence[str] = (), user: Optional[str] = None) -> Job:
        """Submits the shell script, or else workload.py with those options."""
        result = self.run("sbatch", "--parsable", "--output=slurm-%j.out", *sbatch_options,
                          input=f"#!/bin/sh\n{script or self.workload(*workload)}\n",
                          user=user or self.submitter)
        return Job(self, int(result.stdout))

    def running_job(self, *sbatch_options: str, **options: Any) -> Job:
        """Like submit, and waits until the job makes progress."""
        __tracebackhide__ = True
        job = self.submit(*sbatch_options, **options)
        job.wait_progress()
        return job
