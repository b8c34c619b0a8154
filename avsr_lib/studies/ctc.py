"""A small network trained by CTC on GRID, beside phone HMMs, as the training set shrinks."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax

from avsr_lib.arrays import Array
from avsr_lib.clip import ROW_RATE, Clip
from avsr_lib.corpora.grid import SLOTS
from avsr_lib.evaluation.experiment import Experiment
from avsr_lib.features.audio import AudioFeatures
from avsr_lib.hmm.ctc import ctc_decode, ctc_posteriors
from avsr_lib.hmm.flat_start import active_span
from avsr_lib.hmm.grammar import Grammar
from avsr_lib.hmm.lexicon import pronunciations
from avsr_lib.neural.backpropagation import Adam, backward, forward, initial_layers
from avsr_lib.sequences.deltas import splice
from avsr_lib.systems.configurations import phone_system
from avsr_lib.systems.hypothesis import Hypothesis, Word
from avsr_lib.systems.system import System

SIZES = (30, 60, 150, 600)

_CONTEXT = range(-8, 9, 2)
_STRIDE = 3  # rows of features to an output
_MARGIN = 10  # rows of silence kept at each end
_HIDDEN = (192, 192)
_BATCH = 4  # sentences
_LEARNING_RATE = 4e-3


class CTCSystem(System):
    """A perceptron on spliced MFCCs that CTC trains to write phones, decoded under a grammar.

    Parameters
    ----------
    grammar
        The sentences to allow. Their words must be in CMUdict.
    n_steps
        Of gradient descent, however many sentences there are.
    input_noise
        The deviation of the noise that is added to the inputs in training.
    trim
        Cut off the silence before and after each sentence.
    seed
        Of the first weights, the batches and the noise.
    """

    streams = "audio"

    def __init__(
        self,
        grammar: Grammar,
        n_steps: int = 1500,
        input_noise: float = 1.0,
        trim: bool = True,
        seed: int = 0,
    ) -> None:
        self.grammar = grammar
        self.n_steps = n_steps
        self.input_noise = input_noise
        self.trim = trim
        self.seed = seed

    def fit(self, clips: Sequence[Clip], texts: Any, groups: ArrayLike | None = None) -> Self:
        """Train from transcripts alone, with no alignment."""
        self.audio_ = AudioFeatures("all", "variance").fit(clips)
        # The network learns one pronunciation, and GRID's "a" and "z" are the letters' names.
        phones = {w: pronunciations(w)[-(len(w) == 1)].split() for w in self.grammar.vocabulary}
        symbols = ["-", *sorted({phone for word in phones.values() for phone in word})]
        self.spellings_ = {w: list(map(symbols.index, word)) for w, word in phones.items()}
        labels = [[s for word in text.split() for s in self.spellings_[word]] for text in texts]
        inputs, rng = [self._inputs(clip)[1] for clip in clips], np.random.default_rng(self.seed)
        self.layers_ = initial_layers((inputs[0].shape[1], *_HIDDEN, len(symbols)), rng)
        optimiser = Adam(self.layers_)
        for step in range(self.n_steps):
            chosen = rng.integers(len(inputs), size=_BATCH)
            batch = [inputs[i][rng.integers(_STRIDE) :: _STRIDE] for i in chosen]
            x = np.vstack(batch)
            x += self.input_noise * rng.standard_normal(x.shape, dtype=np.float32)
            activations = forward(self.layers_, x)
            log_probs = log_softmax(activations[-1], axis=1)
            parts = np.split(log_probs, np.cumsum(list(map(len, batch)))[:-1])
            targets = [ctc_posteriors(p, labels[i])[0] for p, i in zip(parts, chosen, strict=True)]
            # Rounding avoids slow subnormal numbers.
            error = (np.exp(log_probs) - np.vstack(targets)).round(9).astype(np.float32) / len(x)
            gradients = backward(self.layers_, activations, error)
            optimiser.step(gradients, _LEARNING_RATE * (1 - step / self.n_steps))
        return self

    def decode(self, clips: Sequence[Clip]) -> list[Hypothesis]:
        """Return each clip's best sentence. A word lasts from its first spike to its last."""
        hypotheses = []
        for first, x in map(self._inputs, clips):
            log_probs = log_softmax(forward(self.layers_, x[::_STRIDE])[-1], axis=1)
            path = ctc_decode(log_probs, self.grammar, self.spellings_)
            times = (first + _STRIDE * np.arange(len(log_probs) + 1)) / ROW_RATE
            words = tuple(Word(word, times[start], times[end]) for word, start, end in path.words)
            hypotheses.append(Hypothesis(words, path.score / len(log_probs)))
        return hypotheses

    def _inputs(self, clip: Clip) -> tuple[int, Array]:
        """Return the first row that is kept, and the spliced rows from there."""
        (x,) = self.audio_.transform([clip])
        start, end = active_span(x[:, -1]) if self.trim else (0, len(x))
        first = max(0, start - _MARGIN)
        return first, splice(x[first : end + _MARGIN], _CONTEXT).astype(np.float32)


_GRAMMAR = Grammar(SLOTS)
# Both learn from clean sound alone, with the same cepstra, lexicon and grammar.
_RIVALS: Mapping[str, System] = {
    "ctc": CTCSystem(_GRAMMAR),
    "hmm": phone_system("audio").set_params(noisy=None, hmm__grammar=_GRAMMAR, hmm__order=0),
}

EXPERIMENTS = {
    f"{name} {size}": Experiment("grid", system, "audio", train_size=size)
    for name, system in _RIVALS.items()
    for size in SIZES
} | {"ctc untrimmed": Experiment("grid", CTCSystem(_GRAMMAR, trim=False), "audio")}

SAMPLE = ("hmm 150",)
