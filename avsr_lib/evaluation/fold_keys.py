"""The cache's keys for an experiment. Files count by their content, so a corpus may be moved."""

import functools
import hashlib
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from avsr_lib.audio.noise_sources import generated_noise_stamps
from avsr_lib.cache.keys import file_stamp, key_of
from avsr_lib.conditions.condition import Condition
from avsr_lib.corpora.recording import Recording
from avsr_lib.evaluation.protocols import Fold
from avsr_lib.evaluation.runner import Keys


def fold_keys(
    trained: Any, folds: Sequence[Fold], training: Condition, conditions: Collection[Condition]
) -> Iterator[Keys]:
    """Yield each fold's keys. They are None if any code is not the library's.

    Parameters
    ----------
    trained
        The functions and the untrained parts that decide the answers, as `key_of` takes them.
    folds
        The recordings to train and to test on.
    training
        What is done to the training clips.
    conditions
        What is done to the test clips.
    """
    digest = functools.cache(_digest)

    def content(recordings: Sequence[Recording]) -> tuple[set[type], bytes]:
        joined = hashlib.sha256(b"".join(map(digest, recordings))).digest()
        return set(map(type, recordings)), joined

    def key(earlier: str | None, *parts: Any) -> str | None:
        return earlier and key_of((earlier, *parts))

    shared = key_of((trained, training, generated_noise_stamps()))
    for fold in folds:
        model = key(shared, fold.groups, content(fold.train))
        tested = key(model, content(fold.test))
        yield Keys(model, [key(tested, condition) for condition in conditions])


def _digest(recording: Recording) -> bytes:
    stamps = [file_stamp(path) for path in (recording.path, recording.audio_path) if path]
    placeless = vars(recording) | {"path": None, "audio_path": None, "corpus": None}
    return hashlib.sha256(repr((placeless, stamps)).encode()).digest()
