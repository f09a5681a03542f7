"""The rules that may follow a pool of dice, such as `r1kh3`, as each program spells and means them."""

from collections.abc import Sequence

from fairdice.exact.expression import (
    SUM,
    Chain,
    Condition,
    Dice,
    Explode,
    Fault,
    Group,
    Node,
    Pool,
    Reroll,
    Score,
    Select,
)
from fairdice.exact.scanner import COMPARISON, WORD, Scanner

# A bare d drops only where it touches its pool: in "2d6 d4" an operator is missing.
SELECT = r"kh|kl|k|dh|dl|(?<!\s)d(?=\d)"
_MAX_JOINED = 100  # dice of a named roll that join another pool, each as its own result
_INCLUSIVE = {">": ">=", "<": "<="}
_TARGET = r"(?<!\s)(?:[<>]=?|=)-?\d++(?!d\d)"  # Roll20's test of each die


class Misspelt(Fault):
    """A fault whose message has the remedy, so that no other dialect is suggested."""


class Rules:
    """Our own. The other dialects change parts of them."""

    name = ""  # of the program whose notation this is
    listed = "kh, kl, dh, dl, r, ro, !, !!, e, cs and f"
    times = "[*x×·]"
    keeps_single_dice = True  # whether {4d6+3d8}kh4 keeps four dice, rather than the one total
    fewest_selected = 0  # what kh0 and dl0 keep or drop

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner

    def read(self, pool: Pool) -> Pool:
        """The pool with all the rules that follow it."""
        if not self.scanner.peek("[a-z!<>=]"):
            return pool
        while (ruled := self.rule(pool, self.scanner.next_at)) is not None:
            pool = ruled
        if self.scanner.peek(r"(?!and\b|or\b)[a-ce-wyz!](?<!!(?==))"):
            is_fresh = isinstance(pool, Dice) and not pool.name
            listed = self.listed if is_fresh else "for keeping, dropping and counting"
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
        number = 1 if given is None else given or self.fewest_selected
        select = Select(keeping, rule in ("k", "kh", "dh"), number)
        have = len(pool.kept)
        may_grow = isinstance(pool, Dice) and pool.explode and not pool.explode.compound
        if select.number > have and not (self.name or may_grow or pool.rolled_count or self.scanner.values):
            verb = "keep" if keeping else "drop"
            problem = f"cannot {verb} {select.number:,} of {have:,} dice. Roll more or {verb} fewer."
            raise self.scanner.fault(problem, start)
        if isinstance(pool, Dice) and pool.explode and pool.explode.after_keeping:
            raise self.scanner.fault("a pool may keep before it explodes or after, but not both.", start)
        return pool.but(selections=(*pool.selections, select))

    def scored(self, pool: Pool, start: int, **rule: Condition | int) -> Pool:
        if any(getattr(pool.score, name) is not None for name in rule):
            raise self.scanner.fault("a pool takes this rule only once. Remove the other.", start)
        return pool.but(score=pool.score._replace(**rule))  # type: ignore[arg-type]

    def reroll(self, dice: Dice, once: bool, condition: Condition, start: int) -> Dice:
        """Several tests make one rule: reroll on any of them."""
        earlier = dice.rerolls[0] if dice.rerolls else Reroll((), once)
        if earlier.once != once:
            raise self.scanner.fault("a pool takes r (reroll until) or ro (reroll once), not both.", start)
        return dice.but(rerolls=(Reroll((*earlier.conditions, condition), once),))

    def exploding(self, dice: Dice, explode: Explode, start: int) -> Dice:
        if dice.explode:
            raise self.scanner.fault("a pool takes one rule for exploding. Remove the other.", start)
        return dice.but(explode=explode)

    def comparison(self) -> str:
        """One that compares totals."""
        return self.scanner.comparison()

    def _refuse_if(self, is_so: object, what: str, start: int) -> None:
        if is_so:
            raise self.scanner.fault(f"{what} is not supported.", start)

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
        after_keeping = bool(dice.selections) and not compound
        return self.exploding(dice, Explode(condition, compound, after_keeping), start)

    def _refuse_ambiguous_test(self, dice: Dice, start: int) -> None:
        """`d6!>4` explodes on a 5 in some programs, and asks about the total in others."""
        scanner = self.scanner
        test = scanner.peek(rf"({COMPARISON})\d{{1,15}}(?![\dd@])")
        if not test:
            return
        condition = Rules(Scanner(test)).condition("")
        if len({bool(condition.hits(face)) for face in dice.written_faces}) != 1:
            rule = scanner.text[start : scanner.at]
            scanner.move_to(scanner.at + len(test))
            raise scanner.fault(
                f"this could be a comparison or say which faces explode. Write '{rule} {test}', "
                f"with a space, to compare, or '{'!!' if rule == '!!' else ''}e{test}' "
                "to explode on those faces.",
                start,
            )


