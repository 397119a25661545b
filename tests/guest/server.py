"""Runs in the guest: calls what the host sends, and sends back the value or the exception.

It says that it is ready at its start and on SIGUSR1.
"""

import base64
import io
import os
import pickle
import signal
import termios
import tty
from typing import Any, Iterable, Iterator

PORT = "/dev/ttyS1"


class Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        """Python 3.13 alone keeps Path in pathlib._local, and the other side may be another."""
        return super().find_class(module.removesuffix("._local"), name)


def encode(message: object) -> bytes:
    """The first newline ends whatever a reboot cut short."""
    return b"\n" + base64.b64encode(pickle.dumps(message)) + b"\n"


def decode(lines: Iterable[bytes]) -> Iterator[Any]:
    """Skips the lines that hold no whole message."""
    for line in lines:
        try:
            yield Unpickler(io.BytesIO(base64.b64decode(line))).load()
        except (ValueError, EOFError, pickle.UnpicklingError):
            continue


def main() -> None:
    port = os.open(PORT, os.O_RDWR | os.O_NOCTTY)
    tty.setraw(port, termios.TCSAFLUSH)
    with open(port, "rb") as calls, open(port, "wb", closefd=False) as answers:
        def answer(serial: int, value: object, error: object) -> None:
            answers.write(encode((serial, value, error)))
            answers.flush()

        signal.signal(signal.SIGUSR1, lambda *_: answer(0, None, None))
        signal.raise_signal(signal.SIGUSR1)
        for serial, function in decode(calls):
            try:
                answer(serial, function(), None)
            except Exception as error:
                answer(serial, None, error)


if __name__ == "__main__":
    main()
