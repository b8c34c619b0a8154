import shutil
from collections import Counter
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from scipy.signal import correlate

from avsr_lib.audio import noise, noise_sources
from avsr_lib.audio.noise_sources import noise_source
from avsr_lib.conditions.condition import CLEAN, Condition
from avsr_lib.corpora.registry import load_corpus
from avsr_lib.corpora.splits import stored_list
from avsr_lib.errors import AvsrError
from avsr_lib.evaluation import experiment
from avsr_lib.evaluation.conditions import sweep
from avsr_lib.evaluation.experiment import Experiment
from avsr_lib.evaluation.study import Study
from avsr_lib.features.audio import AudioFeatures
from avsr_lib.paths import project_data
from avsr_lib.studies.absent_class import cascade_trial
from avsr_lib.systems.training import fit_system, system_for
from tests.small_corpus import write_small_corpus, write_sound

NOISY = sweep("white", [0, 10, None])


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("AVSR_CACHE", str(tmp_path / "cache"))
    return write_small_corpus(tmp_path / "corpus")


@pytest.fixture
def work(monkeypatch, caching_despite_patches):
    """Count the systems trained and the trials run. ``stop_at`` interrupts that trial."""
    done = {"trained": 0, "tested": 0, "stop_at": None}
    fit_system, clips_for = experiment.fit_system, experiment.clips_for

    def fit(*args, **kwargs):
        done["trained"] += 1
        return fit_system(*args, **kwargs)

    def test_clips(*args):
        if done["tested"] == done["stop_at"]:
            raise KeyboardInterrupt
        done["tested"] += 1
        return clips_for(*args)

    monkeypatch.setattr(experiment, "fit_system", Mock(side_effect=fit))
    monkeypatch.setattr(experiment, "clips_for", Mock(side_effect=test_clips))
    return done


def small(folder, conditions=NOISY):
    return Experiment(str(folder), "hmm", conditions=conditions, options={"grid": {}})


def in_order(rows):
    return rows.sort_values(["snr", "item"], ignore_index=True)


def test_every_recording_is_tested_once_in_each_condition(folder):
    rows = small(folder).run()
    names = sorted(recording.name for recording in small(folder).load())
    for _, part in rows.groupby("snr", dropna=False):
        assert sorted(part["item"]) == names
    assert (rows["fold"] == rows["talker"]).all() and rows.attrs["unit"] == "talker"
    correct = (rows["truth"] == rows["prediction"]).groupby(rows["snr"].fillna(99)).mean()
    assert correct[99] > 0.8 and correct[0] < correct[99]


def test_an_interrupted_sweep_resumes(folder, work, tmp_path, monkeypatch):
    work["stop_at"] = 4
    with pytest.raises(KeyboardInterrupt):
        small(folder).run()
    work["stop_at"] = None
    resumed = small(folder).run()
    assert (work["trained"], work["tested"]) == (3, 9)  # each fold and each trial, once
    monkeypatch.setenv("AVSR_CACHE", str(tmp_path / "empty"))
    pd.testing.assert_frame_equal(resumed, small(folder).run())


def test_a_new_condition_costs_only_its_own_trials(folder, work):
    small(folder, NOISY[:2]).run()
    small(folder).run()
    assert (work["trained"], work["tested"]) == (3, 9)


def test_a_moved_corpus_is_not_worked_on_again_but_a_changed_file_is(folder, work, tmp_path):
    small(folder, [CLEAN]).run()
    moved = shutil.move(folder, tmp_path / "moved")
    small(moved, [CLEAN]).run()
    assert (work["trained"], work["tested"]) == (3, 3)
    shutil.copy(moved / "alto/two/1.wav", moved / "alto/one/1.wav")
    small(moved, [CLEAN]).run()
    assert (work["trained"], work["tested"]) == (5, 6)  # alto's own fold trains on the others


def test_a_changed_noise_file_or_setting_is_not_answered_from_the_cache(folder, work, tmp_path):
    noisy = small(folder, [Condition(str(tmp_path / "noise.wav"), 0)])
    for seed in (0, 1):
        write_sound(tmp_path / "noise.wav", np.random.default_rng(seed).normal(0, 0.1, 16_000))
        noisy.run()
    assert (work["trained"], work["tested"]) == (3, 6)
    replace(noisy, training=Condition("white", 10)).run()
    replace(noisy, options={"grid": {}, "audio": "33"}).run()
    assert (work["trained"], work["tested"]) == (9, 12)


def test_the_order_of_conditions_changes_nothing(folder, tmp_path, monkeypatch):
    forwards = small(folder).run()
    monkeypatch.setenv("AVSR_CACHE", str(tmp_path / "empty"))
    backwards = small(folder, NOISY[::-1]).run()
    pd.testing.assert_frame_equal(in_order(forwards), in_order(backwards))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"protocol": "talker"}, "unknown protocol 'talker'"),
        ({"conditions": [Condition("traffic", 0)]}, "traffic: neither a file"),
        ({"conditions": [Condition(__file__, 0)]}, "test_experiment.py: "),
    ],
)
def test_a_wrong_setting_is_refused_before_the_corpus_is_read(change, message, monkeypatch):
    monkeypatch.setattr(experiment, "usable_part", lambda *_, **__: pytest.fail("it was read"))
    with pytest.raises(AvsrError, match=message):
        Experiment("builtin", "hmm", **change).run()


