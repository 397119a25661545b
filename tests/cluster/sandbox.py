"""Runs a command so that nothing it starts outlives it: sandbox.py [--shared] COMMAND...

Without --shared it needs root, and the command also gets its own processes, loopback, host name,
users, /run, terminals and cgroup tree, and sees no input device or battery of the machine.
"""

import contextlib
import ctypes
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Iterator, NoReturn

ROOT = Path("/run/sandbox")
HOST = "testhost"
USERS = {"owner": 61001, "submitter": 61002, "stranger": 61003}
CGROUPS = Path("/sys/fs/cgroup")
REAPER = "SLURM_YIELD_REAPER"
# The trees that these variables name may lie in a home folder that the users above cannot enter.
TREES = {"SLURM_YIELD_PREFIX": "product", "SLURM_YIELD_SLURM": "slurm",
         "SLURM_YIELD_MUNGE": "munge"}

CLONE_NEWPID = 0x20000000
CLONE_NEW_MOUNT_CGROUP_UTS_IPC_NET = 0x20000 | 0x2000000 | 0x4000000 | 0x8000000 | 0x40000000
PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36


def isolated() -> bool:
    return os.environ.get(REAPER) == "1"


def libc(function: str, *arguments: int) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments) < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")


def mount(*arguments: object) -> None:
    subprocess.run(["mount", "--no-mtab", *map(str, arguments)], check=True)


def cgroup_v2() -> bool:
    return (CGROUPS / "cgroup.controllers").exists()


def hierarchy() -> Path:
    """The cgroup tree in which jobs are frozen."""
    return CGROUPS if cgroup_v2() else CGROUPS / "freezer"


def thaw(tree: Path) -> None:
    """On cgroup v1 not even SIGKILL reaches a frozen process."""
    for folder, _, files in os.walk(tree):
        if "freezer.state" in files:
            with contextlib.suppress(OSError):
                Path(folder, "freezer.state").write_text("THAWED")


def remove_cgroups(tree: Path) -> None:
    """A cgroup stays busy for a moment after its last process was killed."""
    for _ in range(500):
        for folder, _, _ in os.walk(tree, topdown=False):
            with contextlib.suppress(OSError):
                os.rmdir(folder)
        if not tree.exists():
            return
        time.sleep(0.02)
    raise OSError(f"{tree} is still in use")


