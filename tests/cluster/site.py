"""A cluster with nodes and partitions of the test's choosing, and a pool.conf."""

import os
import re
import shlex
import socket
import textwrap
from pathlib import Path
from typing import Any, Mapping, Optional

from .head import Head
from .job import Job
from .process import Result
from .slurm import LOOPBACK, Cluster, free_ports
from .wait import wait_for

SLURMDBD_CONF = """\
AuthInfo=socket={folder}/munge/socket
DbdHost=localhost
DbdPort={port}
PidFile={folder}/slurmdbd.pid
SlurmUser=root
StorageType=accounting_storage/mysql
StorageHost={address}
StoragePort={database}
StorageUser=root
"""

FOR_EACH_NODE = """\
#!/bin/sh
export {env}
cd {folder}
for node in $(scontrol show hostnames "$1"); do
    {action}
done
"""
SUSPEND = 'echo "down $node" >>power; kill "$(cat "slurmd-$node.pid")"'
# Slurm kills the program's group as it ends, so slurmd must have left that group by then.
RESUME = ('echo "up $node" >>power; [ -e "dead-$node" ] ||'
          ' setsid -w setsid -f slurmd -D -b -N "$node"'
          ' -d "$(command -v slurmstepd)" </dev/null >>"slurmd-$node.log" 2>&1')


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


class Site(Cluster):
    """`nodes` gives the end of each node's line in slurm.conf. `conf` has the partitions."""

    def __init__(self, nodes: Mapping[str, str], conf: str, gres: str = "") -> None:
        self._lines = nodes
        super().__init__(tracking="linuxproc", conf=textwrap.dedent(conf))
        (self.folder / "gres.conf").write_text(gres)
        self.head = Head(self)
        self.pool = self.head.pool
        self.fragment = self.folder / "slurm-yield.conf"

    def _write_files(self, conf: str, cpus: int) -> None:
        self.nodes = list(self._lines)
        super()._write_files(conf, cpus)
        text = re.sub("PartitionName=main .*", "", self.conf_file.read_text(), count=1)
        # A requeued job waits for its credential to expire, by default for two minutes.
        text = text.replace("/munge/socket", "/munge/socket,cred_expire=5")
        self.conf_file.write_text(re.sub(r"(?m)^(NodeName=(\S+) .*) CPUs=.*",
                                         lambda line: f"{line[1]} {self._lines[line[2]]}", text))

    def generate(self, pool_conf: str, **options: Any) -> Result:
        """Into the folder of slurm.conf."""
        __tracebackhide__ = True
        self.head.configure(pool_conf)
        return self.pool("generate", "--out", self.folder, **options)

    def include(self) -> None:
        """Does as `generate` advises."""
        script, line = self.folder / "slurm-yield-qos.sh", f"Include {self.fragment}\n"
        if script.exists():
            self.run("sh", script)
        self.conf_file.write_text(self.conf_file.read_text().replace(line, "") + line)
        self.slurmctld.restart()
        wait_for(lambda: not re.search(r"\*|unk", self.run("sinfo", "-Nho", "%t").stdout),
                 "the nodes to answer")

    def adopt(self, pool_conf: str) -> None:
        self.generate(pool_conf)
        self.include()

    def start_accounting(self, *users: str) -> None:
        """MariaDB and slurmdbd, in force from the controller's next start."""
        database, port = free_ports(2)
        mariadb, data = Path(os.environ["SLURM_YIELD_MARIADB"]), self.folder / "mariadb"
        data.mkdir()
        server = (mariadb / "sbin/mariadbd", "--no-defaults", "--user=root", f"--basedir={mariadb}",
                  f"--datadir={data}", f"--tmpdir={data}", "--innodb-log-file-size=8M",
                  "--debug-no-sync", "--innodb-flush-log-at-trx-commit=0")
        # slurmdbd stores procedures, which live in the system's tables.
        self.run(*server, "--bootstrap", input="CREATE DATABASE mysql;\nUSE mysql;\n" + (
            mariadb / "share/mysql/mysql_system_tables.sql").read_text())
        self.spawn("mariadbd", *server, f"--socket={data}/socket", f"--bind-address={LOOPBACK}",
                   f"--port={database}", "--skip-grant-tables", ready=lambda: listens(database))
        conf = self.folder / "slurmdbd.conf"
        conf.touch(mode=0o600)
        conf.write_text(SLURMDBD_CONF.format(folder=self.folder, port=port, address=LOOPBACK,
                                             database=database))
        self.spawn("slurmdbd", Path(os.environ["SLURM_YIELD_SLURMDBD"], "sbin/slurmdbd"), "-D",
                   ready=lambda: listens(port))
        with self.conf_file.open("a") as file:
            file.write("AccountingStorageType=accounting_storage/slurmdbd\n"
                       f"AccountingStorageHost=localhost\nAccountingStoragePort={port}\n"
                       f"AccountingStoragePass={self.folder}/munge/socket\n")
        # Newer controllers keep an id there, which the new database would not know.
        (self.folder / "controller/clustername").unlink(missing_ok=True)
        for what in "cluster private", "account lab", *(
                f"user {user} account=lab defaultaccount=lab" for user in users):
            self.run("sacctmgr", "-i", "add", *what.split())

    def save_power(self, resume: str = RESUME) -> None:
        """A node's power is its slurmd. One stays off while the file dead-NODE exists."""
        env = shlex.join(f"{key}={value}" for key, value in self.env.items())
        (self.folder / "power").touch()
        with self.conf_file.open("a") as conf:
            for name, action in ("Suspend", SUSPEND), ("Resume", resume):
                program = self.folder / name
                program.write_text(FOR_EACH_NODE.format(env=env, folder=self.folder, action=action))
                program.chmod(0o755)
                conf.write(f"{name}Program={program}\n")
            conf.write("SuspendTimeout=1\nResumeTimeout=12\n"
                       "SlurmctldParameters=power_save_interval=1\n")
        self.slurmctld.restart()

    def switches(self) -> list[str]:
        """What has been done to the nodes' power, such as "down node3"."""
        return (self.folder / "power").read_text().splitlines()

    def sleeper(self, *options: str, user: Optional[str] = None) -> Job:
        """A job that uses no CPU, and completes once `wake_sleepers` has been called."""
        return self.submit(*options, user=user,
                           script=f"until [ -e {self.work}/morning ]; do sleep 1; done")

    def wake_sleepers(self) -> None:
        (self.work / "morning").touch()

    def running(self, user: Optional[str] = None) -> list[tuple[str, str]]:
        """The node and the partition of each running job, sorted."""
        lines = self.run("squeue", "-h", "-tR", "-o%N %P", *([f"-u{user}"] if user else [])).stdout
        return sorted((line.split()[0], line.split()[1]) for line in lines.splitlines())
