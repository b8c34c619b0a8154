"""Recognising for the page, with the model kept warm and nothing kept of what is said."""

import base64
import functools
import os
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from avsr_lib.audio.noise_sources import noise_source
from avsr_lib.cache.keys import file_stamp
from avsr_lib.clip import Clip
from avsr_lib.conditions.condition import Condition
from avsr_lib.errors import AvsrError, RecognitionWarning
from avsr_lib.paths import cache_folder
from avsr_lib.recognition.recognizer import Recognizer
from avsr_lib.recognition.transcript import Transcript
from avsr_lib.studio.controls import Controls
from avsr_lib.studio.stretch import wav_bytes

_LONGEST_REPLAY = 10  # seconds


def warm_up(model: Path, example: Path | None, scratch: Path) -> dict[str, Any]:
    """Load a model, run it so that the first word does not wait, and describe it."""
    recognizer = _load(model)
    noise_source("babble", Clip.rate)
    if example:
        with suppress(AvsrError), warnings.catch_warnings(action="ignore"), _cache_within(scratch):
            recognizer.recognize(example, alter=Condition("babble", 0))
    return {
        "streams": recognizer.system.streams,
        "task": recognizer.finder.task,
        "words": list(recognizer.vocabulary),
        "can_switch": recognizer.system.streams == "av"
        and recognizer.system.tolerates_missing_stream,
    }


def answer(
    model: Path, path: Path, controls: Controls, report: Callable[[Any], None]
) -> dict[str, Any]:
    """Report a file's words as soon as they are known, and return what can wait.

    That is the sound as the model got it and, in babble, what the sound alone would have given.
    """
    recognizer, given = _load(model), list[Clip]()
    condition, accept_all = controls.condition, controls.accept_all

    def alter(clip: Clip) -> Clip:
        given.append(controls(clip))
        return given[-1]

    later: dict[str, Any] = {}
    with _cache_within(path.parent), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RecognitionWarning)
        transcript = recognizer.recognize(path, alter=alter, accept_all=accept_all)
        notes = [str(w.message) for w in caught if issubclass(w.category, RecognitionWarning)]
        report({"items": _items(transcript), "notes": [n.removeprefix(f"{path}: ") for n in notes]})
        clip = given[0]
        if clip.samples is None:
            return later
        if clip.duration <= _LONGEST_REPLAY:
            later["sound"] = base64.b64encode(wav_bytes(clip.samples, clip.rate)).decode()
        compares = condition.snr is not None and recognizer.system.tolerates_missing_stream
        if compares and clip.has_video:
            unseen = replace(controls, condition=replace(condition, video="missing"))
            later["by_ear"] = _items(
                recognizer.recognize(path, alter=unseen, accept_all=accept_all)
            )
    return later


def _items(transcript: Transcript) -> list[dict[str, Any]]:
    """Return what was accepted and what was not, in order of time."""
    items = [asdict(rejection) for rejection in transcript.rejected]
    for words, weights in zip(transcript.utterances, transcript.stream_weights, strict=True):
        items += [asdict(word) | {"stream_weights": dict(weights)} for word in words]
    return sorted(items, key=lambda item: item["start"])


def _load(model: Path) -> Recognizer:
    return _loaded(model, file_stamp(model))


@functools.lru_cache(maxsize=1)
def _loaded(model: Path, _stamp: str) -> Recognizer:
    return Recognizer.load(model)


@contextmanager
def _cache_within(scratch: Path) -> Iterator[None]:
    """Keep a live face and voice out of the user's cache. Only the worker's one thread may."""
    usual = cache_folder()
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
        os.environ["AVSR_CACHE"] = folder
        try:
            yield
        finally:
            os.environ["AVSR_CACHE"] = str(usual)
