"""The guest as the tests use it: one node, desk1, that is also its own controller."""

import contextlib
import threading
from pathlib import Path
from typing import Any, Iterator, Optional

from cluster import Job, wait_for
from cluster.client import Client
from cluster.desktop import AgentClient, agent_config
from cluster.process import Result

from .machine import Machine

UNIT = "slurm-yield-agent.service"
AGENT_CONF = Path("/etc/slurm-yield/agent.conf")
AUTOLOGIN = Path("/run/systemd/system/getty@tty1.service.d/autologin.conf")
# Leaves time for the answer to reach us.
SOON = "systemd-run --on-active=1 --timer-property=AccuracySec=10ms"


class Remote:
    """An object whose methods run in the guest."""

    def __init__(self, machine: Machine, target: object) -> None:
        self._machine = machine
        self._target = target

    def __getattr__(self, name: str) -> Any:
        attribute = getattr(self._target, name)

        def method(*arguments: object, **options: object) -> object:
            __tracebackhide__ = True
            value = self._machine.call(attribute, *arguments, **options)
            return Remote(self._machine, value) if isinstance(value, Job) else value

        return method if callable(attribute) else attribute


class Guest(AgentClient):
    """`cluster` has the methods of cluster.client.Client, and its jobs those of cluster.Job."""

    owner = "owner"

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.cluster = Remote(machine, Client(
            Path("/srv/work"), Path("/opt/tests/cluster/workload.py"), "submitter",
            {"PATH": "/usr/sbin:/usr/bin", "LANG": "C.UTF-8"}))

    def run(self, *command: object, user: Optional[str] = None, **options: Any) -> Result:
        __tracebackhide__ = True
        result: Result = self.cluster.run(*command, user=user, **options)
        return result

    def sh(self, script: str, **options: Any) -> str:
        __tracebackhide__ = True
        return self.run("sh", "-ec", script, **options).stdout.strip()

    def write(self, file: Path, text: str) -> None:
        self.machine.call(file.parent.mkdir, parents=True, exist_ok=True)
        self.machine.call(file.write_text, text)

    def logs(self) -> dict[str, str]:
        logs = {"console": self.machine.console.read_text(errors="replace")}
        with contextlib.suppress(OSError):
            if self.machine.power() == "running":
                for unit in "slurmctld", "slurmd", "systemd-logind", UNIT:
                    logs[unit] = self.sh(f"journalctl -n 40 -o short-precise -u {unit}")
        return logs

    def apt(self, arguments: str) -> str:
        __tracebackhide__ = True
        return self.sh(f"apt-get -y -o Dpkg::Use-Pty=0 {arguments} 2>&1", timeout=200)

    def install(self) -> None:
        """Also an upgrade, since dpkg treats the same version as any other."""
        self.apt("install --reinstall /opt/packages/*.deb")

    def reset(self, config: str = "") -> None:
        """No job, no login and a new agent, with `config` on top of the tests' usual settings."""
        if self.machine.power() != "running":
            self.power_on()
        self.log_out()
        if not self.machine.call(Path("/usr/bin/syield").exists):
            self.install()
        self.sh(f"systemctl stop {UNIT}; rm -rf /var/lib/slurm-yield /run/slurm-yield;"
                "scancel --partition=main")
        wait_for(lambda: not self.sh("squeue --noheader"), "the last test's jobs to end")
        self.run("scontrol", "update", "NodeName=desk1", "State=RESUME", check=False)
        self.write(AGENT_CONF, agent_config("", self.owner, config))
        self.sh(f"systemctl reset-failed; systemctl start {UNIT}")
        wait_for(lambda: self.syield("status", check=False).returncode == 0, "the agent to start")

    @contextlib.contextmanager
    def unit_settings(self, text: str) -> Iterator[None]:
        """A drop-in for the agent's unit, throughout the block."""
        file = Path(f"/run/systemd/system/{UNIT}.d/test.conf")
        self.write(file, text + "\n")
        self.sh("systemctl daemon-reload")
        try:
            yield
        finally:
            self.sh(f"rm -r {file.parent}; systemctl daemon-reload")

    def log_in(self, user: str = "owner") -> None:
        """A shell on the first console, which is the active login of seat0."""
        self.write(AUTOLOGIN, f"[Service]\nExecStart=\nExecStart=-agetty --autologin {user} %I\n")
        self.sh("systemctl daemon-reload; systemctl restart getty@tty1")
        wait_for(lambda: "State=active" in self.sh(f"loginctl show-user {user}", check=False),
                 f"{user} to be logged in", 60)

    def log_out(self) -> None:
        if self.machine.call(AUTOLOGIN.exists):
            self.sh(f"rm {AUTOLOGIN}; systemctl daemon-reload; loginctl terminate-seat seat0;"
                    "systemctl restart getty@tty1")

    def press_key(self, key: str = "shift") -> None:
        """On the virtual keyboard, by its name in qemu: a, ret, spc."""
        self.machine.monitor("send-key", keys=[{"type": "qcode", "data": key}])

    @contextlib.contextmanager
    def typing(self) -> Iterator[None]:
        """The owner types throughout the block."""
        done = threading.Event()

        def type_on() -> None:
            while not done.wait(0.25):
                self.press_key()

        typist = threading.Thread(target=type_on)
        typist.start()
        try:
            yield
        finally:
            done.set()
            typist.join()

    def suspend(self) -> None:
        self.sh(f"{SOON} systemctl suspend")
        self.machine.wait_power("suspended")

    def wake(self) -> None:
        self.machine.monitor("system_wakeup")
        self.machine.wait_ready()

    def power_off(self) -> None:
        self.sh(f"{SOON} systemctl poweroff")
        self.machine.wait_power("shutdown")

    def power_on(self) -> None:
        """Also serves as the reset button."""
        self.machine.monitor("system_reset")
        self.machine.monitor("cont")
        self.machine.wait_ready()

    def reboot(self) -> None:
        self.power_off()
        self.power_on()
