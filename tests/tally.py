"""Prints what failed in the JUnit files, then `N passed, N failed`. A skip counts as failed.

tally.py PASSED FAILED FILE...: the first two are counts to add.
"""

import sys
from xml.etree import ElementTree


def main() -> int:
    passed, failed = int(sys.argv[1]), int(sys.argv[2])
    for file in sys.argv[3:]:
        for case in ElementTree.parse(file).iter("testcase"):
            if any(child.tag in ("failure", "error", "skipped") for child in case):
                print(f"FAILED {case.get('classname')} {case.get('name')}")
                failed += 1
            else:
                passed += 1
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
