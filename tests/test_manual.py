"""The examples in the README and the docs run as written. A block marked `text` is left out."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_examples_run(page, cli, tmp_path):
    shutil.copytree(ROOT / "docs" / "examples", tmp_path, dirs_exist_ok=True)
    names = {}
    for language, code in blocks(page):
        if language == "python":
            exec(code, names)
            continue
        for words in filter(None, (shlex.split(line, comments=True) for line in code.splitlines())):
            assert words[0] == "fairdice"
            saved = words[-2] == ">"
            ran = cli(*(words[1:-2] if saved else words[1:]))
            assert ran.status == 0 and ran.out, f"{shlex.join(words)}: {ran.err}"
            if saved:
                Path(words[-1]).write_text(ran.out)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "meshes" / "README.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
        assert (page.parent / link).exists(), link
