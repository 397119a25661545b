"""The head node: syield-pool and its service."""

import json
import signal
import textwrap
from typing import Any, Optional

from .desktop import Desktop
from .job import Job
from .process import Daemon, Result
from .slurm import Cluster
from .wait import TIMEOUT, wait_for


class Head:
    def __init__(self, cluster: Cluster, config: str = "") -> None:
        self.cluster = cluster
        self.config_file = cluster.folder / "pool.conf"
        self.state_directory = cluster.folder / "pool-state"
        self.state_directory.mkdir()
        self.configure(config)

    def configure(self, config: str) -> None:
        self.config_file.write_text(textwrap.dedent(config))

    def pool(self, *arguments: object, user: Optional[str] = None, **options: Any) -> Result:
        """As root, unless a user is named."""
        __tracebackhide__ = True
        return self.cluster.run("syield-pool", "--config", self.config_file, *arguments, user=user,
                                **options)

    def start(self) -> Daemon:
        self.service = self.cluster.spawn(
            "pool", "syield-pool", "--config", self.config_file, "run", clean_exit=True,
            env={"STATE_DIRECTORY": str(self.state_directory)},
            ready=(self.state_directory / "pool.lock").exists)
        return self.service

    def reload(self, config: str) -> None:
        self.configure(config)
        self.service.signal(signal.SIGHUP)

    def status(self, node: str = "desk1") -> dict[str, Any]:
        return dict(json.loads(self.pool("status", node, "--json").stdout)["nodes"][0])

    def wait(self, node: str = "desk1", timeout: float = TIMEOUT, **fields: object) -> None:
        """Until `status` shows these fields."""
        __tracebackhide__ = True
        try:
            wait_for(lambda: fields.items() <= self.status(node).items(), timeout=timeout)
        except TimeoutError:
            raise TimeoutError(f"status does not show {fields}: {self.status(node)}") from None


def hurry(desktop: Desktop) -> None:
    """An agent that is told to reload reads its node now, and not at its next look."""
    desktop.agent.signal(signal.SIGHUP)


def start_on_first(cluster: Cluster, *options: str) -> Job:
    """A job that runs on desk1, but has not asked for it."""
    cluster.scontrol("update", "NodeName=desk2", "State=DRAIN", "Reason=not yet")
    job = cluster.running_job(*options)
    cluster.scontrol("update", "NodeName=desk2", "State=RESUME")
    return job
