"""Is a table one of faces with their counts, or of numbered rolls? Both have rows such as `3,12`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from fairdice.errors import InputError
from fairdice.readers.logs.columns import (
    COUNT_NAMES,
    FACE_NAMES,
    Column,
    is_named,
    whole,
    without_prefix,
    without_totals,
)
from fairdice.readers.logs.labels import canonical
from fairdice.readers.tabular.cells import column_name, number

USUAL_SIZES = (2, 3, 4, 6, 8, 10, 12, 20, 30, 100)

_MAX_FACES_UNNAMED = 120  # more numbered rows than this are rolls, unless the header says otherwise
_FEW_ROWS = 8  # nobody audits so few rolls of a die that has more faces
_MAX_TOTALS = 21  # of 4d6; a longer run that starts above 1 may be a slice of numbered rolls
# Log-likelihood ratios. One reading is taken only if it is some 50 or 400 times as likely as the other.
_SURELY_COUNTS, _SURELY_ROLLS = 4.0, -6.0
# Counts scatter as a negative binomial: its shape, and the log-likelihood that it costs to assume that bias.
_SCATTERS = ((1e6, 2.5), (10, 4.0), (2, 6.5))
_ODD_SIZE_COST = 3.0  # for a number of faces that few dice have
_ROUNDING = 0.51
_SURE_FACES = ("face", "side", "result", "outcome", "value", "pips", "label")
_SHARES = ("percent", "percentage", "pct", "share", "proportion", "probability", "expected")


@dataclass(frozen=True)
class Known:
    """What the user said of the die."""

    faces: int | None = None
    top: int | None = None  # its highest number


def find_counts(
    columns: Sequence[Column], known: Known, die: Column | None = None
) -> tuple[Column, list[Column]] | None:
    """The column of faces and those of counts; None if the rows are rolls. `die` names each row's die."""
    others = [column for column in columns if column is not die]
    groups = _rows_by_die(die, len(columns[0].cells))
    keys = [column for column in others if _may_list_faces(column, groups)]
    for key in sorted(keys, key=lambda key: _rank(key, groups)):
        counts = _count_columns(key, [column for column in others if column is not key])
        if counts:
            has_shares = any(_are_shares_of(other, counts[0]) for other in others if other is not key)
            return (key, counts) if has_shares or _are_counts(key, counts, groups, known) else None
    return None


def may_be_either(key: Column, values: Column, known: Known) -> bool:
    """Whether neither the header nor the numbers rule out counts of faces, or numbered rolls."""
    rows = len(key.cells)
    is_numbered = key.values in (list(range(rows)), list(range(1, rows + 1)))
    if not is_numbered or not values.is_whole or not 2 <= rows <= (known.faces or _MAX_FACES_UNNAMED):
        return False
    if is_named(values.name, (*COUNT_NAMES, *FACE_NAMES)) or _by_names(key, [values], key.values) is not None:
        return False
    least = _SURELY_ROLLS if rows > _FEW_ROWS else -math.inf  # a few counts of a loaded die may be anything
    return min(values.values) >= 0 and least < _evidence(values.values, known) < _SURELY_COUNTS


def _rows_by_die(die: Column | None, rows: int) -> list[list[int]]:
    groups: dict[str, list[int]] = {}
    name = ""
    for row in range(rows):
        name = (die.cells[row].casefold() if die else "") or name
        groups.setdefault(name, []).append(row)
    return list(groups.values())


def _faces(key: Column, rows: Sequence[int]) -> list[int]:
    return [face for row in rows if (face := whole(without_prefix(key.cells[row]))) is not None]


def _may_list_faces(key: Column, groups: Sequence[Sequence[int]]) -> bool:
    if key.is_moment or not (key.is_whole or key.is_text) or is_named(key.name, COUNT_NAMES):
        return False
    return all(len({canonical(key.cells[row]) for row in rows}) == len(rows) for rows in groups)


def _rank(key: Column, groups: Sequence[Sequence[int]]) -> tuple[bool, bool, bool]:
    faces = _faces(key, groups[0])
    is_run = bool(faces) and min(faces) <= 2 and max(faces) - min(faces) < len(faces)
    return not is_named(key.name, _SURE_FACES), not is_run, not key.is_text


