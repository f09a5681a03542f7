"""`theory`: what the published closed forms say about a die."""

from dataclasses import dataclass
from typing import Any

from fairdice.closed_forms import DEFAULT_BETA, fair_lengths, is_prism_or_coin, predict
from fairdice.errors import InputError
from fairdice.readers.dice.text import completed, read_die
from fairdice.report.document import Block, Document, Grid
from fairdice.report.result import TabularResult
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import Die
from fairdice.shapes.family import MAX_LENGTH_MM
from fairdice.tasks.options.shared import Reading
from fairdice.tasks.request import public_call
from fairdice.tasks.theory.request import TheoryRequest

_STAND_INS = {"radius": 10, "length": 50}  # mm, for DIE text that leaves them out
_CAUTION = (
    "These formulas know nothing of the table or the throw, and can miss real tosses by 10 points or more. "
    "To make a die, use `fairdice design`."
)


@dataclass(frozen=True, eq=False, repr=False)
class Theory(TabularResult):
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

    def rows(self) -> list[dict[str, Any]]:
        """One for each face, with a column a model. With no length given, one for each fair length."""
        if not self.models:
            return [{"model": name, "fair_length_mm": mm} for name, mm in self.fair_length_mm.items()]
        return [
            {"face": at, "label": face.label, "kind": face.kind}
            | {name: own[at] for name, own in self.models.items()}
            for at, face in enumerate(self.die.faces)
        ]

    def document(self, full: bool = False) -> Document:
        die, lengths, blocks = self.die, self.fair_length_mm, list[Block]()
        headline = "No formula gives one fair length for this shape."
        if self.models:
            headline = f"{len(self.models)} published formulas give these odds for {self._name}."
            cells = [[f"{x:.4f}" if isinstance(x, float) else x for x in row.values()] for row in self.rows()]
            for row, normal in zip(cells, die.normals, strict=True) if die.is_mesh else ():
                row.append("({:+z.3f}, {:+z.3f}, {:+z.3f})".format(*normal))  # its labels tell nothing
            blocks.append(Grid(["face", "label", "kind", *self.models, *["normal"] * die.is_mesh], cells))
        if lengths:
            span = f"{min(lengths.values()):.4g} to {max(lengths.values()):.4g}"
            headline = f"The formulas make all faces equally likely at lengths from {span} mm."
            units = 1, die.parameters["radius"], 2 * die.parameters["radius"]
            cells = [[name, *(f"{mm / unit:.3f}" for unit in units)] for name, mm in lengths.items()]
            blocks.insert(0, Grid(["model", "fair length, mm", "÷ radius", "÷ diameter"], cells))
        blocks += [f"The die is {self._name}, and gibbs has β = {self.beta:g}.", *die.notes, _reading(die)]
        return Document(f"Closed forms for {self._name}", headline, [*blocks, _CAUTION])

    @property
    def _name(self) -> str:
        return describe(self.die, unset=[] if self.models else ["length"])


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
    try:
        die = read_die(source, **request.given(Reading))
    except InputError:
        if "length" not in added:
            raise
        # The stand-in may be too short for the rounding. Any other fault is found again.
        longest = completed(request.die, _STAND_INS | {"length": MAX_LENGTH_MM})[0]
        die = read_die(longest, **request.given(Reading))
    beta = DEFAULT_BETA if request.beta is None else request.beta
    if not is_prism_or_coin(die) and added:  # nothing is solved for, so the usual message asks for them
        die = read_die(request.die)
    models = {} if "length" in added else predict(die, beta)
    lengths = fair_lengths(die, beta)
    return Theory(die, float(beta), models, lengths)
