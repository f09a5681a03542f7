"""Our own rules for a pool, such as `4d6r1kh3`. The other dialects change parts of this."""

from dataclasses import replace

from fairdice.exact.expression import Condition, Dice, Explode, Fault, Pool, Reroll, Select
from fairdice.exact.scanner import COMPARISON, WORD, Scanner

# A bare d drops only where it touches its pool: in "2d6 d4" an operator is missing.
SELECT = r"kh|kl|k|dh|dl|(?<!\s)d(?=\d)"


class Misspelt(Fault):
    """A fault whose message has the remedy, so that no other dialect is suggested."""


class Rules:
    name = ""  # of the program whose notation this is
    listed = "kh, kl, dh, dl, r, ro, !, !!, e, cs and f"
    times = "[*x×·]"
    keeps_single_dice = True  # whether {4d6+3d8}kh4 keeps four dice, rather than the one total
    fewest_selected = 0  # what kh0 and dl0 keep or drop

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner

    def read(self, pool: Pool) -> Pool:
        """The pool with all the rules that follow it."""
        while (ruled := self.rule(pool, self.scanner.next_at)) is not None:
            pool = ruled
        if self.scanner.peek(r"(?!and\b|or\b)[a-ce-wyz!](?<!!(?==))"):
            listed = self.listed if isinstance(pool, Dice) else "for keeping, dropping and counting"
            raise self.scanner.expected(f"an operator or one of the rules {listed}")
        return pool

    def rule(self, pool: Pool, start: int) -> Pool | None:
        """The pool with the next rule, which starts at `start`; None if no rule comes next."""
        take = self.scanner.take
        if rule := take(SELECT):
            return self.select(pool, rule.lower(), start)
        if take("cs"):
            return self.scored(pool, start, success=self.condition("10d10cs>=7"))
        if pool.score.success and take("f"):
            return self.scored(pool, start, failure=self.condition("5d10cs>=7f1"))
        if pool.score.success and pool.count > 1 and take("cf"):
            mended = self.scanner.text[:start] + self.scanner.text[start + 1 :]
            problem = f'to take failures from successes, write f in place of cf: "{mended[:200]}".'
            raise Misspelt(self.scanner.fault(problem, start).args[0])
        if pool.name:  # its dice have been rolled
            return None
        if isinstance(pool, Dice) and (rule := take("ro|r")):
            return self.reroll(pool, len(rule) == 2, self.condition(f"2d6{rule}<=2"), start)
        if isinstance(pool, Dice) and (rule := take("!!|!(?!=)|e")):
            return self._explode(pool, rule.lower(), start)
        return None

    def condition(self, example: str) -> Condition:
        scanner = self.scanner
        comparison = scanner.comparison()
        if comparison and (word := scanner.peek(WORD)) and word.lower() not in scanner.values:
            return self.symbol(comparison)
        return Condition(comparison or "=", scanner.signed_number(f"a face to test for, as in {example}"))

    def symbol(self, comparison: str) -> Condition:
        start, symbol = self.scanner.next_at, self.scanner.take(WORD).lower()
        if comparison not in ("=", "!="):
            problem = f"{symbol[:40]!r} is no number. Test for a symbol with = or !=, or vary it with --vary."
            raise self.scanner.fault(problem, start)
        return Condition(comparison, symbol=symbol)

    def optional_condition(self, example: str) -> Condition | None:
        scanner = self.scanner
        is_given = scanner.next_at == scanner.at and scanner.peek(r"\d|[<>=]")
        return self.condition(example) if is_given else None

    def select(self, pool: Pool, rule: str, start: int) -> Pool:
        given, keeping = self.scanner.number(), rule[0] == "k"
        if given is not None and given < 0:
            raise self.scanner.fault(f"cannot keep or drop {given:,} dice.", start)
        select = Select(
            keeping, rule in ("k", "kh", "dh"), 1 if given is None else given or self.fewest_selected
        )
        have = len(pool.kept)
        may_grow = isinstance(pool, Dice) and pool.explode and not pool.explode.compound
        if select.number > have and not (self.name or may_grow or pool.rolled_count or self.scanner.values):
            verb = "keep" if keeping else "drop"
            problem = f"cannot {verb} {select.number:,} of {have:,} dice. Roll more or {verb} fewer."
            raise self.scanner.fault(problem, start)
        if isinstance(pool, Dice) and pool.explode and pool.explode.after_keeping:
            raise self.scanner.fault("a pool may keep before it explodes or after, but not both.", start)
        return replace(pool, selections=(*pool.selections, select))

    def scored(self, pool: Pool, start: int, **rule: Condition | int) -> Pool:
        if any(getattr(pool.score, name) is not None for name in rule):
            raise self.scanner.fault("a pool takes this rule only once. Remove the other.", start)
        return replace(pool, score=replace(pool.score, **rule))  # type: ignore[arg-type]

    def reroll(self, dice: Dice, once: bool, condition: Condition, start: int) -> Dice:
        """Several tests make one rule: reroll on any of them."""
        earlier = dice.rerolls[0] if dice.rerolls else Reroll((), once)
        if earlier.once != once:
            raise self.scanner.fault("a pool takes r (reroll until) or ro (reroll once), not both.", start)
        return replace(dice, rerolls=(Reroll((*earlier.conditions, condition), once),))

    def exploding(self, dice: Dice, explode: Explode, start: int) -> Dice:
        if dice.explode:
            raise self.scanner.fault("a pool takes one rule for exploding. Remove the other.", start)
        return replace(dice, explode=explode)

    def comparison(self) -> str:
        """One that compares totals."""
        return self.scanner.comparison()

    def _explode(self, dice: Dice, rule: str, start: int) -> Dice:
        scanner = self.scanner
        touching = scanner.next_at == scanner.at
        tested = touching and scanner.peek(rf"\d|{COMPARISON}" if rule == "e" else r"\d")
        if rule != "e" and touching:
            self._refuse_ambiguous_test(dice, start)
        compound = rule == "!!"
        if compound and scanner.take("e"):
            tested = "e"
        condition = self.condition("3d6e>=5") if tested else None
        return self.exploding(
            dice, Explode(condition, compound, bool(dice.selections) and not compound), start
        )

    def _refuse_ambiguous_test(self, dice: Dice, start: int) -> None:
        """`d6!>4` explodes on a 5 in some programs, and asks about the total in others."""
        scanner = self.scanner
        test = scanner.peek(rf"({COMPARISON})\d{{1,15}}(?![\dd@])")
        if not test:
            return
        condition = Rules(Scanner(test)).condition("")
        if len(set(map(condition.holds, dice.written_faces))) != 1:
            rule = scanner.text[start : scanner.at]
            scanner.move_to(scanner.at + len(test))
            raise scanner.fault(
                f"this could be a comparison or say which faces explode. Write '{rule} {test}', "
                f"with a space, to compare, or '{'!!' if rule == '!!' else ''}e{test}' "
                "to explode on those faces.",
                start,
            )
