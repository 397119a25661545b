"""A private Slurm cluster with desktops, for the tests, the demo and the benchmarks."""

from .desktop import Desktop
from .job import Job
from .process import Daemon
from .slurm import Cluster
from .wait import stays, wait_for

__all__ = ["Cluster", "Daemon", "Desktop", "Job", "stays", "wait_for"]
