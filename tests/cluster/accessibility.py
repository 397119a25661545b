"""Reads and drives a desktop's programs as a screen reader does, over the accessibility bus."""

import contextlib
from typing import Any, Iterator, Optional

from gi.repository import Gio, GLib

from .desktop import Desktop
from .wait import TIMEOUT, wait_for

ATSPI = "org.a11y.atspi."
STATES = {"checked": 4, "focused": 12, "sensitive": 24, "showing": 25, "indeterminate": 32}


class Widget:
    def __init__(self, bus: Any, peer: str, path: str) -> None:
        self.bus, self.peer, self.path = bus, peer, path

    def call(self, method: str, signature: str = "", *arguments: object) -> Any:
        interface, _, name = method.rpartition(".")
        reply = self.bus.call_sync(
            self.peer, self.path, interface if "." in interface else ATSPI + interface, name,
            GLib.Variant(f"({signature})", arguments), None, 0, int(TIMEOUT * 1000), None).unpack()
        return reply[0] if reply else None

    def get(self, name: str, interface: str = "Accessible") -> Any:
        return self.call("org.freedesktop.DBus.Properties.Get", "ss", ATSPI + interface, name)

    @property
    def name(self) -> str:
        return str(self.get("Name"))

    @property
    def role(self) -> str:
        return str(self.call("Accessible.GetRoleName"))

    @property
    def text(self) -> str:
        return str(self.call("Text.GetText", "ii", 0, -1))

    def has(self, state: str) -> bool:
        low, high = self.call("Accessible.GetState")
        return bool((high << 32 | low) >> STATES[state] & 1)

    def children(self) -> list["Widget"]:
        return [Widget(self.bus, *child) for child in self.call("Accessible.GetChildren")]

    def walk(self) -> Iterator["Widget"]:
        """What is on show below this widget. A widget may be destroyed at any moment."""
        with contextlib.suppress(GLib.Error):
            for child in self.children():
                if child.has("showing"):
                    yield child
                    yield from child.walk()

    def names(self, role: str = "") -> list[str]:
        """Of those whose role ends so."""
        found = []
        for widget in self.walk():
            with contextlib.suppress(GLib.Error):
                if widget.role.endswith(role):
                    found.append(widget.name)
        return found

    def look(self, name: Optional[str], role: str = "") -> Optional["Widget"]:
        for widget in self.walk():
            with contextlib.suppress(GLib.Error):
                if name in (None, widget.name) and widget.role.endswith(role):
                    return widget
        return None

    def find(self, name: Optional[str], role: str = "") -> "Widget":
        """Waits for the first widget with that name, whose role ends so."""
        __tracebackhide__ = True
        try:
            return wait_for(lambda: self.look(name, role))
        except TimeoutError:
            raise TimeoutError(f"no {role} {name!r} among {self.names()}") from None

    def box(self) -> tuple[int, int, int, int]:
        x, y, width, height = self.call("Component.GetExtents", "u", 0)
        return x, y, width, height

    def centre(self) -> tuple[int, int]:
        x, y, width, height = self.box()
        return x + width // 2, y + height // 2

    def press(self) -> None:
        wait_for(lambda: self.has("sensitive"), f"{self.name} to be enabled")
        assert self.call("Action.DoAction", "i", 0)

    def select(self, name: str) -> None:
        """A page of a notebook, or an item of a drop-down list."""
        holder = self.children()[0] if self.role == "combo box" else self
        names = [child.name for child in holder.children()]
        assert self.call("Selection.SelectChild", "i", names.index(name))

    def enter(self, text: str) -> None:
        assert self.call("EditableText.SetTextContents", "s", text)
        self.press()


class Screen:
    """Make it after the display and the session bus, and before the programs to be read."""

    def __init__(self, desktop: Desktop) -> None:
        desktop.env["NO_AT_BRIDGE"] = "0"
        address = desktop.run("dbus-send", "--print-reply=literal", "--dest=org.a11y.Bus",
                              "/org/a11y/bus", "org.a11y.Bus.GetAddress", user=desktop.owner).stdout
        flags = Gio.DBusConnectionFlags
        bus = Gio.DBusConnection.new_for_address_sync(
            address.strip(), flags.AUTHENTICATION_CLIENT | flags.MESSAGE_BUS_CONNECTION, None, None)
        self.registry = Widget(bus, ATSPI + "Registry", "/org/a11y/atspi/accessible/root")

    def programs(self, name: str) -> list[Widget]:
        found = []
        for program in self.registry.children():
            with contextlib.suppress(GLib.Error):
                if program.name == name:
                    found.append(program)
        return found

    def program(self, name: str) -> Widget:
        return wait_for(lambda: self.programs(name), f"{name} on the accessibility bus")[0]
