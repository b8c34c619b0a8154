import itertools

import numpy as np
import pytest
from scipy import special, stats

from avsr_lib.fusion.reliability import evidence
from avsr_lib.fusion.stream_model import StreamModel
from avsr_lib.hmm.grammar import Grammar
from avsr_lib.hmm.model_set import Topology
from avsr_lib.hmm.network import compile_network

MEANS = np.random.default_rng(0).normal(scale=2, size=(4, 5))


def labelled_frames(seed):
    rng = np.random.default_rng(seed)
    states = [np.repeat(np.arange(4), rng.integers(10, 30, 4)) for _ in range(12)]
    return [MEANS[y] + rng.normal(size=(len(y), 5)) for y in states], states


def test_ratios_are_each_mixtures_density_over_the_density_of_any_state():
    X, y = labelled_frames(1)
    model = StreamModel((-1, 0, 1), n_mixtures=2).fit(X, y)
    (frames,), mixtures = model.lda_.transform(X[:1]), model.mixtures_
    terms = stats.norm.logpdf(frames[:, None], mixtures.means, np.sqrt(mixtures.variances))
    terms = terms.sum(axis=2) + np.log(mixtures.weights)
    groups = np.split(terms, mixtures.starts[1:-1], axis=1)
    assert [group.shape[1] for group in groups] == [2] * 4
    densities = np.column_stack([special.logsumexp(group, axis=1) for group in groups])
    background = special.logsumexp(densities + model.log_priors_, axis=1, keepdims=True)
    np.testing.assert_allclose(model.transform(X[:1])[0], densities - background, atol=1e-3)


def test_a_stream_follows_the_ideal_rule_and_scores_states_that_it_never_saw():
    model = StreamModel().fit(*labelled_frames(1), n_states=6)
    X, _ = labelled_frames(2)
    ratios = np.concatenate(model.transform(X))
    assert ratios.shape[1] == 6 and np.isfinite(ratios).all()
    ideal = np.linalg.norm(np.concatenate(X)[:, None] - MEANS, axis=2).argmin(axis=1)
    assert np.mean(ratios.argmax(axis=1) == ideal) > 0.95


NETWORK = compile_network(
    Topology(("no", "yes"), np.array([0, 2, 4]), np.full(4, 0.5)), Grammar((("no", "yes"),))
)


@pytest.mark.parametrize("seed", range(5))
def test_evidence_is_the_mean_of_the_best_path_by_brute_force(seed):
    ratios = np.random.default_rng(seed).normal(size=(6, 4))
    paths = [
        [first] * n + [first + 1] * (6 - n) for first, n in itertools.product((0, 2), range(1, 6))
    ]
    best = max(ratios[np.arange(6), path].mean() for path in paths)
    assert evidence(NETWORK, ratios) == pytest.approx(best)


def test_there_is_no_evidence_where_no_path_fits():
    assert evidence(NETWORK, np.ones((1, 4))) == -np.inf


def test_a_large_corpus_is_thinned_evenly_within_each_state(monkeypatch):
    monkeypatch.setattr("avsr_lib.fusion.stream_model._MOST_FRAMES", 50)
    X, y = labelled_frames(1)
    model = StreamModel(n_mixtures=1).fit(X, y)
    frames, states = np.concatenate(model.lda_.transform(X)), np.concatenate(y)
    for state, mean in enumerate(model.mixtures_.means):
        own = frames[states == state]
        np.testing.assert_allclose(mean, own[:: 1 + len(own) // 50].mean(axis=0), atol=1e-5)
