import os
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pytest

from avsr_lib.cache import CacheWarning, entries
from avsr_lib.cache.entries import cache_size, clear_cache
from avsr_lib.cache.memoise import remembered
from avsr_lib.errors import AvsrError
from avsr_lib.paths import atomic_path


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("AVSR_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def fetch(number, calls, size=10_000):
    def compute():
        calls.append(number)
        return np.full(size, number, np.uint8)

    return remembered("test", f"{number:064x}", compute)


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: whole[:50],
        lambda whole: b"",
        lambda whole: bytes(len(whole)),
        lambda whole: whole[:4096] + bytes(4096) + whole[8192:],
        lambda whole: np.random.default_rng(0).bytes(len(whole)),
        lambda whole: entries.entry_path("test", f"{3:064x}").read_bytes(),
    ],
)
def test_entries_are_reused_and_a_damaged_one_is_computed_again(damage):
    calls = []
    assert [fetch(number, calls)[0] for number in (2, 3, 2)] == [2, 3, 2] and calls == [2, 3]
    entry = entries.entry_path("test", f"{2:064x}")
    entry.write_bytes(damage(entry.read_bytes()))
    assert (fetch(2, calls) == 2).all() and (fetch(2, calls) == 2).all()
    assert calls == [2, 3, 2]


def test_a_cache_that_cannot_be_written_is_done_without_and_named_once(folder):
    folder.write_text("a file stands where the folder should be")
    calls = []
    with pytest.warns(CacheWarning, match="cannot be written") as caught:
        assert [fetch(number, calls)[0] for number in (1, 2, 1)] == [1, 2, 1]
    assert len(caught) == 1 and calls == [1, 2]


def test_an_entry_that_another_worker_has_open_is_left_in_place(monkeypatch):
    fetch(1, [])

    def as_on_windows(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with warnings.catch_warnings(action="error"):
        entries.write_entry(entries.entry_path("test", f"{1:064x}"), b"the same work, done twice")
    assert fetch(1, calls := [])[0] == 1 and not calls


def test_it_stays_within_its_limit_and_keeps_what_is_in_use(monkeypatch):
    monkeypatch.setenv("AVSR_CACHE_GB", "0.001")
    calls = []
    for number in range(1, 80):
        fetch(number, calls, 40_000)
        fetch(0, calls, 40_000)
        assert cache_size() <= 1_000_000
    assert calls.count(0) == 1 and cache_size() > 800_000


def test_what_is_long_unused_is_removed(folder):
    fetch(1, calls := [])
    for path in folder.rglob("*"):
        os.utime(path, (0, time.time() - 31 * 86_400))
    fetch(2, calls), fetch(1, calls)
    assert calls == [1, 2, 1]


def test_clearing_leaves_other_files_in_the_folder(folder):
    fetch(1, [])
    mine = [folder / "notes.txt", folder / "test" / "00" / "thesis.pickle"]
    for path in mine:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    assert clear_cache() > 10_000 and cache_size() == 0
    assert all(path.exists() for path in mine)


def test_a_limit_that_is_no_number_is_named(monkeypatch):
    monkeypatch.setenv("AVSR_CACHE_GB", "5 GB")
    with pytest.raises(AvsrError, match="AVSR_CACHE_GB is '5 GB'"):
        fetch(1, [])


def test_the_command_shows_the_size_and_empties_it():
    def avsr(*words):
        program = "from avsr_lib.cli.app import main; main()"
        return subprocess.check_output([sys.executable, "-c", program, *words], text=True)

    fetch(1, [], 3_000_000)
    assert "Size:  3 MB" in avsr("cache")
    assert "Removed 3 MB" in avsr("cache", "clear") and cache_size() == 0
    assert avsr("--version").startswith("avsr 0.")


def test_compiled_code_runs_where_it_cannot_be_kept():
    from avsr_lib.cache.compilation import compiled

    # numba has no place for the machine code of a function that has no file.
    exec("def double(x): return 2 * x", scope := {})
    with pytest.warns(CacheWarning, match="NUMBA_CACHE_DIR"):
        assert compiled()(scope["double"])(4) == 8


def test_an_interrupted_write_keeps_the_old_file(tmp_path):
    target = tmp_path / "file"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_path(target) as partial:
        partial.write_text("ne")
        raise KeyboardInterrupt
    assert target.read_text() == "old" and list(tmp_path.iterdir()) == [target]
