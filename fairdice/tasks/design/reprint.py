"""Changing how a finished design is printed, which needs no new fit."""

from dataclasses import replace
from typing import Unpack

from fairdice.tasks.design.result import Design
from fairdice.tasks.options.printing import PRINTING, PrintingOptions, take_setup
from fairdice.tasks.options.reproduce import command_words


def reprinted(design: Design, **options: Unpack[PrintingOptions]) -> Design:
    """What `design` gives with these printing options in place of its own. It is not yet saved."""
    old = design._setup
    setup = replace(take_setup(options)[0], printer=old.printer, open_cuts=old.open_cuts)
    words = list(design._command)
    for name, (kind, _) in PRINTING.items():
        if f"--{name}" in words:
            at = words.index(f"--{name}")
            del words[at : at + (1 if kind is bool else 2)]
    return replace(design, files={}, _setup=setup, _command=tuple(command_words(words[1:], options)))
