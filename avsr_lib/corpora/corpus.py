"""A named set of recordings, with its splits and its grammar."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from avsr_lib.corpora.files import AUDIO_SUFFIXES
from avsr_lib.corpora.recording import Recording
from avsr_lib.errors import AvsrError
from avsr_lib.media.container import find_stream, open_media

if TYPE_CHECKING:
    import pandas as pd

Task = Literal["words", "sentences"]
Streams = Literal["audio", "video", "av"]

_INFERRED: Any = None


@dataclass(frozen=True, repr=False)
class Corpus:
    """Recordings with known words. Index it by name or position: ``grid["s1/bbaf2n"]``.

    Attributes
    ----------
    name
        What `load_corpus` knows it by, or any name for one that you build.
    recordings
        In an order that does not depend on the file system.
    task
        Whether each recording is one word or a sentence. By default, their texts decide.
    streams
        What the recordings hold. ``"av"`` means that some have sound and some have video. By
        default, the files' headers decide.
    splits
        The names of the recordings in ``train``, ``test`` and perhaps ``dev``. Empty if the
        corpus is not divided.
    slots
        For a fixed grammar, the words allowed at each position of a sentence.
    skipped
        The name of each file or row that was left out, with the reason.
    synthetic
        Whether a machine made the speech, so that results on it are evidence of nothing.
    layout
        What a user's files were read as, such as ``"a Kaldi data directory"``.

    Examples
    --------
    >>> from avsr_lib.corpora.registry import load_corpus
    >>> files = [recording.path for recording in load_corpus("builtin")[:2]]
    >>> Corpus("mine", [Recording(path.stem, path, "zero", "ana") for path in files])
    Corpus('mine': 2 words, vocabulary=1, talkers=1, streams='av')
    """

    name: str
    recordings: list[Recording]
    task: Task = _INFERRED
    streams: Streams = _INFERRED
    splits: dict[str, tuple[str, ...]] = field(default_factory=dict)
    slots: tuple[tuple[str, ...], ...] | None = None
    skipped: list[tuple[str, str]] = field(default_factory=list)
    synthetic: bool = False
    layout: str | None = None

    def __post_init__(self) -> None:
        recordings = list(self.recordings)
        names = Counter(item.name for item in recordings)
        if repeated := [name for name, count in names.items() if count > 1]:
            raise AvsrError(f"{self.name}: more than one recording is named {repeated[0]}")
        if not (recordings or self.streams):
            raise AvsrError(f"{self.name}: has no recordings")
        task = "sentences" if any(len(item.words) > 1 for item in recordings) else "words"
        object.__setattr__(self, "recordings", recordings)
        object.__setattr__(self, "task", self.task or task)
        object.__setattr__(self, "streams", self.streams or _streams(recordings))

    @property
    def talkers(self) -> list[str]:
        """The talkers who are named, in order of first appearance."""
        return list(dict.fromkeys(item.talker for item in self.recordings if item.talker))

    @property
    def is_own(self) -> bool:
        """Whether it is a user's, whose held-out splits no protocol may train on."""
        return all(item.corpus is None for item in self.recordings)

    @property
    def vocabulary(self) -> list[str]:
        """Every word that is said, sorted."""
        return sorted({word for item in self.recordings for word in item.words})

    def split(self, name: str) -> list[Recording]:
        """Return the recordings of ``"train"``, ``"dev"`` or ``"test"``."""
        if name not in self.splits:
            has = f"it has {', '.join(self.splits)}" if self.splits else "it has no named splits"
            raise AvsrError(f"{self.name}: there is no {name} split; {has}")
        return [self[item] for item in self.splits[name]]

    def training_part(self) -> "Corpus":
        """Return what may be learnt from: the train split, or all of an undivided corpus."""
        if not self.splits:
            return self
        if not self.splits.get("train"):
            raise AvsrError(f"{self.name}: has nothing to train on; its splits are {self.sizes()}")
        return replace(self, recordings=self.split("train"), splits={})

    def sizes(self) -> str:
        """Return the number of recordings in each split, as in ``train 60, test 20``."""
        return ", ".join(f"{split} {len(names):,}" for split, names in self.splits.items())

    def how_read(self) -> str:
        """Return a sentence that tells a user what their files were taken to be."""
        splits = f"the splits {self.sizes()}" if self.splits else "no splits"
        return f"The corpus was read as {self.layout}, with {splits}."

    def said_by(self, talkers: Sequence[str]) -> "Corpus":
        """Return the recordings of some talkers. No names, or ``["all"]``, means everyone."""
        talkers = [talkers] if isinstance(talkers, str) else list(talkers)
        if talkers in ([], ["all"]):
            return self
        if unknown := [talker for talker in talkers if talker not in self.talkers]:
            has = ", ".join(self.talkers) or "not named"
            raise AvsrError(f"{self.name}: there is no talker {unknown[0]}; its talkers are {has}")
        return self.keeping(item for item in self if item.talker in talkers)

    def keeping(self, recordings: Iterable[Recording]) -> "Corpus":
        """Return a corpus of some of its recordings, each still in its split."""
        kept = {item.name: item for item in recordings}
        splits = {part: tuple(n for n in names if n in kept) for part, names in self.splits.items()}
        return replace(self, recordings=list(kept.values()), splits=splits)

    def table(self) -> "pd.DataFrame":
        """Return a row for each recording, with its name, text, talker, take and split."""
        import pandas as pd  # slow to import, and the command line's help needs this module

        split_of = {item: split for split, names in self.splits.items() for item in names}
        return pd.DataFrame(
            [(r.name, r.text, r.talker, r.take, split_of.get(r.name)) for r in self.recordings],
            columns=["name", "text", "talker", "take", "split"],
        )

    def fingerprint(self) -> str:
        """Return a digest of the names and texts, which a re-encoded copy shares.

        If there are splits, a recording that is in none of them does not count.
        """
        used = [item for part in self.splits for item in self.split(part)] or self.recordings
        items = sorted((item.name, item.text) for item in used)
        return hashlib.sha256(json.dumps(items).encode()).hexdigest()[:16]

    @cached_property
    def _by_name(self) -> dict[str, Recording]:
        return {item.name: item for item in self.recordings}

    def __len__(self) -> int:
        return len(self.recordings)

    def __iter__(self) -> Iterator[Recording]:
        return iter(self.recordings)

    def __getitem__(self, key: str | int) -> Recording:
        if not isinstance(key, str):
            return self.recordings[key]
        if key not in self._by_name:
            raise AvsrError(f"{self.name}: there is no recording named {key}")
        return self._by_name[key]

    def __repr__(self) -> str:
        label = ", synthetic" if self.synthetic else ""
        if self.layout and self.splits:
            label += f"; {self.sizes()}"
        return (
            f"Corpus({self.name!r}: {len(self)} {self.task}, vocabulary={len(self.vocabulary)}, "
            f"talkers={len(self.talkers)}, streams={self.streams!r}{label})"
        )


def _streams(recordings: Sequence[Recording]) -> Streams:
    """Look in the files' headers until both kinds of stream have been seen."""
    kinds = {"audio"} if any(item.audio_path for item in recordings) else set()
    for path in dict.fromkeys(item.path for item in recordings):
        if "audio" in kinds and path.suffix.lower() in AUDIO_SUFFIXES:
            continue
        with suppress(AvsrError), open_media(path) as container:
            kinds |= {k for k in ("audio", "video") if find_stream(container, k) is not None}
        if len(kinds) == 2:
            return "av"
    # If no file opens, each is named with its cause when it is read.
    return "audio" if kinds == {"audio"} else "video" if kinds else "av"