class Roll20(Rules):
    """After its Dice Reference (wiki.roll20.net/Dice_Reference)."""

    name = "Roll20"
    listed = "kh, kl, dh, dl, r, ro, !, !!, !p, >, <, =, f, cs, cf and s"
    times = r"\*"

    def rule(self, pool: Pool, start: int) -> Pool | None:
        scanner = self.scanner
        if rule := scanner.take(SELECT):
            penetrates = isinstance(pool, Dice) and pool.explode and pool.explode.penalty
            self._refuse_if(penetrates, "keeping or dropping penetrating dice", start)
            return self.select(pool, rule.lower(), start)
        if scanner.peek(_TARGET):
            return self.scored(pool, start, success=self.condition("3d6>3"))
        if pool.score.success and scanner.take("f"):
            return self.scored(pool, start, failure=self.condition("3d6>3f1"))
        if scanner.take("c[sf]"):  # only colours a die
            self.condition("1d20cs>19")
            return pool
        if scanner.take("s[ad]?"):  # only sorts the dice
            return pool
        if isinstance(pool, Dice) and (rule := scanner.take("ro|r")):
            test = self.optional_condition("2d6r<2") or Condition("=", 1)
            return self.reroll(pool, len(rule) == 2, test, start)
        if isinstance(pool, Dice) and (rule := scanner.take("!!|!p|!").lower()):
            self._refuse_if(rule == "!p" and pool.selections, "keeping or dropping penetrating dice", start)
            # Dice explode as they are rolled, wherever the rule is written.
            explode = Explode(self.optional_condition("3d6!>5"), rule == "!!", penalty=int(rule == "!p"))
            return self.exploding(pool, explode, start)
        return None

    def condition(self, example: str) -> Condition:
        condition = super().condition(example)
        return condition._replace(comparison=_INCLUSIVE.get(condition.comparison, condition.comparison))

    def comparison(self) -> str:
        start, is_spaced = self.scanner.next_at, self.scanner.next_at > self.scanner.at
        comparison = self.scanner.comparison()
        if comparison in _INCLUSIVE and not is_spaced:
            raise self.scanner.fault(
                f"Roll20's {comparison} includes the number, and tests dice, not totals. "
                f"To compare the total, write {comparison}=, or {comparison} with a space before it.",
                start,
            )
        return comparison


