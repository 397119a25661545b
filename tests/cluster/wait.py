"""Waiting for a condition, and checking that one lasts."""

import inspect
import time
from typing import Callable, Optional, TypeVar

T = TypeVar("T")

TIMEOUT = 30.0


def describe(condition: Callable[[], object]) -> str:
    try:
        return " ".join(inspect.getsource(condition).split())
    except (OSError, TypeError):
        return repr(condition)


def wait_for(condition: Callable[[], Optional[T]], what: str = "", timeout: float = TIMEOUT) -> T:
    """Returns the condition's first true value."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    pause = 0.01
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what or describe(condition)}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
    return value


def stays(condition: Callable[[], object], seconds: float, what: str = "") -> None:
    """Fails if the condition is false at any look during that time."""
    __tracebackhide__ = True
    start = time.monotonic()
    while condition():
        if time.monotonic() - start >= seconds:
            return
        time.sleep(0.1)
    raise AssertionError(f"false after {time.monotonic() - start:.1f} s: "
                         f"{what or describe(condition)}")
