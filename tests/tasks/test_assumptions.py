"""What a reader assumed reaches the user, whichever command read the file."""

from pathlib import Path

import pytest

import fairdice as fd


@pytest.mark.parametrize(
    "command",
    [
        "audit rolls.txt --die box.stl",
        "odds 2@box.stl",
        "validate measured.csv",
    ],
)
def test_a_meshs_own_numbers_are_said_to_be_unread(cli, command):
    fd.cuboid(13, 20, 23).build_mesh().export("box.stl")
    Path("rolls.txt").write_text("1\n2\n3\n4\n5\n6\n" * 5)
    Path("measured.csv").write_text("die,face,count\n" + "".join(f"box.stl,{n},20\n" for n in range(1, 7)))
    ran = cli(*command.split(), "--tosses", 1000, "--table", "felt")
    assert "Numbers on the mesh are not read" in ran.out


def test_odds_says_what_it_made_of_a_log(cli):
    Path("rolls.txt").write_text("My die\n" + "1\n2\n3\n4\n5\n" * 5)
    ran = cli("odds", "@rolls.txt > 3")
    assert "taken to be the 5 that it showed" in ran.out and "Not read as data: line 1" in ran.out