class Foundry(Rules):
    """After foundryvtt.com/article/dice-modifiers. They apply in the order written."""

    name = "Foundry"
    listed = "kh, kl, dh, dl, r, rr, x, xo, min, max, cs, cf, df, even and odd"
    times = r"\*"
    keeps_single_dice = False
    fewest_selected = 1

    def rule(self, pool: Pool, start: int) -> Pool | None:
        scanner, score = self.scanner, pool.score
        is_clamped = score.least is not None or score.most is not None
        if scanner.take("df"):
            failure = self.condition("5d10cs>=6df=1")
            faces = pool.written_faces if isinstance(pool, Dice) else ()
            is_apart = score.success and not any(map(score.success.hits, filter(failure.hits, faces)))
            self._refuse_if(not is_apart, "df without cs, or on faces that succeed,", start)
            return self.scored(pool, start, failure=failure)
        if rule := scanner.take(r"kh|kl|k|dh|dl|(?<!\s)d"):
            is_mixed = isinstance(pool, Dice) and pool.explode and not pool.explode.rerolled
            self._refuse_if(
                is_mixed and not pool.selections, "keeping after both rerolls and explosions", start
            )
            return self.select(pool, rule.lower(), start)
        if rule := scanner.take("c[sf]|even|odd").lower():
            self._refuse_if(is_clamped, "counting after min or max", start)
            test = self.condition("10d20cs>10") if rule[0] == "c" else Condition("%", int(rule == "odd"))
            return self.scored(pool, start, success=test)
        if not isinstance(pool, Dice):
            return None
        if rule := scanner.take("min|max").lower():
            self._refuse_if(score.success or (is_clamped and score.most is not None), f"{rule} here", start)
            bound = scanner.signed_number(f"a face, as in 4d10{rule}2")
            self._refuse_if(score.least is not None and bound < score.least, "a max below the min", start)
            return self.scored(pool, start, **{"least" if rule == "min" else "most": bound})
        if rule := scanner.take("rr|r"):
            is_late = pool.explode or pool.selections or is_clamped or score.success
            self._refuse_if(
                is_late or scanner.peek(r"\d+[<>=]"), "a reroll with a cap, or after other rules,", start
            )
            test = self.optional_condition("1d20r<10") or Condition("=", 1)
            return pool.but(rerolls=(*pool.rerolls, Reroll((test,), len(rule) == 1)))
        if rule := scanner.take("xo|x"):
            cap = scanner.number() if scanner.peek(r"\d+[<>=]") else None
            self._refuse_if(
                cap is not None and (pool.count > 1 or cap > 1000), "a cap that dice share", start
            )
            # Foundry would add the extra dice's faces as they are, even to a count of successes.
            self._refuse_if(pool.score != SUM, "x after min, max or counting (write x first)", start)
            explode = Explode(
                self.optional_condition("5d10x10"),
                after_keeping=bool(pool.selections),
                limit=min(1, 1 if cap is None else cap) if len(rule) == 2 else cap,
                rerolled=not pool.rerolls,
            )
            return self.exploding(pool, explode, start)
        return None


DIALECTS: dict[str, type[Rules]] = {"roll20": Roll20, "foundry": Foundry}


def as_pool(node: Node, place: slice) -> Pool | None:
    """The dice that `node` rolls, unless it is more than dice."""
    return node if isinstance(node, Pool) else _opened(terms_of(node), place)


def read_group(members: Sequence[Node], rules: Rules, start: int) -> Node:
    """Several rolls are kept or counted by their totals. A single roll is opened up into its dice."""
    place, terms = slice(start, start), terms_of(members[0])
    is_single = len(members) == 1 and rules.keeps_single_dice
    opened = _opened(terms, place) if is_single else None
    group = opened or Group(place=place, count=len(members), members=tuple((member, 1) for member in members))
    ruled = rules.read(group).but(place=slice(start, rules.scanner.at))
    if len(members) == 1 and not ruled.selections and ruled.score == SUM:
        return members[0]
    if opened or not is_single:
        return ruled
    pools, bonuses = [t for t in terms if isinstance(t, Dice)], [t for t in terms if isinstance(t, int)]
    is_one_pool = len(pools) == 1 == len(terms) - len(bonuses) and pools[0].score == SUM
    if not is_one_pool or ruled.selections:
        problem = "this could apply to each die or to the total. Put the rule on a pool, or use commas."
        raise rules.scanner.fault(problem, start)
    # The bonus is added to each die before its test.
    success, failure = (
        test and test._replace(number=test.number - sum(bonuses))
        for test in (ruled.score.success, ruled.score.failure)
    )
    return pools[0].but(score=Score(success, failure))


def _opened(terms: Sequence[Node], place: slice) -> Group | None:
    members: list[tuple[Node, int]] = []
    for term in terms:
        if isinstance(term, Dice) and term.is_bare:
            members.append((term.but(count=1), term.count))
        elif isinstance(term, Pool) and term.name and term.is_whole and len(term.kept) <= _MAX_JOINED:
            picks = ((Select(False, False, below), Select(True, False, 1)) for below in range(len(term.kept)))
            members += [(term.but(selections=term.selections + pick), 1) for pick in picks]
        else:
            return None
    return Group(place=place, count=sum(copies for _, copies in members), members=tuple(members or [(0, 0)]))


def terms_of(node: Node) -> list[Node]:
    """What a sum adds up; anything else is one term."""
    if not isinstance(node, Chain) or not node.steps:
        return [node]
    terms = [node.first]
    for step in node.steps:
        if step.operator == "+":
            terms.append(step.operand)
        elif step.operator == "-" and isinstance(step.operand, int):
            terms.append(-step.operand)
        else:
            return [node]
    return terms
