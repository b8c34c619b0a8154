"""Connectionist temporal classification (CTC): its sum over alignments, and its decoders."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np

from avsr_lib.arrays import Array
from avsr_lib.cache.compilation import compiled
from avsr_lib.errors import AvsrError
from avsr_lib.hmm.decoder import Alignment, decode
from avsr_lib.hmm.grammar import Grammar
from avsr_lib.hmm.model_set import SILENCE, Topology
from avsr_lib.hmm.network import Network


def ctc_log_likelihood(log_probs: Array, labels: Sequence[int], blank: int = 0) -> float:
    """Return the log probability of some labels, summed over alignments. CTC's loss is minus this.

    Parameters
    ----------
    log_probs
        Shape (frames, symbols): a neural network's log softmax.
    labels
        The symbols said, without blanks. If they cannot fit the frames, the result is minus
        infinity.
    blank
        The blank's column.
    """
    chain = _with_blanks(labels, blank, log_probs)
    return float(np.logaddexp.reduce(_forward(log_probs[:, chain].astype(float), chain)[-1, -2:]))


def ctc_posteriors(log_probs: Array, labels: Sequence[int], blank: int = 0) -> tuple[Array, float]:
    """Run the forward-backward algorithm. The arguments are those of `ctc_log_likelihood`.

    Returns
    -------
    posteriors : ndarray of shape (frames, symbols)
        The probability of each symbol at each frame, given the labels. The gradient of the loss
        with respect to the logits is their softmax less these.
    log_likelihood : float
    """
    chain = _with_blanks(labels, blank, log_probs)
    scores = log_probs[:, chain].astype(float)
    alpha = _forward(scores, chain)
    total = float(np.logaddexp.reduce(alpha[-1, -2:]))
    if total == -np.inf:
        raise AvsrError(f"{len(labels)} labels have no alignment with these {len(scores)} frames")
    # The backward recursion is the forward one, reversed. Both include the frame's own score.
    beta = _forward(scores[::-1, ::-1].copy(), chain[::-1].copy())[::-1, ::-1]
    nodes = np.exp(alpha + beta - np.where(scores > -np.inf, scores, 0) - total)
    return nodes @ np.eye(log_probs.shape[1])[chain], total


def ctc_greedy(log_probs: Array, blank: int = 0) -> list[int]:
    """Take each frame's best symbol from (frames, symbols), merge repeats, and drop blanks.

    Examples
    --------
    >>> ctc_greedy(np.eye(3)[[1, 1, 0, 1, 2, 2]])
    [1, 1, 2]
    """
    return [symbol for symbol, _ in groupby(log_probs.argmax(axis=1).tolist()) if symbol != blank]


def ctc_decode(
    log_probs: Array, grammar: Grammar, spellings: Mapping[str, Sequence[int]], blank: int = 0
) -> Alignment:
    """Find the best alignment of any sentence that a grammar allows, by exact Viterbi search.

    Parameters
    ----------
    log_probs
        Shape (frames, symbols).
    grammar
        The sentences to allow. `Grammar.transcript` gives a forced alignment.
    spellings
        Each word's symbols, with the separator if the neural network writes one after a word.
    blank
        The blank's column.

    Returns
    -------
    Alignment
        Its ``states`` are symbols. A word lasts from its first symbol to its last.
    """
    if unknown := [word for word in grammar.vocabulary if not len(spellings.get(word, ()))]:
        raise AvsrError(f"there is no spelling for: {', '.join(unknown)}")
    chains = {w: _with_blanks(spellings[w], blank, log_probs)[1:-1] for w in grammar.vocabulary}
    graph, symbols = _decoding_graph(grammar, chains, blank)
    path = decode(graph, log_probs[:, symbols])
    return Alignment(path.score, symbols[path.states], path.segments)


def _with_blanks(labels: Sequence[int], blank: int, log_probs: Array) -> Array:
    if log_probs.ndim != 2 or not len(log_probs):
        raise AvsrError(f"log_probs must have shape (frames, symbols), not {log_probs.shape}")
    if any(label == blank or not 0 <= label < log_probs.shape[1] for label in labels):
        raise AvsrError(f"labels must be below {log_probs.shape[1]}, and none the blank, {blank}")
    chain = np.full(2 * len(labels) + 1, blank)
    chain[1::2] = labels
    return chain


@compiled()
def _forward(scores: Array, chain: Array) -> Array:
    alpha = np.full(scores.shape, -np.inf)
    alpha[0, :2] = scores[0, :2]
    for t in range(1, len(scores)):
        for s in range(len(chain)):
            total = alpha[t - 1, s]
            if s >= 1:
                total = np.logaddexp(total, alpha[t - 1, s - 1])
            if s >= 2 and chain[s] != chain[s - 2]:
                total = np.logaddexp(total, alpha[t - 1, s - 2])
            alpha[t, s] = total + scores[t, s]
    return alpha


def _decoding_graph(
    grammar: Grammar, chains: Mapping[str, Array], blank: int
) -> tuple[Network, Array]:
    """Return a decoding graph with a state for each node, and each node's symbol."""
    names, starts, symbols = [SILENCE], [0], [blank]
    arcs, exits, openings = [(0, 0, False)], [0], [0]
    for position, slot in enumerate(grammar.slots):
        firsts, lasts = [], []
        for word in slot:
            firsts.append(first := len(symbols))
            symbols += chains[word].tolist()
            lasts.append(len(symbols) - 1)
            for node in range(first, len(symbols)):
                skips = node - 2 >= first and symbols[node] != symbols[node - 2]
                arcs += [(n, node, False) for n in range(max(first, node - 1 - skips), node + 1)]
        gap = len(symbols)  # the blank that may follow any word of the slot
        names, starts, symbols = (
            [*names, *slot, SILENCE],
            [*starts, *firsts, gap],
            [*symbols, blank],
        )
        arcs += [(gap, gap, False), *((last, gap, True) for last in lasts)]
        if grammar.repeats and position == len(grammar.slots) - 1:
            exits += [*lasts, gap]
        arcs += [(a, b, True) for a in exits for b in firsts if symbols[a] != symbols[b]]
        exits, openings = [*lasts, gap], openings + ([] if position else firsts)
    nodes = np.arange(len(symbols))
    topology = Topology(tuple(names), np.append(starts, len(nodes)), np.ones(len(nodes)))
    initial, final = (np.where(np.isin(nodes, ends), 0.0, -np.inf) for ends in (openings, exits))
    sources, targets, enters = map(np.array, zip(*arcs, strict=True))
    weights = np.zeros(len(arcs))
    graph = Network(topology, nodes, initial, final, sources, targets, weights, enters)
    return graph, np.array(symbols)
