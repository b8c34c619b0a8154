"""Telling which layout a file or a folder has, and reading its rows."""

from collections.abc import Callable, Sequence
from pathlib import Path

from avsr_lib.corpora.files import (
    WORKBOOK_SUFFIXES,
    entries,
    exact_name,
    media_by_stem,
    other_kind,
    walk,
)
from avsr_lib.corpora.layouts.kaldi import read_kaldi
from avsr_lib.corpora.layouts.lhotse import is_json_lines, manifest_kind, read_lhotse
from avsr_lib.corpora.layouts.manifest import read_manifest
from avsr_lib.corpora.layouts.rows import Row, Rows, Skipped
from avsr_lib.corpora.layouts.sheet import lists_files
from avsr_lib.corpora.layouts.split_names import NO_SPLIT, split_named
from avsr_lib.corpora.layouts.textgrids import read_textgrids, transcripts_among
from avsr_lib.corpora.layouts.word_folders import read_word_folders
from avsr_lib.corpora.text import words_of
from avsr_lib.errors import AvsrError, UnlabelledError

DEEPEST = 5  #: Levels of a folder that are searched for recordings.
WORD_FOLDERS = "folders of words"

_MANIFEST, _KALDI, _LHOTSE = "a manifest", "a Kaldi data directory", "Lhotse manifests"
_READERS: dict[str, Callable[[Path], Rows]] = {
    _MANIFEST: read_manifest,
    _KALDI: read_kaldi,
    _LHOTSE: read_lhotse,
}
_DEEPEST_LISTING = 3  # as in data/train/wav.scp


def read_layout(path: Path) -> tuple[str, list[Row | Skipped]]:
    """Return the name of a corpus's layout, and its rows."""
    if not path.is_dir():
        layout = _layout_of_file(path)
        return layout, list(_READERS[layout](path))
    for depth in range(1, _DEEPEST_LISTING + 1):
        for layout, listings in _listings(path, list(walk(path, depth))).items():
            if listings:
                return layout, list(_read_listings(path, listings, _READERS[layout]))
    files = list(walk(path, DEEPEST))
    by_folders = list(read_word_folders(path, files))
    if transcripts_among(files):
        by_transcripts = list(read_textgrids(path, files))
        if _transcripts_prevail(by_transcripts, by_folders):
            return "recordings beside transcripts", by_transcripts
    if not any(isinstance(row, Row) for row in by_folders):
        raise UnlabelledError(f"{path}: {_what_is_wrong(path, files)}")
    return WORD_FOLDERS, by_folders


def _layout_of_file(path: Path) -> str:
    if path.name == "wav.scp":
        return _KALDI
    if is_json_lines(path) and (manifest_kind(path) or path.suffix == ".gz"):
        return _LHOTSE
    if kind := other_kind(path):
        raise AvsrError(f"{path}: {kind}")
    return _MANIFEST if path.suffix != ".jsonl" or lists_files(path) else _LHOTSE


def _listings(root: Path, files: Sequence[Path]) -> dict[str, list[Path]]:
    """Return the files that list utterances in each layout, with the preferred layout first."""
    if (root / "manifest.csv").is_file():
        return {_MANIFEST: [root / "manifest.csv"]}
    tables = [path for path in files if path.suffix.lower() in (".csv", ".tsv", ".jsonl")]
    metadata = [path for path in tables if path.stem.lower() == "metadata"]
    # Such as train.csv beside test.csv, or a manifest.csv in each of train and test.
    of_splits = [
        path
        for path in tables
        if (path.parent == root or path.stem == "manifest") and _split_of(path, root)
    ]
    if "train" not in (_split_of(path, root) for path in of_splits):
        of_splits = []
    cuts, supervisions = (
        [path for path in files if manifest_kind(path) == kind] for kind in ("cuts", "supervisions")
    )
    return {
        _KALDI: [path for path in files if path.name == "wav.scp"],
        _LHOTSE: cuts or supervisions,
        _MANIFEST: list(filter(lists_files, metadata or of_splits)),
    }


def _split_of(listing: Path, root: Path) -> str | None:
    """Return the split that a listing's name gives, or else that of its nearest folder."""
    *folders, name = listing.relative_to(root).parts
    # Lhotse puts the corpus's name first, and the split's last.
    names = [*folders, *name.lower().partition(manifest_kind(listing) or ".")]
    return next(filter(None, map(split_named, reversed(names))), None)


def _read_listings(root: Path, listings: Sequence[Path], read: Callable[[Path], Rows]) -> Rows:
    splits = [_split_of(listing, root) for listing in listings]
    for listing, split in zip(listings, splits, strict=True):
        name = exact_name(listing.parent if listing.name == "wav.scp" else listing, root)
        if any(splits) and split is None:
            yield Skipped(name, NO_SPLIT)
            continue
        for row in read(listing):
            if listings[1:]:
                row = row._replace(place=f"{name}, {row.place}")
            yield row._replace(split=row.split or split) if isinstance(row, Row) else row


def _transcripts_prevail(
    by_transcripts: Sequence[Row | Skipped], by_folders: Sequence[Row | Skipped]
) -> bool:
    """Say whether most takes have a transcript that their folder's name does not repeat.

    Otherwise the folders' names are the labels, and the TextGrids are only a user's own notes,
    or what ``avsr align`` wrote.
    """
    named = {row.path: words_of(row.text) for row in by_folders if isinstance(row, Row)}
    said = {row.path: words_of(row.text) for row in by_transcripts if isinstance(row, Row)}
    return not named or sum(said[path] != named.get(path) for path in said) > len(named) / 2


def _what_is_wrong(root: Path, files: Sequence[Path]) -> str:
    if manifests := entries(root, (".csv", ".tsv", ".jsonl")):
        return f"holds nothing at talker/word/take.ext; to use its manifest, give {manifests[0]}"
    if workbooks := entries(root, WORKBOOK_SUFFIXES):
        return (
            f"holds nothing at talker/word/take.ext; if {workbooks[0].name} lists the recordings, "
            'save it as manifest.csv, in the form "CSV UTF-8"'
        )
    if not (media := list(media_by_stem(files).values())):
        return "holds no sound or video files; lay them out as talker/word/take.ext"
    # With two levels, nothing tells word/take.ext from talker/word.ext.
    return (
        f"recordings must be at talker/word/take.ext, even for one talker, but the first is at "
        f"{exact_name(media[0].path, root)}; move them, list them in a CSV manifest, or put a "
        "TextGrid beside each"
    )
