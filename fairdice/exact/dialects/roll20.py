"""Roll20's rules, after its Dice Reference (wiki.roll20.net/Dice_Reference)."""

from fairdice.exact.dialects.own import SELECT, Rules
from fairdice.exact.expression import Condition, Dice, Explode, Pool

_INCLUSIVE = {">": ">=", "<": "<="}
_TARGET = r"(?<!\s)(?:[<>]=?|=)-?\d++(?!d\d)"


class Roll20(Rules):
    name = "Roll20"
    listed = "kh, kl, dh, dl, r, ro, !, !!, !p, >, <, =, f, cs, cf and s"
    times = r"\*"

    def rule(self, pool: Pool, start: int) -> Pool | None:
        scanner = self.scanner
        if rule := scanner.take(SELECT):
            self._refuse_if(isinstance(pool, Dice) and pool.explode and pool.explode.penalty, start)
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
            return self.reroll(
                pool, len(rule) == 2, self.optional_condition("2d6r<2") or Condition("=", 1), start
            )
        if isinstance(pool, Dice) and (rule := scanner.take("!!|!p|!").lower()):
            self._refuse_if(rule == "!p" and pool.selections, start)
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

    def _refuse_if(self, keeps_penetrating: object, start: int) -> None:
        if keeps_penetrating:
            raise self.scanner.fault("keeping or dropping penetrating dice is not supported.", start)
