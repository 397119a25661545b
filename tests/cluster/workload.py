"""A job whose progress can be watched and whose result can be checked.

Each worker extends a chain of hashes, and counts its links in FOLDER/JOB.NODE.PID. Once
FOLDER/JOB.finish exists, or after --steps links, it prints the count and the last hash.
"""

import argparse
import hashlib
import os
import signal
import sys
import time


def extend(digest: bytes) -> bytes:
    return hashlib.sha256(digest).digest()


def work(options: argparse.Namespace) -> None:
    job = os.path.join(options.folder, os.environ["SLURM_JOB_ID"])
    node = os.environ["SLURMD_NODENAME"]
    counter = os.open(f"{job}.{node}.{os.getpid()}", os.O_WRONLY | os.O_CREAT, 0o644)
    digest = b""
    steps = 0
    while steps != options.steps and not os.path.exists(f"{job}.finish"):
        digest = extend(digest)
        steps += 1
        os.pwrite(counter, b"%12d" % steps, 0)
        if not options.burn:
            time.sleep(0.02)
    os.write(sys.stdout.fileno(), f"result {steps} {digest.hex()}\n".encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--steps", type=int, help="end after so many, at 50 a second")
    parser.add_argument("--burn", action="store_true", help="never sleep")
    parser.add_argument("--ignore-tstp", action="store_true")
    parser.add_argument("--forks", type=int, default=0, help="further workers")
    options = parser.parse_args()
    if options.ignore_tstp:
        signal.signal(signal.SIGTSTP, signal.SIG_IGN)
    for _ in range(options.forks):
        if os.fork() == 0:
            os.setsid()
            work(options)
            return
    work(options)
    for _ in range(options.forks):
        os.wait()


if __name__ == "__main__":
    main()
