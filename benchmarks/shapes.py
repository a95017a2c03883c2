"""Whole reports on other sizes, tasks and file formats."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import tables
from measure import Cost, Row
from reports import uncached


def _report(table: pd.DataFrame, folder: Path, name: str = "table.csv") -> Cost:
    (table.to_excel if name.endswith("xlsx") else table.to_csv)(folder / name, index=False)
    return uncached(folder, "--data", name, "--target", "y", memory=True)


def scaling(folder: Path) -> Iterator[Row]:
    for empty in (0, 0.1):
        for rows in (1_000, 10_000):
            small, large = (
                _report(tables.classes(n, 20, empty=empty), folder) for n in (rows, 10 * rows)
            )
            time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
            yield Row(
                f"Report on {10 * rows:,} x 20, {empty:.0%} empty",
                f"{large.seconds:.1f} s, {large.megabytes:.0f} MB",
                f"{rows:,} rows: {small.seconds:.1f} s, {small.megabytes:.0f} MB",
                f"{time:.1f}x, {memory:.1f}x",
                "at most 13x, 10x",
                time <= 13 and memory <= 10,
            )


def variety(folder: Path) -> Iterator[Row]:
    cases = {
        "30,000 x 20, two classes": (tables.classes(30_000, 20), "table.csv"),
        "30,000 x 20, two classes, from XLSX": (tables.classes(30_000, 20), "table.xlsx"),
        "30,000 x 20, five classes": (tables.classes(30_000, 20, count=5), "table.csv"),
        "30,000 x 20, regression": (tables.numbers(30_000, 20), "table.csv"),
        "2,000 x 500, two classes": (tables.classes(2_000, 500), "table.csv"),
    }
    for name, (table, file) in cases.items():
        cost = _report(table, folder, file)
        yield Row(f"Report on {name}", f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB")
