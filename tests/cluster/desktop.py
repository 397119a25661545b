"""One node's desktop: its buses, display and panel, and our programs on them."""

import abc
import configparser
import contextlib
import io
import json
import os
import re
import shutil
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any, Iterator, Optional, Sequence

from . import bus, process, sandbox
from .process import Daemon, Environment, Result
from .wait import TIMEOUT, wait_for

if TYPE_CHECKING:
    from .slurm import Cluster

# Whatever else the machine is doing must not count as the owner's load.
AGENT_CONF = """\
[node]
name = {node}
owners = {owner}
[input]
idle_after = 2s
admit_after = 2s
[load]
action = lend
"""

PANEL_CONF = """\
<channel name="xfce4-panel" version="1.0">
  <property name="configver" type="int" value="2"/>
  <property name="panels" type="array">
    <value type="int" value="1"/>
    <property name="panel-1" type="empty">
      <property name="position" type="string" value="p=6;x=0;y=0"/>
      <property name="position-locked" type="bool" value="true"/>
      <property name="length" type="uint" value="100"/>
      <property name="size" type="uint" value="32"/>
      <property name="plugin-ids" type="array"><value type="int" value="1"/></property>
    </property>
  </property>
  <property name="plugins" type="empty">
    <property name="plugin-1" type="string" value="systray"/>
  </property>
</channel>
"""


def agent_config(node: str, owner: str, config: str) -> str:
    """AGENT_CONF, with the keys of `config` on top."""
    settings = configparser.ConfigParser(interpolation=None)
    settings.read_string(AGENT_CONF.format(node=node, owner=owner))
    settings.read_string(textwrap.dedent(config))
    text = io.StringIO()
    settings.write(text)
    return text.getvalue()


class AgentClient(abc.ABC):
    owner: str

    @abc.abstractmethod
    def run(self, *command: object, user: Optional[str] = None, **options: Any) -> Result:
        """Runs a command on the desktop."""

    def syield(self, *arguments: object, user: Optional[str] = None, **options: Any) -> Result:
        """As the owner, unless another user is named."""
        __tracebackhide__ = True
        return self.run("syield", *arguments, user=user or self.owner, **options)

    def status(self) -> dict[str, Any]:
        return dict(json.loads(self.syield("status", "--json").stdout))

    def wait_state(self, state: str, timeout: float = TIMEOUT) -> None:
        __tracebackhide__ = True
        try:
            wait_for(lambda: str(self.status()["state"]) == state, timeout=timeout)
        except TimeoutError:
            raise TimeoutError(f"the agent is not {state}: {self.status()}") from None


