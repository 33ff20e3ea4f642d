"""Summarises and ranks recorded rows:  python -m bench.report ROWS.jsonl"""

import re
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure

from .measure import show
from .records import Record, read_records

SIZED = re.compile(r"(.*), (\d+)x(\d+)$")
FAMILIES = {
    "image-more": "image",
    "crops": "image",
    "cuts": "segment",
    "package": "Python",
    "commands": "shell",
}


def leads(records: list[Record]) -> dict[str, dict[str, list[float]]]:
    """The peer's time over ours, by family and machine."""
    found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        if record.row.peer:
            found[FAMILIES.get(record.area, record.area)][record.machine].append(
                record.row.peer / record.row.ours
            )
    return found


def summary(records: list[Record], machines: list[str]) -> Iterator[str]:
    yield f"| Peer over ours: geometric mean (worst) | {' | '.join(machines)} |"
    yield "|---" * (len(machines) + 1) + "|"
    for family, by_machine in leads(records).items():
        groups = [by_machine[machine] for machine in machines]
        cells = [f"{statistics.geometric_mean(g):.1f} ({min(g):.2f})" if g else "" for g in groups]
        yield f"| {family} | {' | '.join(cells)} |"
    aimed = [
        [r.row.ours <= r.row.target for r in records if r.machine == m and r.row.target] for m in machines
    ]
    yield f"| targets met | {' | '.join(f'{sum(met)} of {len(met)}' for met in aimed)} |"


def ranking(records: list[Record]) -> Iterator[str]:
    """Each work that misses its target, with its time over the target's on each machine."""
    missed: dict[str, dict[str, float]] = defaultdict(dict)
    for record in records:
        if record.row.target and record.row.ours > record.row.target:
            missed[record.row.work][record.machine] = record.row.ours / record.row.target
    for work in sorted(missed, key=lambda work: -max(missed[work].values())):
        yield f"- {work}: " + ", ".join(f"{gap:.2f} on {machine}" for machine, gap in missed[work].items())


def growth(records: list[Record]) -> Iterator[str]:
    """Rows whose time or memory grows by half as much again as the pixels, between the two largest sizes."""
    series: dict[tuple[str, str], dict[int, Record]] = defaultdict(dict)
    for record in records:
        if sized := SIZED.match(record.row.work):
            series[record.machine, sized[1]][int(sized[2]) * int(sized[3])] = record
    for (machine, work), by_pixels in series.items():
        if len(by_pixels) < 3:
            continue
        fewer, more = sorted(by_pixels)[-2:]
        small, large = by_pixels[fewer].row, by_pixels[more].row
        floor = max(more / fewer, large.floor / small.floor if large.floor and small.floor else 0)
        if large.ours / small.ours > 1.5 * floor:
            yield f"- {work} on {machine}: {show(small.ours)} to {show(large.ours)}"
        if small.peak and large.peak and large.peak / small.peak > 1.5 * more / fewer:
            yield f"- {work} on {machine}: {small.peak / 1e6:.0f} to {large.peak / 1e6:.0f} MB"


def draw(records: list[Record], machines: list[str], path: Path) -> None:
    families, figure = leads(records), Figure((9, 6), 100, layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="the peer's time over Rensha's; a dot for each row")
    for i, machine in enumerate(machines):
        offset = 0.8 * ((i + 0.5) / len(machines) - 0.5)
        dots = [(lead, y + offset) for y, found in enumerate(families.values()) for lead in found[machine]]
        axes.scatter([x for x, _ in dots], [y for _, y in dots], 12, alpha=0.6, lw=0, label=machine)
    axes.axvline(1, color="black", lw=1)
    axes.axvline(2, color="grey", lw=1, ls=":")
    axes.set_yticks(range(len(families)), list(families))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.invert_yaxis()
    figure.legend(loc="outside upper center", ncols=4, frameon=False, markerscale=2)
    figure.savefig(path)


def report(path: Path) -> None:
    """Writes report.md and speed.png beside the rows."""
    records = read_records(path)
    machines = sorted({record.machine for record in records}, key=lambda name: (len(name), name))
    parts = {
        "Summary": summary(records, machines),
        "Time over the target's": ranking(records),
        "Faster growth than the work's": growth(records),
    }
    text = "\n".join(
        f"## {title}\n\n" + "".join(f"{line}\n" for line in lines) for title, lines in parts.items()
    )
    path.with_name("report.md").write_text(text)
    draw(records, machines, path.with_name("speed.png"))
    print(text)


if __name__ == "__main__":
    report(Path(sys.argv[1]))
