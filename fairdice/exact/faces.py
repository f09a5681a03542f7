"""Reads the faces of a die: `d6`, `d{1..5, 6:2}`, `d{hit, hit+crit, miss}`, `d20{20:+10%}` or `@die.json`."""

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from fairdice.exact.expression import Face, fault
from fairdice.exact.limits import MAX_VALUES
from fairdice.exact.scanner import MINUS, WORD, Scanner

MAX_LISTED = 20_000  # faces in all the braces of an expression

# A name ends at its suffix, so that 2@my-die.json-1 and 4@die.jsonkh3 need no quotes.
_FILE = r"""[^@"';]+?\.(json|stl|obj|3mf|ply|glb|csv|tsv|txt|xlsx)(?!\.)"""
_Stated = tuple[Sequence[int], str, str, Fraction, slice]  # faces, their name, a sign, a share, a place
_EXAMPLE = "d{1,2,2,3}, d{1..5,6:2} or d{hit,hit+crit,miss}"


def read_faces(scanner: Scanner) -> tuple[range | tuple[tuple[int, int], ...] | str, str]:
    """What follows the count of a pool, and the same in words."""
    if scanner.take("[d@]") == "@":
        if (
            name := scanner.take(r""""[^"]+"|'[^']+'""")[1:-1]
            or scanner.take(_FILE)
            or scanner.take(WORD + "+(?![.:])")
        ):
            return name, ""
        raise scanner.expected("""a file after the @, as in 3@die.json or 3@"any name" """.strip())
    if scanner.peek(r"\{"):
        return _listed(scanner, range(0), "marked ")
    if scanner.take("%"):
        faces = range(1, 101)
    elif scanner.take("f"):
        faces = range(-1, 2)
    else:
        start, sides = scanner.next_at, scanner.number()
        if sides is None:
            raise scanner.expected("the number of sides, as in 3d6, d%, 4dF or d{1,2,2,3}")
        if not 1 <= sides <= MAX_VALUES:
            raise scanner.fault(f"a die has {sides:,} sides, but must have from 1 to {MAX_VALUES:,}.", start)
        faces = range(1, sides + 1)
    marked = f"of {len(faces)} side{'s' * (len(faces) > 1)}" if faces[0] == 1 else "marked -1/0/1"
    return _listed(scanner, faces, marked) if scanner.peek(r"\{") else (faces, marked)


def read_face(scanner: Scanner) -> int:
    """A number, symbols, or both, joined by +."""
    number, symbols, start = None, list[str](), scanner.next_at
    while True:
        if (word := scanner.peek(WORD).lower()) and word not in scanner.values:
            symbols.append(scanner.take(WORD).lower())
            if scanner.peek(WORD):
                continue
        elif number is None:
            number = scanner.signed_number(f"a face, as in {_EXAMPLE}")
        else:
            raise scanner.fault("a face has one number at most.", start)
        if not scanner.take("[+&]"):
            scanner.symbols.update(symbols)
            return Face(number, symbols) if symbols or number is None else number


def _listed(scanner: Scanner, given: range, marked: str) -> tuple[tuple[tuple[int, int], ...], str]:
    """The list in braces. After a die whose faces are `given`, it may only state their chances."""
    opened, names, stated = scanner.next_at, list[str](), list[_Stated]()
    weights: dict[int, Fraction | int] = defaultdict(int, dict.fromkeys(_counted(scanner, given, opened), 1))
    while scanner.take("," if names or stated else r"\{"):
        start, first = scanner.next_at, read_face(scanner)
        faces: Sequence[int] = [first]
        if not isinstance(first, Face) and scanner.take(r"\.\.\.?|…"):
            faces = range(first, scanner.signed_number("the last face of the run, as in d{1..6}") + 1)
        name = f"{faces[0]} to {faces[-1]}" if len(_counted(scanner, faces, start)) > 1 else str(first)
        sign, amount = _amount(scanner) if scanner.take(":") else ("", 1)
        if scanner.take("%"):
            stated.append((faces, name, sign, Fraction(amount, 100), slice(start, scanner.at)))
        elif given or sign or amount < 0 or not faces:
            problem = (
                "write a rising run, a weight as in d{1:3,2:1}, or after a die a bias as in d20{20:+10%}."
            )
            raise scanner.fault(problem, start)
        else:
            names.append(name + f" (weight {float(amount):g})" * (amount != 1))
            for face in faces:
                weights[face] += amount
    if not scanner.take(r"\}"):
        raise scanner.expected(f"a ',' or a '}}', as in {_EXAMPLE}")
    words, chances, total = [marked + "/".join(names)], {}, sum(weights.values())
    for faces, name, sign, share, place in stated:
        if not faces or any(face in chances or ((sign or given) and not weights.get(face)) for face in faces):
            raise fault(scanner.text, place, "a bias needs a face that the die has, and takes it once.")
        for face in faces:
            chances[face] = (
                (1 + (share if sign == "+" else -share)) * weights[face] / total if sign else share
            )
        words.append(f"{'each of ' * (len(faces) > 1)}{name} with a chance of {chances[faces[0]]}")
    # The other faces share what is left as they did the whole.
    left, others = 1 - sum(chances.values()), sum(w for face, w in weights.items() if face not in chances)
    if min(left, left, *chances.values()) < 0 or (left and not others):
        raise scanner.fault("the chances of the faces must be 0 or more, and add up to 100%.", opened)
    if chances:
        weights = {face: weight * Fraction(left, others or 1) for face, weight in weights.items()}
        weights.update(chances)
    scale = math.lcm(*(weight.denominator for weight in weights.values()))
    return tuple((face, int(weight * scale)) for face, weight in weights.items()), ", ".join(words).replace(
        " ,", ""
    )


def _counted(scanner: Scanner, faces: Sequence[int], start: int) -> Sequence[int]:
    scanner.listed += len(faces)
    if scanner.listed > MAX_LISTED:
        raise scanner.fault(f"more faces are listed than the limit of {MAX_LISTED:,}.", start)
    return faces


def _amount(scanner: Scanner) -> tuple[str, Fraction | int]:
    sign, decimal = scanner.take(rf"\+|{MINUS}"), scanner.take(r"\d{0,9}\.\d{1,9}")
    return sign, Fraction(decimal) if decimal else scanner.signed_number("a weight, as in d{1:3,2:1}")
