from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import pywt

from avsr_lib.classifiers.inner_folds import inner_folds
from avsr_lib.clip import Clip
from avsr_lib.conditions.condition import Condition
from avsr_lib.errors import AvsrError
from avsr_lib.evaluation.experiment import Experiment
from avsr_lib.evaluation.protocols import folds
from avsr_lib.evaluation.study import Examples
from avsr_lib.studies.absent_class import cascade_trial, trials_on
from avsr_lib.studies.absent_class_cascades import Stages, _word_alone
from avsr_lib.studies.absent_class_rescoring import NEW_INFORMATION
from avsr_lib.studies.absent_class_search import DetailForm, wide_search
from avsr_lib.studies.absent_class_variants import DEFAULT, NOISY_PAIRS, READINGS, Variant
from avsr_lib.studies.absent_class_verdict import compare
from avsr_lib.systems.training import clips_for, fit_system, system_for

LIPS = dict(lips="eigenlips", protocol="talkers", held_out="alto", per_talker=30)
TUNED = Variant("tuned", n_pairs=1, n_candidates=2, second="tuned")


@pytest.fixture(scope="module")
def rows():
    variants = DEFAULT, Variant("no pairs", n_pairs=0), *READINGS[:-1], TUNED
    return dict(
        list(cascade_trial("hmm", "builtin", "video", variants, **LIPS).run().groupby("variant"))
    )


@pytest.mark.parametrize(("name", "column"), [("hmm", "plain"), ("c-hmm", "prediction")])
def test_a_trial_gives_the_answers_of_the_librarys_systems(rows, name, column):
    corpus = cascade_trial("hmm", "builtin", "video", **LIPS).load()
    fold = folds(corpus, "talkers")[0]
    system = system_for(corpus, name, "video", lips="eigenlips")
    trained = fit_system(system, fold.train, groups=fold.groups)
    assert rows["default"][column].tolist() == list(trained.predict(clips_for(system, fold.test)))
    assert (rows["default"].plain != rows["default"].prediction).any()


@pytest.mark.parametrize("method", ["svm", "hmm"])
def test_in_noise_too_a_trial_is_the_librarys_cascade(method):
    noise = Condition("white", 0)
    settings = dict(protocol="talkers", held_out="alto", per_talker=30, conditions=[noise])
    variants = DEFAULT, Variant("rebuilt"), NOISY_PAIRS
    trial = cascade_trial(method, "builtin", "audio", variants, **settings)
    rows = dict(list(trial.run().groupby("variant")))
    shipped = Experiment("builtin", f"c-{method}", "audio", options={"audio": "33"}, **settings)
    expected = shipped.run().prediction.tolist()
    assert rows["default"].prediction.tolist() == rows["rebuilt"].prediction.tolist() == expected
    assert rows["default"].fired.any()
    assert set(rows["default"].pairs) != set(rows[NOISY_PAIRS.name].pairs)


def test_answers_change_only_where_it_fires_and_never_beat_the_ceiling(rows):
    assert not rows["no pairs"].fired.any()
    for table in rows.values():
        for column in ("prediction", "control", "ceiling"):
            assert table.fired[table[column] != table.plain].all()
            assert (table.ceiling == table.truth)[table[column] == table.truth].all()


def test_firing_on_the_top_two_is_a_stricter_rule(rows):
    strict, usual = (rows[v].fired.to_numpy() for v in ("fires on the top two only", "default"))
    assert usual[strict].all() and strict.sum() < usual.sum()


def test_noise_reaches_the_sound_and_leaves_the_lips():
    trial = cascade_trial("hmm", "builtin", "av", lips="eigenlips", talkers=["alto"])
    recordings, system = trial.load().split("train"), trial.untrained(trial.load())
    study = Stages(system, Examples(clips_for(system, recordings), [r.text for r in recordings]))
    clips = study.clips[:1]
    (clean,), (noisy,) = (
        study.inputs(clips, None, c) for c in (Condition(), Condition("white", 0))
    )
    np.testing.assert_array_equal(clean[:, 33:], noisy[:, 33:])
    assert np.abs(clean[:, :33] - noisy[:, :33]).mean() > 0.3


def test_endpointing_keeps_a_word_and_a_margin():
    samples = np.random.default_rng(0).normal(0, 0.001, 16_000).astype(np.float32)
    samples[6400:9600] += 0.3 * np.sin(np.arange(3200))
    word = _word_alone(Clip("a", 1, samples))
    np.testing.assert_array_equal(word.samples, samples[5600:10_400])
    assert word.duration == 0.3


@pytest.mark.parametrize("wavelet", ["haar", "db4"])
def test_a_detail_form_holds_the_two_coarsest_bands_of_pywavelets(wavelet):
    batch = np.random.default_rng(0).normal(size=(5, 64, 2))
    expected = np.hstack(pywt.wavedec(batch, wavelet, level=3, axis=1)[:2]).reshape(5, -1)
    expected -= expected.mean(axis=0)
    form = DetailForm(64, wavelet).fit(batch)
    np.testing.assert_allclose(form.transform(batch) * form.spread_, expected, atol=1e-5)


def test_a_wide_search_finds_the_details_and_the_columns_that_tell_words_apart():
    labels = np.arange(36) % 2
    batch = np.random.default_rng(0).normal(0, 0.3, (36, 32, 3))
    # The words differ only within each quarter, and only in the second of three columns.
    batch[:, :, 1] += np.outer(labels, np.tile(np.repeat([1, -1], 4), 4))
    batch[:, :, 2] *= 100
    forms = ["haar", "haar + details"]
    choice = wide_search("svm", forms, [3, 1, 2], list(batch), labels, inner_folds(labels))
    assert (choice.settings["form"], choice.width) == ("haar + details", 2)


def test_new_information_helps_within_the_ceiling_and_its_control_goes_beyond():
    study = replace(NEW_INFORMATION.study, settings={"plan": None})
    settings = dict(protocol="talkers", held_out="alto", per_talker=30)
    rows = Experiment("builtin", study, "av", options={"lips": "eigenlips"}, **settings).run()
    right = rows[list(study.scored)].eq(rows.truth, axis=0)
    assert rows.fired[(rows.prediction != rows.plain) | (rows.absent != rows.plain)].all()
    heard = right[rows.variant == "sound"].sum()
    assert heard.plain < heard.prediction <= heard.ceiling < heard.control


def test_the_summary_of_eight_answers_counted_by_hand():
    answers = {"plain": "aaabbbbb", "prediction": "aabaaabb", "control": "aaaabbbb"}
    table = pd.DataFrame({column: list(text) for column, text in answers.items()}).assign(
        item=range(8), truth="a", ceiling="a", fired=True, new_talker=False, method="svm"
    )
    summary = compare(table, ["method"]).loc["svm"]
    expected = {"plain": 37.5, "cascade": 62.5, "control": 50, "rescued": 37.5, "spoiled": 12.5}
    assert summary[list(expected)].to_dict() == expected
    assert (summary.gain, summary.p, summary.n) == (25, 0.625, 8)
    assert compare(table, ["method"], against="control").gain["svm"] == 12.5


def test_a_corpus_of_sentences_is_refused():
    with pytest.raises(AvsrError, match="isolated words"):
        trials_on("builtin-sentences")
