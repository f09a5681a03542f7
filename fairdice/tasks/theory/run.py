"""`theory`: what the published closed forms say about a die."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fairdice.closed_forms import DEFAULT_BETA, fair_lengths, is_prism_or_coin, predict
from fairdice.readers.dice.text import read_die
from fairdice.report.document import Block, Document, Grid
from fairdice.report.result import Result
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import Die
from fairdice.tasks.options.shared import Reading
from fairdice.tasks.request import public_call
from fairdice.tasks.sweep.grid import completed, describe_without
from fairdice.tasks.theory.request import TheoryRequest

if TYPE_CHECKING:
    from pandas import DataFrame

_STAND_INS = {"radius": 10, "length": 50}  # mm, for DIE text that leaves them out
_CAUTION = (
    "These formulas know nothing of the table or the throw, and can miss real tosses by 10 points or more. "
    "To make a die, use `fairdice design`."
)


@dataclass(frozen=True, eq=False, repr=False)
class Theory(Result):
    die: Die
    beta: float
    models: dict[str, list[float]]  # name → a probability for each face; empty if no length was given
    fair_length_mm: dict[str, float]  # for a prism or a coin

    def to_json(self) -> dict[str, Any]:
        return {
            "die": self._name,
            "beta": self.beta,
            "labels": list(self.die.labels),
            "normals": self.die.normals.tolist(),
            "models": self.models,
            **({"fair_length_mm": self.fair_length_mm} if is_prism_or_coin(self.die) else {}),
            "notes": list(self.die.notes),
        }

    def to_frame(self) -> "DataFrame":
        """A row a face, and a column a model. If no length was given, a row for each model's fair length."""
        from pandas import DataFrame

        if not self.models:
            return DataFrame(self.fair_length_mm.items(), columns=["model", "fair_length_mm"])
        kinds = [face.kind for face in self.die.faces]
        return DataFrame({"face": range(len(kinds)), "label": self.die.labels, "kind": kinds, **self.models})

    def document(self, full: bool = False) -> Document:
        die, lengths = self.die, self.fair_length_mm
        headline, blocks = (
            f"{len(self.models)} published formulas give these odds for {self._name}.",
            list[Block](),
        )
        if lengths:
            least, most, radius = min(lengths.values()), max(lengths.values()), die.parameters["radius"]
            headline = (
                f"The formulas make all faces equally likely at lengths from {least:.4g} to {most:.4g} mm."
            )
            rows = [
                (name, *(f"{mm / unit:.3f}" for unit in (1, radius, 2 * radius)))
                for name, mm in lengths.items()
            ]
            blocks.append(Grid(["model", "fair length, mm", "÷ radius", "÷ diameter"], rows))
        elif not self.models:
            headline = "No formula gives one fair length for this shape."
        if self.models:
            columns: dict[str, Any] = {"face": range(len(die.faces)), "label": die.labels}
            columns["kind"] = [face.kind for face in die.faces]
            columns |= {name: [f"{share:.4f}" for share in shares] for name, shares in self.models.items()}
            if die.is_mesh:
                columns["normal"] = [
                    "({:+z.3f}, {:+z.3f}, {:+z.3f})".format(*normal) for normal in die.normals
                ]
            blocks.append(Grid(list(columns), list(zip(*columns.values(), strict=True))))
        blocks += [
            f"The die is {self._name}, and gibbs has β = {self.beta:g}.",
            *die.notes,
            _reading(die),
            _CAUTION,
        ]
        return Document(f"Closed forms for {self._name}", headline, blocks)

    @property
    def _name(self) -> str:
        return describe(self.die) if self.models else describe_without(self.die, ["length"])


def _reading(die: Die) -> str:
    """How a model was stretched to cover this shape."""
    if die.sectors:
        return "gibbs was made for flat faces, and takes the whole curved side as one."
    if is_prism_or_coin(die):
        return "dynamic takes the prism as the cylinder through its corners."
    return "Stops on the round part are left out." if die.hull.ball_radius else ""


@public_call(TheoryRequest)
def theory(request: TheoryRequest) -> Theory:
    """Give the face probabilities that published formulas predict, without tossing.

    Returns:
        `models` maps each formula that applies to a probability for each face. For a prism or a coin,
        `fair_length_mm` maps it to the length at which all faces are equally likely. Their DIE text may
        leave out the length, and `models` is then empty.

    Example:
        >>> round(fd.theory("coin:radius=10").fair_length_mm["dynamic"], 2)
        11.55
    """
    source, added = completed(request.die, _STAND_INS)
    die, beta = (
        read_die(source, **request.given(Reading)),
        DEFAULT_BETA if request.beta is None else request.beta,
    )
    if not is_prism_or_coin(die) and added:  # nothing is solved for, so the usual message asks for them
        die = read_die(request.die)
    models = {} if "length" in added else predict(die, beta)
    return Theory(die, float(beta), models, fair_lengths(die, beta))
