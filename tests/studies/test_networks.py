import pytest

from avsr_lib.conditions.condition import CLEAN
from avsr_lib.corpora.registry import load_corpus
from avsr_lib.evaluation.experiment import train_on_fold
from avsr_lib.evaluation.protocols import Fold
from avsr_lib.studies import lip_transfer, networks
from avsr_lib.systems.pyramid import PyramidSystem


@pytest.mark.needs("neural")
@pytest.mark.parametrize("study", [lip_transfer.FROZEN, lip_transfer.FINE_TUNED])
def test_each_part_learns_to_tell_two_words_apart(study, monkeypatch):
    import torch

    from avsr_lib.neural.lip_training import LipModule

    torch.manual_seed(0)
    monkeypatch.setattr(lip_transfer, "grid_layers", LipModule(32, 5).layers)
    corpus = load_corpus("builtin", talkers="alto")
    train, test = (
        [item for item in corpus.split(part) if item.text in ("two", "five")]
        for part in ("train", "test")
    )
    tester = train_on_fold(PyramidSystem("video"), study, CLEAN, Fold("test", train, test, None))
    assert tester(test, CLEAN) == [dict.fromkeys(study.scored, [item.text for item in test])]


def test_no_sample_of_the_stored_results_trains_the_lip_network():
    assert networks.SAMPLE and set(networks.SAMPLE) <= set(networks.SAME_FEATURES)
