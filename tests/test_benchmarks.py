"""The benchmarks run with no corpus, and each does the same job as its peer."""

import pytest

for peer in ("hmmlearn", "pocketsphinx"):
    pytest.importorskip(peer)

from benchmarks import timing
from benchmarks.lip_features import lip_features
from benchmarks.lip_network import lip_network
from benchmarks.recognition import sentences
from benchmarks.svm_bank import svm_bank
from benchmarks.word_hmms import scoring, training


@pytest.fixture(autouse=True)
def once_with_no_corpus(tmp_path, monkeypatch):
    monkeypatch.setenv("AVSR_DATA", str(tmp_path))
    monkeypatch.setattr(timing, "_ROUNDS", 1)


@pytest.mark.parametrize(
    ("benchmark", "arguments"),
    [(scoring, [40]), (training, [40]), (svm_bank, [1, 600]), (sentences, ["audio", 4])],
)
def test_the_result_is_as_good_as_the_peers(benchmark, arguments):
    comparison = benchmark(*arguments)
    assert comparison.matched, comparison.agreement
    assert comparison.data.startswith("Built-in (synthetic)")


@pytest.mark.needs("neural")
def test_the_lip_network_gives_its_peers_logits():
    assert lip_network(1).matched


def test_lip_features_say_when_there_was_no_face_to_find():
    assert "no face to find" in lip_features(4).data


def test_the_quickest_run_counts_and_a_slow_peer_runs_less(monkeypatch):
    clock = iter([0, 9, 9, 29, 29, 30, 30, 33])
    monkeypatch.setattr(timing, "_ROUNDS", 3)
    monkeypatch.setattr(timing, "process_time", lambda: next(clock))
    assert timing.race(lambda: "ours", lambda: "peer", 1) == (("ours", 1), ("peer", 20))
