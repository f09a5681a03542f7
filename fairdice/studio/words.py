"""Between the page and the tasks: a request as a command, and a message in the page's words."""

import csv
import io
import logging
import os
import re
import shlex
import subprocess
import unicodedata
from collections.abc import Iterable

from fairdice.errors import InputError, flags_in
from fairdice.tasks.request import Request

# The field that stands for each flag, where the page has one.
_SAME = "bed bumpers density depth fins font infill labels pips printer shape size slicer unit"
_FIELDS = {
    **{name: name.title() for name in _SAME.split()},
    "by": "Column of dice",
    "cavity": "Sealed cavity",
    "column": "Column of rolls",
    "expect": "They are totals of",
    "faces": "Number of faces",
    "mark": "Mark on 6 and 9",
    "max-bias": "Bias allowed",
    "numbering": "Order",
    "numeral-height": "Height",
    "pick": "Which die",
    "round": "Rounded edges",
    "shell": "Skin",
    "symbol": "Logo",
    "which": "Which die",
}
_FLAG = re.compile(
    rf"`[^`]*`|(?<!\w)'[^']*'|fairdice [^.]*|--({'|'.join(_FIELDS)})\b"
    r"(?: [A-Z]{2,}[A-Z0-9_=]*| N\b|( (?:fdm|resin|cura|\S+\.toml)\b))?"
)
_WROTE = re.compile(r"^Wrote (?:\S+, )*\S+(?:\.(?: |$)|(: ))")  # a page has buttons for its files
_NOT_IN_A_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]')
_MAX_STEM_BYTES = 210  # a name may have 255
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)  # on Windows, in any folder


def command_line(request: Request) -> str:
    """To be run in the folder that holds the user's own files."""
    words = request.words()
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def safe_name(name: str) -> str:
    """This file name, unless it would be a path, a flag or a device on some system."""
    stem, suffix = os.path.splitext(_NOT_IN_A_NAME.sub("_", unicodedata.normalize("NFC", name)))  # noqa: PTH122
    stem = stem.strip().lstrip(".-~ ").encode()[:_MAX_STEM_BYTES].decode(errors="ignore") or "file"
    return "_" * bool(_DEVICES.match(stem)) + stem + suffix[:10].rstrip(". ")


def labels_text(labels: Iterable[str]) -> str:
    """As `--labels` takes them."""
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(labels)
    return line.getvalue()


def in_page_words(message: str) -> str:
    """With the page's fields for its flags, and no advice on others. A quoted command stays whole."""
    message = _WROTE.sub(lambda found: "The file holds " * bool(found[1]), message)
    first, *later = re.split(r"(?<=\.)(?= [A-Z`-])", message)
    message = first + "".join(part for part in later if all(f[2:] in _FIELDS for f in flags_in(part)))
    return _FLAG.sub(_as_a_field, message)


def _as_a_field(found: re.Match) -> str:
    flag, choice = found.groups("")
    return f"“{_FIELDS[flag]}{':' * bool(choice)}{choice}”" if flag else found[0]


def message_of(error: Exception) -> str:
    if isinstance(error, InputError):
        return in_page_words(error.flagged)
    if isinstance(error, MemoryError):
        return "The work was cut short, perhaps for want of memory."
    logging.getLogger("fairdice").error("The studio met a fault in fairdice.", exc_info=error)
    return "That failed through a fault in fairdice. The terminal has the details."
