import pytest

from fairdice import InputError
from fairdice.printing.printers import PRINTERS
from fairdice.readers.printer import read_printer


def test_a_file_changes_only_what_it_gives(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('Kind = "Resin"\nwalls-mm = [0.03, -0.01]\nflare_mm = 0,05\nface_mm = 0.03\n', "utf-16")
    printer = read_printer(path)
    changed = {"walls_mm": (-0.01, 0.03), "flare_mm": (0.05, 0.05), "face_mm": 0.03}
    assert vars(printer.errors) == vars(PRINTERS["resin"].errors) | changed
    assert (printer.name, printer.file) == ("resin", "mine.toml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# mine", "holds no printer"),
        ("wall_mm = 0.1", "Did you mean 'walls_mm'"),
        ("seam_mm = -0.1", "seam_mm is -0.1, but must be a number from 0 to 0.5"),
        ("height_percent = 100.3", "from -3 to 3"),
        ("face_mm = [0, 0.1]", "face_mm is"),
        ("walls_mm = [0, 0.1, 0.2]", "walls_mm is"),
        ("walls_mm = nan", "walls_mm is"),
        ("kind = 'laser'", "Choose from: fdm, resin"),
        ("version = 2", "Upgrade"),
        ("walls: 0.1", "not TOML"),
    ],
)
def test_a_bad_file_gets_one_message_that_names_it(text, message, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(text)
    with pytest.raises(InputError, match=message) as error:
        read_printer(path)
    assert "mine.toml" in str(error.value)
