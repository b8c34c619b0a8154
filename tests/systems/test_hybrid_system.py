import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from avsr_lib.conditions.condition import Condition
from avsr_lib.corpora.registry import load_corpus
from avsr_lib.systems.training import clips_for, fit_system, system_for
from tests.commands import avsr, manifest

SHORT = {
    "lip_network__n_epochs": 25,
    "lip_network__n_units": 64,
    "sound_network__network__hidden": (32,),
}


@pytest.fixture(scope="module")
def corpus():
    return load_corpus("builtin-sentences", talkers="alto")


@pytest.fixture(scope="module")
def system(corpus):
    return fit_system(system_for(corpus, "hybrid", **SHORT), corpus.recordings[:16])


@pytest.fixture(scope="module")
def clips(corpus, system):
    return list(clips_for(system, corpus.recordings[16:20]))


@pytest.fixture
def without_pytorch(monkeypatch):
    monkeypatch.setattr("avsr_lib.extras.find_spec", lambda name: None)


def weights(system, clip):
    return system.weights(system.log_likelihood_ratios(clip), system.hmm_.network())


@pytest.mark.needs("neural")
def test_each_network_has_a_say_and_less_of_one_if_its_stream_is_broken(system, clips):
    whole, frozen = (weights(system, c) for c in (clips[0], Condition(video="frozen")(clips[0])))
    assert set(whole) == {stream.name for stream in system.stream_list}
    assert min(whole["sound_network"], whole["lip_network"]) > 0.05
    assert frozen["lip_network"] < whole["lip_network"]
    (heard,) = system.decode(clips[:1])
    assert heard.stream_weights["video"] == pytest.approx(whole["lips"] + whole["lip_network"])


@pytest.mark.needs("neural")
def test_a_frozen_picture_costs_no_word(system, clips, corpus):
    texts = [recording.text for recording in corpus.recordings[16:20]]
    assert system.predict(list(map(Condition(video="frozen"), clips))).tolist() == texts


@pytest.mark.needs("neural")
def test_a_missing_stream_takes_its_network_with_it(system, clips):
    assert set(weights(system, replace(clips[0], samples=None))) == {"lips", "lip_network"}
    assert set(weights(system, replace(clips[0], mouths={}))) == {"quiet", "noisy", "sound_network"}
    assert system.needs == ()


@pytest.mark.needs("neural")
def test_the_lip_network_is_spared_a_users_one_sided_light(system, clips):
    shaded = (clips[0].lips("registered") * np.linspace(0.2, 1, 64)).astype(np.uint8)
    usual = system.log_likelihood_ratios(clips[0])["lip_network"]

    def change(home_made):
        clip = replace(clips[0], mouths={"registered": shaded}, home_made=home_made)
        return np.abs(system.log_likelihood_ratios(clip)["lip_network"] - usual).mean()

    assert change(home_made=True) < change(home_made=False)


def test_the_sounds_network_trains_and_recognises_without_pytorch(corpus, without_pytorch):
    ear = system_for(corpus, "hybrid", "audio", quiet=None, noisy=None, **SHORT)
    ear, tests = fit_system(ear, corpus.recordings[:16]), corpus.recordings[16:20]
    assert list(ear.stream_models_) == ["sound_network"]
    assert ear.score(clips_for(ear, tests), [recording.text for recording in tests]) > 0.85


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_without_pytorch_one_line_says_how_to_get_it_before_any_file_is_read(
    corpus, tmp_path, without_pytorch, command, monkeypatch
):
    monkeypatch.delattr("avsr_lib.systems.training.load_clips")
    path = manifest(tmp_path / "m.csv", corpus.recordings[:20])
    output = ["-o", tmp_path / "m.avsr"] * (command == "train")
    outcome = avsr(command, path, *output, "--cropped", "--system", "hybrid")
    (line,) = outcome.err.splitlines()
    assert outcome.status == 1 and 'pip install ".[neural]"' in line


def test_a_saved_model_reads_lips_and_aligns_without_pytorch():
    model = Path(__file__).parents[1] / "recognition/format-2/hybrid.avsr"
    recording = load_corpus("builtin-sentences").split("train")[0]
    program = (
        "import sys, avsr_lib; model = avsr_lib.Recognizer.load(sys.argv[1]);"
        "print(model.recognize(sys.argv[2]).text, model.align(*sys.argv[2:]).text, sep='|');"
        "assert 'lip_network' in model.system.stream_models_ and 'torch' not in sys.modules"
    )
    command = [sys.executable, "-c", program, model, recording.path, recording.text]
    assert subprocess.check_output(command, text=True).strip().split("|") == [recording.text] * 2