class Desktop(AgentClient):
    """Each start_NAME waits until its program is ready, and keeps the Daemon as self.NAME."""

    def __init__(self, cluster: "Cluster", node: str) -> None:
        self.cluster = cluster
        self.node = node
        self.owner = "owner" if sandbox.isolated() else process.account(None).pw_name
        self.folder = cluster.folder / node
        self.config_file = self.folder / "agent.conf"
        self.state_directory = self.folder / "state"
        self.runtime_directory = self.folder / "run"
        for folder in self.folder, self.state_directory, self.runtime_directory:
            folder.mkdir()
        self.env = {
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={self.folder}/system_bus",
            "XDG_DATA_DIRS": f"{cluster.prefix}/share:/usr/share",
            "GIO_USE_VFS": "local",
            "NO_AT_BRIDGE": "1",
        }
        self.agent_env = {"STATE_DIRECTORY": str(self.state_directory),
                          "RUNTIME_DIRECTORY": str(self.runtime_directory)}
        self.configure()
        config = bus.write_system_config(self.folder, cluster.prefix)
        self.system_bus = self.spawn(
            "system-bus", "dbus-daemon", "--nofork", "--nosyslog", f"--config-file={config}",
            ready=lambda: self.on_bus("org.freedesktop.DBus"))

    def home(self, user: Optional[str] = None) -> Path:
        """The user's home and runtime folder on this desktop."""
        entry = process.account(user)
        home = self.folder / f"home-{entry.pw_name}"
        if not home.exists():
            home.mkdir(mode=0o700)
            os.chown(home, entry.pw_uid, entry.pw_gid)
        return home

    def environment(self, user: Optional[str], extra: Optional[Environment] = None) -> Environment:
        home = self.home(user)
        return {"HOME": str(home), "XDG_RUNTIME_DIR": str(home),
                "DBUS_SESSION_BUS_ADDRESS": f"unix:path={home}/bus", **self.env, **(extra or {})}

    def run(self, *command: object, user: Optional[str] = None, env: Optional[Environment] = None,
            **options: Any) -> Result:
        """As Cluster.run, with this desktop's buses and display."""
        __tracebackhide__ = True
        return self.cluster.run(*command, user=user, env=self.environment(user, env), **options)

    def spawn(self, name: str, *command: object, user: Optional[str] = None,
              env: Optional[Environment] = None, **options: Any) -> Daemon:
        """As Cluster.spawn, with this desktop's buses and display."""
        return self.cluster.spawn(f"{name}-{self.node}", *command, user=user,
                                  env=self.environment(user, env), **options)

    def on_bus(self, name: str, session: bool = False) -> bool:
        """Whether the name is taken on the system bus, or on the owner's session bus."""
        return "true" in self.run(
            "dbus-send", "--session" if session else "--system", "--print-reply",
            "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.NameHasOwner",
            f"string:{name}", user=self.owner if session else None, check=False).stdout

    def configure(self, config: str = "") -> None:
        self.config_file.write_text(agent_config(self.node, self.owner, config))

    def start_agent(self, config: Optional[str] = None, env: Optional[Environment] = None,
                    through: Sequence[object] = ()) -> Daemon:
        """`through` is a command that executes the rest of its arguments."""
        if config is not None:
            self.configure(config)
        self.agent = self.spawn(
            "agent", *through, "slurm-yield-agent", "--config", self.config_file, clean_exit=True,
            env={**self.agent_env, **(env or {})}, ready=lambda: self.on_bus(bus.AGENT))
        return self.agent

    def run_agent(self, *arguments: str, **options: Any) -> Result:
        """For --release and --check-config."""
        return self.run("slurm-yield-agent", "--config", self.config_file, *arguments,
                        env=self.agent_env, **options)

    def start_polkit(self, rules: str = "") -> Daemon:
        """polkitd, with our installed actions and with `rules` in place of the machine's."""
        stock, own = Path("/usr/share/polkit-1"), self.folder / "polkit"
        shutil.copytree(stock / "actions", own / "actions",
                        ignore=shutil.ignore_patterns("org.slurmyield.*"))
        for actions in self.cluster.prefix.glob("share/polkit-1/actions/*"):
            shutil.copy(actions, own / "actions")
        (own / "rules").mkdir()
        (own / "rules/50-test.rules").write_text(rules)
        self.polkit = self.spawn(
            "polkitd", "unshare", "--mount", "sh", "-ec",
            f"mount --bind {own}/actions {stock}/actions;"
            f"mount --bind {own}/rules /etc/polkit-1/rules.d; exec /usr/lib/polkit-1/polkitd",
            ready=lambda: self.on_bus("org.freedesktop.PolicyKit1"))
        return self.polkit

    def start_display(self, size: str = "1280x800") -> Daemon:
        self.display = self.spawn("xvfb", "Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24",
                                  "-ac", "-noreset", "-nolisten", "tcp", "-extension", "GLX")
        number = wait_for(lambda: re.findall(r"^(\d+)\n", self.display.log(), re.M), "Xvfb")[-1]
        self.env["DISPLAY"] = f":{number}"
        self.display.ready = lambda: self.run("xdotool", "getmouselocation", check=False).stdout
        return self.display

    def start_session_bus(self) -> Daemon:
        """The owner's. The services that it activates get the display, if that is started."""
        self.session_bus = self.spawn(
            "session-bus", "dbus-daemon", "--session", "--nofork", "--nosyslog",
            f"--address=unix:path={self.home(self.owner)}/bus", user=self.owner,
            ready=lambda: self.on_bus("org.freedesktop.DBus", session=True))
        return self.session_bus

    def start_panel(self) -> Daemon:
        """xfce4-panel along the top edge, with nothing in it but the tray, at the left."""
        defaults = self.folder / "xdg/xfce4/xfconf/xfce-perchannel-xml"
        defaults.mkdir(parents=True, exist_ok=True)
        (defaults / "xfce4-panel.xml").write_text(PANEL_CONF)
        self.run("cp", "-rT", self.folder / "xdg", self.home(self.owner) / ".config",
                 user=self.owner)
        self.panel = self.spawn(
            "panel", "xfce4-panel", "--disable-wm-check", "--sm-client-disable", user=self.owner,
            ready=lambda: self.on_bus("org.kde.StatusNotifierWatcher", session=True))
        return self.panel

    def start_notifyd(self) -> Daemon:
        program = next(Path("/usr/lib").glob("*/xfce4/notifyd/xfce4-notifyd"))
        self.notifyd = self.spawn(
            "notifyd", program, user=self.owner,
            ready=lambda: self.on_bus("org.freedesktop.Notifications", session=True))
        return self.notifyd

    def start_reporter(self, user: Optional[str] = None, **options: Any) -> Daemon:
        options.setdefault("clean_exit", True)
        self.reporter = self.spawn("reporter", "slurm-yield-idle", user=user or self.owner,
                                   **options)
        return self.reporter

    def start_tray(self, *arguments: str, **options: Any) -> Daemon:
        options.setdefault("clean_exit", True)
        self.tray = self.spawn("tray", "slurm-yield-tray", *arguments, user=self.owner, **options)
        return self.tray

    def press_key(self) -> None:
        """One key alone is a nudge."""
        self.run("xdotool", "key", "shift")

    @contextlib.contextmanager
    def typing(self) -> Iterator[None]:
        """The owner types throughout the block."""
        typist = self.spawn("typist", "xdotool", "key", "--repeat", 1000000, "--repeat-delay", 100,
                            "shift")
        try:
            yield
        finally:
            typist.kill()
            self.run("xdotool", "keyup", "shift")
