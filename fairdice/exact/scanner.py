"""A place in dice notation, and the smallest things that can be read there."""

import re

from fairdice.errors import InputError
from fairdice.exact.expression import fault
from fairdice.exact.limits import MAX_VALUE

COMPARISON = r">=|<=|=>|=<|==|!=|<>|[≥≤≠><=]"
MINUS = r"[-−–]"
_SPELLINGS = {"=>": ">=", "≥": ">=", "=<": "<=", "≤": "<=", "<>": "!=", "≠": "!=", "==": "="}
_SPACE = re.compile(r"\s*")


class Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    @property
    def next_at(self) -> int:
        """Where the next thing starts, after any spaces."""
        spaces = _SPACE.match(self.text, self.at)
        return spaces.end() if spaces else self.at

    def peek(self, pattern: str) -> str:
        """What `pattern` matches next, in any letter case, or an empty string."""
        found = re.compile(pattern, re.IGNORECASE | re.ASCII).match(self.text, self.next_at)
        return found.group() if found else ""

    def take(self, pattern: str) -> str:
        if found := self.peek(pattern):
            self.at = self.next_at + len(found)
        return found

    def comparison(self) -> str:
        found = self.take(COMPARISON)
        return _SPELLINGS.get(found, found)

    def number(self) -> int | None:
        start = self.next_at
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
