"""Telling a corpus's splits from the names of its folders and files."""

import re
from collections.abc import Sequence

from avsr_lib.corpora.text import tidy

#: The names of each split. A name that holds two, such as Kaldi's ``train_dev``, is held out.
SPLIT_NAMES = {
    "test": {"test", "tests", "testing", "tst", "eval", "evaluation", "heldout", "holdout"},
    "dev": {"dev", "devel", "development", "val", "valid", "validate", "validation"},
    "train": {"train", "training", "trn", "trainval", "pretrain"},
}
NO_SPLIT = "is not in train, dev or test, as the others are"


def split_named(name: str) -> str | None:
    """Return the split that a name stands for, if any.

    Examples
    --------
    >>> [split_named(name) for name in ("Train-clean-100", "validation", "eval92", "testa")]
    ['train', 'dev', 'test', None]
    """
    words = {
        re.sub("(set|data)$", "", word) for word in re.findall(r"[^\W\d_]+", tidy(name).lower())
    }
    return next((split for split, names in SPLIT_NAMES.items() if names & words), None)


def separate_splits(
    folders: Sequence[tuple[str, ...]],
) -> list[tuple[str | None, tuple[str, ...]]] | None:
    """Find the level of a tree whose folders are splits.

    A talker may be called Val, or "test", so one such name does not make a level of splits. It
    takes a folder for training beside a held-out one, or else two splits and nothing else.

    Parameters
    ----------
    folders
        For each file, the names of the folders above it, from the top.

    Returns
    -------
    list or None
        For each file, its split or None, and its other folders. None if there is no such level.
    """
    for level in range(max(map(len, folders), default=0)):
        split_of = {name: split_named(name) for (name,) in {f[level:][:1] for f in folders} - {()}}
        found = set(split_of.values())
        if len(found - {None}) > 1 and ("train" in found or None not in found):
            splits = [split_of[names[level]] if names[level:] else None for names in folders]
            others = [names[:level] + names[level + 1 :] for names in folders]
            return list(zip(splits, others, strict=True))
    return None
