"""Weighting rules, which decide how much say each stream has in one utterance."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from avsr_lib.arrays import Array
from avsr_lib.errors import AvsrError
from avsr_lib.fusion.reliability import evidence
from avsr_lib.hmm.network import Network

#: By the stream's name: one number, or one for each frame, of shape (frames,).
Weights = Mapping[str, Any]
#: Any function with the arguments of `evidence_weights`.
Rule = Callable[[Mapping[str, Array], Mapping[str, float], Network], Weights]


def evidence_weights(
    ratios: Mapping[str, Array], prior_weights: Mapping[str, float], network: Network
) -> Weights:
    """Weight each stream by its prior weight times its `evidence`, where that is positive.

    This is the default rule. If no evidence is positive, the stream with the most takes all.
    A rule of your own takes the same three arguments.

    Parameters
    ----------
    ratios
        By name, the log-likelihood ratios of each stream that the clip has, in nats, of shape
        (frames, states).
    prior_weights
        Those streams' prior weights.
    network
        The decoding graph.

    Returns
    -------
    dict
        Each stream's weight, which is at least 0. A rule may instead give an array of shape
        (frames,). The system scales the weights to add up to 1, and uses the prior weights
        wherever they are all 0.
    """
    found = {name: evidence(network, scores) for name, scores in ratios.items()}
    weights = {name: prior_weights[name] * max(value, 0) for name, value in found.items()}
    return weights if any(weights.values()) else {max(found, key=found.__getitem__): 1.0}


def fixed_weights(
    ratios: Mapping[str, Array], prior_weights: Mapping[str, float], network: Network
) -> Weights:
    """Weight each stream by its prior weight alone. The arguments are as in `evidence_weights`."""
    return prior_weights


def normalised(
    weights: Weights, ratios: Mapping[str, Array], prior_weights: Mapping[str, float]
) -> Weights:
    """Check what a rule returned, and scale it to add up to 1 over the streams in ``ratios``."""
    if not hasattr(weights, "keys") or not set(weights.keys()) <= {*prior_weights, *ratios}:
        raise AvsrError(
            f"a weighting rule must return a dict of weights, whose keys are {', '.join(ratios)}"
        )
    given = [_checked(name, weights.get(name, 0), len(x)) for name, x in ratios.items()]
    table = np.stack(np.broadcast_arrays(*given), axis=-1)  # (streams,) or (frames, streams)
    for fallback in ([prior_weights.get(name, 0) for name in ratios], 1):
        table = np.where(table.any(axis=-1, keepdims=True), table, fallback)
    table /= table.sum(axis=-1, keepdims=True)
    return dict(zip(ratios, table.tolist() if table.ndim == 1 else table.T, strict=True))


def weighted_sum(ratios: Mapping[str, Array], weights: Weights) -> Array:
    """Return the sum, of shape (frames, states), of each stream's scores times its weight."""
    terms = [
        np.reshape(weights[name], (-1, 1)).astype(np.float32) * scores
        for name, scores in ratios.items()
        if np.any(weights.get(name, 0))
    ]
    return np.sum(terms, axis=0)


def _checked(name: str, weight: Any, n_frames: int) -> Array:
    weight = np.asarray(weight, float)
    if weight.shape not in ((), (n_frames,)):
        raise AvsrError(
            f"the weighting rule gave {name} a weight of shape {weight.shape}; "
            f"give one number, or one for each of the {n_frames} frames"
        )
    if (wrong := weight[~(np.isfinite(weight) & (weight >= 0))]).size:
        raise AvsrError(
            f"the weighting rule gave {name} a weight of {wrong[0]:g}; "
            "it must be finite, and 0 or more"
        )
    return weight
