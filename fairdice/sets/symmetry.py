"""Patterns that a tie-free set may have."""

from collections.abc import Sequence

from fairdice.sets.labelled import Word

MIRRORED = "mirrored"  # labels k and N+1−k share a die
COLUMN_GROUPED = "column-grouped"  # each block of as many labels as dice has one on each die
PAIRED_COLUMN = "paired-column"  # every die's first two labels have one sum, and so do its next two, ...
SYMMETRIES = (MIRRORED, COLUMN_GROUPED, PAIRED_COLUMN)


def symmetries_of(word: Word) -> list[str]:
    players = max(word) + 1
    columns = all(len(set(block)) == players for block in _blocks(word, players))
    # Equal sums force each block of two columns to be one column and then its reverse.
    paired = columns and all(
        len(block) == 2 * players and block == block[::-1] for block in _blocks(word, 2 * players)
    )
    return [
        name for name, holds in zip(SYMMETRIES, (word == word[::-1], columns, paired), strict=True) if holds
    ]


def why_not_symmetric(sizes: Sequence[int], symmetries: Sequence[str]) -> str | None:
    if MIRRORED in symmetries and sum(size % 2 for size in sizes) > 1:
        return "a mirrored set has at most one die with an odd number of faces"
    if {COLUMN_GROUPED, PAIRED_COLUMN} & set(symmetries) and len(set(sizes)) > 1:
        return "columns need dice of one size"
    if PAIRED_COLUMN in symmetries and sizes[0] % 2:
        return "paired columns need an even number of faces"
    return None


def _blocks(word: Word, length: int) -> list[Word]:
    return [word[start : start + length] for start in range(0, len(word), length)]