def stat_fields(pid: int) -> list[bytes]:
    """The fields of /proc/PID/stat from the state on; none if the process is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return []


def descendants(ancestor: int) -> set[int]:
    children: dict[int, list[int]] = {}
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        fields = stat_fields(pid)
        if fields and fields[0] != b"Z":
            children.setdefault(int(fields[1]), []).append(pid)
    found = list(children.get(ancestor, []))
    for pid in found:
        found += children.get(pid, [])
    return set(found)


def kill_descendants(ancestor: int, spared: set[int]) -> None:
    while left := descendants(ancestor) - spared:
        for pid in left:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        if isolated():
            thaw(hierarchy())
        time.sleep(0.01)


def wait_and_reap(child: int) -> int:
    # The terminal sends Ctrl-C to the command itself.
    signal.signal(signal.SIGINT, lambda *_: None)
    for number in signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, lambda received, _: os.kill(child, received))
    while True:
        pid, status = os.wait()
        if pid == child:
            code = os.waitstatus_to_exitcode(status)
            return code if code >= 0 else 128 - code


def supervise(command: list[str]) -> int:
    libc("prctl", PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    os.environ[REAPER] = str(os.getpid())
    code = wait_and_reap(os.spawnvp(os.P_NOWAIT, command[0], command))
    kill_descendants(os.getpid(), set())
    return code


@contextlib.contextmanager
def kept(folder: Path) -> Iterator[str]:
    """A path to the folder that still leads there once its own is covered by a mount."""
    descriptor = os.open(folder, os.O_PATH)
    yield f"/proc/{os.getpid()}/fd/{descriptor}"
    os.close(descriptor)


def replace_file(path: str, text: str) -> None:
    copy = ROOT / Path(path).name
    copy.write_text(text)
    mount("--bind", copy, path)


def hide_machine() -> None:
    mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", "/run")
    ROOT.mkdir()
    with contextlib.suppress(FileExistsError):
        os.mkdir("/tmp/.X11-unix")
        os.chmod("/tmp/.X11-unix", 0o1777)
    # X servers with the same display number would share a compiled keymap in /var/lib/xkb.
    for folder in "/tmp/.X11-unix", "/var/lib/xkb", "/dev/input", "/sys/class/power_supply":
        if os.path.isdir(folder):
            mount("-t", "tmpfs", "tmpfs", folder)
    mount("-t", "devpts", "-o", "newinstance,ptmxmode=666,gid=5,mode=620", "devpts", "/dev/pts")
    for variable, name in TREES.items():
        if os.path.isdir(os.environ.get(variable, "")):
            (ROOT / name).mkdir()
            mount("--bind", os.environ[variable], ROOT / name)
            os.environ[variable] = str(ROOT / name)


def add_users() -> None:
    passwd, group = (
        [line for line in Path(file).read_text().splitlines() if line.split(":")[0] not in USERS]
        for file in ("/etc/passwd", "/etc/group"))
    for name, uid in USERS.items():
        home = ROOT / "home" / name
        home.mkdir(parents=True)
        os.chown(home, uid, uid)
        passwd.append(f"{name}:x:{uid}:{uid}::{home}:/bin/sh")
        group.append(f"{name}:x:{uid}:")
    replace_file("/etc/passwd", "\n".join(passwd) + "\n")
    replace_file("/etc/group", "\n".join(group) + "\n")


def start_network() -> None:
    socket.sethostname(HOST)
    replace_file("/etc/hosts", f"127.0.0.1 localhost {HOST}\n")
    ip = shutil.which("ip", path="/usr/sbin:/sbin:/usr/bin:/bin") or "ip"
    subprocess.run([ip, "link", "set", "lo", "up"], check=True)
    # Slurm resolves no name on a host whose only address is 127.0.0.1.
    subprocess.run([ip, "address", "add", "127.0.0.2/8", "dev", "lo"], check=True)


def enter(cgroup: Path) -> None:
    """Makes this process, the first of a pid namespace, the whole machine."""
    os.umask(0o022)
    (cgroup / "cgroup.procs").write_text("0")
    libc("unshare", CLONE_NEW_MOUNT_CGROUP_UTS_IPC_NET)
    mount("--make-rprivate", "/")
    mount("-t", "proc", "proc", "/proc")
    place = hierarchy()
    with kept(cgroup) as source:
        mount("-t", "tmpfs", "tmpfs", CGROUPS)
        place.mkdir(exist_ok=True)
        mount("--no-canonicalize", "--bind", source, place)
    if cgroup_v2():
        # Slurm hands controllers down from the root, which must then hold no process.
        (place / "init.scope").mkdir()
        (place / "init.scope/cgroup.procs").write_text("0")
        (place / "system.slice").mkdir()
    hide_machine()
    add_users()
    start_network()


def first_process(cgroup: Path, command: list[str]) -> NoReturn:
    code = 1
    try:
        libc("prctl", PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        enter(cgroup)
        code = supervise(command)
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"cannot set up the sandbox: {error}", file=sys.stderr, flush=True)
    finally:
        os._exit(code)


def isolate(command: list[str]) -> int:
    if os.geteuid() != 0:
        sys.exit("the sandbox needs root: use scripts/test or scripts/bench")
    cgroup = Path(tempfile.mkdtemp(prefix="sandbox-", dir=hierarchy()))
    try:
        cgroup.chmod(0o755)
        libc("unshare", CLONE_NEWPID)
        child = os.fork()
        if child == 0:
            first_process(cgroup, command)
        return wait_and_reap(child)
    finally:
        thaw(cgroup)
        remove_cgroups(cgroup)


if __name__ == "__main__":
    sys.exit(supervise(sys.argv[2:]) if sys.argv[1] == "--shared" else isolate(sys.argv[1:]))
