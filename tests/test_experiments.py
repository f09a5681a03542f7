"""Each experiment's quick run is set beside the full run whose results are kept."""

import csv
import re
from importlib import import_module
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[1] / "experiments"
SCRIPTS = sorted(path.stem for path in FOLDER.glob("*.py") if not path.stem.startswith("common"))
EFFORT = {"tosses", "trials"}  # columns in which a quick run differs
WIDER = 2  # times a 95% interval, so that none of some hundred comparisons fails by chance


def read(path):
    header, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    assert rows and {len(row) for row in rows} == {len(header)}, path.name
    return header, rows


def intervals(header, rows):
    """(the cells that name the row, the column) → (low, high), for each figure that has an interval."""
    lows = [
        i
        for i in range(1, len(header) - 1)
        if re.fullmatch(r"(\w+_|)low \1high", " ".join(header[i : i + 2]))
    ]
    found = {}
    for row in rows:
        for low in (low for low in lows if row[low]):
            name = tuple(
                cell for column, cell in zip(header[: lows[0] - 1], row, strict=False) if column not in EFFORT
            )
            found[name, header[low]] = float(row[low]), float(row[low + 1])
    return found


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_quick_run_agrees_with_the_kept_results(name, tmp_path):
    if name.endswith("engines"):
        pytest.importorskip("pybullet")
    import_module(name).main(["--quick", "--out", str(tmp_path)])
    tables, kept = list(tmp_path.glob(f"{name}*.csv")), FOLDER / "results"
    assert tables and (tmp_path / f"{name}.png").exists() >= (kept / f"{name}.png").exists()
    for table in tables:
        header, rows = read(table)
        assert not [cell for row in rows for cell in row if re.search(r"\b(nan|inf)\b", cell)]
        quick = intervals(header, rows)
        assert all(low <= high for low, high in quick.values())
        if (kept / table.name).exists():  # others write theirs into the package
            full_header, full_rows = read(kept / table.name)
            assert header == full_header, "the kept results are not this script's: run it in full"
            full = intervals(header, full_rows)
            for key in quick.keys() & full.keys():
                (low, high), (full_low, full_high) = quick[key], full[key]
                apart = abs(low + high - full_low - full_high)
                assert apart <= WIDER * (high - low + full_high - full_low), (table.name, key)
