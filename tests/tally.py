"""Prints what failed, then `N passed, N failed`. A skip counts as failed.

Reads lines of `passed NAME`, `failed NAME` and `junit FILE`.
"""

import sys
from typing import Iterator
from xml.etree import ElementTree


def outcomes(line: str) -> Iterator[tuple[str, bool]]:
    kind, name = line.rstrip("\n").split(" ", 1)
    if kind != "junit":
        yield name, kind == "passed"
        return
    for case in ElementTree.parse(name).iter("testcase"):
        yield (f"{case.get('classname')} {case.get('name')}",
               not any(child.tag in ("failure", "error", "skipped") for child in case))


def main() -> int:
    results = [outcome for line in sys.stdin for outcome in outcomes(line)]
    failures = [name for name, passed in results if not passed]
    for name in failures:
        print(f"FAILED {name}")
    print(f"{len(results) - len(failures)} passed, {len(failures)} failed")
    return 1 if failures or not results else 0


if __name__ == "__main__":
    sys.exit(main())
