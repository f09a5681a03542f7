"""Reads dice notation by recursive descent. The text is never run as code.

expression = sum [comparison sum]
sum        = product {("+" | "-") product}
product    = factor {("*" | "/") factor}
factor     = {"+" | "-"} (number | dice | "(" sum ")")
"""

from collections.abc import Callable

from fairdice.errors import InputError
from fairdice.exact.dice_notation import DICE_START, read_dice
from fairdice.exact.expression import Chain, Expression, Node, Step
from fairdice.exact.scanner import COMPARISON, MINUS, Scanner

MAX_LENGTH = 10_000  # characters
MAX_DEPTH = 50  # of brackets
MAX_FILES = 20

_SIGN = rf"\+|{MINUS}"
_SPELLINGS = {"−": "-", "–": "-", "x": "*", "X": "*", "×": "*", "·": "*", "÷": "/"}


def parse(text: str) -> Expression:
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"The expression is {text!r:.80}, but must be dice notation, such as 3d6+2.")
    text = text.strip()
    scanner = Scanner(text)
    if len(text) > MAX_LENGTH:
        problem = f"the expression has {len(text):,} characters; the limit is {MAX_LENGTH:,}. Shorten it."
        raise scanner.fault(problem, MAX_LENGTH)
    return _Parser(scanner).expression()


class _Parser:
    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.depth = 0
        self.files: dict[str, None] = {}

    def expression(self) -> Expression:
        scanner = self.scanner
        left, start = self.sum(), scanner.next_at
        comparison, stop = scanner.comparison(), scanner.at
        right = self.sum() if comparison else 0
        if scanner.next_at < len(scanner.text):
            raise self.unexpected("an operator (+ - * /), a comparison or the end")
        return Expression(scanner.text, left, comparison or None, right, (start, stop), tuple(self.files))

    def sum(self) -> Node:
        return self.chain(_SIGN, self.product)

    def product(self) -> Node:
        return self.chain("[*x×·/÷]", self.factor)

    def chain(self, operators: str, read_operand: Callable[[], Node]) -> Node:
        first, steps = read_operand(), []
        while symbol := self.scanner.take(operators):
            start, operand = self.scanner.at - 1, read_operand()
            steps.append(Step(slice(start, self.scanner.at), _SPELLINGS.get(symbol, symbol), operand))
        return Chain(first, tuple(steps)) if steps else first

    def factor(self) -> Node:
        start, negative = self.scanner.next_at, False
        while sign := self.scanner.take(_SIGN):
            negative ^= sign != "+"
        operand = self.brackets() if self.scanner.peek(r"\(") else self.number_or_dice()
        return Chain(0, (Step(slice(start, self.scanner.at), "-", operand),)) if negative else operand

    def brackets(self) -> Node:
        scanner, start = self.scanner, self.scanner.next_at
        scanner.take(r"\(")
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise scanner.fault(
                f"brackets are nested deeper than the limit of {MAX_DEPTH}. Remove some.", start
            )
        inside = self.sum()
        if not scanner.take(r"\)"):
            raise self.unexpected(f"a ')' to close the '(' at character {start + 1}")
        self.depth -= 1
        return inside

    def number_or_dice(self) -> Node:
        start = self.scanner.next_at
        number = self.scanner.number()
        if self.scanner.peek(DICE_START):
            dice = read_dice(self.scanner, 1 if number is None else number, start)
            if isinstance(dice.faces, str):
                self.files[dice.faces] = None
                if len(self.files) > MAX_FILES:
                    raise self.scanner.fault(f"more files are named than the limit of {MAX_FILES}.", start)
            return dice
        if number is None:
            raise self.scanner.expected("a number or dice, such as 2 or 3d6")
        return number

    def unexpected(self, wanted: str) -> InputError:
        start = self.scanner.next_at
        if self.scanner.take(COMPARISON):
            return self.scanner.fault(
                "an expression takes one comparison, outside all brackets. "
                "To count the dice that pass a test, write cs, as in 10d10cs>=7.",
                start,
            )
        return self.scanner.expected(wanted)
