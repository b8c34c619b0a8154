"""Lhotse's manifests: supervisions with their recordings, or cuts.

They are read as the JSON that they are, since Lhotse itself needs PyTorch.
"""

import re
from pathlib import Path
from typing import Any

from avsr_lib.corpora.files import entries, read_json_lines
from avsr_lib.corpora.layouts.pipes import file_in_pipe
from avsr_lib.corpora.layouts.rows import FileFinder, Row, Rows, Skipped, UnusableRowError
from avsr_lib.errors import AvsrError

_KINDS = re.compile("cuts|supervisions|recordings", re.I)
_SLACK = 0.002  # seconds; durations are rounded

_Object = dict[str, Any]


def is_json_lines(path: Path) -> bool:
    """Say whether a file's name is that of JSON Lines, packed or not."""
    return path.name.lower().endswith((".jsonl", ".jsonl.gz"))


def manifest_kind(path: Path) -> str | None:
    """Return ``cuts``, ``supervisions`` or ``recordings``, if a file is named as such a list."""
    kinds = _KINDS.findall(path.name) if is_json_lines(path) else []
    return kinds[-1].lower() if kinds else None


def read_lhotse(path: Path) -> Rows:
    """Yield a row for each supervision in a manifest of any kind, with its partner beside it."""
    if manifest_kind(path) == "recordings":
        path = _partners(path, "supervisions")[0]
    finder = FileFinder.for_recipe(path)
    recordings: dict[str | None, _Object] = {}
    if manifest_kind(path) == "supervisions":
        for partner in _partners(path, "recordings"):
            recordings |= {item.get("id"): item for _, item in read_json_lines(partner)}
    for line, item in read_json_lines(path):
        try:
            if "recording_id" in item:
                yield _row(item, recordings.get(item["recording_id"]), 0, finder, line)
            elif "tracks" in item:
                yield Skipped(f"line {line}", "is a mixed or padded cut, which is in no one file")
            elif not item["supervisions"]:
                yield Skipped(f"line {line}", "has no supervision to say what is said")
            for supervision in item.get("supervisions", ()):
                yield _row(supervision, item.get("recording"), item["start"], finder, line)
        except UnusableRowError as error:
            yield Skipped(f"line {line}", str(error))
        except (KeyError, TypeError, AttributeError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise AvsrError(
                f"{path}, line {line}: is not a cut or a supervision of Lhotse's ({cause})"
            ) from error


def _partners(path: Path, kind: str) -> list[Path]:
    """Return the manifests of another kind that go with one: its namesake, or else all."""
    beside = [other for other in entries(path.parent) if manifest_kind(other) == kind]
    rest = _KINDS.sub("", path.name).removesuffix(".gz")
    namesakes = [
        other for other in beside if _KINDS.sub("", other.name).removesuffix(".gz") == rest
    ]
    if not (namesakes or kind == "recordings" and beside):
        raise AvsrError(f"{path}: needs its manifest of {kind} beside it, under a like name")
    return namesakes or beside


def _row(
    supervision: _Object, recording: _Object | None, offset: float, finder: FileFinder, line: int
) -> Row:
    """Describe a supervision whose times count from ``offset`` seconds into its recording."""
    if recording is None:
        raise UnusableRowError("its recording is not in the manifest")
    changes = {step["name"] for step in recording.get("transforms") or ()} - {"Resample"}
    if changes:
        raise UnusableRowError(f"is a copy that Lhotse alters as it reads ({min(changes)})")
    channels = supervision.get("channel", 0)
    channel = min(channels) if isinstance(channels, list) else channels
    sounds = [source for source in recording["sources"] if channel in source["channels"]]
    videos = [source for source in recording["sources"] if source.get("video")]
    if not (sounds or videos):
        raise UnusableRowError(f"its recording has no channel {channel}")
    named = [_file_named(source, channel) for source in videos[:1] + sounds[:1]]
    path, *separate_sound = dict.fromkeys(finder.find(written) for written, _ in named)
    start = round(offset + supervision["start"], 6)
    end = round(start + supervision["duration"], 6)
    is_whole = start < _SLACK and end > recording["duration"] - _SLACK
    return Row(
        f"line {line}",
        path,
        str(supervision.get("text") or ""),
        None if supervision.get("speaker") is None else str(supervision["speaker"]),
        name=str(supervision["id"]),
        audio_path=separate_sound[0] if separate_sound else None,
        start=None if is_whole else max(start, 0),
        end=None if is_whole else end,
        channel=named[-1][1],
        line=line,
    )


def _file_named(source: _Object, channel: int) -> tuple[str, int]:
    """Return a source's file, and which of that file's channels a recording's channel is."""
    if source["type"] == "command":
        return file_in_pipe(source["source"])
    if source["type"] != "file":
        raise UnusableRowError(f"its sound is not in a file, but of the type {source['type']!r}")
    held = source["channels"]
    return source["source"], held.index(channel) if channel in held else 0
