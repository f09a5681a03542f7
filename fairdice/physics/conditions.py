"""The table and the throw. A die without face-to-face symmetry is fair only for given ones."""

from dataclasses import dataclass, field, replace

from fairdice.errors import checked_number, unknown_name
from fairdice.physics.settings import Prior, Setting, check_values, declared, in_words

THROW_STYLES = ("tumble", "flip", "tower", "cup")


@dataclass(frozen=True)
class Table:
    """How the die and the table meet. Only the tray has a unit.

    Args:
        restitution: The rebound speed over the approach speed at the contact, from 0 to 1.
        friction: Coulomb's coefficient, from 0 to 10.
        rolling_friction: The torque that resists any spin, over the normal force times the die's reach.
            With none, a round die may never stop; the table `hard` has 0.005.
        name: What results call this table.
        plausible: From `calibrate`: other rows of the first three settings that its data allow as well.
        tray: The diameter in mm of a round wall, which bounces and rubs as the table does; 0 for none.
        misfit: From `calibrate`: the RMS share by which the table misses the rolls that it was fitted to,
            if counting noise does not explain that, and otherwise 0. No die is called fair on such a table.

    Example:
        >>> fd.toss("d6", 1000, table=fd.Table(0.5, 0.3, 0.005)).table.friction
        0.3
    """

    restitution: float = Setting("the table's bounce", 1, prior=Prior(0.9, (0.05, 0.8), in_odds=True)).field()
    friction: float = Setting("the table's friction", 10, prior=Prior(0.8, (0.05, 1.0))).field()
    rolling_friction: float = Setting("its rolling friction", 1, prior=Prior(0.8, (0.001, 0.1))).field(0.0)
    name: str = "custom"
    plausible: tuple[tuple[float, ...], ...] = ()
    tray: float = Setting("the diameter of a round tray (0 is none)", 10_000, "mm").field(0.0, kw_only=True)
    misfit: float = field(default=0.0, kw_only=True)

    def __post_init__(self) -> None:
        check_values(self)
        object.__setattr__(self, "misfit", checked_number("misfit", self.misfit, 0, 1))

    @property
    def row(self) -> tuple[float, ...]:
        """The settings that `calibrate` fits."""
        return self.restitution, self.friction, self.rolling_friction

    def with_row(self, row: tuple[float, ...]) -> "Table":
        """The table with one of its `plausible` rows. The tray is left alone."""
        values: dict = dict(zip(TABLE_SETTINGS, row, strict=False))
        return replace(self, **values, plausible=())

    @property
    def misfit_warning(self) -> str:
        """What any verdict on this table must add; empty unless it has a `misfit`."""
        if not self.misfit:
            return ""
        return (
            f"The table {self.name} misses the rolls that it was fitted to by {100 * self.misfit:.1f} "
            "points, so it cannot show that a die is fair. For a prism or a coin, go by the rolls "
            "themselves: `fairdice design N --from DIE --rolls LOG`."
        )

    def __str__(self) -> str:
        missed = f", which misses its own rolls by {100 * self.misfit:.1f} points" if self.misfit else ""
        return in_words(self) + missed


@dataclass(frozen=True)
class Throw:
    """How the die leaves the hand. It does not scale with the die: a hand is the same for all.

    Args:
        height: Of the centre of mass, in mm. A die too large for it starts just clear of the table.
        speed: Along the table, in m/s.
        spin: In rad/s: each component's deviation for "tumble", and otherwise the mean rate.
        style: "tumble" starts in any orientation, about any axis; "flip" turns about a level diameter.
            "tower" and "cup" vary as simulated ones do, about these means.
        name: What results call this throw.

    Example:
        >>> fd.toss("d6", 1000, throw=fd.Throw(height=100, speed=0.3, spin=40)).throw.height
        100.0
    """

    height: float = Setting("the throw's height", 10_000, "mm", Prior(0.7)).field()
    speed: float = Setting("the throw's speed", 20, "m/s", Prior(0.6)).field()
    spin: float = Setting("the throw's spin", 1000, "rad/s", Prior(0.6)).field()
    style: str = "tumble"
    name: str = "custom"

    def __post_init__(self) -> None:
        check_values(self)
        if self.style not in THROW_STYLES:
            raise unknown_name("throw style", self.style, THROW_STYLES)

    def __str__(self) -> str:
        return in_words(self)


TABLE_SETTINGS, THROW_SETTINGS = declared(Table), declared(Throw)
SETTINGS = TABLE_SETTINGS | THROW_SETTINGS
UNITS = {name: setting.unit for name, setting in SETTINGS.items() if setting.unit}

TABLES = {
    "hard": Table(0.45, 0.08, 0.005, "hard"),
    "felt": Table(0.35, 0.6, 0.02, "felt"),
}
THROWS = {
    "roll": Throw(60, 0.6, 60, "tumble", "roll"),
    "drop": Throw(200, 0, 5, "tumble", "drop"),
    "flip": Throw(200, 0, 100, "flip", "flip"),
    "tower": Throw(18, 0.77, 40, "tower", "tower"),
    "cup": Throw(43, 0.71, 44, "cup", "cup"),
}
