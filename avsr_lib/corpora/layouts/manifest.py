"""A table with a row for each utterance: a manifest, or a Hugging Face folder's metadata."""

import statistics
from pathlib import Path

from avsr_lib.corpora.files import exact_name
from avsr_lib.corpora.layouts.rows import (
    FileFinder,
    Row,
    Rows,
    Skipped,
    UnusableRowError,
    written_span,
)
from avsr_lib.corpora.layouts.sheet import read_sheet
from avsr_lib.corpora.layouts.split_names import NO_SPLIT, separate_splits, split_named
from avsr_lib.corpora.text import words_of
from avsr_lib.errors import AvsrError

_DAY = 86_400  # seconds
_INSTANT = 0.025  # seconds; no word is this brief, and no utterance lasts this much of a day


def read_manifest(path: Path) -> Rows:
    """Yield a row for each line of a table. Its paths start from its own folder."""
    finder, rows = FileFinder([path.absolute().parent]), []
    sheet = read_sheet(path)
    has_splits = any(cells["split"] for _, cells in sheet)
    for line, cells in sheet:
        place = f"line {line}"
        try:
            files = [finder.find(cell) for cell in (cells["path"], cells["audio"]) if cell]
        except UnusableRowError as error:
            yield Skipped(place, str(error))
            continue
        if not files or not words_of(cells["text"]):
            yield Skipped(place, "has no text" if files else "has no path")
            continue
        split = split_named(cells["split"])
        if has_splits and split is None:
            raise AvsrError(
                f"{path}, {place}: the split is {cells['split']!r}; write train, dev or test in "
                "every row, or if this column means something else, rename it 'note'"
            )
        start, end = written_span(cells["start"], cells["end"], f"{path}, {place}")
        row = Row(place, files[0], cells["text"], cells["talker"], split, line=line)
        rows.append(row._replace(audio_path=files[1] if files[1:] else None, start=start, end=end))
    _check_units(path, rows)
    yield from rows if has_splits else _split_by_folders(rows, path.parent)


def _split_by_folders(rows: list[Row], folder: Path) -> Rows:
    """Give the rows the splits of their files' folders, if those are such as train and test."""
    folders = []
    for row in rows:
        names = Path(exact_name(row.path, folder)).parts[:-1]
        # A folder that is named after what is said in it is no split.
        is_word = names[1:] and words_of(names[-1]) == words_of(row.text)
        folders.append(names[:-1] if is_word else names)
    if not (divided := separate_splits(folders)):
        yield from rows
        return
    for row, (split, _) in zip(rows, divided, strict=True):
        yield row._replace(split=split) if split else Skipped(row.place, NO_SPLIT)


def _check_units(path: Path, rows: list[Row]) -> None:
    """Refuse times that a spreadsheet kept as fractions of a day, and saved as plain numbers."""
    timed = [row for row in rows if row.start or row.end]
    lengths = [row.end - (row.start or 0) if row.end else row.start or 0 for row in timed]
    latest = max((row.end or row.start or 0 for row in timed), default=1)
    # With no end to go by, a start of a hundredth of a second may be meant.
    limit = _INSTANT if any(row.end for row in timed) else _INSTANT / 5
    if latest < 1 and statistics.median(lengths) < limit:
        time = timed[0].end or timed[0].start or 0
        raise AvsrError(
            f"{path}, line {timed[0].line}: the times look like a spreadsheet's fractions of a "
            f"day ({time:g} would be {time * _DAY:.0f} s); give seconds, such as 83.5, by "
            f"multiplying start and end by {_DAY}"
        )
