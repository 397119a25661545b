"""The cluster: munged, slurmctld and a slurmd for each node, in a folder of their own."""

import contextlib
import os
import random
import shutil
import socket
import tempfile
from pathlib import Path
from typing import Callable, Optional, TypeVar

from . import process, sandbox, workload
from .client import Client
from .desktop import Desktop
from .process import Daemon, Environment
from .wait import wait_for

Self = TypeVar("Self", bound="Cluster")

LOOPBACK = "127.0.0.1"
# Slurm listens on the address of the host's name, so outside the isolated sandbox it is told
# that the name is localhost.
AS_LOCALHOST = {"LD_PRELOAD": "libnss_wrapper.so", "NSS_WRAPPER_HOSTNAME": "localhost"}

SLURM_CONF = """\
ClusterName=private
SlurmctldHost={host}({address})
SlurmctldPort={port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge/socket
StateSaveLocation={folder}/controller
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
SlurmdSpoolDir={folder}/spool-%n
SlurmdLogFile={folder}/slurmstepd-%n.log
SlurmdParameters=config_overrides
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/{tracking}
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1
ReturnToService=1
{nodes}
PartitionName=main Nodes=ALL Default=YES
"""

# GTK's libraries keep caches that they never free.
LEAK_SUPPRESSIONS = "leak:libfontconfig\n"


def free_ports(count: int) -> list[int]:
    """From below the range that the kernel gives to clients, so that they stay free."""
    ports: list[int] = []
    for port in random.SystemRandom().sample(range(20000, 30000), 100 + count):
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind((LOOPBACK, port))
            ports.append(port)
        if len(ports) == count:
            return ports
    raise OSError("no free ports")


