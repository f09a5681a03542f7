"""Foundry VTT's rules, after foundryvtt.com/article/dice-modifiers. They apply in the order written."""

from dataclasses import replace

from fairdice.exact.dialects.own import Rules
from fairdice.exact.expression import SUM, Condition, Dice, Explode, Pool, Reroll


class Foundry(Rules):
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
            is_apart = score.success and not any(map(score.success.holds, filter(failure.holds, faces)))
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
            return replace(pool, rerolls=(*pool.rerolls, Reroll((test,), len(rule) == 1)))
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

    def _refuse_if(self, is_so: object, what: str, start: int) -> None:
        if is_so:
            raise self.scanner.fault(f"{what} is not supported.", start)