def _count_columns(key: Column, others: Sequence[Column]) -> list[Column]:
    """Those that may hold counts, less any that were worked out from another."""
    named = [c for c in others if is_named(c.name, COUNT_NAMES) and not c.is_text]
    if len(named) == 1:
        return named
    kept: list[Column] = []
    worked_out: dict[Column, list[Sequence[float]]] = {}
    for column in others:
        is_share = "%" in column.name or is_named(column.name, _SHARES)
        may_count = column.is_whole and min(column.values) >= 0 and not is_share
        if may_count and _lists_faces_too(column, key):
            continue
        if may_count and not any(_follows_from(column, earlier, worked_out[earlier]) for earlier in kept):
            own = worked_out[column] = _worked_out(column, key)
            kept = [earlier for earlier in kept if not _follows_from(earlier, column, own)] + [column]
    return without_totals(kept)


def _lists_faces_too(column: Column, key: Column) -> bool:
    """Whether a second table stands beside the first. It must be of the same faces."""
    faces = key.values
    if len(faces) < 3 or faces != list(range(1, len(faces) + 1)):
        return False
    if column.at > key.at + 1 and column.values == [face + len(faces) for face in faces]:
        raise InputError(f"the table seems to go on in {column.title}. Put its parts one below the other.")
    return column.values == faces and column.at > key.at + 1


def _worked_out(counts: Column, key: Column) -> list[Sequence[float]]:
    """The expected count, and the other columns that a statistics class works out from `counts`."""
    theirs, total = counts.values, sum(counts.values)
    if not total:
        return []
    shares = ([scale * count / total for count in theirs] for scale in (100, 100_000))  # 16.667 is no 16,667
    products = [face * count for face, count in zip(key.values, theirs, strict=False)]
    expected = total / len(theirs)
    gaps = (
        [abs(n - mean) ** power for n in theirs] for mean in (expected, round(expected)) for power in (1, 2)
    )
    columns: list[Sequence[float]] = [list(accumulate(theirs)), products, *shares, *gaps]
    columns.append([expected] * len(theirs))
    return [column for column in columns if len(column) == len(theirs)]


def _follows_from(column: Column, counts: Column, worked_out: Sequence[Sequence[float]]) -> bool:
    mine, theirs = column.values, counts.values
    if len(mine) != len(theirs) or (mine == theirs and sum(theirs) != 100):
        return False
    # A block of rolls has thousands of pairs of columns, and the first row settles nearly all.
    near = [derived for derived in worked_out if abs(mine[0] - derived[0]) <= _ROUNDING]
    return any(all(abs(a - b) <= _ROUNDING for a, b in zip(mine, each, strict=True)) for each in near)


def _are_shares_of(column: Column, counts: Column) -> bool:
    """Nobody works out what part of their sum each roll is."""
    shares, total = [number(cell.rstrip("% ")) for cell in column.cells], sum(counts.values)
    if column is counts or None in shares or len(shares) != len(counts.values) or len(set(counts.values)) < 3:
        return False
    pairs = [(float(share or 0), count / total) for share, count in zip(shares, counts.values, strict=True)]
    return any(all(abs(a / scale - b) <= 0.0051 for a, b in pairs) for scale in (1, 100))


def _are_counts(key: Column, counts: Sequence[Column], groups: Sequence[Sequence[int]], known: Known) -> bool:
    rows = max(groups, key=len)
    faces, values = _faces(key, rows), [value for column in counts for value in column.values]
    if any(is_named(column.name, COUNT_NAMES) for column in counts):
        return True
    if not any(values) or not 2 <= len(rows) <= (known.faces or _MAX_FACES_UNNAMED):
        return False
    for judged in (_by_names(key, counts, faces), _by_faces(key, counts, faces, len(rows), known)):
        if judged is not None:
            return judged
    top, is_usual = max(values), len(rows) in USUAL_SIZES and len(rows) == (known.faces or len(rows))
    if known.top is not None and (top > known.top or (min(values) == 0 and known.top not in (1, 10, 100))):
        return True
    if top <= 20 and all(column_name(column.name) == "roll" for column in counts):
        return False
    by_column = [
        sum(
            _evidence([v for row in group if (v := whole(c.cells[row])) is not None], known)
            for group in groups
        )
        for c in counts
    ]
    # Beside rolls, a column of timings would pass for counts.
    is_mixed = len(rows) > _FEW_ROWS and min(by_column) <= _SURELY_ROLLS
    evidence = min(by_column) if is_mixed else sum(by_column)
    is_few = len(rows) <= _FEW_ROWS and top > max(len(rows), known.top or 6)
    # Scattered small numbers may as well be a few rolls of a d20 as the counts of a loaded die.
    least = _SURELY_ROLLS if sum(values) % 10 == 0 else -_ODD_SIZE_COST  # people stop at a round number
    is_likely = (is_usual and min(values) == 0) or top > 20 or evidence > least
    if is_few and (len(counts) == 1 or evidence > 0) and is_likely:
        return True
    # Many rows of middling numbers may also be sums of dice.
    if evidence >= _SURELY_COUNTS and (len(rows) <= 30 or top > 20 or min(values) == 0):
        return True
    is_long = len(rows) > 30 and not is_usual and top <= len(rows)
    is_open = is_few and len(counts) == 1 and len(rows) > 3
    if is_long or (evidence <= (_SURELY_ROLLS if is_usual else 0) and not is_open):
        return False
    if len(counts) == 1 and is_named(counts[0].name, FACE_NAMES) and not is_named(key.name, FACE_NAMES):
        return False
    if is_named(counts[0].name, ("times",)) or (
        is_named(key.name, FACE_NAMES) and column_name(counts[0].name) in ("n", "total", "rolls")
    ):
        return True
    raise InputError(
        f"this may be {len(rows)} faces with their counts ({sum(counts[0].values):,} rolls), or "
        f"{len(rows)} numbered rolls. Head the columns `face,count` or `number,result`."
    )


