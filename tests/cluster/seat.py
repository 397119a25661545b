"""The owner in front of the tray: what the panel, the notifications and the window show them."""

import json
import re
from typing import Any, Callable, Iterable, NamedTuple, Optional

from .accessibility import Screen, Widget
from .desktop import Desktop
from .wait import wait_for

WATCHER = "org.kde.StatusNotifierWatcher"
ICON = (16, 16)
CORNER = (1, 790)


class Item(NamedTuple):
    label: str
    enabled: bool
    ticked: bool
    children: list["Item"]


def read_menu(layout: Any) -> list[Item]:
    """The visible items of a dbusmenu layout, with labels as a panel draws them."""
    items = []
    for child in layout[2]:
        keys = {key: value["data"] for key, value in child["data"][1].items()}
        if keys.get("visible", True) and keys.get("type") != "separator":
            items.append(Item(re.sub("_(.?)", r"\1", keys["label"]).strip(),
                              keys.get("enabled", True), keys.get("toggle-state") == 1,
                              read_menu(child["data"])))
    return items


def write_history(desktop: Desktop, spans: Iterable[tuple[int, int, str]]) -> None:
    """Gives a stopped agent a past. A span is lent to the user that it names, else the owner's."""
    weeks: dict[int, list[object]] = {}
    for start, end, user in spans:
        weeks.setdefault(start // (7 * 86400), []).append(
            [start, end, "lending", "idle", "", {user: 4 * (end - start)}] if user
            else [start, end, "paused", "input", "", {}])
    for week, held in weeks.items():
        (desktop.state_directory / f"history-{week % 54:02}.json").write_text(
            json.dumps({"format": 1, "week": week, "spans": held}))


class Seat:
    """Needs the desktop's display. Starts its session bus; the rest is for the caller to start."""

    def __init__(self, desktop: Desktop) -> None:
        self.desktop = desktop
        desktop.start_session_bus()
        self.screen = Screen(desktop)

    def _busctl(self, *arguments: object) -> Any:
        result = self.desktop.run("busctl", "--user", "--json=short", "--", *arguments,
                                  user=self.desktop.owner, check=False)
        return json.loads(result.stdout)["data"] if result.returncode == 0 else None

    def icons(self) -> list[str]:
        """The items that the panel holds, each as its bus name and path."""
        return list(self._busctl("get-property", WATCHER, "/StatusNotifierWatcher", WATCHER,
                                 "RegisteredStatusNotifierItems") or [])

    def _item(self, name: str) -> tuple[str, str]:
        peer, _, path = wait_for(self.icons, "an icon in the panel")[0].partition("/")
        return peer, self._busctl("get-property", peer, f"/{path}", "org.kde.StatusNotifierItem",
                                  name)

    def icon(self) -> str:
        return self._item("IconName")[1].removeprefix("slurm-yield-")

    def menu(self) -> list[Item]:
        return read_menu(self._busctl("call", *self._item("Menu"), "com.canonical.dbusmenu",
                                      "GetLayout", "iias", 0, -1, 0)[1])

    def labels(self) -> list[str]:
        return [item.label for item in self.menu()]

    def wait_headline(self, pattern: str) -> None:
        __tracebackhide__ = True
        try:
            wait_for(lambda: re.fullmatch(pattern, self.labels()[0]))
        except TimeoutError:
            raise TimeoutError(f"no headline {pattern!r} in {self.labels()}") from None

    def click_at(self, x: int, y: int) -> None:
        self.desktop.run("xdotool", "mousemove", x - 1, y, "mousemove", x, y, "click", 1)

    def _popups(self) -> list[tuple[int, ...]]:
        """The panel's open menus from left to right, each as x, y, width and height."""
        found = self.desktop.run("xdotool", "search", "--onlyvisible", "--class", "wrapper-2.0",
                                 "getwindowgeometry", "--shell", "%@", check=False).stdout
        boxes = re.findall(r"X=(\d+)\nY=(\d+)\nWIDTH=(\d+)\nHEIGHT=(\d+)", found)
        return sorted(box for box in (tuple(map(int, box)) for box in boxes) if box[3] > 50)

    def open_menu(self) -> None:
        def opens() -> bool:
            """The panel takes a moment to draw an icon that it holds, and ignores clicks so long.
            """
            self.click_at(*ICON)
            try:
                return bool(wait_for(self._popups, timeout=3))
            except TimeoutError:
                return False

        wait_for(opens, "the menu to open")

    def click(self, *path: str, button: Optional[Callable[[], object]] = None) -> None:
        """Opens the menu in the panel and clicks through it, with the pointer or that button."""
        button = button or (lambda: self.desktop.run("xdotool", "click", 1))
        wait_for(lambda: path[0] in self.labels(), f"{path[0]} in the menu")
        self.open_menu()
        items = self.menu()
        for depth, label in enumerate(path):
            x, y, width, height = wait_for(lambda: self._popups()[depth:], "a submenu")[0]
            row = [item.label for item in items].index(label)
            assert items[row].enabled, f"{label} is disabled"
            # GTK takes a click within half a second of a menu's opening for the end of the first.
            self.desktop.run("xdotool", "mousemove", x + width // 2,
                             y + int((row + 0.5) * height / len(items)), "sleep", 0.6)
            if not items[row].children:
                button()
            items = items[row].children
        wait_for(lambda: not self._popups(), "the menu to close")
        self.desktop.run("xdotool", "mousemove", *CORNER)

    def _bubbles(self) -> list[tuple[list[str], Widget]]:
        return [(bubble.names("label"), bubble) for program in self.screen.programs("xfce4-notifyd")
                for bubble in program.children()]

    def notifications(self) -> list[list[str]]:
        """The summary and the body of each, as they are drawn."""
        return [texts for texts, _ in self._bubbles() if texts]

    def notification(self, summary: str) -> Widget:
        __tracebackhide__ = True
        try:
            return wait_for(lambda: [bubble for texts, bubble in self._bubbles()
                                     if texts[:1] == [summary]])[0]
        except TimeoutError:
            raise TimeoutError(f"no {summary!r} among {self.notifications()}") from None

    def press(self, summary: str, button: str) -> None:
        """Clicks a notification's button with the pointer."""
        self.click_at(*self.notification(summary).find(button, "button").centre())
        self.desktop.run("xdotool", "mousemove", *CORNER)

    def window(self, page: Optional[str] = None) -> Widget:
        window = self.screen.program("slurm-yield-tray").find(None, "frame")
        if page:
            window.find(None, "page tab list").select(page)
        return window

    def question(self) -> Widget:
        return self.screen.program("slurm-yield-tray").find(None, "alert")
