import re
import shutil

import cv2
import numpy as np
import pytest
from scipy.signal import resample_poly
from skimage.data import astronaut
from typer.testing import CliRunner

from avsr_lib.cli.app import app
from avsr_lib.corpora.recording import Recording
from avsr_lib.corpora.registry import load_corpus
from avsr_lib.diagnostics.health import examine, examine_all, problems_of
from avsr_lib.errors import AvsrError
from tests.media_files import cut_short, plain_images, tone, write_media, write_tracks


@pytest.fixture(scope="module")
def word():
    return load_corpus("builtin")["alto/seven-1"]


@pytest.fixture
def inspect(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        result = CliRunner().invoke(app, ["inspect", *words, "--jobs=1"], catch_exceptions=False)
        assert result.exit_code == 0
        return result.output, (tmp_path / "avsr-inspect.html").read_text(encoding="utf-8")

    return run


def as_a_phone_call(samples):
    narrow = resample_poly(samples, 1, 2, window=("kaiser", 12))
    return resample_poly(narrow, 2, 1, window=("kaiser", 12))


@pytest.mark.parametrize(
    ("spoil", "kinds"),
    [
        (lambda samples: samples, []),
        (lambda samples: np.clip(20 * samples, -1, 1), ["Clipping"]),
        (lambda samples: samples / 1000, ["Very quiet"]),
        (np.zeros_like, ["Silence"]),
        (lambda samples: np.random.default_rng(0).normal(0, 0.05, len(samples)), ["Silence"]),
        (as_a_phone_call, ["Narrow band"]),
        (lambda samples: samples[6000:6100], ["Very short"]),
    ],
)
def test_each_fault_in_the_sound_is_found_and_no_other(tmp_path, word, spoil, kinds):
    samples = spoil(word.clip().samples)
    path = write_media(tmp_path / "a.wav", None, samples, audio_codec="pcm_f32le")
    assert [problem.kind for problem in examine(Recording.from_file(path)).problems] == kinds


def test_a_frozen_picture_is_found(tmp_path):
    path = write_media(tmp_path / "a.mp4", plain_images(10))
    (problem,) = examine(Recording.from_file(path, cropped=True)).problems
    assert problem.kind == "Frozen picture"


def test_the_built_in_corpus_has_nothing_wrong():
    corpus = load_corpus("builtin", talkers=["alto"])
    assert list(problems_of(examine_all(corpus.recordings, jobs=1), corpus)) == ["One talker"]


def test_a_face_is_shown_with_its_boxes_and_its_filled_frames(inspect):
    face = cv2.resize(astronaut()[:256, 96:352], (192, 192))
    write_media("a.mp4", [np.full_like(face, 128)] * 3 + [face] * 7)
    text, page = inspect("a.mp4")
    assert "a.mp4: 0.40 s of video" in text and "3 of 10 frames" in text
    assert "lip box in orange" in page and "<video" in page
    assert page.count('class="filled"') == 2 * 3


def test_a_mouth_with_no_face_is_told_the_option(inspect, word):
    text, page = inspect(str(word.path))
    assert "No face" in text and "--cropped" in text
    assert "no face is seen here" in page and "spectrogram" in page
    assert "No problems were found" in inspect(str(word.path), "--cropped")[0]


def test_a_corpus_report_counts_names_faults_and_keeps_text_as_text(inspect, tmp_path, word):
    for name in ("a.mp4", "copy.mp4"):
        shutil.copy(word.path, name)
    write_media("b.wav", None, word.clip().samples[::2], rate=8000)
    (tmp_path / "empty.mp4").touch()
    rows = ["a.mp4,<i>x,<u>", "copy.mp4,<i>x,<u>", "b.wav,<i>y,Bo", "empty.mp4,z,Bo", "<s>,z,Bo"]
    (tmp_path / "m.csv").write_text("\n".join(["path,text,talker", *rows]))
    text, page = inspect("m.csv", "--cropped", "--examples=2")
    assert re.search(r"Total +<u> +Bo\n<i>x +2 +2 +0\n<i>y +1 +0 +1", text)
    for line in (
        "empty.mp4 (line 5): the file is empty",
        "line 6: no such file: <s>",
        "<i>y: is said once, in b, line 4",
        "<i>x: is said only by <u>",
        "copy: is a copy of a",
        "b: has no video",
        "b: 8 kHz",
    ):
        assert line in text
    assert re.findall("<h3>(.*?)</h3>", page) == ["a", "b"]
    assert not re.search("<[ius]>|<script", page) and "&lt;i&gt;x" in page
    assert set(re.findall(r'(?:src|href|poster)="(\w*)', page)) == {"data"}


def test_an_unreadable_file_is_one_line(inspect, tmp_path):
    (tmp_path / "a.mp4").touch()
    with pytest.raises(AvsrError, match="^a.mp4: the file is empty$"):
        inspect("a.mp4")


@pytest.mark.parametrize("folder", ["al/yes/", ""])
def test_a_folder_of_only_bad_files_gets_a_report_that_names_each(inspect, tmp_path, folder):
    names = [f"{folder}{name}" for name in ("take  1.MP4", "2.wav", *(f"{n}.mov" for n in "abcde"))]
    (tmp_path / "bad" / folder).mkdir(parents=True)
    for name in names:
        (tmp_path / "bad" / name).write_bytes(b"words" * 99)
    with pytest.raises(AvsrError, match="^bad: "):
        inspect("bad")
    page = (tmp_path / "avsr-inspect.html").read_text(encoding="utf-8")
    assert sorted(re.findall("<li><b>(.*?)</b>: cannot be read as", page)) == sorted(names)


def test_a_folder_with_no_labels_is_still_shown(inspect, tmp_path, word):
    (tmp_path / "takes").mkdir()
    for name in ("a.mp4", "b.mp4"):
        shutil.copy(word.path, tmp_path / "takes" / name)
    text, page = inspect("takes", "--cropped")
    assert "2 recordings with no labels" in text and "cannot be trained on yet" in text
    assert re.findall("<h3>(.*?)</h3>", page) == ["a.mp4", "b.mp4"] and "The mouth at" in page


def test_a_cut_and_a_choice_of_track_are_shown(inspect, tmp_path, word):
    cut_short(write_media(tmp_path / "a.wav", None, word.clip().samples))
    write_tracks(tmp_path / "b.mkv", {"Hum": tone(1), "<b>Mic": word.clip().samples})
    assert re.search(r"error: Cut short .*\n  a.wav: is cut short", inspect("a.wav")[0])
    text, page = inspect("b.mkv")
    assert "track 2 of 2 ('<b>Mic') is read" in text and "&lt;b&gt;Mic" in page


def test_only_an_earlier_report_is_replaced(inspect, tmp_path, word):
    (tmp_path / "thesis.html").write_text("mine")
    with pytest.raises(AvsrError, match="thesis.html: exists, and is not an earlier report"):
        inspect(str(word.path), "-o", "thesis.html")
    assert (tmp_path / "thesis.html").read_text() == "mine"


@pytest.mark.corpus("avletters")
def test_a_corpus_of_cepstra_can_be_inspected(inspect):
    text, page = inspect("avletters", "--talkers=Anya", "--examples=1")
    assert "78 recordings of isolated words" in text
    assert "Matthews" in page and "spectrogram" not in page