def _by_names(key: Column, counts: Sequence[Column], faces: Sequence[int]) -> bool | None:
    """Whether these are counts, if the header says."""
    if not is_named(key.prefix or key.name, _SURE_FACES):
        is_numbering = is_named(key.prefix, ("roll", "throw", "toss", "trial")) or (
            key.prefix and len(counts) > 3
        )
        return False if is_numbering or any(is_named(c.name, _SURE_FACES) for c in counts) else None
    is_numbered = any(column.is_index and column.values[:2] == [1, 2] for column in counts)
    return None if is_numbered or max(faces, default=0) > 3 * len(key.cells) else True


def _by_faces(
    key: Column, counts: Sequence[Column], faces: Sequence[int], rows: int, known: Known
) -> bool | None:
    """Whether these are counts, if the would-be faces show it."""
    if not faces:  # words, which may also label long lines of rolls
        return False if len(counts) > (rows if key.name else 2) + 1 else None
    low, high = min(faces), max(faces)
    if len(faces) > 3 and all(face % 10 == 0 for face in faces):
        return None
    if low > 4 or high - low >= 1.5 * len(faces) + (known.faces or 0):
        return False
    is_run = high - low < len(faces)
    if faces in (sorted(faces), sorted(faces, reverse=True)) and (key.at < 2 or key.name):
        if low not in (0, 1):  # rows are numbered from 0 or 1, but totals run from 2 to 12, say
            return None if len(faces) > _MAX_TOTALS or len(faces) == 4 else is_run and len(faces) > 4
        if not is_run and high in (6, 8, 10, 12, 20) and len(counts) == 1 and len(faces) > 3:
            return not is_named(counts[0].name, FACE_NAMES) or None  # faces that never came are left out
        return None if is_run or len(counts) < 3 else False
    # Out of order, these are listed by how often they came, or are rolls that happen not to repeat.
    if len(counts) == 1 and counts[0].values == sorted(counts[0].values, reverse=True):
        return True if len(faces) > 5 else None
    return None if (is_run or high == 6) and len(faces) > 3 and (key.name or len(counts) < 3) else False


def _evidence(values: Sequence[int], known: Known) -> float:
    """The log-likelihood of `values` as counts of a die's faces, less that as rolls of a fair die."""
    if not values:
        return 0.0
    top = max(values)
    sizes = [known.top] if known.top else USUAL_SIZES
    size = min((size for size in sizes if size >= top), default=0)
    if min(values) == 0:  # only a coin, a d10 and a d100 show it
        size = next((size for size in (2, 10, 100) if top < size), 0)
    if not size:
        return math.inf
    mean = max(sum(values) / len(values), 0.5)
    as_counts = max(
        sum(_negative_binomial(v, mean, shape) for v in values) - cost for shape, cost in _SCATTERS
    )
    return as_counts - _ODD_SIZE_COST * (len(values) not in USUAL_SIZES) + len(values) * math.log(size)


def _negative_binomial(count: int, mean: float, shape: float) -> float:
    ways = math.lgamma(count + shape) - math.lgamma(shape) - math.lgamma(count + 1)
    return ways - shape * math.log1p(mean / shape) + count * math.log(mean / (mean + shape))
