"""A set's labels, and a page about a set, as terminal text."""

import textwrap

from fairdice.report.document import Block, Bullets, Document, Facts, Grid, Section
from fairdice.report.text import cell_text, table
from fairdice.sets.labelled import LabelledSet


def set_text(dice: LabelledSet) -> str:
    """A player a line, in the form that a set file takes."""
    return "\n".join(
        f"{cell_text(player.name)}: " + " + ".join(", ".join(map(str, die.labels)) for die in player.dice)
        for player in dice.players
    )


def page_text(page: Document) -> str:
    """The terminal's form of a page that holds only words and tables."""
    head = [
        cell_text(page.title),
        _wrapped(page.headline),
        *(f"{name}: {value}" for name, value in page.figures),
    ]
    parts = ["\n".join(head)]
    for section in page.blocks:
        assert isinstance(section, Section)
        parts.append("\n".join([f"{section.title}:", *map(_block_text, section.blocks)]))
    return "\n\n".join(parts)


def _block_text(block: Block) -> str:
    if isinstance(block, Facts):
        return "\n".join(_wrapped(f"{name}: {value}", "  ", "    ") for name, value in block.items)
    if isinstance(block, Bullets):
        return "\n".join(_wrapped(item, "  - ", "    ") for item in block.items)
    if isinstance(block, Grid):
        grid = textwrap.indent(table(block.header, block.rows), "  ")
        return f"\n{grid}" + f"\n{_wrapped(block.caption, '  ', '  ')}" * bool(block.caption)
    return _wrapped(str(block), "  ", "  ")


def _wrapped(text: str, first: str = "", rest: str = "") -> str:
    return textwrap.fill(cell_text(text), 110, initial_indent=first, subsequent_indent=rest)
