"""A command's output as a person at a terminal gets it."""

import fcntl
import os
import pty
import subprocess
import termios
from typing import Optional

from . import process
from .desktop import Desktop
from .wait import TIMEOUT


def on_terminal(desktop: Desktop, *command: str, columns: int = 80, typed: str = "",
                env: Optional[process.Environment] = None, user: Optional[str] = None,
                until: Optional[str] = None) -> str:
    """Returns all that the terminal was sent. The command is ended once it has shown `until`."""
    user = user or desktop.owner
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    environment = {**desktop.cluster.env, **desktop.environment(user), "TERM": "xterm",
                   **(env or {})}
    shown = b""
    with open(ours, "r+b", buffering=0) as terminal, subprocess.Popen(
            command, cwd=desktop.cluster.work, stdin=theirs, stdout=theirs, stderr=theirs,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            **process.launch_options(user, environment)) as child:
        os.close(theirs)
        terminal.write(typed.encode())
        try:
            while chunk := terminal.read(4096):
                shown += chunk
                if until and until.encode() in shown:
                    child.terminate()
        except OSError:  # How a terminal tells that its other end is closed.
            child.wait(TIMEOUT)
    text = shown.decode().replace("\r\n", "\n")
    assert not process.SANITIZER_REPORT.search(text), text
    return text
