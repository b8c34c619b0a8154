"""A test or a cell that opens what it has not declared fails, though it is on the machine."""

import os
import shutil

import pytest

from avsr_lib.errors import AvsrError
from avsr_lib.paths import project_data
from avsr_lib.pretrained.checkpoints import CHECKPOINTS
from tests.book.test_validation import run_pytest
from tests.book.tiny_book import code, tiny_book
from tools.book.execute import execute

pytestmark = pytest.mark.skipif(os.name == "nt", reason="nothing is hidden on Windows")

TESTS = """
import subprocess, sys
import pytest
from avsr_lib import load_corpus
from avsr_lib.pretrained.checkpoints import checkpoint_folder

corpus, needs, kept = pytest.mark.corpus, pytest.mark.needs, []
CHILD = [sys.executable, "-c", "import os; os.listdir(os.environ['AVSR_DATA'] + '/noise')"]

@pytest.fixture(scope="module")
def sound(): return load_corpus("grid").recordings[0].clip(views=())

@corpus("grid")
def test_passed_s1(): kept.extend(load_corpus("grid")); assert kept[0].clip(views=()).has_audio
def test_failure_s1(): load_corpus("grid")
def test_failure_from_the_cache(): kept[0].clip(views=())
@corpus("grid")
def test_failure_other_talker(): load_corpus("grid", talkers=["s2"])
@corpus("grid-talkers")
def test_passed_other_talker(): load_corpus("grid", talkers=["s2"])
@corpus("grid")
def test_passed_fixture(sound): pass
def test_error_fixture_of_another_test(sound): pass
@corpus("noise")
def test_passed_child(): subprocess.run(CHILD, check=True)
@corpus("grid")
def test_failure_child(): subprocess.run(CHILD, check=True)
@needs("whisper-tiny")
def test_passed_model(): checkpoint_folder("whisper-tiny")
def test_failure_model(): checkpoint_folder("whisper-tiny")
@corpus("rooms")
def test_skipped_absent(): pass
"""
OPEN = "from avsr_lib import load_corpus\nassert load_corpus('grid').recordings"


@pytest.fixture
def places(tmp_path):
    """A machine with nine talkers of one sentence each, a folder of noise, and a model."""
    video, whisper = project_data() / "builtin/words/alto/one-1.mp4", CHECKPOINTS["whisper-tiny"]
    for folder in ("noise", *(f"grid/s{n}" for n in (1, 2, 3, 4, 5, 26, 30, 33, 34))):
        (tmp_path / "data" / folder).mkdir(parents=True)
        shutil.copy(video, tmp_path / "data" / folder / "bbaf2n.mp4")
    snapshot = tmp_path / "hub/models--openai--whisper-tiny/snapshots" / whisper.revision
    snapshot.mkdir(parents=True)
    for file in whisper.files:
        (snapshot / file).touch()
    return {"AVSR_DATA": str(tmp_path / "data"), "HF_HUB_CACHE": str(tmp_path / "hub")}


def test_each_test_ends_as_its_name_says(tmp_path, places):
    (tmp_path / "test_it.py").write_text(TESTS)
    expected = [part.partition("_")[0] for part in TESTS.split("def test_")[1:]]
    results = run_pytest(tmp_path / "test_it.py", tmp_path, **places)
    assert [outcome for outcome, _ in results] == expected
    assert "undeclared-corpora-are-hidden" in results[1][1]


def test_a_cell_sees_only_what_its_own_tags_name(tmp_path, places, monkeypatch):
    book = tiny_book(tmp_path, chapter=[code(OPEN, "needs-grid"), code(OPEN)])
    results = run_pytest(book.path("chapter"), tmp_path, **places)
    assert [outcome for outcome, _ in results] == ["passed", "failure"]
    monkeypatch.setenv("AVSR_DATA", places["AVSR_DATA"])
    with pytest.raises(AvsrError, match="(?s)cell 2 failed.*undeclared-corpora-are-hidden"):
        execute(book, "chapter", {})
