import itertools

import numpy as np
import pytest

from avsr_lib.errors import AvsrError
from avsr_lib.hmm.decoder import decode
from avsr_lib.hmm.grammar import Grammar
from avsr_lib.hmm.model_set import SILENCE, Topology
from avsr_lib.hmm.network import Network, compile_network
from avsr_lib.hmm.sentence import SentenceHMM


def brute_force(topology, grammar, emissions, short_pause, penalty):
    """Try every sentence, every placing of silence and every duration of every state."""
    n_frames, best = len(emissions), (-np.inf, "")
    quiet = list(topology.states_of(SILENCE))
    sentences = (s for n in range(1, n_frames + 1) for s in itertools.product("ab", repeat=n))
    for words in filter(grammar.allows, sentences):
        gap = [[], [quiet[len(quiet) // 2]]] if short_pause else [[]]
        for gaps in itertools.product([[], quiet], *[gap] * (len(words) - 1), [[], quiet]):
            chain = list(gaps[0])
            for word, after in zip(words, gaps[1:], strict=True):
                chain += [*topology.states_of(word), *after]
            stay = topology.stay[chain]
            for cuts in itertools.combinations(range(1, n_frames), len(chain) - 1):
                lengths = np.diff([0, *cuts, n_frames])
                score = emissions[np.arange(n_frames), np.repeat(chain, lengths)].sum()
                score += ((lengths - 1) * np.log(stay) + np.log(1 - stay)).sum()
                best = max(best, (score - penalty * len(words), " ".join(words)))
    return best


@pytest.mark.parametrize("description", ["loop", "2", "a|b b"])
@pytest.mark.parametrize("seed", range(4))
def test_viterbi_matches_brute_force(description, seed):
    rng = np.random.default_rng(seed)
    topology = Topology((SILENCE, "a", "b"), np.array([0, 2, 3, 5]), rng.uniform(0.2, 0.8, 5))
    grammar, emissions = Grammar.parse(description, "ab"), 3 * rng.normal(size=(6, 5))
    pause, penalty = seed % 2 == 0, 0.5 * seed
    network = compile_network(topology, grammar, short_pause=pause, word_penalty=penalty)
    found = decode(network, emissions)
    score, text = brute_force(topology, grammar, emissions, pause, penalty)
    assert (found.score, found.text) == (pytest.approx(score), text)
    assert [s.start for s in found.segments] == [0, *(s.end for s in found.segments[:-1])]


def any_graph(rng, beam):
    """Four nodes, joined by arcs in no order, each of which begins a word."""
    topology = Topology(tuple("abcd"), np.arange(5), np.full(4, 0.5))
    sources, targets = np.divmod(rng.permutation(16)[:8], 4)
    initial, final = np.where(rng.random((2, 4)) < 0.6, rng.normal(size=(2, 4)), -np.inf)
    arcs = sources, targets, rng.normal(size=8), np.full(8, True)
    weights = dict(zip(zip(sources, targets, strict=True), arcs[2], strict=True))
    return Network(topology, np.arange(4), initial, final, *arcs, beam), weights


def every_path(graph, weights, emissions, beam):
    """Grow every path frame by frame, drop those outside the beam, and return the best."""
    paths = {(node,): graph.initial[node] + emissions[0, node] for node in range(4)}
    for frame in emissions[1:]:
        threshold = max(paths.values(), default=0) - beam
        paths = {
            (*path, target): score + weight + frame[target]
            for path, score in paths.items()
            for (source, target), weight in weights.items()
            if source == path[-1] and score > threshold
        }
    ends = ((score + graph.final[path[-1]], path) for path, score in paths.items())
    return max((end for end in ends if end[0] > -np.inf), default=None)


@pytest.mark.parametrize("beam", [np.inf, 3.0, 0.5])
def test_the_search_of_any_graph_matches_trying_every_path(beam):
    for seed in range(200):
        rng = np.random.default_rng(seed)
        (graph, weights), emissions = any_graph(rng, beam), 2 * rng.normal(size=(1 + seed % 6, 4))
        in_beam, exact = (every_path(graph, weights, emissions, b) for b in (beam, np.inf))
        score, path = in_beam or exact or (-np.inf, ())
        found = decode(graph, emissions)
        assert (found.score, tuple(found.states)) == (pytest.approx(score), path)
        assert found.text.split() == ["abcd"[node] for node in path]


def test_staying_in_a_state_wins_a_tie():
    topology = Topology(("a",), np.arange(2), np.full(1, 0.5))
    twice = decode(compile_network(topology, Grammar.parse("a a")), np.zeros((4, 1)))
    assert [word.start for word in twice.words] == [0, 1]
    assert decode(compile_network(topology, Grammar.loop("a")), np.zeros((4, 1))).text == "a"


def test_a_path_goes_round_a_score_that_is_not_a_number():
    topology = Topology(("a", "b"), np.arange(3), np.full(2, 0.5))
    graph = compile_network(topology, Grammar.parse("a|b"), beam=9.0)
    assert decode(graph, np.array([[5, 0], [np.nan, 0]])).text == "b"
    assert decode(graph, np.full((2, 2), np.nan)).score == -np.inf


@pytest.mark.parametrize("shape", [(9, 3), (9,)])
def test_scores_for_too_few_states_are_refused(shape):
    topology = Topology(("a",), np.array([0, 4]), np.full(4, 0.5))
    with pytest.raises(AvsrError, match=r"shape \(frames, 4\)"):
        decode(compile_network(topology, Grammar.loop("a")), np.zeros(shape))


@pytest.mark.parametrize("n_frames", [0, 1, 3])
def test_too_few_frames_give_no_path(n_frames):
    topology = Topology(("a",), np.array([0, 4]), np.full(4, 0.5))
    found = decode(compile_network(topology, Grammar.loop("a")), np.zeros((n_frames, 4)))
    assert (found.score, found.text) == (-np.inf, "")


def test_grammar_is_inferred_from_transcripts():
    assert Grammar.infer([["a", "x"], ["b", "y"]]).slots == (("a", "b"), ("x", "y"))
    assert Grammar.infer([["a", "b"], ["b", "c"]]) == Grammar.fixed_length("abc", 2)
    assert Grammar.infer([["a"], ["b", "a"]]) == Grammar.loop("ab")


def toy_sentences(rng, count):
    centres = dict(zip("abc", 4 * np.eye(3), strict=True))
    for _ in range(count):
        words = rng.choice(list("abc"), 3, replace=False)
        lengths = rng.integers(8, 25, 5)
        levels = np.repeat([np.zeros(3), *map(centres.get, words), np.zeros(3)], lengths, axis=0)
        yield levels + 0.4 * rng.normal(size=levels.shape), " ".join(words), np.cumsum(lengths)[:3]


def test_flat_start_recovers_words_and_their_boundaries():
    rng = np.random.default_rng(0)
    batch, texts, _ = zip(*toy_sentences(rng, 40), strict=True)
    model = SentenceHMM(frames_per_state=6).fit(batch, texts)
    batch, texts, starts = zip(*toy_sentences(rng, 15), strict=True)
    assert tuple(model.predict(batch)) == texts
    found = [[word.start for word in path.words] for path in model.align(batch, texts)]
    assert np.abs(np.subtract(found, starts)).mean() < 0.5


def test_a_segment_with_no_end_runs_to_the_end_of_its_utterance():
    batch, texts, _ = zip(*toy_sentences(np.random.default_rng(0), 10), strict=True)
    closed = [path.segments for path in SentenceHMM().fit(batch, texts).align(batch, texts)]
    opened = [[*most, (word, start, None)] for *most, (word, start, _) in closed]
    models = [SentenceHMM(n_rounds=0).fit(batch, texts, segments=s) for s in (closed, opened)]
    np.testing.assert_array_equal(*(next(iter(model.emissions(batch))) for model in models))


def test_a_grammar_word_that_was_never_said_is_an_error():
    batch, texts, _ = zip(*toy_sentences(np.random.default_rng(0), 5), strict=True)
    with pytest.raises(AvsrError, match="no model was trained for: z"):
        SentenceHMM(grammar="a|z b c").fit(batch, texts)
