"""A transcript as plain text, JSON, subtitles, a TextGrid or CTM.

Each format's library is imported when it is used, so that plain recognition starts quickly.
"""

import html
import json
import math
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from avsr_lib.corpora.files import MEDIA_SUFFIXES
from avsr_lib.errors import AvsrError
from avsr_lib.paths import write_text

if TYPE_CHECKING:
    from avsr_lib.recognition.timed_words import TimedWords
    from avsr_lib.systems.hypothesis import Word

#: Each format, and the suffix of its files.
FORMATS = {
    "text": ".txt",
    "json": ".json",
    "srt": ".srt",
    "vtt": ".vtt",
    "textgrid": ".TextGrid",
    "ctm": ".ctm",
}

_LINE = 42  # characters in a subtitle
_WORD_JOINER = "\u2060"

_Interval = tuple[float, float, str]


def format_of(path: Path) -> str:
    """Return the format that a file's suffix stands for."""
    for name, suffix in FORMATS.items():
        if path.suffix.lower() == suffix.lower():
            return name
    raise AvsrError(f"{path}: name a format, or end the name in {', '.join(FORMATS.values())}")


def formatted(transcript: "TimedWords", format: str, name: str | None = None) -> str:
    """Do the work of `Transcript.to_string`."""
    match format.lower():
        case "text":
            return "".join(f"{_interval(words)[2]}\n" for words in transcript.utterances)
        case "json":
            return json.dumps(as_record(transcript), indent=2) + "\n"
        case "srt" | "vtt":
            return _subtitles(transcript, format.lower())
        case "textgrid":
            return _textgrid(transcript)
        case "ctm":
            return _ctm(transcript, name or (transcript.path or Path("recording")).stem)
    raise AvsrError(f"unknown format {format!r}: choose from {', '.join(FORMATS)}")


def save(transcript: "TimedWords", path: Path, format: str | None, overwrite: bool) -> None:
    """Do the work of `Transcript.save`."""
    text = formatted(transcript, format or format_of(path))
    check_target(path)
    if path.exists() and not overwrite:
        raise AvsrError(f"{path}: exists; choose another name, or pass overwrite=True")
    write_text(path, text)


def check_target(path: Path) -> None:
    """Refuse to write a transcript where it would replace a recording, a model or the like."""
    suffix = path.suffix.lower()
    if suffix in MEDIA_SUFFIXES:
        raise AvsrError(f"{path}: is the name of a recording; give the transcript another")
    # Praat saves TextGrids as UTF-16, so a file with a format's own suffix is not looked into.
    if path.is_file() and suffix not in map(str.lower, FORMATS.values()):
        with path.open("rb") as file:
            if b"\0" in file.read(4096):
                raise AvsrError(f"{path}: is not a text file, so no transcript replaces it")


def as_record(transcript: "TimedWords") -> dict[str, Any]:
    """Return a transcript's ``text``, ``words`` and ``rejected``, in JSON's types."""
    return {
        "text": transcript.text,
        "words": [
            {key: value for key, value in asdict(word).items() if key != "phones" or value}
            | {"utterance": number}
            for number, utterance in enumerate(transcript.utterances, start=1)
            for word in utterance
        ],
        "rejected": [asdict(rejection) for rejection in transcript.rejected],
    }


def ctm_name(name: str) -> str:
    """Return a name as CTM can hold it: with no space, no path, and no comment's ``;;``."""
    return re.sub(r"[\s/\\]|^;", "_", name)


def _ctm(transcript: "TimedWords", name: str) -> str:
    return "".join(
        f"{ctm_name(name)} 1 {w.start:.2f} {w.end - w.start:.2f} {w.text} {w.confidence:.3f}\n"
        for w in transcript.words
    )


def _subtitles(transcript: "TimedWords", format: str) -> str:
    import pysubs2

    subtitles = pysubs2.SSAFile()
    for start, end, text in (cue for words in transcript.utterances for cue in _cues(words)):
        text = html.escape(text, quote=False) if format == "vtt" else text
        # SubRip has no escapes. An invisible joiner keeps a player from reading a word as markup.
        text = re.sub(r"[<{\\]|--(?=>)", rf"\g<0>{_WORD_JOINER}", text)
        subtitles.append(pysubs2.SSAEvent(round(1000 * start), round(1000 * end), text))
    return subtitles.to_string(format, keep_ssa_tags=True)


def _cues(words: Sequence["Word"]) -> Iterator[_Interval]:
    """Halve an utterance until each part fits a line, at its longest pause near the middle."""
    if len(words) == 1 or len(_interval(words)[2]) <= _LINE:
        yield _interval(words)
        return
    middle = range(math.ceil(len(words) / 3), 2 * len(words) // 3 + 1)
    cut = max(middle, key=lambda i: (words[i].start - words[i - 1].end, -abs(2 * i - len(words))))
    yield from _cues(words[:cut])
    yield from _cues(words[cut:])


def _textgrid(transcript: "TimedWords") -> str:
    from praatio import textgrid

    phones = [(p.start, p.end, p.text) for word in transcript.words for p in word.phones]
    tiers = {
        "words": [_interval([word]) for word in transcript.words],
        **({"phones": phones} if phones else {}),
        "utterances": list(map(_interval, transcript.utterances)),
        "rejected": [(r.start, r.end, f"{r.guess} ({r.reason})") for r in transcript.rejected],
    }
    end = max([transcript.duration, 0.01, *(item[1] for tier in tiers.values() for item in tier)])
    grid = textgrid.Textgrid(0, end)
    for name, intervals in tiers.items():
        grid.addTier(textgrid.IntervalTier(name, _disjoint(intervals), 0, end))
    with tempfile.TemporaryDirectory() as folder:
        grid.save(file := f"{folder}/grid", "long_textgrid", includeBlankSpaces=True)
        return Path(file).read_text(encoding="utf-8")


def _interval(words: Sequence["Word"]) -> _Interval:
    return words[0].start, words[-1].end, " ".join(word.text for word in words)


def _disjoint(intervals: list[_Interval]) -> list[Any]:
    """End each interval where the next starts: neighbouring utterances may share a frame."""
    limits = [start for start, _, _ in intervals[1:]] + [math.inf]
    pairs = zip(intervals, limits, strict=False)
    return [(start, min(end, limit), text) for (start, end, text), limit in pairs if start < limit]
