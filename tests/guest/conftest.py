"""All these tests share one boot."""

import contextlib
import os
from pathlib import Path

import pytest

from .desktop import Guest
from .machine import Machine


@pytest.fixture(scope="session")
def machine(tmp_path_factory):
    machine = Machine(Path(os.environ["SLURM_YIELD_IMAGE"]),
                      Path(os.environ["SLURM_YIELD_PACKAGES"]), tmp_path_factory.mktemp("guest"))
    with contextlib.closing(machine):
        try:
            machine.wait_ready()
        except (TimeoutError, EOFError):
            pytest.fail(f"the guest did not boot:\n{machine.console.read_text(errors='replace')}")
        yield machine


@pytest.fixture
def guest(request, machine, show_on_failure):
    """With nobody logged in, and a new agent under its unit. Takes @pytest.mark.agent."""
    mark = request.node.get_closest_marker("agent")
    guest = Guest(machine)
    show_on_failure(guest.logs)
    guest.reset(*(mark.args if mark else ()))
    return guest