class Cluster(Client):
    """Nodes are desk1, desk2 and so on, in the partition `main`. Needs sandbox.py around it.

    `tracking` is cgroup or linuxproc. `conf` is added to slurm.conf, where the later of two
    settings wins.
    """

    def __init__(self, nodes: int = 1, tracking: str = "cgroup", conf: str = "", cpus: int = 4,
                 parent: Optional[Path] = None) -> None:
        assert sandbox.REAPER in os.environ, "a cluster runs only under tests/cluster/sandbox.py"
        assert sandbox.isolated() or tracking != "cgroup", "cgroups need the isolated sandbox"
        self.nodes = [f"desk{number + 1}" for number in range(nodes)]
        self.tracking = tracking
        self.folder = Path(tempfile.mkdtemp(
            prefix="cluster-", dir=parent or (sandbox.ROOT if sandbox.isolated() else None)))
        self.folder.chmod(0o755 if sandbox.isolated() else 0o700)
        self.conf_file = self.folder / "slurm.conf"
        self.prefix = Path(os.environ["SLURM_YIELD_PREFIX"])
        super().__init__(self.folder / "work", self.folder / "workload.py",
                         "submitter" if sandbox.isolated() else None, self._environment())
        self.daemons: list[Daemon] = []
        self.slurmd: dict[str, Daemon] = {}
        # Runs after the cluster's processes have ended: for a test's own mounts and the like.
        self.cleanup = contextlib.ExitStack()
        self._desktops: dict[str, Desktop] = {}
        self._reaper = int(os.environ[sandbox.REAPER])
        self._earlier = sandbox.descendants(self._reaper)
        self._write_files(conf, cpus)

    def _environment(self) -> dict[str, str]:
        trees = [os.environ[variable] for variable in sandbox.TREES] + ["/usr", ""]
        return {
            "PATH": ":".join(f"{tree}/{folder}" for tree in trees for folder in ("bin", "sbin")),
            "LANG": "C.UTF-8",
            "SLURM_CONF": str(self.conf_file),
            "DBUS_SYSTEM_BUS_ADDRESS": "unix:path=/nonexistent",
            "UBSAN_OPTIONS": "print_stacktrace=1:halt_on_error=1",
            "LSAN_OPTIONS": f"suppressions={self.folder}/leaks:print_suppressions=0",
            **({} if sandbox.isolated() else AS_LOCALHOST),
        }

    def _write_files(self, conf: str, cpus: int) -> None:
        host = sandbox.HOST if sandbox.isolated() else "localhost"
        port, *node_ports = free_ports(len(self.nodes) + 1)
        nodes = "\n".join(f"NodeName={node} NodeHostname={host} NodeAddr={LOOPBACK} "
                          f"Port={node_port} CPUs={cpus} RealMemory=4000"
                          for node, node_port in zip(self.nodes, node_ports))
        self.conf_file.write_text(SLURM_CONF.format(
            host=host, address=LOOPBACK, port=port, user=process.account(None).pw_name,
            folder=self.folder, tracking=self.tracking, nodes=nodes) + conf + "\n")
        (self.folder / "cgroup.conf").write_text(
            "CgroupPlugin=cgroup/v2\nIgnoreSystemd=yes\n" if sandbox.cgroup_v2()
            else "CgroupPlugin=cgroup/v1\n")
        (self.folder / "leaks").write_text(LEAK_SUPPRESSIONS)
        for name in "munge", "controller", "work", *(f"spool-{node}" for node in self.nodes):
            (self.folder / name).mkdir()
        self.work.chmod(0o1777)
        shutil.copyfile(workload.__file__, self.program)

    def start(self) -> "Cluster":
        munge = self.folder / "munge"
        (munge / "key").touch(mode=0o600)
        (munge / "key").write_bytes(os.urandom(128))
        self.munged = self.spawn(
            "munged", "munged", "--foreground", "--force", f"--socket={munge}/socket",
            *(f"--{name}-file={munge}/{name}" for name in ("key", "pid", "seed")),
            ready=(munge / "pid").exists)
        self.slurmctld = self.spawn("slurmctld", "slurmctld", "-D", ready=self._controller_up)
        stepd = shutil.which("slurmstepd", path=self.env["PATH"])
        for node in self.nodes:
            self.slurmd[node] = self.spawn(f"slurmd-{node}", "slurmd", "-D", "-N", node,
                                           "-d", stepd)
        wait_for(self._nodes_up, "the nodes to register")
        return self

    def _controller_up(self) -> bool:
        return "is UP" in self.run("scontrol", "ping", check=False).stdout

    def _nodes_up(self) -> bool:
        for slurmd in self.slurmd.values():
            assert slurmd.running(), f"{slurmd.name} ended as it started:\n{slurmd.log()}"
        return "SlurmdStartTime=None" not in self.scontrol("show", "nodes")

    def stop(self) -> None:
        """Fails if one of our programs has crashed, does not exit with 0, or tripped a sanitizer.
        """
        with contextlib.ExitStack() as steps:
            steps.callback(shutil.rmtree, self.folder)
            steps.push(self.cleanup)
            steps.callback(self._check_logs)
            steps.callback(self._kill_the_rest)
            for daemon in self.daemons:
                if daemon.clean_exit and daemon.process:
                    steps.callback(daemon.stop)

    def _kill_the_rest(self) -> None:
        sandbox.kill_descendants(self._reaper, self._earlier)
        for daemon in self.daemons:
            if daemon.process:
                daemon.wait()
        if self.tracking == "cgroup":
            for pattern in "slurm*", "system.slice/*slurmstepd*":
                for tree in sandbox.hierarchy().glob(pattern):
                    sandbox.remove_cgroups(tree)

    def _check_logs(self) -> None:
        for name, log in self.logs().items():
            report = process.SANITIZER_REPORT.search(log)
            assert not report, f"a sanitizer report from {name}:\n{log[report.start():][:8000]}"

    def __enter__(self: Self) -> Self:
        try:
            self.start()
            return self
        except BaseException:
            self.stop()
            raise

    def __exit__(self, *_: object) -> None:
        self.stop()

    def logs(self) -> dict[str, str]:
        return {file.stem: file.read_text(errors="replace")
                for file in sorted(self.folder.glob("*.log"))}

    def spawn(self, name: str, *command: object, user: Optional[str] = None,
              env: Optional[Environment] = None, ready: Optional[Callable[[], object]] = None,
              clean_exit: bool = False) -> Daemon:
        """Starts a program that lives until the cluster stops, and waits until it is `ready`."""
        daemon = Daemon(command, user, {**self.env, **(env or {})}, self.folder / f"{name}.log",
                        ready, clean_exit)
        self.daemons.append(daemon)
        return daemon.start()

    def desktop(self, node: str = "desk1") -> Desktop:
        """The node's desktop. At first only its system bus runs."""
        assert node in self.nodes
        if node not in self._desktops:
            self._desktops[node] = Desktop(self, node)
        return self._desktops[node]
