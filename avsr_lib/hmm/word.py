"""One word's hidden Markov model: a left-to-right chain of Gaussian mixtures."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted

from avsr_lib.arrays import Array, Batch
from avsr_lib.errors import AvsrError
from avsr_lib.hmm.gaussians import StateMixtures, sum_components
from avsr_lib.hmm.trellis import forward_scores, state_posteriors
from avsr_lib.lazy import Lazy

# Keeps a feature that never varies, and a component that no frame reaches, finite.
_TINY = 1e-6
_BLOCK = 50_000  # frames in memory at once

# Examples laid end to end, and the number of frames in each.
_Block = tuple[Array, Array]


class WordHMM(BaseEstimator):
    """A left-to-right GMM-HMM whose paths start in the first state and end in the last.

    Its methods take what those of hmmlearn's ``GMMHMM`` take, and give the same answers. Unlike
    that, it starts from a uniform segmentation, so it needs no seed; keeps its topology; floors
    variances at every step; and takes each expectation step over all the examples at once.

    Parameters
    ----------
    n_components
        The number of states.
    n_mix
        Gaussians in each state. They are grown by splitting the heaviest in two.
    n_iter
        Baum-Welch iterations at each number of Gaussians (1, 2, 4, ... up to ``n_mix``).
    variance_floor
        The least variance: a number, or one for each feature. By default 1% of the variance of
        the training frames.
    variance_prior
        Each variance is drawn towards the word's mean variance with the weight of this many
        frames, which steadies components that have few.
    warm_start
        Continue from the fitted parameters.

    Attributes
    ----------
    weights_ : ndarray of shape (states, n_mix)
    means_ : ndarray of shape (states, n_mix, features)
    covars_ : ndarray of shape (states, n_mix, features)
        Variances.
    transmat_ : ndarray of shape (states, states)
    stay_ : ndarray of shape (states,)
        Self-loop probabilities. The last is below 1, for use when another word follows.
    history_ : list of float
        The log-likelihood of the examples before each iteration with the last number of Gaussians.
    """

    weights_: Array
    means_: Array
    covars_: Array

    def __init__(
        self,
        n_components: int = 5,
        n_mix: int = 1,
        n_iter: int = 5,
        variance_floor: float | Array | None = None,
        variance_prior: float = 0.0,
        warm_start: bool = False,
    ) -> None:
        self.n_components = n_components
        self.n_mix = n_mix
        self.n_iter = n_iter
        self.variance_floor = variance_floor
        self.variance_prior = variance_prior
        self.warm_start = warm_start

    def fit(self, X: Array, lengths: Any = None) -> Self:
        """Train on examples of the word.

        Parameters
        ----------
        X
            Shape (frames, features): the examples laid end to end.
        lengths
            The number of frames in each. None means one example.
        """
        X, lengths = _checked(X, lengths)
        return self._train([(X, lengths)], lengths)

    def fit_examples(self, examples: Batch, lengths: Sequence[int] | None = None) -> Self:
        """Train on examples, leaving out those that are too short.

        Statistics are summed over blocks of examples, so there may be more than memory holds.

        Parameters
        ----------
        examples
            Each of shape (frames, features). They may be read from disk at each use.
        lengths
            Their numbers of frames, if known, which saves reading them once more.
        """
        sizes = np.array([len(x) for x in examples] if lengths is None else lengths)
        usable = np.flatnonzero(sizes >= min(self.n_components, sizes.max()))
        cuts = np.flatnonzero(np.diff(np.cumsum(sizes[usable]) // _BLOCK)) + 1

        def block(rows: Array) -> _Block:
            return _checked(np.concatenate([examples[i] for i in rows.tolist()]), sizes[rows])

        blocks = Lazy(block, np.split(usable, cuts))
        return self._train(blocks if len(cuts) else list(blocks), sizes[usable])

    def score(self, X: Array, lengths: Any = None) -> float:
        """Return the log-likelihood of some examples, given as to `fit`, over all paths."""
        X, lengths = _checked(X, lengths)
        chain = np.array([0, self.n_components])
        emissions = self.mixtures.scorer().states(X)
        scores = forward_scores(emissions, _bounds(lengths), chain, *self._log_transitions())
        return float(scores.sum())

    def score_samples(self, X: Array, lengths: Any = None) -> tuple[float, Array]:
        """Return what `score` and `predict_proba` do, from one pass."""
        emissions, bounds = self._trellis(X, lengths)
        in_state, log_likelihood = state_posteriors(emissions, bounds, *self._log_transitions())
        return log_likelihood, np.exp(in_state)

    def predict_proba(self, X: Array, lengths: Any = None) -> Array:
        """Return each state's probability at each frame, of shape (frames, states)."""
        return self.score_samples(X, lengths)[1]

    def decode(self, X: Array, lengths: Any = None) -> tuple[float, Array]:
        """Return the log probability of the best paths, and their states, of shape (frames,)."""
        emissions, bounds = self._trellis(X, lengths)
        examples = np.split(emissions, bounds[1:-1])
        paths = [_best_path(example, *self._log_transitions()) for example in examples]
        return sum(score for score, _ in paths), np.concatenate([states for _, states in paths])

    def predict(self, X: Array, lengths: Any = None) -> Array:
        """Return the states of the best paths, of shape (frames,)."""
        return self.decode(X, lengths)[1]

    def _train(self, blocks: Sequence[_Block], lengths: Array) -> Self:
        self._require_frames(lengths)
        floor = (
            0.01 * blocks[0][0].var(axis=0) if self.variance_floor is None else self.variance_floor
        )
        self._floor = np.maximum(floor, _TINY)
        if not (self.warm_start and hasattr(self, "means_")):
            self._maximise(_summed(self._uniform_statistics(*block) for block in blocks))
        elif self.weights_.shape[1] < self.n_mix:
            self._split()
        while True:
            self.history_ = []
            for _ in range(self.n_iter):
                totals = _summed(self._expected_statistics(*block) for block in blocks)
                self.history_.append(totals["log_likelihood"])
                self._maximise(totals)
            if self.weights_.shape[1] >= self.n_mix:
                return self
            self._split()

    @property
    def mixtures(self) -> StateMixtures:
        """The emission densities of all the states."""
        check_is_fitted(self)
        states, n_mix, width = self.means_.shape
        return StateMixtures(
            self.weights_.ravel(),
            self.means_.reshape(-1, width),
            self.covars_.reshape(-1, width),
            np.arange(states + 1) * n_mix,
        )

    def _uniform_statistics(self, X: Array, lengths: Array) -> dict[str, Any]:
        states = np.concatenate([np.arange(n) * self.n_components // n for n in lengths])
        return _statistics(X, np.eye(self.n_components)[states], len(lengths))

    def _split(self) -> None:
        states = np.arange(self.n_components)[:, None]
        n_new = min(self.weights_.shape[1], self.n_mix - self.weights_.shape[1])
        heaviest = states, np.argsort(-self.weights_, axis=1, kind="stable")[:, :n_new]
        step = 0.2 * np.sqrt(self.covars_[heaviest])
        self.weights_[heaviest] /= 2
        self.weights_ = np.hstack([self.weights_, self.weights_[heaviest]])
        self.covars_ = np.hstack([self.covars_, self.covars_[heaviest]])
        self.means_ = np.hstack([self.means_, self.means_[heaviest] + step])
        self.means_[heaviest] -= step

    def _require_frames(self, lengths: Array) -> None:
        if lengths.min() < self.n_components:
            raise AvsrError(
                f"an example of {lengths.min()} frames cannot pass through "
                f"{self.n_components} states"
            )

    def _trellis(self, X: Array, lengths: Any) -> tuple[Array, Array]:
        X, lengths = _checked(X, lengths)
        self._require_frames(lengths)
        return self.mixtures.scorer().states(X), _bounds(lengths)

    def _log_transitions(self) -> tuple[Array, Array]:
        """Return the log probabilities of staying in each state, and of moving on from it."""
        return np.log(np.diag(self.transmat_)), np.log(1 - self.stay_)

    def _expected_statistics(self, X: Array, lengths: Array) -> dict[str, Any]:
        mixtures = self.mixtures
        components = mixtures.scorer().components(X)
        emissions = sum_components(components, mixtures.starts)
        log_stay, log_move = self._log_transitions()
        in_state, log_likelihood = state_posteriors(emissions, _bounds(lengths), log_stay, log_move)
        logs = components + np.repeat(in_state - emissions, self.weights_.shape[1], axis=1)
        posteriors = np.exp(np.maximum(logs, -200))
        return _statistics(X, posteriors, len(lengths)) | {"log_likelihood": log_likelihood}

    def _maximise(self, stats: dict[str, Any]) -> None:
        shape = (self.n_components, -1, stats["sums"].shape[1])
        counts = stats["counts"].reshape(self.n_components, -1, 1) + _TINY**2
        self.means_ = stats["sums"].reshape(shape) / counts
        scatter = stats["squares"].reshape(shape) - counts * self.means_**2
        pooled = scatter.sum(axis=(0, 1)) / counts.sum()
        variances = (scatter + self.variance_prior * pooled) / (counts + self.variance_prior)
        self.covars_ = np.maximum(variances, self._floor)
        occupancy = counts.sum(axis=(1, 2))
        self.weights_ = counts[..., 0] / occupancy[:, None]
        # Each example leaves each state exactly once, so occupancy fixes the transitions.
        self.stay_ = np.maximum(1 - stats["examples"] / occupancy, 0.01)
        self.transmat_ = np.diag([*self.stay_[:-1], 1.0]) + np.diag(1 - self.stay_[:-1], k=1)
        self.startprob_ = np.eye(self.n_components)[0]


def _checked(X: Array, lengths: Any) -> _Block:
    X = check_array(X, dtype=np.float64)
    lengths = np.array([len(X)] if lengths is None else lengths)
    if lengths.sum() != len(X):
        raise AvsrError(f"the lengths add up to {lengths.sum()}, but there are {len(X)} frames")
    return X, lengths


def _bounds(lengths: Array) -> Array:
    return np.concatenate([[0], np.cumsum(lengths)])


def _best_path(emissions: Array, log_stay: Array, log_move: Array) -> tuple[float, Array]:
    """Run Viterbi along one chain, from its first state to its last."""
    best = np.full(emissions.shape[1], -np.inf)
    best[0] = emissions[0, 0]
    moved = np.zeros(emissions.shape, dtype=bool)
    for t in range(1, len(emissions)):
        staying, arriving = best + log_stay, np.r_[-np.inf, (best + log_move)[:-1]]
        moved[t] = arriving > staying
        best = np.maximum(staying, arriving) + emissions[t]
    states = np.full(len(emissions), len(best) - 1)
    for t in range(len(emissions) - 1, 0, -1):
        states[t - 1] = states[t] - moved[t, states[t]]
    return float(best[-1]), states


def _statistics(X: Array, posteriors: Array, examples: int) -> dict[str, Any]:
    return {
        "counts": posteriors.sum(axis=0),
        "sums": posteriors.T @ X,
        "squares": posteriors.T @ X**2,
        "examples": examples,
    }


def _summed(statistics: Iterable[dict[str, Any]]) -> dict[str, Any]:
    return reduce(lambda totals, more: {key: totals[key] + more[key] for key in more}, statistics)
