import ast
import doctest
import inspect
import pickle
import re
import threading
import time
from pathlib import Path

import pytest

import fairdice as fd
from fairdice.errors import InputError
from fairdice.physics.conditions import SETTINGS
from fairdice.tasks.options.shared import Tossing

D7 = "prism:sides=5,radius=10,length=15.8"


def widths():
    Path("widths.csv").write_text("1,16\n2,16\n3,15.5\n")
    return "widths.csv"


QUIET = {"progress": lambda stage, done, total: None}  # a lambda, which does not itself pickle
CALLS = {
    "design": lambda: fd.design(5, table="hard", tolerance=0.5, max_bias=0.5, cross_check=False, **QUIET),
    "toss": lambda: fd.toss(D7, 200, table="everyday", **QUIET),
    "theory": lambda: fd.theory(D7),
    "sweep": lambda: fd.sweep(D7, "length=15,16", 100, **QUIET),
    "export": lambda: fd.export("d6", "d6.3mf"),
    "plate": lambda: fd.plate(["d6"], "plate.3mf"),
    "validate": lambda: fd.validate("pentagonal-prisms", tosses=100, **QUIET),
    "calibrate": lambda: fd.calibrate([1, 2, 3, 4, 5, 6, 7] * 9, die=D7, tosses=2000, throw="roll", **QUIET),
    "audit": lambda: fd.audit([1, 2, 3, 4, 5, 6, 7] * 9, die=D7, tosses=1000, **QUIET),
    "measure": lambda: fd.measure("d6", widths(), tosses=3200, **QUIET),
    "odds": lambda: fd.odds("4d6kh3"),
    "estimated odds": lambda: fd.odds(f'2@"{D7}"', tosses=1000, **QUIET),
    "sets_check": lambda: fd.sets_check("abba", die="cuboid:x=9,y=9,z=10,outcomes=2", tosses=1000, **QUIET),
    "sets_search": lambda: fd.sets_search("3d6", **QUIET),
    "sets_build": lambda: fd.sets_build(3),
    "sets_near": lambda: fd.sets_near("3d4", tries=1, **QUIET),
    "sets_list": lambda: fd.sets_list(),
    "sets_export": lambda: fd.sets_export("abccba", "set"),
}


@pytest.mark.parametrize("name", fd.__all__)
def test_help_names_every_argument_and_its_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public = getattr(fd, name)
    text = inspect.getdoc(public)
    assert [
        each
        for each in inspect.signature(public).parameters
        if not re.search(rf"\n +(\w+, )*{each}(, \w+)*:", text)
    ] == []
    example = doctest.DocTestParser().get_doctest(text, {"fd": fd}, name, None, None)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert not failed and (tried or name == "studio")  # which never returns


def test_type_checkers_see_the_names_that_programs_do():
    imports = [n for n in ast.walk(ast.parse(Path(fd.__file__).read_text())) if isinstance(n, ast.ImportFrom)]
    typed = {alias.asname: node.module for node in imports for alias in node.names if alias.asname}
    assert typed == {name: getattr(fd, name).__module__ for name in fd.__all__}


def test_every_declared_setting_is_a_flag_and_a_typed_keyword():
    assert SETTINGS.keys() <= Tossing.options().keys()


@pytest.mark.parametrize("name", CALLS)
def test_every_result_pickles(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CALLS[name]()
    said = str(result)  # first, so that what it keeps for later is pickled too
    copy = pickle.loads(pickle.dumps(result))
    assert (str(copy), copy.to_json()) == (said, result.to_json())


def test_progress_is_told_of_every_toss():
    told = []
    fd.toss("d6", 50_000, table="hard", progress=lambda *now: told.append(now))
    assert (
        told[0] == ("Tossing", 0, 50_000) and told[-1] == ("Tossing", 50_000, 50_000) and told == sorted(told)
    )


@pytest.mark.parametrize(
    "work",
    [
        lambda stop: fd.toss("d6", 10**12, progress=stop),
        lambda stop: fd.design(7, table="hard", tolerance=0.001, progress=stop),
        lambda stop: fd.sets_near("5d30", tries=10**6, progress=stop),
    ],
)
def test_progress_can_stop_the_work(work):
    def stop(stage, done, total):
        if done:
            raise TimeoutError

    before = set(threading.enumerate())
    with pytest.raises(TimeoutError):
        work(stop)
    deadline = time.monotonic() + 60
    while set(threading.enumerate()) - before:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_message_names_the_keyword_in_python_and_the_flag_in_the_shell(cli):
    with pytest.raises(InputError, match=r"^`max_bias` is 5"):
        fd.design(7, max_bias=5)
    assert cli("design", 7, "--max-bias", 5).err.startswith("Error: --max-bias is 5")
    kept = "Cannot read my --old.txt or '3 --d6'; run `fairdice toss --help`."
    assert str(InputError(f"{kept} Add --from.")) == f"{kept} Add `start`."
