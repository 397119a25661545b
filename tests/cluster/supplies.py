"""Runs the real UPower on made-up hardware: umockdev-wrapper supplies.py laptop|desktop

Both have a wireless mouse, and the desktop has a UPS that discharges. SIGUSR1 pulls the laptop's
plug, and SIGUSR2 puts it back.
"""

import os
import signal
import subprocess
import sys
from typing import Any

import gi

gi.require_version("UMockdev", "1.0")
from gi.repository import UMockdev  # noqa: E402


def add_battery(bed: Any, name: str, scope: str) -> None:
    bed.add_device("power_supply", name, None, [
        "type", "Battery", "scope", scope, "present", "1", "status", "Discharging",
        "capacity", "80", "energy_full", "50000000", "energy_now", "40000000"], [])


def main() -> None:
    signals = {signal.SIGUSR1, signal.SIGUSR2}
    signal.pthread_sigmask(signal.SIG_BLOCK, signals)
    bed = UMockdev.Testbed.new()
    add_battery(bed, "hidpp_battery_0", "Device")
    if sys.argv[1] == "laptop":
        add_battery(bed, "BAT0", "System")
        mains = bed.add_device("power_supply", "AC", None, ["type", "Mains", "online", "1"], [])
    else:
        bed.add_device("usbmisc", "hiddev0", None, [], [
            "DEVNAME", "null", "UPOWER_BATTERY_TYPE", "ups", "UPOWER_FAKE_DEVICE", "1",
            "UPOWER_FAKE_HID_CHARGING", "0", "UPOWER_FAKE_HID_PERCENTAGE", "80"])
    subprocess.Popen(["/usr/libexec/upowerd"], env={
        **os.environ, "UMOCKDEV_DIR": bed.get_root_dir(), "UPOWER_HISTORY_DIR": bed.get_root_dir()})
    while True:
        plugged = signal.sigwait(signals) == signal.SIGUSR2
        bed.set_attribute(mains, "online", str(int(plugged)))
        bed.uevent(mains, "change")


main()
