"""A Kaldi data directory: ``wav.scp`` and ``text``, and perhaps ``utt2spk`` and ``segments``."""

import re
from pathlib import Path

from avsr_lib.corpora.files import read_text
from avsr_lib.corpora.layouts.pipes import file_in_pipe
from avsr_lib.corpora.layouts.rows import (
    FileFinder,
    Row,
    Rows,
    Skipped,
    UnusableRowError,
    written_span,
)
from avsr_lib.errors import AvsrError

#: For each identifier, its line number and the rest of its line.
_Table = dict[str, tuple[int, str]]


def read_kaldi(wav_scp: Path) -> Rows:
    """Yield a row for each utterance of the directory that a ``wav.scp`` is in."""
    folder, finder = wav_scp.parent, FileFinder.for_recipe(wav_scp)
    if not (folder / "text").is_file():
        raise AvsrError(f"{folder}: has wav.scp, but no file named text to say what is said")
    sources, texts, talkers, segments = (
        _read_table(folder / name) for name in ("wav.scp", "text", "utt2spk", "segments")
    )
    # Where the talkers are not known, Kaldi's custom is to make each utterance its own.
    if all(talker == utterance for utterance, (_, talker) in talkers.items()):
        talkers = {}
    for utterance in dict.fromkeys([*texts, *(segments or sources)]):
        try:
            line, text = _entry(texts, utterance, "text")
            talker = _entry(talkers, utterance, "utt2spk")[1] if talkers else None
            recording, start, end = utterance, None, None
            if segments:
                recording, start, end = _segment(folder, *_entry(segments, utterance, "segments"))
            written, channel = _file_named(_entry(sources, recording, "wav.scp")[1])
            row = Row(utterance, finder.find(written), text, talker, name=utterance, line=line)
            yield row._replace(start=start, end=end, channel=channel)
        except UnusableRowError as error:
            yield Skipped(utterance, str(error))


def _read_table(path: Path) -> _Table:
    table: _Table = {}
    for number, line in enumerate(read_text(path).split("\n") if path.is_file() else (), 1):
        if not line.strip():
            continue
        key, *rest = line.strip().split(maxsplit=1)
        first_number, value = table.setdefault(key, (number, "".join(rest)))
        if value != "".join(rest):
            raise AvsrError(f"{path}, line {number}: {key} is also on line {first_number}")
    if path.is_file() and not table:
        raise AvsrError(f"{path}: is empty")
    return table


def _entry(table: _Table, key: str, name: str) -> tuple[int, str]:
    if key not in table:
        raise UnusableRowError(f"{key} is not in the file {name}")
    return table[key]


def _segment(folder: Path, line: int, fields: str) -> tuple[str, float | None, float | None]:
    where = f"{folder / 'segments'}, line {line}"
    if len(fields.split()) != 3:
        raise AvsrError(f"{where}: needs four fields: utterance, recording, start and end")
    recording, start, end = fields.split()
    is_to_the_end = re.fullmatch(r"-1(\.0*)?", end)
    return recording, *written_span(start, "" if is_to_the_end else end, where)


def _file_named(source: str) -> tuple[str, int]:
    """Return the file and the channel of an entry of ``wav.scp``."""
    if source.endswith("|"):
        return file_in_pipe(source.removesuffix("|"))
    if source.rpartition(":")[2].isdecimal():
        raise UnusableRowError(f"{source} is inside an archive; write it to a file of its own")
    return source, 0
