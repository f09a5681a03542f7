import importlib
import pickle
import sys

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

KERNEL = """
from fairdice.compiled import cached_njit
from trial import (
    scale,
)

@cached_njit()
def scaled(x):
    return scale.FACTOR * x
"""


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    """Gives the kernel as a new run would, after these files of its package were changed."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "trial").mkdir()

    def imported(**files):
        for name, text in files.items():
            (tmp_path / "trial" / f"{name}.py").write_text(text)
        for name in [name for name in sys.modules if name.partition(".")[0] == "trial"]:
            del sys.modules[name]
        importlib.invalidate_caches()
        return importlib.import_module("trial.kernel").scaled

    imported(kernel=KERNEL, scale="from trial.base import BASE\nFACTOR = 2 * BASE", base="BASE = 1")
    return imported


def test_a_change_in_a_file_that_it_imports_recompiles_it_and_no_other_does(kernel):
    assert kernel()(2) == 4
    again = kernel(unrelated="BASE = 5")
    assert again(2) == 4 and again.stats.cache_hits
    assert kernel(base="BASE = 5")(2) == 20


def test_code_that_could_not_be_saved_is_not_mistaken_for_the_old(kernel, monkeypatch):
    def too_large(*_):
        raise OSError(27, "File too large")

    assert kernel()(2) == 4
    with monkeypatch.context() as patch:
        patch.setattr(IndexDataCacheFile, "_save_data", too_large)
        assert kernel(kernel=KERNEL.replace("* x", "* x + 1"))(2) == 5
    assert kernel()(2) == 5
    again = kernel()
    assert again(2) == 5 and again.stats.cache_hits


def test_two_runs_that_chose_one_file_name_do_not_get_each_others_code(kernel, tmp_path):
    scaled = kernel()
    assert (scaled(2), scaled(0.25)) == (4, 0.5)
    first, second = sorted(tmp_path.rglob("*.nbc"))
    second.write_bytes(first.read_bytes())
    assert kernel()(0.25) == 0.5


def test_an_index_with_names_that_no_longer_exist_is_replaced(kernel, tmp_path):
    assert kernel()(2) == 4
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(pickle.dumps(numba.__version__) + b"cfairdice.renamed\nDirectory\n.")
    assert kernel()(3) == 6
    again = kernel()
    assert again(4) == 8 and again.stats.cache_hits


def test_with_nowhere_to_write_it_compiles_all_the_same(kernel, tmp_path, monkeypatch):
    def read_only(_):
        raise PermissionError

    monkeypatch.setattr("numba.core.caching._CacheLocator.ensure_cache_path", read_only)
    assert kernel()(5) == 10 and not list(tmp_path.rglob("*.nbi"))
