"""Turns a page of docs/ into scdoc, so that the page and its manual cannot drift apart.

Usage: from-markdown.py PAGE NAME(SECTION) SUMMARY SEE_ALSO
"""

import re
import sys
from pathlib import Path


def inline(text: str) -> str:
    escaped = re.sub(r"([\\*_])", r"\\\1", " ".join(text.split()))
    return re.sub(r"`([^`]*)`", r"*\1*", escaped)


def table(block: str) -> str:
    """As a list of terms, since a terminal is too narrow for the table."""
    titles, _, *rows = (line.strip("|").split("|") for line in block.splitlines())
    entries = []
    for term, *middle, meaning in rows:
        notes = "".join(f" ({title.strip().lower()}: {inline(cell)})"
                        for title, cell in zip(titles[1:], middle))
        entries.append(f"{inline(term)}{notes}\n\t{inline(meaning)}")
    return "\n\n".join(entries)


def convert(block: str) -> str:
    if block.startswith("```"):
        return re.sub(r"^```\w+", "```", block)
    if block.startswith("|"):
        return table(block)
    if block.startswith("# "):
        return "# DESCRIPTION"
    if block.startswith("## "):
        return block[1:].upper()
    return inline(block)


def main(page: str, title: str, summary: str, see_also: str) -> None:
    blocks = re.findall(r"^```.*?^```|\S.*?(?=\n\n|\n\Z)", Path(page).read_text(), re.M | re.S)
    print(title, "# NAME", f"{title.partition('(')[0]} - {summary}", *map(convert, blocks),
          "# SEE ALSO", see_also, sep="\n\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
