"""Puts every pytest worker in a sandbox, and gives each test a cluster of its own."""

import contextlib
import os
import shlex
import sys

import pytest

from cluster import Cluster, bus, sandbox, wait_for

SANDBOX = [sys.executable, "-I", sandbox.__file__]
LOGS = pytest.StashKey[list]()


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    if "SLURM_YIELD_CACHE" not in os.environ:
        raise pytest.UsageError("run these tests through scripts/test")
    if not sandbox.isolated() and not config.getoption("numprocesses"):
        config.pluginmanager.getplugin("capturemanager").stop_global_capturing()
        os.execv(sys.executable,
                 [*SANDBOX, sys.executable, "-m", "pytest", *config.invocation_params.args])


def pytest_xdist_setupnodes(specs):
    for spec in specs:
        spec.python = shlex.join([*SANDBOX, sys.executable])


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.skipped:
        report.outcome = "failed"
        report.longrepr = f"a test may not be skipped or expected to fail: {report.longrepr}"
        vars(report).pop("wasxfail", None)
    if report.failed:
        for logs in item.stash.get(LOGS, []):
            report.sections += [(f"log of {name}", "\n".join(log.splitlines()[-40:]))
                                for name, log in logs().items() if log]


@pytest.fixture
def show_on_failure(request):
    """Takes a function that returns logs by name."""
    return request.node.stash.setdefault(LOGS, []).append


@pytest.fixture
def make_cluster(show_on_failure):
    """Takes the arguments of Cluster, and returns it started."""
    with contextlib.ExitStack() as clusters:
        def make(**options):
            cluster = Cluster(**options)
            clusters.callback(cluster.stop)
            show_on_failure(cluster.logs)
            return cluster.start()

        yield make


@pytest.fixture
def cluster(request, make_cluster):
    """One node with no agent. @pytest.mark.cluster(...) passes arguments to Cluster."""
    mark = request.node.get_closest_marker("cluster")
    return make_cluster(**{**(mark.kwargs if mark else {}), **getattr(request, "param", {})})


@pytest.fixture
def desktop(request, cluster):
    """desk1 with a display, the agent and the reporter, lending.

    @pytest.mark.agent("[input]\\naction = drain") adds to the agent's settings.
    """
    mark = request.node.get_closest_marker("agent")
    desktop = cluster.desktop()
    desktop.start_display()
    desktop.start_agent(*(mark.args if mark else ()))
    desktop.start_reporter()
    # A new display counts as input, so the reporter's first word is a short pause.
    wait_for(lambda: '"reporter" true' in desktop.run(
        "busctl", "--system", "get-property", bus.AGENT, "/org/slurmyield/Agent1", bus.AGENT,
        "Sources").stdout, "the reporter's first report")
    desktop.wait_state("lending")
    return desktop
