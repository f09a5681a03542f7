"""All that is known exactly about a set on ideal dice."""

from dataclasses import dataclass
from functools import cached_property

from fairdice.sets.duels import Duel, cycles, duels
from fairdice.sets.fairness import Fairness, measure_fairness
from fairdice.sets.labelled import LabelledSet
from fairdice.sets.orderings import Group
from fairdice.sets.symmetry import symmetries_of


@dataclass(frozen=True)
class Analysis:
    set: LabelledSet
    fairness: Fairness

    @classmethod
    def of(cls, dice: LabelledSet) -> "Analysis":
        return cls(dice, measure_fairness(dice))

    @property
    def symmetries(self) -> list[str]:
        return [] if self.set.word is None else symmetries_of(self.set.word)

    @cached_property
    def duels(self) -> list[Duel]:
        return duels(self.fairness.orderings)

    @cached_property
    def cycles(self) -> list[Group]:
        return cycles(self.duels)

    def names(self, players: Group) -> list[str]:
        return [self.set.players[player].name for player in players]
