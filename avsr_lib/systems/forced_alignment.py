"""Placing a known transcript on the consecutive utterances of a take."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from avsr_lib.arrays import Array
from avsr_lib.clip import ROW_RATE
from avsr_lib.errors import AvsrError
from avsr_lib.hmm.decoder import Alignment, Segment, decode
from avsr_lib.hmm.grammar import Grammar
from avsr_lib.hmm.model_set import SILENCE, Topology
from avsr_lib.hmm.network import compile_network
from avsr_lib.systems.hypothesis import Hypothesis, Word

# One search of a whole take needs memory for its frames times its words. So each utterance is
# searched with only this many seconds of what follows it.
_LOOK_AHEAD = 8
_FASTEST = 8  # words in a second
_MOST_RIVALS = 80
_WORD_PENALTY = 30.0  # or a string of short words would beat every long one


def align_states(
    topology: Topology,
    emissions: Iterable[Array],
    words: Sequence[str],
    scale: float,
    phones_of: Callable[[Alignment], Sequence[Segment]] = lambda path: (),
) -> list[Hypothesis]:
    """Align by Viterbi search, and return each utterance's share of the words.

    Parameters
    ----------
    topology
        The word models.
    emissions
        Each utterance's log scores, of shape (rows, states).
    words
        The transcript of them all.
    scale
        Turns a difference of log scores into log-odds.
    phones_of
        Gives the phones of a path, if the words are built from phones.
    """
    hypotheses, left = [], list(words)
    for window, is_last in _windows(emissions):
        scores, frames = window[0], np.concatenate(window)
        most = 1 + _FASTEST * len(frames) // ROW_RATE
        if not left:
            hypotheses.append(Hypothesis())
            continue
        if is_last and len(left) > most:
            raise _too_many(words)
        if SILENCE in topology.words:
            # A pause has one state, which must here stand for any part of a long silence.
            silence = topology.states_of(SILENCE)
            frames[:, silence] = frames[:, silence].max(axis=1, keepdims=True)
        path = _forced(topology, frames, left[:most], may_stop=not is_last)
        if not path.segments:
            raise _too_many(words)
        count = sum(start + end < 2 * len(scores) for _, start, end in path.words)
        if not count:
            hypotheses.append(Hypothesis())
            continue
        # Alone, the utterance has the whole model of silence at its ends, and not a short pause.
        if not (path := _forced(topology, scores, left[:count])).segments:
            raise _too_many(words)
        phones = phones_of(path)
        judged = (_judged(topology, scores, word, scale).with_phones(phones) for word in path.words)
        hypotheses.append(Hypothesis(tuple(judged), path.score / len(scores)))
        del left[:count]
    return hypotheses


def align_recognised(hypotheses: Sequence[Hypothesis], words: Sequence[str]) -> list[Hypothesis]:
    """Give each word of a transcript the time of a recognised word, keeping their order.

    Recognised words that agree least with the transcript are left out. A word that takes the
    place of another has a confidence of 0.
    """
    heard = [(index, word) for index, item in enumerate(hypotheses) for word in item.words]
    if len(heard) < len(words):
        raise AvsrError(
            f"the transcript has {len(words)} words, but only {len(heard)} can be told apart; "
            "a model of single words needs a pause after each"
        )
    # best[i, spare]: the agreement of the first i words, with that many others passed over.
    best = np.zeros((len(words) + 1, len(heard) - len(words) + 1))
    for i, text in enumerate(words):
        gains = [_agreement(word, text) for _, word in heard[i : i + best.shape[1]]]
        best[i + 1] = np.maximum.accumulate(best[i] + gains)
    placed: list[list[Word]] = [[] for _ in hypotheses]
    spare = best.shape[1] - 1
    for i, text in reversed(list(enumerate(words))):
        spare = int(best[i + 1, : spare + 1].argmax())
        index, word = heard[i + spare]
        if word.text != text:
            rivals = tuple(other for other in (word.text, *word.runners_up) if other != text)
            word = replace(word, text=text, runners_up=rivals[:2], confidence=0.0, phones=())
        placed[index].insert(0, word)
    return [replace(item, words=tuple(own)) for item, own in zip(hypotheses, placed, strict=True)]


def _agreement(word: Word, text: str) -> float:
    return 1 + word.confidence if word.text == text else 0.5 * (text in word.runners_up)


def _windows(emissions: Iterable[Array]) -> Iterator[tuple[list[Array], bool]]:
    """Yield each utterance with the next few, and whether those reach the end of the take."""
    window: list[Array] = []
    for scores in emissions:
        while sum(map(len, window[1:])) >= _LOOK_AHEAD * ROW_RATE:
            yield window, False
            window = window[1:]
        window.append(scores)
    for first in range(len(window)):
        yield window[first:], True


def _forced(
    topology: Topology, scores: Array, words: Sequence[str], may_stop: bool = False
) -> Alignment:
    graph = compile_network(topology, Grammar.transcript(words), word_penalty=_WORD_PENALTY)
    if may_stop:
        graph = replace(graph, final=np.zeros_like(graph.final))
    return decode(graph, scores)


def _judged(topology: Topology, scores: Array, segment: Segment, scale: float) -> Word:
    """Weigh a word against the best that any other words can make of its frames."""
    text, start, end = segment
    ranked = {text: _forced(topology, scores[start:end], [text]).score}
    if others := _likeliest(topology, scores[start:end]) - {text, SILENCE}:
        graph = compile_network(topology, Grammar.loop(others), word_penalty=_WORD_PENALTY)
        rival = decode(graph, scores[start:end])
        if rival.words:
            ranked[max(rival.words, key=lambda s: s.end - s.start).word] = rival.score
    log_odds = [scale * score for score in ranked.values()]
    return Word.best_of([*ranked], log_odds, start / ROW_RATE, end / ROW_RATE)


def _likeliest(topology: Topology, scores: Array) -> set[str]:
    """Return the words that best fit some frames: a loop's size is the square of their number."""
    order = np.argsort(-topology.word_scores(scores)[0], kind="stable")
    return {topology.words[index] for index in order[:_MOST_RIVALS]}


def _too_many(words: Sequence[str]) -> AvsrError:
    return AvsrError(f"the speech is too short for the {len(words)} words of the transcript")
