"""How far a stream can be relied on, judged from the utterance itself."""

import numpy as np

from avsr_lib.arrays import Array
from avsr_lib.hmm.decoder import decode
from avsr_lib.hmm.network import Network


def evidence(network: Network, ratios: Array) -> float:
    """Return how well a stream, on its own, supports some sentence of the grammar.

    This is its mean log-likelihood ratio along its own best path, in nats per frame. A stream
    that is unsure scores near 0. One that is sure of states that form no sentence scores below 0.

    Parameters
    ----------
    network
        The decoding graph.
    ratios
        From a `StreamModel`, of shape (frames, states).
    """
    return _mean_along_best_path(network, ratios, speech_only=False)


def support(network: Network, ratios: Array) -> float:
    """Return a stream's `evidence` from its first word to its last alone.

    A fault in the wait before or after the sentence, such as a cut in the video, does not lower it.
    """
    return _mean_along_best_path(network, ratios, speech_only=True)


def _mean_along_best_path(network: Network, ratios: Array, *, speech_only: bool) -> float:
    path = decode(network, ratios)
    if not path.words:
        return -np.inf
    along = ratios[np.arange(len(path.states)), path.states]
    return float((along[path.words[0].start : path.words[-1].end] if speech_only else along).mean())
