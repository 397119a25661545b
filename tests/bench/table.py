"""The one table: each measure beside its peer or floor, and its target."""

import math
import statistics
from typing import Callable, Iterator, NamedTuple, Sequence

from .usage import Samples

Reduce = Callable[[Sequence[float]], float]
median: Reduce = statistics.median


def p99(values: Sequence[float]) -> float:
    return sorted(values)[math.ceil(0.99 * len(values)) - 1]


class Row(NamedTuple):
    """`limit` takes the peer's figure, and gives the most that ours may be."""

    title: str
    ours: str
    unit: str
    target: str = ""
    limit: Callable[[float], float] = lambda _: math.inf
    peer: str = ""
    reduce: Reduce = median


PEERS = {"floor": "floor", "suspend": "`scontrol suspend`", "srun": "`scontrol suspend` of srun",
         "manager": "BOINC Manager", "boinc": "BOINC"}


def at_most(title: str, ours: str, limit: float, unit: str, peer: str = "",
            reduce: Reduce = median) -> Row:
    return Row(title, ours, unit, f"{limit:g} {unit}".strip(), lambda _: limit, peer, reduce)


def in_a_frame(title: str, ours: str, peer: str = "floor") -> Row:
    return at_most(title, ours, 16, "ms", peer, p99)


ROWS = [
    Row("Key to jobs stopped, median", "yield", "ms", "1/500 of it", lambda peer: peer / 500,
        "boinc"),
    Row("The same", "yield", "ms", "1.5 times it, or 0.3 ms more",
        lambda floor: max(1.5 * floor, floor + 0.3), "floor"),
    Row("Key to the freeze, median", "yield freeze", "ms", peer="floor freeze"),
    Row("Key to the last instruction, median", "yield last", "ms", peer="floor last"),
    in_a_frame("Key to jobs stopped, p99", "yield", "boinc"),
    in_a_frame("The same", "yield"),
    in_a_frame("... with 256 jobs", "many"),
    in_a_frame("... with our programs paged out", "paged"),
    in_a_frame("... with the controller hung", "hung"),
    in_a_frame("... with the bus flooded", "flood"),
    in_a_frame("... through Wayland (mutter)", "wayland"),
    in_a_frame("... with `proctrack/linuxproc`", "linuxproc"),
    at_most("`syield pause` to jobs stopped, median", "pause", 10, "ms", "suspend"),
    at_most("Tray click to jobs stopped, median", "click", 10, "ms", "srun"),
    Row("Owner's load to jobs stopped, median", "load", "s", "half of it", lambda peer: peer / 2,
        "boinc load"),
    Row("Agent, child and reporter, lending: PSS", "ours pss", "MiB", "half of it",
        lambda peer: peer / 2, "boinc pss"),
    Row("... of which their own data", "ours anonymous", "MiB", peer="boinc anonymous"),
    at_most("... wake-ups a minute", "ours wake-ups", 30, "", "boinc wake-ups"),
    at_most("... CPU a minute", "ours cpu", 5, "ms", "boinc cpu"),
    at_most("... wake-ups a minute of typing", "ours typing wake-ups", 30, "",
            "boinc typing wake-ups"),
    # The heap swings by this much. The least leak, 32 bytes a pause, would be ten times as much.
    Row("Agent's growth over that many pauses", "growth", "KiB", "none beyond 32 KiB of noise",
        lambda _: 32),
    Row("Tray at rest: PSS", "tray pss", "MiB", "a fifth of it", lambda peer: peer / 5,
        "manager pss"),
    at_most("... wake-ups a minute", "tray wake-ups", 0, "", "manager wake-ups"),
    at_most("`syield status`, median", "status", 10, "ms"),
    at_most("Tray's window, 256 jobs, median", "window", 300, "ms"),
    at_most("... its page for a year of history", "chart", 300, "ms"),
]


def figure(value: float, unit: str) -> str:
    return f"{value:.{0 if abs(value) >= 100 or value % 1 == 0 else 2}f} {unit}".strip()


def cells(row: Row, samples: Samples) -> list[str]:
    ours = row.reduce(samples[row.ours]) if row.ours in samples else math.nan
    peer = row.reduce(samples[row.peer]) if row.peer in samples else math.nan
    trials, = samples.get(f"{row.ours} trials", [len(samples.get(row.ours) or samples[row.peer])])
    limit = row.limit(peer)
    judged = row.target and not math.isnan(ours) and not math.isnan(limit)
    return [
        row.title,
        figure(ours, row.unit) if row.ours in samples else "",
        f"{trials:.0f}",
        f"{PEERS[row.peer.split()[0]]} {figure(peer, row.unit)}" if row.peer in samples else "",
        row.target,
        ("yes" if ours <= limit else "NO") if judged else "",
    ]


def render(samples: Samples) -> Iterator[str]:
    """Markdown. Rows that were not measured are left out."""
    lines = [["Measure", "slurm-yield", "Trials", "Peer or floor", "Target: at most", "Met"]]
    lines += [cells(row, samples) for row in ROWS if row.ours in samples
              or (row.peer in samples and row.reduce is median)]
    widths = [max(map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        yield f"| {' | '.join(map(str.ljust, line, widths))} |"
