"""Commands and daemons, run as a chosen user in a chosen environment."""

import os
import pwd
import re
import shlex
import signal
import subprocess
from pathlib import Path
from typing import Any, Callable, Mapping, Optional, Sequence

from .wait import TIMEOUT, wait_for

SANITIZER_REPORT = re.compile(r"ERROR: \w+Sanitizer|: runtime error: ")

Environment = Mapping[str, str]
Result = subprocess.CompletedProcess[str]


def account(user: Optional[str]) -> pwd.struct_passwd:
    """None is whoever runs the cluster: root, in the tests."""
    return pwd.getpwnam(user) if user else pwd.getpwuid(os.geteuid())


def launch_options(user: Optional[str], env: Environment) -> dict[str, Any]:
    entry = account(user)
    options: dict[str, Any] = {
        "env": {"HOME": entry.pw_dir, "USER": entry.pw_name, "LOGNAME": entry.pw_name, **env},
        "start_new_session": True,
    }
    if entry.pw_uid != os.geteuid():
        options.update(user=entry.pw_uid, group=entry.pw_gid,
                       extra_groups=os.getgrouplist(entry.pw_name, entry.pw_gid))
    return options


def run(command: Sequence[object], user: Optional[str], env: Environment, cwd: Path, *,
        check: bool = True, input: str = "", timeout: float = 2 * TIMEOUT) -> Result:
    __tracebackhide__ = True
    argv = [str(word) for word in command]
    result = subprocess.run(argv, cwd=cwd, input=input, capture_output=True, timeout=timeout,
                            encoding="utf-8", errors="surrogateescape",
                            **launch_options(user, env))
    if (check and result.returncode != 0) or SANITIZER_REPORT.search(result.stderr):
        raise AssertionError(f"{shlex.join(argv)} exited with {result.returncode}:\n"
                             f"{result.stdout}{result.stderr}")
    return result


class Daemon:
    """A program in the background. Its output, over all its starts, goes to one log."""

    def __init__(self, command: Sequence[object], user: Optional[str], env: Environment,
                 log_file: Path, ready: Optional[Callable[[], object]] = None,
                 clean_exit: bool = False) -> None:
        self.command = [str(word) for word in command]
        self.user = user
        self.env = dict(env)
        self.log_file = log_file
        self.name = log_file.stem
        self.ready = ready
        self.clean_exit = clean_exit
        self.process: Optional[subprocess.Popen[bytes]] = None

    @property
    def pid(self) -> int:
        assert self.process, f"{self.name} is not started"
        return self.process.pid

    def running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def log(self) -> str:
        return self.log_file.read_text(errors="replace")

    def start(self) -> "Daemon":
        assert not self.running(), f"{self.name} is already running"
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.log_file.parent, stdin=subprocess.DEVNULL, stdout=log,
                stderr=log, **launch_options(self.user, self.env))
        if self.ready:
            wait_for(self._is_ready, f"{self.name} to start")
        return self

    def _is_ready(self) -> object:
        assert self.running(), f"{self.name} ended as it started:\n{self.log()}"
        return self.ready and self.ready()

    def signal(self, number: int) -> None:
        assert self.process, f"{self.name} is not started"
        self.process.send_signal(number)

    def hang(self) -> None:
        self.signal(signal.SIGSTOP)

    def unhang(self) -> None:
        self.signal(signal.SIGCONT)

    def wait(self) -> int:
        """Waits for the program to end, and returns its exit status."""
        assert self.process, f"{self.name} is not started"
        status = self.process.wait(2 * TIMEOUT)
        self.process = None
        return status

    def kill(self) -> None:
        self.signal(signal.SIGKILL)
        self.wait()

    def stop(self) -> None:
        """Sends SIGTERM. One of our own programs must then exit with 0."""
        # Not the other way round: SIGCONT cancels the stop that LeakSanitizer waits for at exit.
        self.unhang()
        self.signal(signal.SIGTERM)
        status = self.wait()
        assert status == 0 or not self.clean_exit, \
            f"{self.name} exited with {status}:\n{self.log()[-4000:]}"

    def restart(self) -> None:
        self.stop()
        self.start()
