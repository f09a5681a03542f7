"""Reads dice notation by recursive descent. The text is never run as code.

expression = {name ":" either ";"} either
either     = both {"or" both}
both       = test {"and" test}
test       = {"not"} sum [comparison sum]
sum        = product {("+" | "-") product}
product    = factor {("*" | "/") factor}
factor     = {"+" | "-"} (number | dice | name rules | [function] "(" list ")" | "{" list "}" rules)
list       = either {"," either}
"""

import re
from collections.abc import Mapping

from fairdice.errors import InputError, unknown_name
from fairdice.exact.expression import (
    ROUND_UP,
    SUM,
    UNNAMED,
    Chain,
    Condition,
    Dice,
    Expression,
    Group,
    Node,
    PointingAt,
    Pool,
    Score,
    Select,
    Step,
    fault,
    operator_of,
    rolls,
)
from fairdice.exact.named import column, counting, with_target
from fairdice.exact.rules import DIALECTS, Rules, as_pool, read_group, terms_of
from fairdice.exact.scanner import COMPARISON, SIGN, WORD, Scanner, read_faces

MAX_LENGTH = 10_000  # characters; and numbers, pools and operations once the names are written out
MAX_DEPTH = 50  # of brackets, and of names that use names
MAX_NAMES = 50
MAX_FILES = 20

_SPELLINGS = {"−": "-", "–": "-", "x": "*", "×": "*", "·": "*", "÷": "/"}
_FUNCTIONS = "max|min|floor|ceil|count|matches|sum"
_NAME = rf"(?!({_FUNCTIONS}|and|or|not|d\d.*|df)$){WORD}"
_DEFINED, _LAST_WORD = rf"{WORD}\s*:", rf"{WORD}(?=\s*\))"
_OPENING = rf"\{{|(({_FUNCTIONS})\s*)?\("
_EITHER, _BOTH, _DENIAL, _TEST, _SUM, _PRODUCT, _FACTOR = range(7)
_LEVELS = (
    {"": -1, "or": _EITHER, "and": _BOTH} | dict.fromkeys("+-−–", _SUM) | dict.fromkeys("*x×·/÷", _PRODUCT)
)


def is_name(word: str) -> bool:
    """Whether a roll or a grid's number may be called so."""
    return bool(re.fullmatch(_NAME, word.lower()))


def parse(text: str, dialect: str | None = None, values: Mapping[str, int] | None = None) -> Expression:
    """`values` are the numbers that a grid's names stand for."""
    if dialect is not None and str(dialect).lower() not in DIALECTS:
        raise unknown_name("dialect", dialect, DIALECTS)
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"The expression is {text!r:.80}, but must be dice notation, such as 3d6+2.")
    text = text.strip()
    scanner = Scanner(text, {name.lower(): value for name, value in (values or {}).items()})
    if len(text) > MAX_LENGTH:
        problem = f"the expression has {len(text):,} characters; the limit is {MAX_LENGTH:,}. Shorten it."
        raise scanner.fault(problem, MAX_LENGTH)
    return _Parser(scanner, DIALECTS.get(str(dialect).lower(), Rules)(scanner)).expression()


