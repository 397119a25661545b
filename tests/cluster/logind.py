"""The real logind on a desktop's private bus. Needs the isolated sandbox."""

import os
import shutil
import signal
import sys
from pathlib import Path
from typing import Any

from gi.repository import Gio, GLib

from . import process, sandbox
from .desktop import Desktop
from .wait import wait_for

NAME = "org.freedesktop.login1"
PATH = "/org/freedesktop/login1"

# It sees none of the machine's consoles or devices, and a kernel that can sleep.
LAUNCH = """\
mkdir -p /run/systemd
mount -t tmpfs tmpfs /dev
mknod -m 666 /dev/null c 1 3
mount -t tmpfs tmpfs /var/lib/systemd
mount -t tmpfs tmpfs /sys/power
echo mem >/sys/power/state
SYSTEMD_LOG_TARGET=console exec /lib/systemd/systemd-logind
"""


class Login:
    def __init__(self, logind: "Logind", path: str, lifeline: Any) -> None:
        self.logind = logind
        self.path = path
        self._lifeline = lifeline

    def _call(self, member: str, types: str = "", *arguments: object) -> None:
        self.logind.call(member, types, *arguments, path=self.path, interface="Session")

    def activate(self) -> None:
        self._call("Activate")

    def lock(self) -> None:
        self._call("SetLockedHint", "b", True)

    def unlock(self) -> None:
        self._call("SetLockedHint", "b", False)

    def log_out(self) -> None:
        self._call("Terminate")


class Logind:
    """One to a sandbox at a time, since logind and polkitd share /run/systemd."""

    def __init__(self, desktop: Desktop) -> None:
        assert sandbox.isolated(), "logind needs the isolated sandbox"
        self.desktop = desktop
        desktop.cluster.cleanup.callback(shutil.rmtree, "/run/systemd")
        self.units = desktop.spawn(
            "units", sys.executable, "-I", Path(__file__).with_name("unit_manager.py"),
            ready=lambda: desktop.on_bus("org.freedesktop.systemd1"))
        self.daemon = desktop.spawn("logind", "unshare", "--mount", "sh", "-ec", LAUNCH,
                                    ready=lambda: desktop.on_bus(NAME))
        self._bus = Gio.DBusConnection.new_for_address_sync(
            desktop.env["DBUS_SYSTEM_BUS_ADDRESS"],
            Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT
            | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION)
        self._logins: list[Login] = []

    def call(self, member: str, types: str = "", *arguments: object, path: str = PATH,
             interface: str = "Manager") -> Any:
        """As root. Returns the values and the file descriptors."""
        return self._bus.call_with_unix_fd_list_sync(
            NAME, path, f"{NAME}.{interface}", member, GLib.Variant(f"({types})", arguments), None,
            Gio.DBusCallFlags.NONE, -1)

    def log_in(self, user: str, kind: str = "x11", *, seat: str = "seat0", terminal: str = "",
               role: str = "user") -> Login:
        """As pam_systemd does it. A login with no seat is a remote one."""
        leader = self.desktop.spawn("login", "sleep", "infinity", user=user)
        values, lifeline = self.call(
            "CreateSession", "uusssssussbssa(sv)", process.account(user).pw_uid, leader.pid, "test",
            kind, role, "", seat, 0, terminal, "", not seat, "", "" if seat else "elsewhere", [])
        self._logins.append(Login(self, values[1], lifeline))
        return self._logins[-1]

    def locks(self) -> set[tuple[str, str]]:
        """The inhibitor locks that are held, each as what and mode."""
        return {(lock[0], lock[3]) for lock in self.call("ListInhibitors")[0][0]}

    def started(self, unit: str) -> int:
        """How often logind has asked for this unit."""
        return self.units.log().count(f"StartUnit {unit}\n")

    def suspend(self) -> None:
        before = self.started("suspend.target")
        self.call("Suspend", "b", False)
        wait_for(lambda: self.started("suspend.target") > before)

    def wake(self) -> None:
        os.kill(self.units.pid, signal.SIGUSR1)

    def power_off(self) -> None:
        self.call("PowerOff", "b", False)
        wait_for(lambda: self.started("poweroff.target"))
