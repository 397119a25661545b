"""Stands in for systemd, which cannot run here, as far as logind needs it. It starts nothing.

It prints the name of each unit that it is asked to start. A machine that was sent to sleep wakes on
SIGUSR1.
"""

import itertools
import signal
from typing import Any

from gi.repository import Gio, GLib

NAME = "org.freedesktop.systemd1"
PATH = "/org/freedesktop/systemd1"

bus = Gio.bus_get_sync(Gio.BusType.SYSTEM)
numbers = itertools.count(1)
sleeps: list[tuple[int, str]] = []


def finish_job(number: int, unit: str) -> None:
    bus.emit_signal(None, PATH, f"{NAME}.Manager", "JobRemoved",
                    GLib.Variant("(uoss)", (number, f"{PATH}/job/{number}", unit, "done")))


def answer(call: Any) -> None:
    reply = Gio.DBusMessage.new_method_reply(call)
    member = call.get_member()
    if member in ("StartUnit", "StartTransientUnit", "StopUnit"):
        number, unit = next(numbers), call.get_body()[0]
        reply.set_body(GLib.Variant("(o)", (f"{PATH}/job/{number}",)))
        print(member, unit, flush=True)
        if unit == "suspend.target":
            sleeps.append((number, unit))
        elif unit != "poweroff.target":
            GLib.idle_add(finish_job, number, unit)
    elif member == "Get":
        state = "loaded" if call.get_body()[1] == "LoadState" else "inactive"
        reply.set_body(GLib.Variant("(v)", (GLib.Variant("s", state),)))
    if not call.get_flags() & Gio.DBusMessageFlags.NO_REPLY_EXPECTED:
        bus.send_message(reply, Gio.DBusSendMessageFlags.NONE)


def intercept(_: Any, message: Any, incoming: bool) -> Any:
    if not incoming or message.get_message_type() != Gio.DBusMessageType.METHOD_CALL:
        return message
    GLib.idle_add(answer, message.copy())
    return None


def wake() -> bool:
    finish_job(*sleeps.pop())
    return True


bus.add_filter(intercept)
GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, signal.SIGUSR1, wake)
Gio.bus_own_name_on_connection(bus, NAME, Gio.BusNameOwnerFlags.NONE)
GLib.MainLoop().run()
