"""hog.py FILE MEBIBYTES [PAUSE]: fills so much memory, pausing so many seconds after each MiB.

Then it writes its pid to FILE. Once that is removed it checks the memory, and exits with 0 if all
of it is as it was. It ignores SIGTERM.
"""

import os
import signal
import sys
import time


def block(number: int) -> bytes:
    return number.to_bytes(8, "big") * (1 << 17)


def main(file: str, mebibytes: str, pause: str = "0") -> bool:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    blocks = []
    for number in range(1, int(mebibytes) + 1):
        blocks.append(block(number))
        time.sleep(float(pause))
    with open(file, "w") as out:
        out.write(str(os.getpid()))
    while os.path.exists(file):
        time.sleep(0.3)
    return all(held == block(number) for number, held in enumerate(blocks, 1))


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
