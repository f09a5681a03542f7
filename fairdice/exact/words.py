"""An expression in words, so that its writer can see how it was read."""

from collections.abc import Mapping

from fairdice.exact.expression import (
    COMPARISONS,
    LOGIC,
    ROUND_UP,
    SUM,
    Chain,
    Condition,
    Expression,
    Group,
    Node,
    Pool,
    Select,
    operator_of,
)

_TESTS = {">=": "{} or more", "<=": "{} or less", ">": "more than {}", "<": "less than {}", "=": "{}"}
_TESTS["!="] = "anything but {}"
_COMPARISONS = {">=": "at least", "<=": "at most", ">": "more than", "<": "less than", "=": "equal to"}
_COMPARISONS["!="] = "different from"
_STEPS = {"+": "plus {}", "-": "minus {}", "*": "times {}"}
_STEPS |= {"/": "divided by {} and rounded down", ROUND_UP: "divided by {} and rounded up"}


def in_words(expression: Expression) -> str:
    words = _Words(expression.names)
    said = (
        f"the chance that {words.claim(expression.root)}"
        if expression.comparison
        else words.node(expression.root)
    )
    named = [f"{name} is {words.definition(name)}" for name in expression.names if name[0] != "#"]
    return said + f", where {' and '.join(named)},{' each' * (len(named) > 1)} rolled once" * bool(named)


class _Words:
    def __init__(self, names: Mapping[str, Pool]) -> None:
        self.names = names

    def definition(self, name: str) -> str:
        pool = self.names[name]
        if isinstance(pool, Group) and pool.count == 1:
            return self.node(pool.members[0][0])
        return self.scored(pool, *self.dice(pool), total="")

    def claim(self, node: Node) -> str:
        if not isinstance(node, Chain) or (operator := operator_of(node)) not in COMPARISONS | LOGIC:
            return f"{self.inner(node)} is not 0"
        if operator == "not":
            return "it is not so that " * len(node.steps) + f"[{self.claim(node.first)}]"
        sides = [node.first, *(step.operand for step in node.steps)]
        if operator in LOGIC:
            claims = (f"[{self.claim(n)}]" if operator_of(n) in LOGIC else self.claim(n) for n in sides)
            return f" {operator} ".join(claims)
        left, right = (self.node(n) if operator_of(n) in _STEPS else self.inner(n) for n in sides)
        return f"{left} is {_COMPARISONS[operator]} {right}"

    def node(self, node: Node) -> str:
        if isinstance(node, int):
            return str(node)
        if isinstance(node, Pool):
            return self.pool(node)
        if not node.steps:
            return self.node(node.first)
        if operator_of(node) not in _STEPS:
            return f"1 if {self.claim(node)}, otherwise 0"
        if node.first == 0 and len(node.steps) == 1 and node.steps[0].operator == "-":
            return f"minus {self.inner(node.steps[0].operand)}"
        is_product = node.steps[0].operator not in "+-"
        steps = (_STEPS[step.operator].format(self.inner(step.operand, is_product)) for step in node.steps)
        return " ".join([self.inner(node.first, is_product), *steps])

    def inner(self, node: Node, in_product: bool = False) -> str:
        """In brackets, where the words around it could be taken for part of it."""
        if isinstance(node, Chain) and not node.steps:
            return self.inner(node.first, in_product)
        is_open = isinstance(node, Pool) and (in_product or node.score.success or node.name[:1] == "#")
        return (
            f"[{words}]"
            if " " in (words := self.node(node)) and (is_open or isinstance(node, Chain))
            else words
        )

    def pool(self, pool: Pool) -> str:
        if pool.name[:1] == "#":  # a count or a target, which the writer gave no name
            return self.definition(pool.name) if pool.count == 1 else self.scored(pool, *self.dice(pool))
        if pool.name:
            name, rules = (
                pool.name,
                list(map(_select, pool.selections[len(self.names[pool.name].selections) :])),
            )
        else:
            name, rules = self.dice(pool)
        is_best = len(rules) == 1 and (pool.name or isinstance(pool, Group)) and pool.score == SUM
        if is_best and (select := pool.selections[-1]).keep and select.number == 1:
            return f"the {'highest' if select.highest else 'lowest'} of {name}"
        return self.scored(pool, name, rules)

    def dice(self, pool: Pool) -> tuple[str, list[str]]:
        """What is rolled, and the rules for it."""
        keeps = list(map(_select, pool.selections))
        if isinstance(pool, Group):
            members = (self.node(node) if n == 1 else f"{n} × {self.node(node)}" for node, n in pool.members)
            return f"[{'; '.join(members)}]", keeps
        count = (
            self.inner(pool.rolled_count, True)
            if pool.rolled_count
            else "one"
            if pool.count == 1
            else pool.count
        )
        if isinstance(pool.faces, str):
            dice = f"{count} {'roll' if count == 'one' else 'rolls'} of {pool.faces}"
        else:
            dice = f"{count} {'die' if count == 'one' else 'dice'} {pool.marked}"
        rules = [
            f"reroll {' or '.join(map(_test, tests))} {'once' if once else 'as often as it comes'}"
            for tests, once in pool.rerolls
        ]
        if not (explode := pool.explode):
            return dice, rules + keeps
        top = Condition("=", int(max(pool.written_faces))) if pool.written_faces else None
        face = _test(test) if (test := explode.condition or top) else "the highest face"
        adds = "roll again and add it to that die" if explode.compound else "roll an extra die"
        details = [f", less {explode.penalty}"] * bool(explode.penalty) + [", with no reroll"] * (
            not explode.rerolled
        )
        details += [f", at most {explode.limit} for each die"] * (explode.limit is not None)
        exploding = [f"on {face} {adds}{''.join(details)}"]
        return dice, rules + (keeps + exploding if explode.after_keeping else exploding + keeps)

    def scored(self, pool: Pool, dice: str, rules: list[str], total: str = "the sum of ") -> str:
        score = pool.score
        rules += [f"raise any die below {score.least} to that"] * (score.least is not None)
        rules += [f"lower any die above {score.most} to that"] * (score.most is not None)
        dice += f" ({', then '.join(rules)})" if rules else ""
        if score.matches:
            return f"the size of the largest set of equal dice among {dice}"
        if not score.success:
            return total * (pool.count != 1) + dice
        less = f", less the number that show {_test(score.failure)}" if score.failure else ""
        if score.success.symbol and score.success.comparison == "=":
            return f"the number of {score.success.symbol} symbols on {dice}{less}"
        target = self.inner(pool.rolled_target) if pool.rolled_target else ""
        return f"the number among {dice} that show {_test(score.success, target)}{less}"


def _select(select: Select) -> str:
    return (
        f"{'keep' if select.keep else 'drop'} the {'highest' if select.highest else 'lowest'} {select.number}"
    )


def _test(condition: Condition, target: str = "") -> str:
    if condition.comparison == "%":
        return "an odd number" if condition.number else "an even number"
    return _TESTS[condition.comparison].format(target or condition.symbol or condition.number)
