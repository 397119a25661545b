"""Other ways in which a site may have set up Slurm."""

import contextlib
from pathlib import Path
from typing import Iterator

from cluster import wait_for

from .desktop import Guest

LINUXPROC = "ProctrackType=proctrack/linuxproc\nTaskPlugin=task/none\n"


def restart_slurm(guest: Guest) -> None:
    guest.reset()
    guest.sh("systemctl restart slurmctld slurmd")
    wait_for(lambda: guest.sh("sinfo --noheader --format=%T", check=False) == "idle", timeout=90)
    guest.reset()


@contextlib.contextmanager
def slurm_with(guest: Guest, name: str, lines: str) -> Iterator[None]:
    """Adds lines to slurm.conf or cgroup.conf."""
    file = Path("/etc/slurm", name)
    before = guest.machine.call(file.read_text)
    guest.write(file, before + lines)
    try:
        restart_slurm(guest)
        yield
    finally:
        guest.write(file, before)
        restart_slurm(guest)
