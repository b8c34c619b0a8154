"""A system that a student builds from streams, and weights by a rule of their own."""

import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.special import entr, softmax
from sklearn.base import clone

from avsr_lib import AudioFeatures, AvsrError, Condition, Recognizer, build_system, load_corpus
from avsr_lib.features import EigenLipFeatures
from avsr_lib.fusion import StreamModel, fixed_weights
from avsr_lib.hmm import SentenceHMM
from avsr_lib.systems import Stream, WeightedSystem, clips_for, fit_system

STORED = Path(__file__).parents[1] / "recognition"
IN_BABBLE = Condition("babble-train", (-10, 10))


def by_frame_entropy(ratios, prior_weights, network):
    return {name: 1 / (0.01 + entr(softmax(x, axis=1)).sum(axis=1)) for name, x in ratios.items()}


def own_system(**options):
    streams = [
        Stream("ear", "audio", StreamModel(), AudioFeatures("39"), copies=[IN_BABBLE]),
        Stream("eye", "video", StreamModel((-4, 0, 4)), EigenLipFeatures(20), prior_weight=0.5),
    ]
    return WeightedSystem(streams, SentenceHMM()).set_params(**options)


@pytest.fixture(scope="module")
def corpus():
    return load_corpus("builtin-sentences", talkers="alto")


@pytest.fixture(scope="module")
def model(corpus):
    return Recognizer.train(corpus, own_system(), jobs=1)


@pytest.fixture(scope="module")
def clip(corpus, model):
    return Condition("babble", 0)(clips_for(model.system, corpus.split("test"))[0])


def test_streams_with_their_own_front_ends_train_and_are_saved(model, corpus, tmp_path):
    assert (model.system.streams, model.system.views) == ("av", ("box",))
    assert own_system(eye=None).streams == "audio"
    model.with_rule(fixed_weights).save(tmp_path / "m")
    loaded, tests = Recognizer.load(tmp_path / "m").system, corpus.split("test")
    assert loaded.rule is fixed_weights and loaded.stream_list[0].copies == [IN_BABBLE]
    assert loaded.score(clips_for(loaded, tests), [item.text for item in tests]) > 0.9


def test_another_rule_uses_the_trained_streams_and_leaves_the_first_model_alone(model, clip):
    before = next(model.system.emissions([clip]))
    other = model.with_rule(by_frame_entropy).system
    assert other.stream_models_ is model.system.stream_models_
    ratios = other.log_likelihood_ratios(clip)
    ear, eye = (weight[:, None] for weight in by_frame_entropy(ratios, {}, None).values())
    by_hand = (ear * ratios["ear"] + eye * ratios["eye"]) / (ear + eye)
    np.testing.assert_allclose(next(other.emissions([clip])), by_hand, rtol=1e-4, atol=1e-4)
    (heard,) = other.decode([clip])
    assert heard.stream_weights["video"] == pytest.approx(np.mean(eye / (ear + eye)), rel=1e-4)
    np.testing.assert_array_equal(next(model.system.emissions([clip])), before)


def test_a_model_without_streams_refuses_a_rule():
    with pytest.raises(AvsrError, match="has no weighting rule"):
        Recognizer.load(STORED / "format-2/tandem.avsr").with_rule(fixed_weights)


def test_a_stream_learns_from_its_own_copies_alone(corpus, clip):
    """Streams that share a front end share its work, and nothing else."""

    def scores(*streams):
        system = WeightedSystem(streams, SentenceHMM(), audio=AudioFeatures("39"))
        return fit_system(system, corpus.split("train")).log_likelihood_ratios(clip)

    car = Stream("car", "audio", StreamModel(), copies=[Condition("car-train", 0)])
    crowd = replace(car, name="crowd", copies=[IN_BABBLE])
    both = scores(car, crowd)
    np.testing.assert_array_equal(both["crowd"], scores(crowd)["crowd"])
    assert not np.allclose(both["crowd"], both["car"], atol=0.1)


def test_options_reach_a_stream_and_its_parts_and_change_no_other_system():
    first = own_system()
    options = {"ear__n_mixtures": 2, "ear": StreamModel(n_components=7), "eye__prior_weight": 3}
    second = WeightedSystem(**first.get_params(deep=False))
    second.set_params(**options, eye__front_end__n_components=5)
    found = clone(second).get_params()
    assert (found["ear__n_mixtures"], found["ear__n_components"]) == (2, 7)
    assert (found["eye__prior_weight"], found["eye__front_end__n_components"]) == (3, 5)
    assert repr(first) == repr(own_system()) and options["ear"].n_mixtures == 4


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"lips__n_mixture": 1}, "did you mean lips__n_mixtures"),
        ({"lips__signal": "lips"}, "reads audio or video"),
        ({"lips__prior_weight": -1}, "prior weight cannot be -1"),
        ({"noisy__copies": [Condition(speed=0.9)]}, "another speed"),
        ({"noisy__name": "quiet"}, "cannot be called 'quiet'"),
        ({"noisy__name": "audio"}, "cannot be called 'audio'"),
        ({"quiet": None, "noisy": None, "lips": None}, "needs a stream"),
    ],
)
def test_a_wrong_stream_is_named(options, cause):
    with pytest.raises(AvsrError, match=cause):
        build_system("sentences", **options).fit([], [])


@pytest.mark.parametrize("name", ["weighted", "hybrid", "phones"])
def test_a_model_of_format_2_gets_the_streams_that_it_was_trained_with(name):
    def outline(system):
        return [replace(stream, scorer=type(stream.scorer)) for stream in system.stream_list]

    stored = Recognizer.load(STORED / f"format-2/{name}.avsr").system
    assert outline(stored) == outline(build_system("sentences", name))


class Mine(WeightedSystem):
    pass


def test_a_subclass_with_fixed_weights_that_was_saved_in_format_2_opens(corpus, tmp_path):
    with zipfile.ZipFile(STORED / "format-2/weighted.avsr") as stored:
        members = {name: stored.read(name) for name in stored.namelist()}
    description = json.loads(members["model.json"])
    part = description["model"]["system"]
    fixed = {"adaptive": False, "prior_weights": [0, 1, 3]}
    description["model"]["system"] = {
        "own": "Mine",
        "state": part["settings"] | part["learnt"] | fixed,
    }
    with zipfile.ZipFile(tmp_path / "m", "w") as edited:
        for name, content in (members | {"model.json": json.dumps(description)}).items():
            edited.writestr(name, content)
    system = Recognizer.load(tmp_path / "m", [Mine]).system
    (heard,) = system.decode(clips_for(system, corpus.split("test")[:1]))
    assert type(system) is Mine and heard.stream_weights == {"audio": 0.25, "video": 0.75}
