"""A user's own corpus: the rows of any layout, checked and made into a `Corpus`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from avsr_lib.corpora.corpus import Corpus
from avsr_lib.corpora.files import walk
from avsr_lib.corpora.layouts.detection import DEEPEST, WORD_FOLDERS, read_layout
from avsr_lib.corpora.layouts.rows import Row, Skipped
from avsr_lib.corpora.layouts.split_names import NO_SPLIT
from avsr_lib.corpora.layouts.word_folders import read_word_folders
from avsr_lib.corpora.recording import Recording
from avsr_lib.corpora.text import tidy, words_of
from avsr_lib.errors import AvsrError, EmptyCorpusError

_SPLITS = ("train", "dev", "test")


def load_own(path: Path, *, cropped: bool = False) -> Corpus:
    """Load a folder or a manifest, in any of the layouts that `load_corpus` lists.

    Parameters
    ----------
    path
        The folder, or the file that lists the utterances.
    cropped
        Whether the videos show only the mouth, so that no face is looked for.
    """
    with _naming_unreadable(path):
        return _corpus_of(path, *read_layout(path), cropped)


def load_takes(folder: Path) -> Corpus:
    """Load a folder that is known to be ``talker/word/take.ext``, whatever its folders' names."""
    with _naming_unreadable(folder):
        rows = read_word_folders(folder, list(walk(folder, DEEPEST)), with_splits=False)
        return _corpus_of(folder, WORD_FOLDERS, rows, cropped=False)


@contextmanager
def _naming_unreadable(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AvsrError(f"{error.filename or path}: cannot be read ({error.strerror})") from error


def _corpus_of(path: Path, layout: str, listed: Iterable[Row | Skipped], cropped: bool) -> Corpus:
    """Number each talker's recordings of the same text as takes, in the order of their rows."""
    rows, skipped = _usable(path, list(listed))
    unnamed = [row for row in rows if not tidy(row.talker or "")]
    if 0 < len(unnamed) < len(rows):
        raise AvsrError(
            f"{path}, {unnamed[0].place}: has no talker, though other rows do; name one in every "
            "row, or the same person may be in both the training and the test set"
        )
    names = _unique_names(rows, path if path.is_dir() else path.parent)
    # "Anna" and "anna" are one person, and must not end up on both sides of a split.
    spellings: dict[str, str] = {}
    takes: Counter[tuple[str, tuple[str, ...]]] = Counter()
    recordings = []
    for name, row in zip(names, rows, strict=True):
        talker, words = tidy(row.talker or ""), words_of(row.text)
        talker = spellings.setdefault(talker.casefold().rstrip("."), talker)
        takes[talker, words] += 1
        recording = Recording(
            name,
            row.path.absolute(),
            words,
            talker or None,
            takes[talker, words],
            row.audio_path and row.audio_path.absolute(),
            row.start,
            row.end,
            cropped,
            line=row.line,
        )
        recordings.append(recording)
    splits = {
        split: members
        for split in _SPLITS
        if (members := tuple(n for n, row in zip(names, rows, strict=True) if row.split == split))
    }
    if list(splits) == ["train"] and len(splits["train"]) == len(rows):
        splits = {}  # nothing is held out, so it is tested in folds, as an undivided corpus is
    return Corpus(str(path), recordings, splits=splits, skipped=skipped, layout=layout)


def _usable(path: Path, listed: Sequence[Row | Skipped]) -> tuple[list[Row], list[tuple[str, str]]]:
    """Return the rows to use, and (place, reason) for each of the rest."""
    rows = [row for row in listed if isinstance(row, Row)]
    skipped = [(item.place, item.reason) for item in listed if isinstance(item, Skipped)]
    two_sided = {row.path for row in rows if row.channel}
    is_divided = any(row.split for row in rows)
    kept: dict[tuple[object, ...], Row] = {}
    for row in rows:
        if not words_of(row.text):
            skipped.append((row.place, "has no text"))
        elif is_divided and row.split is None:
            skipped.append((row.place, NO_SPLIT))
        elif row.path in two_sided:
            reason = f"the channels of {row.path.name} are listed apart; give each its own file"
            skipped.append((row.place, reason))
        else:
            files = (file.resolve() for file in (row.path, row.audio_path) if file)
            key = (*files, row.start or 0, row.end)
            if key in kept:
                row, repeat = _one_of_two(path, kept[key], row)
                held_out = f", which is in {row.split}" if row.split != repeat.split else ""
                skipped.append((repeat.place, f"repeats {row.place}{held_out}"))
            kept[key] = row
    if not kept:
        cause = f"; {': '.join(skipped[0])}" if skipped else ""
        raise EmptyCorpusError(f"{path}: lists no recording that can be used{cause}", skipped)
    return list(kept.values()), skipped


def _one_of_two(path: Path, first: Row, second: Row) -> tuple[Row, Row]:
    """Return which of two rows for one recording to keep, and which to drop."""
    texts = [" ".join(words_of(row.text)) for row in (first, second)]
    if texts[0] != texts[1]:
        raise AvsrError(
            f"{path}, {second.place}: gives {second.path.name} the text {texts[1]!r}, but "
            f"{first.place} gives it {texts[0]!r}; for parts of one file, add start and end"
        )
    # What is held out must not be trained on.
    if first.split and second.split and _SPLITS.index(second.split) > _SPLITS.index(first.split):
        return second, first
    return first, second


def _unique_names(rows: Sequence[Row], folder: Path) -> list[str]:
    names = [row.name or _name_of(row, folder.absolute()) for row in rows]
    counts = Counter(names)
    return [
        f"{n} ({row.place})" if counts[n] > 1 else n for n, row in zip(names, rows, strict=True)
    ]


def _name_of(row: Row, folder: Path) -> str:
    """Name a row after its file, from the corpus's folder, and after its times if it has any."""
    path = row.path.absolute()
    shown = path.relative_to(folder) if path.is_relative_to(folder) else path
    name = tidy(shown.with_suffix("").as_posix()) if shown.name else row.place
    if row.start is not None or row.end is not None:
        name += f"@{row.start or 0:g}-{'' if row.end is None else format(row.end, 'g')}"
    return name
