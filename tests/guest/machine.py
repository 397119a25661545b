"""The qemu process, and calls into it."""

import functools
import json
import socket
import subprocess
import tarfile
import threading
from pathlib import Path
from typing import Any, Callable, TypeVar

from cluster import wait_for

from . import server

T = TypeVar("T")

TESTS = Path(__file__).parent.parent
TIMEOUT = 480
KERNEL_OPTIONS = ("root=/dev/vda rw init=/guest-init console=ttyS0 quiet mitigations=off "
                  "fsck.mode=skip cryptomgr.notests no_timer_check panic=-1")


def pack(file: Path, packages: Path) -> None:
    def as_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid = member.gid = 0
        member.uname = member.gname = "root"
        member.mode = 0o755 if member.mode & 0o100 else 0o644
        return member

    with tarfile.open(file, "w") as tar:
        for source, target in ((packages, "opt/packages"), (TESTS / "guest/root", "."),
                               (TESTS / "cluster", "opt/tests/cluster"),
                               (TESTS / "guest", "opt/tests/guest")):
            tar.add(source, target, filter=as_root)


class Machine:
    """What the guest writes to its disk outlasts a reboot, but not this object."""

    def __init__(self, image: Path, packages: Path, folder: Path,
                 kernel_options: str = "") -> None:
        pack(folder / "files.tar", packages)
        self.console = folder / "console.log"
        self._serial = 0
        self._monitor_lock = threading.Lock()
        (port, their_port), (monitor, their_monitor) = socket.socketpair(), socket.socketpair()
        with their_port, their_monitor:
            self._qemu = subprocess.Popen([
                "qemu-system-x86_64", "-accel", "tcg,thread=multi", "-smp", "2", "-m", "1024",
                # Debian 13's kernel crashes as it wakes from sleep on qemu's own model, and now
                # and then on this one, where qemu 7.2 garbles the flags around a cmpxchg16b.
                "-cpu", "Nehalem,-cx16",
                "-nic", "none", "-display", "none", "-no-shutdown",
                "-kernel", image / "kernel", "-initrd", image / "initrd",
                "-append", f"{KERNEL_OPTIONS} {kernel_options}",
                "-drive", f"file={image}/disk,format=raw,if=virtio,snapshot=on",
                "-drive", f"file={folder}/files.tar,format=raw,if=virtio,readonly=on",
                "-chardev", f"socket,id=port,fd={their_port.fileno()}",
                "-chardev", f"socket,id=monitor,fd={their_monitor.fileno()}",
                "-serial", f"file:{self.console}", "-serial", "chardev:port",
                "-mon", "monitor,mode=control", "-device", "qemu-xhci",
            ], pass_fds=[their_port.fileno(), their_monitor.fileno()], stdin=subprocess.DEVNULL)
        for channel in port, monitor:
            channel.settimeout(TIMEOUT)
        self._port, self._monitor = port.makefile("rwb"), monitor.makefile("rwb")
        self.monitor("qmp_capabilities")

    def close(self) -> None:
        self._qemu.kill()
        self._qemu.wait()

    def monitor(self, command: str, **arguments: object) -> Any:
        """One QMP command, such as monitor("device_add", driver="usb-kbd")."""
        with self._monitor_lock:
            self._monitor.write(json.dumps({"execute": command, "arguments": arguments}).encode())
            self._monitor.flush()
            for reply in map(json.loads, self._monitor):
                assert "error" not in reply, reply["error"]
                if "return" in reply:
                    return reply["return"]
        raise EOFError("qemu has ended")

    def power(self) -> str:
        """running, suspended or shutdown."""
        return str(self.monitor("query-status")["status"])

    def wait_power(self, state: str) -> None:
        wait_for(lambda: self.power() == state, f"the guest to be {state}", TIMEOUT)

    def _answer(self, awaited: int) -> Any:
        __tracebackhide__ = True
        for serial, value, error in server.decode(self._port):
            if serial == awaited:
                if error:
                    raise error
                return value
        raise EOFError("qemu has ended")

    def wait_ready(self) -> None:
        """After a boot or a sleep. Until then the serial port drops what it is sent."""
        self._answer(0)

    def call(self, function: Callable[..., T], *arguments: object, **options: object) -> T:
        """Calls, in the guest and as root, anything that pickle can name there."""
        __tracebackhide__ = True
        self._serial += 1
        self._port.write(server.encode(
            (self._serial, functools.partial(function, *arguments, **options))))
        self._port.flush()
        value: T = self._answer(self._serial)
        return value
