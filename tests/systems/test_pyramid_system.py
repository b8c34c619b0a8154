import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from avsr_lib.audio.augmentation import change_speed
from avsr_lib.clip import Clip
from avsr_lib.conditions.condition import Condition
from avsr_lib.corpora.registry import load_corpus
from avsr_lib.errors import AvsrError, MissingStreamError
from avsr_lib.lazy import Lazy
from avsr_lib.systems.pyramid import PyramidSystem
from avsr_lib.systems.registry import build_system


def takes(*numbers):
    chosen = [r for r in load_corpus("builtin") if r.talker == "alto" and r.take in numbers]
    return [r.clip(views=("registered",)) for r in chosen], [r.text for r in chosen]


@pytest.fixture(scope="module")
def train():
    return takes(1, 2)


@pytest.fixture(scope="module")
def held_out():
    return takes(3, 4, 5)


@pytest.fixture(scope="module")
def model(train):
    return PyramidSystem().fit(*train)


def silent(clip):
    return replace(clip, samples=None)


def muted(clip):
    return replace(clip, samples=0 * clip.samples)


def unseen(clip):
    return replace(clip, mouths={})


def test_it_is_the_default_for_words():
    assert isinstance(build_system("words"), PyramidSystem)


@pytest.mark.parametrize(("streams", "others"), [("audio", [unseen]), ("video", [silent, muted])])
def test_without_one_stream_it_is_the_model_of_the_other(model, train, held_out, streams, others):
    clips, words = held_out
    single = PyramidSystem(streams).fit(*train)
    assert single.score(clips, words) >= 0.8
    for lose in others:
        scores = model.decision_function([lose(clip) for clip in clips])
        np.testing.assert_allclose(scores, single.decision_function(clips), atol=1e-5)


@pytest.mark.parametrize(
    ("streams", "lose", "cause"),
    [
        ("audio", silent, "has no sound"),
        ("video", unseen, "has no video"),
        ("av", lambda clip: silent(unseen(clip)), "has no sound"),
    ],
)
def test_a_clip_with_nothing_to_read_is_named(train, streams, lose, cause):
    clip = train[0][0]
    with pytest.raises(MissingStreamError, match=f"{clip.name}: {cause}"):
        PyramidSystem(streams).fit(*train).predict([lose(clip)])


def test_training_in_noise_keeps_it_working_in_noise(model, train, held_out):
    clips, words = held_out
    noisy = [Condition("white", 0)(clip) for clip in clips]
    heard = [unseen(clip) for clip in noisy]
    naive = PyramidSystem("audio", train_in_noise=False).fit(*train)
    assert model.score(heard, words) >= naive.score(heard, words) + 0.2
    assert model.score(noisy, words) >= 0.9


def test_a_wait_round_the_word_does_no_harm(model, held_out):
    def waiting(clip):
        mouths = np.pad(clip.lips("registered"), ((50, 25), (0, 0), (0, 0)), "edge")
        samples = np.pad(clip.samples, (2 * clip.rate, clip.rate))
        samples += np.random.default_rng(0).normal(0, 3e-4, len(samples)).astype(np.float32)
        return Clip(clip.name, clip.duration + 3, samples, clip.rate, {"registered": mouths})

    clips, words = held_out
    assert model.score([waiting(clip) for clip in clips], words) >= 0.9


def test_the_gain_does_not_change_the_scores(model, held_out):
    clip = held_out[0][0]
    loud, quiet = model.decision_function([clip, replace(clip, samples=clip.samples / 300)])
    np.testing.assert_allclose(quiet, loud, atol=1e-3)


@pytest.mark.parametrize("n_frames", [1, 2, 8])
def test_a_very_short_clip_gets_finite_scores(model, held_out, n_frames):
    clip = held_out[0][0]
    mouths = {"registered": clip.lips("registered")[:n_frames]}
    short = Clip("short", n_frames / 25, clip.samples[: 640 * n_frames], mouths=mouths)
    assert np.isfinite(model.decision_function([short])).all()


def test_no_clips_give_no_scores(model):
    assert model.decision_function([]).shape == (0, 10)
    with pytest.raises(AvsrError, match="no clips"):
        model.lips_.transform([])


def test_memory_and_model_do_not_grow_with_the_corpus():
    def flicker(i):
        images = np.random.default_rng(i).integers(0, 99, (2, 30, 40), np.uint8)
        images[1, 10 * (i % 2) :] = 200
        return Clip(str(i), 0.08, mouths={"registered": images})

    peaks, sizes = [], []
    for n in (210, 420):
        clips, words = Lazy(flicker, range(n)), np.array(["a", "b"] * (n // 2))
        tracemalloc.start()
        fitted = PyramidSystem("video", most_clips=20).fit(clips, words)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        sizes.append(len(pickle.dumps(fitted)))
        assert fitted.score(clips[-10:], words[-10:]) == 1
    assert peaks[1] < 1.2 * peaks[0]
    assert sizes[0] == sizes[1]


def test_a_rare_word_is_among_the_clips_held(train, held_out):
    clips, words = train
    pairs = zip(*held_out, strict=True)
    common = [clip for clip, word in pairs if word == "one"] * 10
    fitted = PyramidSystem("video", most_clips=5).fit(common + clips, ["one"] * 30 + words)
    assert fitted.score(clips, words) == 1


def test_bad_training_input_is_named(train):
    clips, words = train
    with pytest.raises(AvsrError, match=f"'{words[0]}' has 1"):
        PyramidSystem().fit(clips[1:], words[1:])
    with pytest.raises(AvsrError, match="unknown streams 'both'"):
        PyramidSystem("both").fit(clips, words)


def test_training_at_other_speeds_helps_with_a_shorter_vocal_tract(model, train, held_out):
    clips, words = held_out
    faster = [change_speed(clip, 1.15) for clip in clips]
    naive = PyramidSystem("audio", speeds=()).fit(*train)
    right = model.classes_ == np.array(words)[:, None]
    ours, theirs = (system.decision_function(faster)[right] for system in (model, naive))
    assert ours.mean() > theirs.mean()
