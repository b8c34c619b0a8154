import numpy as np
import pytest
from sklearn.base import clone

from avsr_lib.errors import AvsrError
from avsr_lib.hmm.classifier import HMMClassifier
from avsr_lib.hmm.model_set import ModelSet
from avsr_lib.hmm.word import WordHMM


def ramps(rng, count, slope=1.0, width=3):
    lengths = rng.integers(10, 25, count)
    return [slope * np.linspace(0, 3, n)[:, None] + rng.normal(size=(n, width)) for n in lengths]


def stock_copy(model):
    """hmmlearn's model with the same parameters, and with paths made to end in the last state."""

    class EndingGMMHMM(pytest.importorskip("hmmlearn.hmm").GMMHMM):
        def _compute_log_likelihood(self, X):
            emissions = super()._compute_log_likelihood(X)
            emissions[-1, :-1] = -np.inf
            return emissions

    stock = EndingGMMHMM(model.n_components, n_mix=model.n_mix, init_params="", n_iter=1)
    for name in ("startprob_", "transmat_", "weights_", "means_", "covars_"):
        setattr(stock, name, getattr(model, name).copy())
    return stock


@pytest.mark.parametrize("n_mix", [1, 3])
def test_scores_match_stock_hmmlearn(n_mix):
    rng = np.random.default_rng(0)
    models = {str(s): WordHMM(3 + s, n_mix).fit_examples(ramps(rng, 20, s)) for s in (-1, 1, 2)}
    batch = ramps(rng, 40)
    expected = [[stock_copy(model).score(x) for model in models.values()] for x in batch]
    np.testing.assert_allclose(ModelSet.of(models).score(batch), expected, rtol=1e-9)
    assert models["1"].score(batch[0]) == pytest.approx(expected[0][1])


@pytest.mark.parametrize(("n_states", "n_mix"), [(1, 2), (4, 1), (7, 3)])
def test_paths_and_posteriors_match_stock_hmmlearn(n_states, n_mix):
    rng = np.random.default_rng(n_states)
    model, batch = WordHMM(n_states, n_mix).fit_examples(ramps(rng, 20)), ramps(rng, 30)
    stock, joined = stock_copy(model), (np.concatenate(batch), [len(x) for x in batch])
    for given in (joined, batch[:1]):
        assert model.score(*given) == pytest.approx(stock.score(*given))
        assert model.decode(*given)[0] == pytest.approx(stock.decode(*given)[0])
        np.testing.assert_array_equal(model.predict(*given), stock.predict(*given))
        expected = stock.predict_proba(*given)
        np.testing.assert_allclose(model.predict_proba(*given), expected, atol=1e-9)


def test_frames_that_do_not_fit_their_lengths_or_the_model_are_refused():
    model = WordHMM(2).fit_examples(ramps(np.random.default_rng(0), 5))
    with pytest.raises(AvsrError, match="add up to 9, but there are 8 frames"):
        model.score(np.zeros((8, 3)), [4, 5])
    for frames in (np.zeros((8, 2)), np.full((8, 3), np.nan)):
        with pytest.raises(ValueError):
            model.decode(frames)


def test_one_training_step_matches_stock_hmmlearn():
    examples = ramps(np.random.default_rng(1), 30)
    model = WordHMM(4, 2, n_iter=1, variance_floor=0.0, warm_start=True).fit_examples(examples)
    stock, old_means = stock_copy(model), model.means_.copy()
    stock.fit(np.concatenate(examples), [len(x) for x in examples])
    model.fit_examples(examples)
    for name in ("transmat_", "weights_", "means_"):
        np.testing.assert_allclose(getattr(model, name), getattr(stock, name), atol=1e-7)
    # The stock model measures spread about the previous means.
    shift = (model.means_ - old_means) ** 2
    np.testing.assert_allclose(model.covars_ + shift, stock.covars_, atol=1e-7)


def test_training_never_lowers_the_likelihood():
    model = WordHMM(4, n_iter=8).fit_examples(ramps(np.random.default_rng(2), 20))
    gains = np.diff(model.history_)
    assert len(gains) == 7 and gains.min() > -1e-8 and gains.sum() > 0


def test_constant_features_and_short_sequences_give_no_nan():
    rng = np.random.default_rng(3)
    batch = [np.c_[x, np.full(len(x), 7.0)] for x in ramps(rng, 10) + ramps(rng, 10, -1)]
    labels = ["up"] * 10 + ["down"] * 10
    model = clone(HMMClassifier(n_states=4, n_mixtures=4)).fit(batch, labels)
    assert model.predict(batch).tolist() == labels
    scores = model.decision_function([batch[0][:3], batch[0][:4]])
    assert np.isneginf(scores[0]).all() and np.isfinite(scores[1]).all()


def test_examples_shorter_than_the_chain_are_an_error():
    with pytest.raises(AvsrError, match="3 frames cannot pass through 5 states"):
        WordHMM(5).fit(np.zeros((3, 2)))


def test_statistics_summed_over_blocks_give_the_same_model(monkeypatch):
    examples = ramps(np.random.default_rng(3), 30)
    whole = WordHMM(4, 2, variance_floor=0.01).fit_examples(examples)
    monkeypatch.setattr("avsr_lib.hmm.word._BLOCK", 100)
    blocks = WordHMM(4, 2, variance_floor=0.01).fit_examples(examples)
    assert sum(map(len, examples)) > 300
    for name in ("means_", "covars_", "weights_", "stay_"):
        np.testing.assert_allclose(getattr(blocks, name), getattr(whole, name), rtol=1e-7)
