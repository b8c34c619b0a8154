from dataclasses import replace

import numpy as np
import pytest

from avsr_lib.conditions.condition import CLEAN, Condition
from avsr_lib.corpora.registry import load_corpus
from avsr_lib.errors import AvsrError
from avsr_lib.evaluation.experiment import Experiment
from avsr_lib.evaluation.metrics import word_errors
from avsr_lib.hmm.grammar import Grammar
from avsr_lib.systems.alignment import align_training_clips
from avsr_lib.systems.training import clips_for, fit_system, system_for

SMALL_BANK = {"fusion__bank__n_landmarks": 200, "fusion__bank__frames_per_class": 200}


@pytest.fixture(scope="module")
def corpus():
    return load_corpus("builtin-sentences")


def score(system, recordings, condition=CLEAN):
    heard = system.predict([condition(clip) for clip in clips_for(system, recordings)])
    edits = np.sum(list(map(word_errors, (r.text for r in recordings), heard)), axis=0)
    return 100 * (1 - edits[1:].sum() / edits[0])


@pytest.mark.parametrize(
    ("name", "streams", "width", "least"),
    [
        ("hmm", "audio", 39, 95),
        ("hmm", "video", 60, 40),
        ("hmm", "av", 99, 90),
        ("lda39", "av", 39, 95),
        ("lda11", "av", 11, 90),
        ("tandem", "audio", 11, 90),
        ("tandem", "video", 11, 40),
        ("tandem", "av", 11, 90),
    ],
)
def test_each_system_has_the_papers_width_and_recognises(corpus, name, streams, width, least):
    options = SMALL_BANK if name == "tandem" else {}
    system = fit_system(system_for(corpus, name, streams, **options), corpus.split("train"))
    clip = corpus.split("test")[0].clip()
    assert system.observations([clip])[0].shape == (clip.n_rows, width)
    assert score(system, corpus.split("test")) >= least


def test_training_in_noise_helps_in_that_noise(corpus):
    system, babble = system_for(corpus, "hmm", "audio"), Condition("babble", 0)
    clean = fit_system(system, corpus.split("train"))
    matched = fit_system(system, corpus.split("train"), alter=babble)
    test = corpus.split("test")
    assert score(matched, test, babble) > score(clean, test, babble) + 10


def test_a_free_loop_finds_the_number_of_words(corpus):
    system = fit_system(system_for(corpus, "hmm", "av", hmm__grammar="loop"), corpus.split("train"))
    assert system.hmm_.grammar_.repeats
    assert score(system, corpus.split("test")) >= 90


def test_frame_labels_name_the_words_at_their_true_times(corpus):
    train = corpus.split("train")
    alignment = align_training_clips([r.clip(views=()) for r in train], [r.text for r in train])
    words = np.array(alignment.topology.words)
    right = [
        words[labels[round(50 * (start + end))]] == word
        for recording, labels in zip(train, alignment.labels("word"), strict=True)
        for word, start, end in recording.word_times
    ]
    assert np.mean(right) > 0.98
    thirds, whole = (np.concatenate(alignment.labels(kind)) for kind in ("third", "word"))
    np.testing.assert_array_equal(thirds // 3, whole)


def test_a_slot_word_that_training_lacks_is_left_out_of_the_grammar(corpus):
    train = [recording for recording in corpus.split("train") if "nine" not in recording.words]
    system = fit_system(system_for(corpus, "hmm", "audio"), train)
    assert system.hmm_.grammar_ == Grammar.fixed_length(set(corpus.vocabulary) - {"nine"}, 4)


def test_a_rare_word_in_a_users_sentences_is_named(corpus, tmp_path):
    recordings = corpus.recordings[:40]
    recordings[0] = replace(recordings[0], words=("nought", *recordings[0].words[1:]))
    lines = [f"{recording.path},{recording.text}" for recording in recordings]
    manifest = tmp_path / "sentences.csv"
    manifest.write_text("\n".join(["path,text", *lines]))
    with pytest.raises(AvsrError, match="needs 2 training examples, but 'nought' has [01]"):
        Experiment(str(manifest), "hmm", "audio").run(jobs=1)


@pytest.mark.corpus("grid")
def test_a_few_grid_sentences_suffice_though_they_lack_some_letters():
    experiment = Experiment("grid", "hmm", "audio", per_talker=20)
    assert len({recording.words[3] for recording in experiment.load()}) < 25
    rows = experiment.run(jobs=1)
    assert np.mean(rows["truth"].str[:3] == rows["prediction"].str[:3]) > 0.8


@pytest.mark.parametrize("name", ["weighted", "lda11"])
def test_training_from_disk_gives_the_same_model(corpus, name, monkeypatch):
    system, train = system_for(corpus, name), corpus.split("train")[:12]
    clips = clips_for(system, corpus.split("test")[:1])
    (in_memory,) = fit_system(system, train).emissions(clips)
    monkeypatch.setattr("avsr_lib.spool._IN_MEMORY", 30_000)
    np.testing.assert_array_equal(next(fit_system(system, train).emissions(clips)), in_memory)


def test_a_tandem_trained_on_a_sample_keeps_every_word(corpus, monkeypatch):
    monkeypatch.setattr("avsr_lib.fusion.tandem._MOST_SEQUENCES", 2)
    monkeypatch.setattr("avsr_lib.fusion.tandem._LEAST_OF_A_CLASS", 12)
    system = fit_system(system_for(corpus, "tandem", "audio", **SMALL_BANK), corpus.split("train"))
    assert len(system.fusion_.stream_banks_[0].classes_) == 11
    assert score(system, corpus.split("test")) >= 90
