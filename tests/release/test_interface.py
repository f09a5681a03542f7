"""What the manual of release 21d2092 shows: its names, keywords, flags and JSON keys.

It shows all that 8c0fcef's did. Its examples are run by tests/test_manual.py.
"""

import inspect
import json
import shutil
from dataclasses import MISSING
from pathlib import Path

import pytest

import fairdice as fd
from fairdice.cli.app import requests

RELEASE = Path(__file__).parent / "21d2092"
# For a call's argument: its position, if it has one, and its default, if it has one.
# For a flag: whether it is a switch, whether it may repeat, and whether it is required.
PINS = json.loads((RELEASE / "pins.json").read_text())

D7 = "prism:sides=5,radius=10,length=15.8"
EVERYDAY = "everyday.{bias_95,bias_95_interval,bias_median,bias_median_interval,no_face,no_face_interval}"
AUDIT = """format version read_as rolls counts p_value adjusted_p_value verdict max_bias worst_bias
    worst_bias_interval more_rolls dependence_p_value expect mean high_roll notes
    faces.{label,count,p,low,high,target,bias,bias_low,bias_high,off}"""

# `--table hard` stands where it was the default.
JSON_KEYS = {
    "design 7 --table hard --tolerance 0.3 --max-bias 0.15 --no-cross-check": f"""
        shape die radius_mm size_mm files fair finished competing verdict max_bias fair_by_symmetry {EVERYDAY}
        everyday.expected_rolls better_command fair_on_every_table worst_bias.hard worst_bias_interval.hard
        untuned_worst_bias no_face.hard unsettled.hard length_mm length_interval_mm sampling_interval_mm
        fair_length_mm.hard cross_check expected_rolls
        warnings tosses table throw engine seed""",
    f"toss {D7} --table hard --tosses 200": """
        faces.{face,label,kind,normal,count,p,low,high} tosses unsettled on_round worst_bias
        worst_bias_interval fair_by_symmetry notes seconds die table throw engine seed""",
    f"toss {D7} --table everyday --tosses 2000": f"{EVERYDAY} faces.range",
    f"theory {D7}": "models labels fair_length_mm",
    f"sweep {D7} --vary length=15,16 --tosses 100": """
        rows.{length,face,label,kind,count,tosses,p,low,high,unsettled,on_round} table throw tossed
        older_physics""",
    "export d4 --blank --out d4.stl": "files",
    "plate d4 --blank --out plate.stl": "files dice",
    "validate pentagonal-prisms --table everyday --tosses 300": "dice.{range,within}",
    f"calibrate rolls.txt --die {D7} --throw roll --tosses 2000": """
        explained rms loo_rms noise_rms settings dice""",
    "audit rolls.txt --faces 7": AUDIT,
    "audit two.csv --faces 7": "dice.{red,blue} dice.red.{counts,verdict} comparisons verdict",
    "odds 2d2": "expression read_as notes exact distribution at_least mean deviation",
    "odds d4>d6": "probability win draw loss",
    "odds d4 --versus d6": "win draw loss versus",
    "odds 1@audit.json>3": "probability probability_interval",
    "sets check found.txt": "sets",
    "sets check ford-3d6": "level_if_rerolled",
    "sets search 3d6": "status count at_least",
}


def arguments(call):
    found = {}
    for place, (name, argument) in enumerate(inspect.signature(call).parameters.items()):
        default = None if argument.default is argument.empty else repr(argument.default)
        found[name] = [None if argument.kind == argument.KEYWORD_ONLY else place, default]
    return found


@pytest.mark.parametrize("name", PINS["calls"])
def test_released_arguments_keep_their_place_and_default(name):
    released, now = PINS["calls"][name], arguments(getattr(fd, name))
    assert released.keys() - now.keys() == set()
    for argument, (place, default) in released.items():
        assert place is None or now[argument][0] == place, argument
        # None stands for "the usual", so it may replace a default, or be replaced by the one that it meant.
        assert default is None or now[argument][1] is not None, argument
        assert default in (None, "None") or now[argument][1] in (default, "None"), argument
    assert [argument for argument in now.keys() - released.keys() if now[argument][1] is None] == []


def test_bad_input_is_a_value_error():
    assert issubclass(fd.InputError, ValueError)


@pytest.mark.parametrize("name", PINS["flags"])
def test_released_flags_are_still_taken(name):
    released = dict(PINS["flags"][name])
    (request,) = (each for each in requests() if each.command == name)
    assert request.has_json >= bool(released.pop("--json", None))
    now = {
        each.spelling: each for each in request.options().values() if each.flag.typed and not each.is_argument
    }
    assert released.keys() - now.keys() == set()
    for flag, (is_switch, repeats, _) in released.items():
        assert (now[flag].kind is bool) == is_switch and now[flag].flag.repeats >= repeats, flag
    required = {flag for flag, each in now.items() if each.default is MISSING}
    assert required <= {flag for flag, (*_, was_required) in released.items() if was_required}


def has(value, path):
    """`a.b` is key b of a, or of each item of a. `a.{b,c}` is both."""
    if isinstance(value, list):
        return bool(value) and all(has(item, path) for item in value)
    keys, _, rest = path.partition(".")
    return all(key in value and (not rest or has(value[key], rest)) for key in keys.strip("{}").split(","))


@pytest.mark.parametrize("command", JSON_KEYS)
def test_released_json_keys_are_still_given(command, cli):
    for name in ("audit.json", "found.txt"):
        shutil.copy(RELEASE / name, ".")
    Path("rolls.txt").write_text("1\n2\n3\n4\n5\n6\n7\n" * 9)
    Path("two.csv").write_text("red,blue\n" + "3,1\n1,7\n4,4\n7,2\n5,6\n2,4\n6,3\n6,5\n" * 9)
    answer = cli(*command.split(), "--json").json
    assert [path for path in JSON_KEYS[command].split() if not has(answer, path)] == []
