"""Ways to divide a corpus into training and test recordings."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from avsr_lib.corpora.corpus import Corpus
from avsr_lib.corpora.recording import Recording
from avsr_lib.errors import AvsrError

PROTOCOLS = ("split", "dev", "repetitions", "talkers")

_MOST_FOLDS = 5


@dataclass(frozen=True)
class Fold:
    """One split of a corpus.

    Attributes
    ----------
    name
        What is held out.
    train
        The recordings to learn from.
    test
        The recordings to score.
    groups
        For each training recording, the unit that inner folds should hold out so as to mirror
        this split: its talker or its take. None if there is no such unit.
    """

    name: str
    train: tuple[Recording, ...]
    test: tuple[Recording, ...]
    groups: tuple[str, ...] | None

    def trained_on(self, kept: Sequence[int]) -> "Fold":
        """Return the fold with only the training recordings at these places."""
        groups = self.groups and _if_several(self.groups[n] for n in kept)
        return replace(self, train=tuple(self.train[n] for n in kept), groups=groups)


def folds(corpus: Corpus, protocol: str = "split") -> list[Fold]:
    """Divide a corpus.

    Parameters
    ----------
    corpus
        The recordings.
    protocol
        ``split``
            The corpus's train and test splits, or its dev split if it has no test split. A corpus
            without splits is divided into up to five folds: by talker if it has several, and
            otherwise by recording.
        ``dev``
            The named training and development lists, for choosing settings.
        ``repetitions``
            Hold out each take in turn.
        ``talkers``
            Hold out each talker in turn.

        The last two divide only the train split of a user's corpus that has splits.
    """
    if protocol in ("talkers", "repetitions") and corpus.is_own:
        corpus = corpus.training_part()
    recordings = sorted(corpus.recordings, key=lambda recording: recording.name)
    if protocol == "talkers":
        return _hold_out_each(corpus.name, recordings, _talker, "talker")
    if protocol == "repetitions":
        return _hold_out_each(corpus.name, recordings, _take, "take")
    if protocol not in PROTOCOLS:
        raise AvsrError(f"unknown protocol {protocol!r}: choose from {', '.join(PROTOCOLS)}")
    if protocol == "split" and not corpus.splits:
        return _own_split(corpus, recordings)
    tested = "test" if protocol == "split" and "test" in corpus.splits else "dev"
    if tested not in corpus.splits:
        lacking = "test" if protocol == "split" else "dev"
        raise AvsrError(f"{corpus.name} has no {lacking} list: choose another protocol")
    # A corpus that is only for testing a trained model has no train split.
    train = tuple(corpus.split("train")) if "train" in corpus.splits else ()
    test = tuple(corpus.split(tested))
    by_talker = not set(map(_talker, train)) & set(map(_talker, test))
    return [Fold(tested, train, test, _groups(train, _talker if by_talker else _take))]


def rounds(recordings: Sequence[Recording]) -> list[Fold]:
    """Deal each text's recordings into up to five folds, in the order of their takes."""
    dealt: Counter[str] = Counter()
    names = [""] * len(recordings)
    for index, recording in sorted(enumerate(recordings), key=lambda pair: pair[1].take or 0):
        names[index] = str(dealt[recording.text] % _MOST_FOLDS + 1)
        dealt[recording.text] += 1
    return [replace(f, groups=inner_groups(f.train)) for f in _divide(recordings, names, _take)]


def holds_out_talkers(splits: Sequence[Fold]) -> bool:
    """Return whether no fold has a talker on both sides."""
    return not any(set(map(_talker, f.train)) & set(map(_talker, f.test)) for f in splits)


def inner_groups(recordings: Sequence[Recording]) -> tuple[str, ...] | None:
    """Return the units for inner folds when all of a corpus is used to train."""
    return _groups(recordings, _talker) or _groups(recordings, _take)


def _talker(recording: Recording) -> str:
    return recording.talker or ""


def _take(recording: Recording) -> str:
    return "" if recording.take is None else str(recording.take)


def _groups(
    recordings: Sequence[Recording], unit: Callable[[Recording], str]
) -> tuple[str, ...] | None:
    return _if_several(map(unit, recordings))


def _if_several(units: Iterable[str]) -> tuple[str, ...] | None:
    groups = tuple(units)
    return groups if len(set(groups)) > 1 else None


def _divide(
    recordings: Sequence[Recording], names: Sequence[str], unit: Callable[[Recording], str]
) -> list[Fold]:
    splits = []
    for name in sorted(set(names)):
        train = tuple(r for r, fold in zip(recordings, names, strict=True) if fold != name)
        test = tuple(r for r, fold in zip(recordings, names, strict=True) if fold == name)
        splits.append(Fold(name, train, test, _groups(train, unit)))
    return splits


def _hold_out_each(
    corpus: str, recordings: Sequence[Recording], unit: Callable[[Recording], str], noun: str
) -> list[Fold]:
    names = _groups(recordings, unit)
    if names is None:
        raise AvsrError(f"{corpus}: holding out each {noun} needs at least two {noun}s")
    return _divide(recordings, names, unit)


def _own_split(corpus: Corpus, recordings: Sequence[Recording]) -> list[Fold]:
    talkers = sorted(set(map(_talker, recordings)))
    if len(talkers) > 1:
        shares = [talkers[start::_MOST_FOLDS] for start in range(_MOST_FOLDS)]
        fold_of = {talker: ", ".join(share) for share in shares for talker in share}
        return _divide(recordings, [fold_of[_talker(r)] for r in recordings], _talker)
    if len(recordings) < 2:
        raise AvsrError(f"{corpus.name}: one recording cannot serve both to train and to test")
    # Dealing out each text's recordings in turn spreads every word over the folds.
    shuffled = [recordings[i] for i in np.random.default_rng(0).permutation(len(recordings))]
    dealt = sorted(shuffled, key=lambda recording: recording.text)
    fewest = min(Counter(recording.text for recording in recordings).values())
    n_folds = min(_MOST_FOLDS, max(2, fewest)) if corpus.task == "words" else _MOST_FOLDS
    return _divide(dealt, [str(i % n_folds + 1) for i in range(len(dealt))], lambda _: "")
