"""Compositors and the desktop's own services, in the owner's session."""

from .desktop import Desktop
from .process import Daemon
from .wait import wait_for

# Mutter ends a remote-control session when its connection closes.
REMOTE_CONTROL = """
from gi.repository import Gio
name = "org.gnome.Mutter.RemoteDesktop"
def proxy(path, interface):
    return Gio.DBusProxy.new_for_bus_sync(Gio.BusType.SESSION, 0, None, name, path, interface)
remote = proxy("/org/gnome/Mutter/RemoteDesktop", name)
session = proxy(remote.CreateSession(), name + ".Session")
session.Start()
"""

MOVE_MOUSE = REMOTE_CONTROL + """
import time
while True:
    session.NotifyPointerMotionRelative("(dd)", 1, 1)
    time.sleep(0.1)
"""

SUSPEND_SAVER = """
import ctypes, signal
xlib, xss = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXss.so.1")
xlib.XOpenDisplay.restype = ctypes.c_void_p
display = ctypes.c_void_p(xlib.XOpenDisplay(None))
xss.XScreenSaverSuspend(display, 1)
xlib.XSync(display, 0)
signal.pause()
"""

INHIBIT_XFCE = """
import signal
from gi.repository import Gio
manager = Gio.DBusProxy.new_for_bus_sync(
    Gio.BusType.SESSION, 0, None, "org.freedesktop.PowerManagement",
    "/org/freedesktop/PowerManagement/Inhibit", "org.freedesktop.PowerManagement.Inhibit")
manager.Inhibit("(ss)", "browser", "a call")
signal.pause()
"""


def start_service(desktop: Desktop, bus_name: str, *command: object, **env: str) -> Daemon:
    return desktop.spawn(bus_name, *command, user=desktop.owner, env=env,
                         ready=lambda: desktop.on_bus(bus_name, session=True))


def find_compositor(desktop: Desktop) -> None:
    socket = wait_for(lambda: list(desktop.home(desktop.owner).glob("wayland-?")))[0]
    desktop.env["WAYLAND_DISPLAY"] = socket.name


def start_sway(desktop: Desktop) -> Daemon:
    config = desktop.folder / "sway.conf"
    config.write_text("xwayland disable\nswaybg_command -\n")
    sway = desktop.spawn("sway", "sway", "--config", config, user=desktop.owner,
                         env={"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman"})
    find_compositor(desktop)
    return sway


def type_on_sway(desktop: Desktop) -> Daemon:
    return desktop.spawn("typist", "wtype", "-d", 100, "x" * 2000, user=desktop.owner)


def start_mutter(desktop: Desktop) -> Daemon:
    mutter = start_service(desktop, "org.gnome.Mutter.RemoteDesktop", "mutter", "--headless",
                           "--wayland", "--no-x11", "--virtual-monitor=320x240",
                           GSETTINGS_BACKEND="memory")
    find_compositor(desktop)
    return mutter


def move_mouse_on_mutter(desktop: Desktop) -> Daemon:
    return desktop.spawn("mouse", "/usr/bin/python3", "-c", MOVE_MOUSE, user=desktop.owner)


def start_gnome_session(desktop: Desktop) -> Daemon:
    """The session manager alone, with no programs."""
    config = desktop.folder / "gnome"
    (config / "gnome-session/sessions").mkdir(parents=True)
    (config / "gnome-session/sessions/bare.session").write_text("[GNOME Session]\nName=Bare\n")
    return start_service(
        desktop, "org.gnome.SessionManager", "/usr/libexec/gnome-session-binary", "--builtin",
        "--disable-acceleration-check", "--session=bare", f"--autostart={config}",
        XDG_CONFIG_DIRS=str(config), GSETTINGS_BACKEND="memory")


def start_xfce_power_manager(desktop: Desktop) -> Daemon:
    # It would activate MATE's screen saver, and then wait for that without MATE's session.
    services = desktop.home(desktop.owner) / "dbus-1/services"
    (services / "org.mate.ScreenSaver.service").write_text(
        "[D-BUS Service]\nName=org.mate.ScreenSaver\nExec=/bin/false\n")
    desktop.run("busctl", "--user", "call", "org.freedesktop.DBus", "/", "org.freedesktop.DBus",
                "ReloadConfig", user=desktop.owner)
    return start_service(desktop, "org.xfce.PowerManager", "xfce4-power-manager", "--no-daemon")


def hold_screen_on_gnome(desktop: Desktop) -> Daemon:
    return desktop.spawn("call", "gnome-session-inhibit", "--inhibit", "idle", "--inhibit-only",
                         user=desktop.owner)


def hold_screen_on_x(desktop: Desktop) -> Daemon:
    return desktop.spawn("call", "/usr/bin/python3", "-c", SUSPEND_SAVER, user=desktop.owner)


def hold_screen_on_xfce(desktop: Desktop) -> Daemon:
    return desktop.spawn("call", "/usr/bin/python3", "-c", INHIBIT_XFCE, user=desktop.owner)
