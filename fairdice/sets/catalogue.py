"""Published sets, with their credits."""

import json
from functools import cache
from importlib.resources import files

from fairdice.sets.labelled import LabelledSet


@cache
def published() -> dict[str, LabelledSet]:
    entries = json.loads(files(__package__).joinpath("published.json").read_text(encoding="utf-8"))
    return {entry["name"]: LabelledSet.of(entry["dice"], entry["name"], entry["credit"]) for entry in entries}
