"""The table and the throw. A die without face-to-face symmetry is fair only for given ones."""

from dataclasses import dataclass

from fairdice.errors import checked_number, unknown_name

THROW_STYLES = ("tumble", "flip")


@dataclass(frozen=True)
class Table:
    """How the die and the table meet."""

    restitution: float  # rebound speed over approach speed at the contact
    friction: float  # Coulomb's coefficient
    rolling_friction: float = 0.0  # resisting torque over (normal force × the die's reach)
    name: str = "custom"
    # From `calibrate`: other (restitution, friction, rolling_friction) that its data allow, equally likely.
    plausible: tuple[tuple[float, float, float], ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "restitution", checked_number("restitution", self.restitution, 0, 1))
        object.__setattr__(self, "friction", checked_number("friction", self.friction, 0, 10))
        rolling = checked_number("rolling friction", self.rolling_friction, 0, 1)
        object.__setattr__(self, "rolling_friction", rolling)

    def __str__(self) -> str:
        return (
            f"{self.name} (restitution {self.restitution:g}, friction {self.friction:g}, "
            f"rolling friction {self.rolling_friction:g})"
        )


@dataclass(frozen=True)
class Throw:
    """How the die leaves the hand. It does not scale with the die: a hand is the same for all."""

    height: float  # mm, of the centre of mass; a die too large for it starts just clear of the table
    speed: float  # m/s, horizontal
    spin: float  # rad/s: each component's deviation for "tumble", the mean rate for "flip"
    style: str = "tumble"  # "tumble": any orientation and axis; "flip": about a horizontal diameter
    name: str = "custom"

    def __post_init__(self) -> None:
        object.__setattr__(self, "height", checked_number("height", self.height, 0, 10_000, "mm"))
        object.__setattr__(self, "speed", checked_number("speed", self.speed, 0, 20, "m/s"))
        object.__setattr__(self, "spin", checked_number("spin", self.spin, 0, 1000, "rad/s"))
        if self.style not in THROW_STYLES:
            raise unknown_name("throw style", self.style, THROW_STYLES)

    def __str__(self) -> str:
        return f"{self.name} (height {self.height:g} mm, speed {self.speed:g} m/s, spin {self.spin:g} rad/s)"


TABLES = {
    "hard": Table(0.45, 0.08, 0.005, "hard"),
    "felt": Table(0.35, 0.6, 0.02, "felt"),
}
THROWS = {
    "roll": Throw(60, 0.6, 60, "tumble", "roll"),
    "drop": Throw(200, 0, 5, "tumble", "drop"),
    "flip": Throw(200, 0, 100, "flip", "flip"),
}
