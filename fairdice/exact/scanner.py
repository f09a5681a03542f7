"""A place in dice notation, and the smallest things that can be read there."""

import re
from collections.abc import Callable, Collection, Mapping
from functools import cache

from fairdice.errors import InputError
from fairdice.exact.expression import fault
from fairdice.exact.limits import MAX_VALUE

COMPARISON = r">=|<=|=>|=<|==|!=|<>|[≥≤≠><=]"
MINUS = r"[-−–]"
_SPELLINGS = {"=>": ">=", "≥": ">=", "=<": "<=", "≤": "<=", "<>": "!=", "≠": "!=", "==": "="}
WORD = r"(?!\d)(?:\w|(?![\s≥≤≠−–×·÷…])[^\x00-\x7f])+"  # in any script, or of pictures
_SPACE = re.compile(r"\s*")
_AFTER_NAME = re.compile(r"((k[hl]?|d[hlf]?|cs)|(k[hl]?|d[hl]?|cs)\d.*)?")  # as in pkh3 and nd6


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | (0 if WORD in pattern else re.ASCII))


class Scanner:
    bracketed_number: Callable[[], int] | None = None  # the parser's way to read (n+1)

    def __init__(self, text: str, values: Mapping[str, int] | None = None) -> None:
        """`values` are the numbers that a grid's names stand for."""
        self.text, self.values = text, values or {}
        self.unused = set(self.values)
        self.symbols: set[str] = set()  # on the faces read so far
        self.listed = self.spelt_out = 0  # so far: the faces in braces, and the parts that names stand for
        self.move_to(0)

    def move_to(self, at: int) -> None:
        spaces = _SPACE.match(self.text, at)
        self.at, self.next_at = at, spaces.end() if spaces else at  # the next thing starts after any spaces

    def peek(self, pattern: str) -> str:
        """What `pattern` matches next, in any letter case, or an empty string."""
        found = _compiled(pattern).match(self.text, self.next_at)
        return found.group() if found else ""

    def take(self, pattern: str) -> str:
        found = _compiled(pattern).match(self.text, self.next_at)
        if not found:
            return ""
        self.move_to(found.end())
        return found.group()

    def name(self, known: Collection[str]) -> str:
        """The next word, if it is a known name, or starts with one that a rule follows."""
        word = self.peek(WORD).lower() if known and not self.peek(r"d\s*[\d%{(]") else ""
        fitting = [name for name in known if word.startswith(name) and _AFTER_NAME.fullmatch(word, len(name))]
        if name := max(fitting, key=len, default=""):
            self.move_to(self.next_at + len(name))
        return name

    def comparison(self) -> str:
        found = self.take(COMPARISON)
        return _SPELLINGS.get(found, found)

    def number(self) -> int | None:
        start = self.next_at
        if self.values and (name := self.name(self.values)):
            self.unused.discard(name)
            return self.values[name]
        if self.bracketed_number and self.peek(r"\("):
            return self.bracketed_number()
        if self.take(r"\d*\.\d+"):
            raise self.fault("numbers must be whole. For a part, multiply and divide, as in 3d6*3/2.", start)
        digits = self.take(r"\d+")
        if len(digits) > 100 or int(digits or 0) > MAX_VALUE:
            raise self.fault(f"this number is too large; the limit is {MAX_VALUE:,}.", start)
        return int(digits) if digits else None

    def signed_number(self, wanted: str) -> int:
        negative = self.take(rf"{MINUS}|\+") not in ("", "+")
        number = self.number()
        if number is None:
            raise self.expected(wanted)
        return -number if negative else number

    def fault(self, problem: str, start: int) -> InputError:
        """An error that points at what was read since `start`."""
        return fault(self.text, slice(start, self.at), problem)

    def expected(self, wanted: str) -> InputError:
        word = self.peek(r"[a-z]{1,20}|\d{1,20}|[\s\S]")
        found = f"found {word!r}" if word else "the expression ends"
        place = slice(self.next_at, self.next_at + len(word))
        return fault(self.text, place, f"expected {wanted}, but {found}.")
