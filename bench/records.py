"""Rows as they are kept between runs."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from .measure import Row


@dataclass(frozen=True)
class Record:
    machine: str
    area: str
    row: Row


def append_record(path: Path, machine: str, area: str, row: Row) -> None:
    with path.open("a") as file:
        print(json.dumps(asdict(Record(machine, area, row))), file=file)


def read_records(path: Path) -> list[Record]:
    """A later measurement of a row replaces an earlier one."""
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    records = [Record(line["machine"], line["area"], Row(**line["row"])) for line in lines]
    return list({(record.machine, record.row.work): record for record in records}.values())
