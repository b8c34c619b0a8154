import copy
import functools
import os
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

import avsr_lib
from avsr_lib import library_source
from avsr_lib.cache.keys import key_of
from avsr_lib.extraction.mouths import mouth_view
from avsr_lib.features import audio
from avsr_lib.features.audio import AudioFeatures
from avsr_lib.hmm import VISEME_OF, PhoneHMM
from avsr_lib.library_source import runs_as_written

mfcc = sys.modules["avsr_lib.audio.mfcc"]  # the package's `mfcc` is the function


class Mine(AudioFeatures):
    pass


def test_equal_values_share_a_key_and_no_others_do():
    def values():
        arrays = [np.zeros(4), np.zeros((2, 2)), np.zeros(4, np.int64)]
        return [1, 1.0, "1", True, [1, 2], [[1], 2], {1: 2}, *arrays, SVC(), SVC(C=2), np.log]

    keys = list(map(key_of, values()))
    assert keys == list(map(key_of, values())) and len(set(keys) - {None}) == len(keys)


@pytest.mark.parametrize(
    "own",
    [
        Mine(),
        Mine,
        lambda x: x,
        functools.partial(test_equal_values_share_a_key_and_no_others_do),
        functools.wraps(key_of)(lambda x: x),
        Mine().transform,
    ],
)
def test_a_readers_code_has_no_key_however_deep_it_lies(own):
    assert key_of(make_pipeline(FunctionTransformer(kw_args={"a": [(np.log,)]}), SVC()))
    assert key_of(make_pipeline(FunctionTransformer(kw_args={"a": [(own,)]}), SVC())) is None


@pytest.mark.parametrize("part", [KFold(3), functools.partial(np.add, 3), Path("3"), Counter("3")])
def test_other_objects_are_known_by_their_state(part):
    others = [KFold(4), functools.partial(np.add, 4), Path("4"), Counter("4")]
    assert key_of(part) == key_of(copy.deepcopy(part)) not in [None, *map(key_of, others)]


@pytest.mark.parametrize("part", [sys.stdin, sys, time.time, iter([Mine()]), threading.Lock()])
def test_what_has_a_state_that_cannot_be_seen_has_no_key(part):
    assert key_of(part) is None


PATCHES = {
    "a constant": lambda patch: patch.setattr(audio, "ENERGY", 3),
    "a constant of an imported module": lambda patch: patch.setattr(mfcc, "LIFTER", 20),
    "an array": lambda patch: patch.setattr(mfcc, "LIFTER", np.ones(2)),
    "a function": lambda patch: patch.setattr(audio, "add_deltas", lambda x: x),
    "a function, by a mock": lambda patch: patch.setattr(audio, "add_deltas", Mock()),
    "a function, by NumPy's": lambda patch: patch.setattr(audio, "add_deltas", np.square),
    "a function, removed": lambda patch: patch.delattr(audio, "add_deltas"),
    "a method": lambda patch: patch.setattr(AudioFeatures, "fit", lambda x: x),
    "an inherited method": lambda patch: patch.setattr(AudioFeatures, "fit_transform", print),
    "a class's constant": lambda patch: patch.setattr(PhoneHMM, "open_vocabulary", False),
    "an entry of a table": lambda patch: patch.setitem(VISEME_OF, "P", "velar"),
}


@pytest.mark.parametrize("name", PATCHES)
def test_patched_code_has_no_key_even_once_the_patch_is_undone(name, monkeypatch):
    parts = AudioFeatures(), PhoneHMM()
    assert key_of(parts)
    with monkeypatch.context() as patch:
        PATCHES[name](patch)
        assert key_of(parts) is None
    assert key_of(parts) is None
    assert key_of(mouth_view), "finding the mouths uses none of these"


def test_the_library_does_not_take_its_own_doings_for_a_patch():
    modules = [name for name in sys.modules if name.startswith("avsr_lib.")]
    runs_as_written(modules)
    assert library_source._changed == set()


def test_an_entry_answers_only_for_the_code_that_made_it(tmp_path):
    package = tmp_path / "avsr_lib"
    shutil.copytree(Path(avsr_lib.__file__).parent, package, ignore=lambda *_: ["__pycache__"])
    top = "def f():\n from avsr_lib.deep import x\n print('computed', end=' ')\n return x"
    (package / "top.py").write_text(f"from avsr_lib.cache.memoise import cached\n@cached\n{top}")
    (package / "deep.py").write_text("x = 1")

    def run(*lines):
        # NumPy alone is quick to import.
        start = "import avsr_lib, numpy; avsr_lib.library_source.NUMERICAL = ('numpy',)"
        program = "\n".join([start, "from avsr_lib.top import f", *lines, "print(f())"])
        environment = os.environ | {"AVSR_CACHE": str(tmp_path / "cache")}
        command = [sys.executable, "-Bc", program]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()

    assert (run(), run()) == ("computed 1", "1")
    assert run("numpy.__version__ = '99'") == "computed 1"
    assert run("import avsr_lib.deep; avsr_lib.deep.x = 5") == "computed 5"
    assert run() == "1"
    # An edit under a running kernel: it must neither read entries, nor write any.
    edit = "open('avsr_lib/deep.py', 'w').write('x = {}')".format
    assert run("import avsr_lib.deep", edit(22)) == "computed 1"
    assert (run(), run()) == ("computed 22", "22")
    reload = "import importlib, avsr_lib.deep as deep; importlib.reload(deep)"
    assert run("f()", reload, edit(333), reload) == "computed 333"
    # Nor is a module that was added since the kernel began a part of the library's digest.
    add = "open('avsr_lib/new.py', 'w').write('def g(): print(7, end=\" \")')"
    use = "from avsr_lib.new import g; from avsr_lib.top import cached; cached(g)(); cached(g)()"
    assert run(add, "import importlib; importlib.invalidate_caches()", use) == "7 7 computed 333"
