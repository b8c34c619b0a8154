"""A user's splits, through every command that takes a corpus."""

import shutil

import pytest

from avsr_lib import Experiment, Recognizer, load_corpus
from avsr_lib.evaluation.protocols import folds
from tests.commands import WORDS, avsr, take

QUICK = ("--system=hmm", "--streams=audio")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Every test file is under the wrong word, so only a model that has heard it could score."""
    root = tmp_path_factory.mktemp("divided")
    for word, other in zip(WORDS, WORDS[::-1], strict=True):
        for split, said, numbers in (
            ("train", word, "123"),
            ("valid", word, "4"),
            ("Test", other, "5"),
        ):
            (root / split / word).mkdir(parents=True)
            for number in numbers:
                shutil.copy(take(said, number), root / split / word / f"{number}.mp4")
    return root


def test_a_model_learns_from_train_and_is_scored_on_test(root, tmp_path):
    model = tmp_path / "m.avsr"
    told = avsr("train", root, "-o", model, *QUICK).out
    assert "from 12 recordings" in told and "train 12, dev 4, test 4. Only train was used" in told
    for options in (QUICK, ("--model", model)):
        for protocol, expected in ("split", ("test", 4, 0)), ("dev", ("dev", 4, 100)):
            (row,) = avsr("evaluate", root, *options, "--protocol", protocol, "--json").rows
            assert (row["split"], row["n"], row["accuracy"]) == expected
        assert "Only test was scored" in avsr("evaluate", root, *options).out


def test_no_protocol_and_no_sample_trains_on_what_is_held_out(root, tmp_path):
    shutil.copytree(root, tmp_path / "ana")
    for corpus in load_corpus(root), Experiment(tmp_path, per_talker=18).load():
        for protocol in ("split", "dev", "repetitions"):
            trained_on = {r.name for fold in folds(corpus, protocol) for r in fold.train}
            assert trained_on == set(corpus.splits["train"])


def test_a_missing_split_is_named_or_done_without(root, tmp_path):
    copy = shutil.copytree(root, tmp_path / "copy", ignore=shutil.ignore_patterns("Test"))
    assert folds(load_corpus(copy))[0].name == "dev"
    model = Recognizer.train(copy, "hmm", "audio", jobs=1)
    copy = shutil.copytree(root, tmp_path / "held", ignore=shutil.ignore_patterns("train"))
    assert set(model.evaluate(copy, jobs=1)["fold"]) == {"test"}
    assert "nothing to train on; its splits are dev 4" in avsr("train", copy, "-o", copy / "m").err


def test_inspect_counts_each_split_and_only_train_as_examples(root, tmp_path):
    out = avsr("inspect", root, "--cropped", "--examples=0", "-o", tmp_path / "a.html").out
    assert "Total In train In dev In test one 5 3 1 1" in " ".join(out.split())
    assert "one: is said 3 times in train" in out
