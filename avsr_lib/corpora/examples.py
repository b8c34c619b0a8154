"""Whether a corpus has the examples that training needs, known before any decoding."""

import os
import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from avsr_lib.arrays import Array
from avsr_lib.corpora.corpus import Corpus
from avsr_lib.corpora.recording import Recording
from avsr_lib.errors import AvsrError
from avsr_lib.hmm.grammar import Grammar

#: A word needs this many training examples before its variation can be estimated at all.
FEWEST_EXAMPLES = 2

_MOST_NAMED = 100  # a corpus of free speech has thousands of rare words


def require_examples(
    corpus: Corpus, train: Sequence[Recording] | Mapping[str, Sequence[Recording]] | None = None
) -> None:
    """Raise `AvsrError`, naming every word that is too rare to be trained, with its rows.

    Parameters
    ----------
    corpus
        Each of its words must be learnt. One with a published grammar always passes: its rare
        words are its design, which a user cannot mend.
    train
        The recordings to learn from, or those of each fold, by the name of what it holds out.
        By default, all.
    """
    if corpus.slots is not None:
        return
    # A word is named with its count in the whole corpus, or else in the first fold that lacks it.
    folds = train if isinstance(train, Mapping) else {} if train is None else {"": train}
    rare: dict[str, str] = {}
    for held_out, recordings in ("", corpus.recordings), *folds.items():
        counts = Counter(word for item in recordings for word in item.words)
        for word in corpus.vocabulary:
            if counts[word] < FEWEST_EXAMPLES:
                rare.setdefault(word, f"{counts[word]}" + f" without {held_out}" * bool(held_out))
    where = corpus.name
    if corpus.skipped:
        where += f" ({len(corpus.skipped)} skipped, such as {': '.join(corpus.skipped[-1])})"
    _refuse_rare(sorted(rare), f"{where}: ", lambda word: f"{rare[word]} ({_places(corpus, word)})")


def check_grammar(corpus: Corpus, text: str, *, open_vocabulary: bool) -> None:
    """Raise `AvsrError` if a grammar, as `Grammar.parse` reads it, cannot be meant for a corpus."""
    grammar = Grammar.parse(text, corpus.vocabulary)
    unknown = sorted(set(grammar.vocabulary) - set(corpus.vocabulary))
    is_file = os.path.isfile(os.path.expanduser(text)) or os.path.splitext(text)[1][1:].isalpha()
    if unknown and is_file:
        raise AvsrError(
            f"the grammar {text} looks like a file's name; give the grammar itself: loop, "
            "a number of words, or slots such as 'bin|lay blue|red'"
        )
    if unknown and not open_vocabulary:
        named = ", ".join(map(repr, unknown))
        raise AvsrError(f"{corpus.name}: the grammar has {named}, which no transcript has")
    lengths = sorted({len(item.words) for item in corpus})
    if grammar.repeats or len(grammar.slots) in lengths:
        return
    misfit = (
        f"{corpus.name}: the grammar's sentences have {len(grammar.slots)} words, but the "
        f"transcripts have {' or '.join(map(str, lengths))}"
    )
    if text.strip().isdecimal():
        raise AvsrError(f"{misfit}; give that number, or loop for any number")
    # Slots that are spelt out may well describe other sentences than those that taught the words.
    warnings.warn(f"{misfit}, so the model will get every one of those wrong", stacklevel=3)


def check_labels(labels: Array, n_inputs: int) -> None:
    """Raise `AvsrError` unless n inputs have (n,) labels, of two or more words with enough each."""
    if len(labels) != n_inputs:
        raise AvsrError(f"there are {n_inputs} examples but {len(labels)} labels")
    counts = Counter(labels.tolist())
    if len(counts) < 2:
        found = f"only '{labels[0]}'" if counts else "none"
        raise AvsrError(f"a classifier needs examples of at least two words, but there is {found}")
    rare = sorted(word for word, count in counts.items() if count < FEWEST_EXAMPLES)
    _refuse_rare(rare, "", lambda word: str(counts[word]))


def _refuse_rare(rare: Sequence[str], opening: str, count: Callable[[str], str]) -> None:
    if not rare:
        return
    named = [f"{word!r} has {count(word)}" for word in rare[:_MOST_NAMED]]
    if len(rare) > _MOST_NAMED:
        named.append(
            f"and {len(rare) - _MOST_NAMED} more words, which avsr inspect lists, have too few"
        )
    raise AvsrError(
        f"{opening}each word needs {FEWEST_EXAMPLES} training examples, but {', '.join(named)}; "
        "check the spelling, or record more"
    )


def _places(corpus: Corpus, word: str) -> str:
    first, *others = (item for item in corpus if word in item.words)
    return f"said in {first.place}" + (f" and {len(others)} more" if others else "")
