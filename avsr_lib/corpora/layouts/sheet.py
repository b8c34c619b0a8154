"""The cells of a manifest, from a CSV file as a spreadsheet or a person saves it, or from JSON."""

import csv
import difflib
import io
import re
from collections.abc import Iterator
from pathlib import Path

from avsr_lib.corpora.files import read_json_lines, read_text
from avsr_lib.corpora.layouts.split_names import split_named
from avsr_lib.corpora.text import tidy
from avsr_lib.errors import AvsrError

#: Each column, with the headings that it may have. The first of these that a table has is read.
COLUMNS = {
    "path": ("path", "file_name", "filename", "video_file_name", "audio_file_name"),
    "text": ("text", "transcription", "transcript", "sentence", "normalized_text", "word", "label"),
    "talker": ("talker", "speaker", "talker_id", "speaker_id", "client_id"),
    "audio": ("audio", "audio_file_name"),
    "start": ("start",),
    "end": ("end",),
    "split": ("split",),
}

_SEPARATORS = "\t;|,"  # the comma is last, since a heading may hold one
_HEADER_WITHIN = 30  # lines; a title and notes may come first
# Ignoring a column that was meant as one of these would give a wrong result without a word.
_LOOKALIKES = {
    "talker": {"talker", "speaker", "spk", "subject", "person", "participant"},
    "audio": {"audio", "sound", "wav"},
    "start": {"start", "begin", "onset", "from"},
    "end": {"end", "stop", "offset", "to"},
}

_Record = tuple[int, dict[str, str]]


def read_sheet(path: Path) -> list[_Record]:
    """Return the line number and the cells of each row, as text, by the names in `COLUMNS`."""
    records = list(_json_records(path) if path.suffix.lower() == ".jsonl" else _csv_records(path))
    header = list(dict.fromkeys(heading for _, cells in records for heading in cells))
    headings = _headings_read(header)
    if records and not {"path", "text"} <= set(headings):
        raise AvsrError(f"{path}: needs the columns path and text, but has {', '.join(header)}")
    others = [heading for heading in header if heading not in headings.values()]
    _refuse_lookalikes(path, others, headings)
    # The splits' column has many names, such as set and partition, but its values give it away.
    for heading in (heading for heading in others if not heading.startswith("note")):
        values = {cells.get(heading, "").strip() for _, cells in records} - {""}
        splits = set(map(split_named, values))
        if None not in splits and len(splits) > 1 and not any(" " in value for value in values):
            headings.setdefault("split", heading)
    return [
        (line, {name: cells.get(headings.get(name, name), "").strip() for name in COLUMNS})
        for line, cells in records
    ]


def lists_files(path: Path) -> bool:
    """Say whether a table names files. One that does not may describe talkers, or results."""
    with path.open(encoding="utf-8", errors="replace") as file:
        head = file.read(4096).replace("\0", "")
    return re.search(r"(?<![a-z])(path|file[ _]?name)\b", head, re.I) is not None


def _heading(cell: str) -> str:
    return re.sub("[ -]", "_", tidy(cell).lower())


def _headings_read(header: list[str]) -> dict[str, str]:
    """Return the heading that stands for each of `COLUMNS` that a table has."""
    chosen: dict[str, str] = {}
    for name, headings in COLUMNS.items():
        if found := [h for h in headings if h in header and h not in chosen.values()]:
            chosen[name] = found[0]
    return chosen


def _json_records(path: Path) -> Iterator[_Record]:
    for line, item in read_json_lines(path):
        yield line, {_heading(key): str(value) for key, value in item.items() if value is not None}


def _csv_records(path: Path) -> Iterator[_Record]:
    content = read_text(path, 'in a spreadsheet, save it as "CSV UTF-8"')
    separator, first_line, header = _find_header(path, content)
    if repeated := [name for name in _headings_read(header).values() if header.count(name) > 1]:
        raise AvsrError(f"{path}: has two columns named {repeated[0]}")
    below = io.StringIO(content).readlines()[first_line:]
    reader = csv.reader(below, delimiter=separator, skipinitialspace=True)
    width = max(index for index, name in enumerate(header) if name) + 1
    try:
        for cells in reader:
            if not tidy("".join(cells)) or list(map(_heading, cells)) == header:
                continue
            line = first_line + reader.line_num
            if len(cells) > len(header) and tidy("".join(cells[width:])):
                raise AvsrError(
                    f"{path}, line {line}: has {len(cells)} cells, but the header has "
                    f"{len(header)}; put quotes round a cell that holds {separator!r}"
                )
            if any(separator in cell.partition("\n")[2] and _holds_row(cell) for cell in cells):
                raise AvsrError(f'{path}, line {line}: a quote (") above this line is never closed')
            yield line, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise AvsrError(f"{path}, line {first_line + reader.line_num}: {error}") from error


def _holds_row(cell: str) -> bool:
    """Say whether a cell has swallowed a later line that names a file."""
    return re.search(r"\n.*\w\.[A-Za-z][A-Za-z0-9]{1,3}\b", cell) is not None


def _find_header(path: Path, content: str) -> tuple[str, int, list[str]]:
    """Return the separator, the header's line number, and its headings."""
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    for number, line in enumerate(content.split("\n")[:_HEADER_WITHIN], 1):
        try:
            separator = sniffer.sniff(line, _SEPARATORS).delimiter
        except csv.Error:
            continue  # a title, or a blank line
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        if {"path", "text"} <= set(_headings_read(header := list(map(_heading, cells)))):
            return separator, number, header
    first = tidy(content.strip().partition("\n")[0])[:60]
    found = f"its first line is {first!r}" if first else "it is empty"
    raise AvsrError(f"{path}: needs a header row with the columns path and text, but {found}")


def _refuse_lookalikes(path: Path, ignored: list[str], read: dict[str, str]) -> None:
    # "take" is one letter from "talker", and is a column that people do keep.
    for heading in (heading for heading in ignored if heading != "take"):
        words = re.findall(r"[^\W\d_]+", heading)
        for column, lookalikes in _LOOKALIKES.items():
            if column == "end" and "start" in read:
                lookalikes = lookalikes | {"duration", "length"}
            # Such as audio_id or audio_duration, which say something about the file.
            is_about_file = column == "audio" and {"id", "duration", "length"} & set(words)
            alike = lookalikes.intersection(words[:1]) or difflib.get_close_matches(
                heading, [column, f"{column}id", f"{column}time"], cutoff=0.8
            )
            if alike and column not in read and not is_about_file:
                raise AvsrError(
                    f"{path}: the column {heading!r} would be ignored; give a column named "
                    f"{column}, or if this one means something else, rename it 'note {heading}'"
                )