class _Parser:
    def __init__(self, scanner: Scanner, rules: Rules) -> None:
        self.scanner, self.rules = scanner, rules
        scanner.bracketed_number = self.bracketed_number
        self.operators = rf"or\b|and\b|{COMPARISON}|{SIGN}|{rules.times}|[/÷]"
        self.unrounded: list[slice] = []  # divisions that no floor or ceil has rounded
        self.depth = self.deepest = 0
        self.question: Node | None = None  # the last test outside all brackets
        self.written: list[Dice] = []
        self.meanings: dict[str, tuple[Node, int]] = {}  # of each name, with its depth
        self.names: dict[str, Pool] = {}

    def expression(self) -> Expression:
        scanner = self.scanner
        if self.rules.name:
            scanner.take(r"/(gm|blind|self)?r(oll)?\b")
        while scanner.peek(_DEFINED):
            self.definition()
        self.question, body = None, scanner.next_at
        root = self.chain()
        scanner.take(";$")
        if scanner.next_at < len(scanner.text):
            raise self.unexpected("an operator (+ - * /), a comparison or the end")
        if self.rules.name and self.unrounded:
            problem = f"{self.rules.name} keeps the fraction, which is not supported. Write floor(a/b)."
            raise fault(scanner.text, self.unrounded[0], problem)
        if scanner.unused:
            raise InputError(f"--vary gives {min(scanner.unused)!r}, which the expression does not use.")
        comparison = operator_of(root) if root is self.question else None
        rounds_down = bool(self.unrounded)
        return Expression(
            scanner.text, root, comparison, self.names, self.written, scanner.values, body, rounds_down
        )

    def definition(self) -> None:
        scanner, start = self.scanner, self.scanner.next_at
        name = scanner.take(WORD).lower()
        if not is_name(name) or name in self.meanings or name in scanner.values:
            raise scanner.fault(f"{name[:40]!r} already means something. Choose another name.", start)
        if len(self.meanings) == MAX_NAMES:
            raise scanner.fault(f"there are more names than the limit of {MAX_NAMES}.", start)
        scanner.take(":")
        self.deepest = 0
        self.meanings[name] = self.rolled_once(self.chain(), name, start), self.deepest + 1
        if not scanner.take(";") or scanner.next_at == len(scanner.text):
            raise self.unexpected(f"a ';' and then what to work out, as in {name}: 5d6; matches({name}) >= 3")

    def rolled_once(self, node: Node, name: str, start: int) -> Node:
        """`node`, such that all its copies have one result."""
        if isinstance(node, int):
            return node
        if not node.rolls:
            return +next(iter(column(self.scanner.text, node, lambda part: None)))
        if UNNAMED not in rolls(node) or (isinstance(node, Pool) and node.name):
            return node
        place = slice(start, self.scanner.at)
        if (isinstance(node, Pool) or node.rolls == {UNNAMED}) and (pool := as_pool(node, place)):
            self.names[name] = pool.but(name=name)
            return self.names[name]
        self.names[name] = Group(place=place, count=1, name=name, members=((node, 1),))
        return Chain(self.names[name])

    def chain(self, least: int = _EITHER) -> Node:
        """Operations of this level of the grammar or a higher one, by precedence climbing."""
        scanner, steps = self.scanner, []
        while least <= _DENIAL and scanner.take(r"not\b"):
            steps.append(Step(slice(scanner.at - 3, scanner.at), "not", 0))
        node, done = (self.chain(_TEST), _DENIAL) if steps else (self.factor(), _FACTOR)
        while True:
            symbol, start = scanner.peek(self.operators).lower(), scanner.next_at
            level = _LEVELS.get(symbol, _TEST)
            if steps and (level != done or done == _TEST):
                node, steps = Chain(node, tuple(steps)), []
                self.question = node if done < _SUM and not self.depth else self.question
            if not (steps or least <= level < done):
                return node
            symbol = self.rules.comparison() if level == _TEST else scanner.take(self.operators).lower()
            stop, operand, done = scanner.at, self.chain(level + 1), level
            place = slice(start, stop if level == _TEST else scanner.at)
            steps.append(Step(place, _SPELLINGS.get(symbol, symbol), operand))
            self.unrounded += [place] * (steps[-1].operator == "/")

    def factor(self) -> Node:
        start, negative = self.scanner.next_at, False
        while sign := self.scanner.take(SIGN):
            negative ^= sign != "+"
        operand = self.operand()
        if self.rules.name:
            self.scanner.take(r"\[[^\[\]]*\]")  # a remark, as in 2d6[fire]
        return Chain(0, (Step(slice(start, self.scanner.at), "-", operand),)) if negative else operand

    def operand(self) -> Node:
        scanner, start = self.scanner, self.scanner.next_at
        if name := scanner.name(self.meanings):
            return self.use(name, start)
        opening = scanner.peek(_OPENING)
        if opening == "{":
            return read_group(self.bracketed(), self.rules, start)
        if opening:
            node = self.function(scanner.take(_FUNCTIONS).lower(), start)
            return self.dice(node, start) if scanner.peek(r"(?<!\s)(@|d(?![hl]))") else node
        number = scanner.number()
        if scanner.peek("[d@]" if number is not None else r"@|d(f|(?![a-z_]))"):
            return self.dice(1 if number is None else number, start)
        if number is not None:
            return number
        if not (word := scanner.take(WORD).lower()):
            raise scanner.expected("a number or dice, such as 2 or 3d6")
        known = [*self.meanings, *scanner.values]
        advice = f'Name a roll first, as in "{word[:40]}: 3d6; ...", or give its values with --vary.'
        if word in scanner.symbols:
            advice = f"To count this symbol, write count(DICE={word[:40]})."
        problem = unknown_name("name", word, known) if known else f"{word[:40]!r} is not dice or a name."
        raise scanner.fault(f"{problem} {advice}", start)

    def use(self, name: str, start: int) -> Node:
        scanner, (node, depth) = self.scanner, self.meanings[name]
        scanner.spelt_out += 1 if isinstance(node, int) else node.size
        self.deepest = max(self.deepest, self.depth + depth)
        if self.deepest > MAX_DEPTH or scanner.spelt_out > MAX_LENGTH:
            problem = f"written out, the names pass the limit of {MAX_LENGTH:,} parts or {MAX_DEPTH} levels."
            raise scanner.fault(problem, start)
        if not isinstance(node, Pool):
            return node
        pool = node.but(score=SUM)
        pool = Rules(scanner).read(pool) if scanner.peek("k|d|cs") else pool
        pool.place, pool.score = slice(start, scanner.at), node.score if pool.score is SUM else pool.score
        return pool

    def function(self, name: str, start: int) -> Node:
        scanner = self.scanner
        if name == "count":
            return self.count(start)
        inside = self.bracketed(is_list=name in ("max", "min"))
        place, best = slice(start, scanner.at), (Select(True, name == "max", 1),)
        if name in ("floor", "ceil"):
            return self.rounded(inside[0], name, start)
        if not name:
            return inside[0]
        if len(inside) > 1:
            members = tuple((node, 1) for node in inside)
            return Chain(Group(place=place, count=len(inside), selections=best, members=members))
        pool = self.pool(inside[0], name, start)
        if name in ("max", "min") and isinstance(pool, Dice) and pool.explode and pool.explode.after_keeping:
            raise scanner.fault("a pool may keep before it explodes or after, but not both.", start)
        selections = pool.selections + best * (name in ("max", "min"))
        return Chain(pool.but(selections=selections, score=Score(matches=name == "matches")))

    def count(self, start: int) -> Node:
        scanner, opened = self.scanner, self.open()
        pools = [self.pool(term, "count", start) for term in terms_of(self.chain(_SUM))]
        if not (comparison := scanner.comparison()):
            raise scanner.expected("a test for each die, as in count(p>=7) or count(p=hit)")
        at, word = scanner.next_at, scanner.peek(_LAST_WORD).lower()
        is_symbol = word in scanner.symbols or (
            word and not scanner.name([*self.meanings, *scanner.values]) and is_name(word)
        )
        scanner.move_to(at)
        score = Score(self.rules.symbol(comparison) if is_symbol else Condition(comparison))
        target = 0 if is_symbol else self.rolled_once(self.chain(_SUM), f"#{at}", at)
        self.close(opened)
        first, *others = (with_target(pool, score, target) for pool in pools)
        return Chain(first, tuple(Step(pool.place, "+", pool) for pool in others))

    def pool(self, node: Node, function: str, start: int) -> Pool:
        pool = as_pool(node, slice(start, self.scanner.at))
        # A name for successes still has its dice. Any other way of scoring them would be lost.
        if pool and (
            pool.score == SUM
            or (pool.name and pool.score.success and pool.score == self.names[pool.name].score)
        ):
            return pool
        problem = "takes a pool, such as 5d6, 2d6+d8, {d6+1, d8} or the name of one, and not a total."
        raise self.scanner.fault(f"{function} {problem}", start)

    def open(self) -> int:
        start = self.scanner.next_at
        self.scanner.take("[({]")
        self.depth += 1
        self.deepest = max(self.deepest, self.depth)
        if self.depth > MAX_DEPTH:
            raise self.scanner.fault(f"brackets are nested deeper than the limit of {MAX_DEPTH}.", start)
        return start

    def close(self, start: int) -> None:
        opening = self.scanner.text[start]
        closing = ")" if opening == "(" else "}"
        if not self.scanner.take(f"[{closing}]"):
            raise self.unexpected(f"a '{closing}' to close the '{opening}' at character {start + 1}")
        self.depth -= 1

    def bracketed(self, is_list: bool = True) -> list[Node]:
        opened, inside = self.open(), [self.chain()]
        while is_list and self.scanner.take(","):
            inside.append(self.chain())
        self.close(opened)
        return inside

    def bracketed_number(self) -> int:
        start, [node] = self.scanner.next_at, self.bracketed(is_list=False)
        if not isinstance(number := self.rolled_once(node, "#", start), int):
            raise self.scanner.fault("this cannot be rolled. To test against a roll: count(p > q).", start)
        return number

    def rounded(self, node: Node, name: str, start: int) -> Node:
        inside = [place for place in self.unrounded if place.start >= start]
        if not isinstance(node, Chain) or operator_of(node) != "/" or inside != [node.steps[-1].place]:
            raise self.scanner.fault(f"{name} takes one division, as in {name}((2d6+1)/2).", start)
        self.unrounded.pop()
        last = node.steps[-1]._replace(operator=ROUND_UP if name == "ceil" else "/")
        return Chain(node.first, (*node.steps[:-1], last))

    def dice(self, count: Node, start: int) -> Pool:
        """The pool whose count, read from `start`, is already behind the scanner."""
        scanner, place = self.scanner, slice(start, self.scanner.at)
        count = self.rolled_once(count, f"#{start}", start)
        with PointingAt(scanner.text, place):
            counted = counting(count)
        faces, marked = read_faces(scanner)
        pool = self.rules.read(
            Dice(place=place, head=slice(start, scanner.at), faces=faces, marked=marked, **counted)
        )
        pool.place = slice(start, scanner.at)
        self.written += [pool] if isinstance(pool, Dice) else []
        files = {d.faces for d in self.written if isinstance(d.faces, str)} if isinstance(faces, str) else ()
        if len(files) > MAX_FILES:
            raise scanner.fault(f"more files are named than the limit of {MAX_FILES}.", start)
        return pool

    def unexpected(self, wanted: str) -> InputError:
        start = self.scanner.next_at
        if self.scanner.take(COMPARISON):
            return self.scanner.fault(
                "an expression takes one comparison; join several with and, as in p: d6; p > 1 and p < 4. "
                "To count the dice that pass a test, write cs, as in 10d10cs>=7.",
                start,
            )
        return self.scanner.expected(wanted)
