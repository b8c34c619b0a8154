"""Folders named after what is said: ``talker/word/take.ext``, perhaps divided into splits."""

from collections.abc import Sequence
from pathlib import Path

from avsr_lib.corpora.files import MEDIA_SUFFIXES, exact_name, media_by_stem
from avsr_lib.corpora.layouts.rows import Row, Rows, Skipped
from avsr_lib.corpora.layouts.split_names import NO_SPLIT, separate_splits, split_named
from avsr_lib.corpora.text import words_of

_MISPLACED = "is not at talker/word/take.ext"

_Folders = tuple[str, ...]


def read_word_folders(root: Path, files: Sequence[Path], *, with_splits: bool = True) -> Rows:
    """Yield a row for each take among the files under a folder.

    Folders for the splits may stand at any one level. With them, the talker's may be left out.
    """
    takes = media_by_stem(files)
    folders = [stem.relative_to(root).parts[:-1] for stem in takes]
    divided = _divided(folders) if with_splits else None
    depths = (1, 2) if divided else (2,)
    word_folders, skipped = set(), []
    for take, (split, names) in zip(
        takes.values(), divided or [(None, names) for names in folders], strict=True
    ):
        place = exact_name(take.path, root)
        if len(names) not in depths:
            skipped += [Skipped(exact_name(path, root), _MISPLACED) for path in take.files]
        elif divided and split is None:
            skipped.append(Skipped(place, NO_SPLIT))
        elif not words_of(names[-1]):
            skipped.append(Skipped(place, "its folder's name holds no word"))
        else:
            word_folders.add(take.path.parent)
            talker = names[0] if names[1:] else None
            yield Row(place, take.path, names[-1], talker, split, audio_path=take.audio_path)
            for spare in take.spares:
                reason = f"another file, {take.path.name}, is the same take"
                skipped.append(Skipped(exact_name(spare, root), reason))
    for path in files:
        if path.parent in word_folders and path.suffix.lower() not in MEDIA_SUFFIXES:
            reason = "its extension is not that of a sound or video file"
            yield Skipped(exact_name(path, root), reason)
    yield from sorted(skipped, key=lambda item: item.reason == _MISPLACED)


def _divided(folders: list[_Folders]) -> list[tuple[str | None, _Folders]] | None:
    """Return each take's split and its other folders, or None if there are no splits."""
    # "Train" and "test" may be two words of the vocabulary. So the lowest folders are splits only
    # if there is nothing else among them, and several words stand above them.
    lowest = [split_named(f[-1]) if f[1:] and " " not in f[-1] else None for f in folders]
    found = {split for split, names in zip(lowest, folders, strict=True) if names[1:]}
    if None not in found and len(found) > 1 and len({f[-2] for f in folders if f[1:]}) > 1:
        return [(split, names[:-1]) for split, names in zip(lowest, folders, strict=True)]
    if above := separate_splits([names[:-1] for names in folders]):
        return [(split, rest + f[-1:]) for (split, rest), f in zip(above, folders, strict=True)]
    # One split alone is told from a talker's name by being "train", or by a level to spare.
    for level in (0, 1):
        only = {split_named(names[level]) if names[level + 1 :] else None for names in folders}
        if only == {"train"} or only in ({"dev"}, {"test"}) and min(map(len, folders)) > 2:
            return [(min(filter(None, only)), f[:level] + f[level + 1 :]) for f in folders]
    return None