def test_a_damaged_recording_is_named_and_the_rest_are_tested(folder):
    (folder / "alto/one/1.wav").write_bytes(b"not sound")
    rows = small(folder, [CLEAN]).run()
    ((name, _),) = rows.attrs["skipped"]
    assert name.startswith("alto/one/1") and len(rows) == 26


@pytest.mark.corpus("grid")
def test_a_list_picks_its_recordings_from_a_fuller_copy():
    listed = [name for name in stored_list("grid-talkers/sentences") if name.startswith("s1/")]
    found = Experiment("grid", listed="grid-talkers/sentences").load()
    assert sorted(recording.name for recording in found) == listed
    assert len(listed) == 70 < len(Experiment("grid").load())


def test_a_changed_spectrum_of_the_generated_noise_is_in_the_key(
    folder, work, tmp_path, monkeypatch
):
    (tmp_path / "builtin").symlink_to(project_data() / "builtin")
    spectra = shutil.copy(project_data() / "noise_spectra.csv", tmp_path)
    monkeypatch.setattr(noise_sources, "project_data", Mock(return_value=tmp_path))
    small(folder, [CLEAN]).run()
    with open(spectra, "a") as file:
        file.write("\n")
    small(folder, [CLEAN]).run()
    assert work["trained"] == 6


def test_without_a_cache_each_fold_is_still_trained_once(folder, work, tmp_path):
    (tmp_path / "cache").write_text("not a folder")
    with pytest.warns(UserWarning, match="cannot be written"):
        small(folder).run()
    assert (work["trained"], work["tested"]) == (3, 9)


@pytest.mark.parametrize("kind", ["car", "babble", "white"])
def test_training_noise_shares_no_stretch_with_test_noise(kind):
    def likeness(a, b):
        a, b = np.diff(a[:48_000]), np.diff(b)
        return np.abs(correlate(b, a, "valid")).max() / (a @ a)

    test = noise_source(kind)
    assert likeness(noise_source(f"{kind}-train"), test) < 0.3 < 0.99 < likeness(test, test)


@pytest.mark.parametrize("name", ["builtin", "builtin-sentences"])
def test_the_default_systems_train_in_no_noise_that_tests_use(name, monkeypatch):
    monkeypatch.setattr(noise, "noise_source", source := Mock(side_effect=noise_source))
    monkeypatch.setattr("avsr_lib.conditions.condition.noise_source", source)
    corpus = load_corpus(name, talkers="alto")
    fit_system(system_for(corpus, streams="audio"), corpus.split("train"))
    used = {call.args[0] for call in source.call_args_list}
    assert used and all(kind.endswith("-train") for kind in used)


def test_matched_training_gets_other_noise_than_its_test(folder, work):
    replace(small(folder), training=Condition("white", 0)).run()
    assert experiment.fit_system.call_args.kwargs["alter"] == Condition("white-train", 0)


def test_a_method_that_a_reader_has_replaced_is_never_answered_from_the_cache(folder, monkeypatch):
    before = small(folder, [CLEAN]).run()
    with monkeypatch.context() as patch:
        patch.setattr(AudioFeatures, "describe", lambda _, clip: np.ones((clip.n_rows, 2)))
        assert not small(folder, [CLEAN]).run()["prediction"].equals(before["prediction"])
    pd.testing.assert_frame_equal(small(folder, [CLEAN]).run(), before)


def what_it_learns_from(system, train):
    return lambda test, condition: [{"prediction": "", "learnt": " ".join(train.texts)}]


@pytest.mark.parametrize(
    ("less", "learnt"),
    [
        ({}, {"one": 6, "two": 6, "six": 6}),
        ({"train_size": 6}, {"one": 2, "two": 2, "six": 2}),
        ({"withheld": ["one", "two"]}, {"six": 6}),
        ({"withheld": "one", "train_size": 4}, {"two": 2, "six": 2}),
    ],
)
def test_training_can_be_cut_down_while_every_recording_is_still_tested(folder, less, learnt):
    rows = Experiment(folder, Study(what_it_learns_from, "hmm"), **less).run()
    assert len(rows) == 27
    assert all(Counter(words.split()) == learnt for words in rows["learnt"])


@pytest.mark.parametrize("size", [0, -1, 19])
def test_a_training_size_that_a_fold_lacks_is_refused(folder, size):
    with pytest.raises(AvsrError, match="has 18 recordings to train on"):
        Experiment(folder, "hmm", train_size=size).run()


@pytest.mark.usefixtures("caching_despite_patches")
def test_a_study_trains_once_a_fold_and_its_answers_are_cached(folder, monkeypatch):
    monkeypatch.setattr(experiment, "clone", trained := Mock(side_effect=experiment.clone))
    trial = cascade_trial("svm", str(folder), "audio", conditions=NOISY)
    pd.testing.assert_frame_equal(trial.run(), trial.run())
    assert trained.call_count == 3
