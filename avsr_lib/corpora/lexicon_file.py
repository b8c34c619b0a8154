"""A user's own pronouncing lexicon, as a text file."""

import re
from collections.abc import Iterable
from pathlib import Path

from avsr_lib.corpora.files import read_text
from avsr_lib.corpora.text import tidy, words_of
from avsr_lib.errors import AvsrError
from avsr_lib.hmm.lexicon import phones_of, pronunciations

_COMMENT = re.compile(r"^\s*;;;.*|(^|\s)#.*|^sep=.$")  # the last is a spreadsheet's first line
_SEPARATORS = re.compile(r"[=,;:|\t]")
_VARIANT = re.compile(r"\(\d+\)$")
_VOWEL = re.compile(r"\b[AEIOU]")  # every vowel of ARPAbet starts with one, and no consonant does


def read_lexicon(path: Path | str) -> dict[str, tuple[str, ...]]:
    """Read words and their pronunciations in ARPAbet, one to a line, as CMUdict has them.

    A word may have several lines, or stand alone to be looked up. Stress marks, and comments after
    ``#``, are ignored. A spreadsheet with the word and then a pronunciation in each cell, saved as
    CSV with no header, will do.
    """
    lines = read_text(Path(path).expanduser()).splitlines()
    lexicon = parse_lexicon((f"{path}, line {n}", line) for n, line in enumerate(lines, 1))
    if not lexicon:
        raise AvsrError(f"{path}: the lexicon has no words")
    return lexicon


def parse_lexicon(entries: Iterable[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
    """Read the lines of a lexicon, each given after the name of its place, for messages."""
    lexicon: dict[str, tuple[str, ...]] = {}
    for place, line in entries:
        cells = _SEPARATORS.split(_COMMENT.sub("", line).replace('"', " "))
        first, *others = [*filter(None, map(tidy, cells))] or [""]
        head, _, beside = first.partition(" ")
        try:
            for word in words_of(_VARIANT.sub("", head)):
                found = _alternatives([phones_of(cell) for cell in (beside, *others) if cell])
                if beside:
                    _refuse_phrase(word, beside, found[0])
                lexicon[word] = (*lexicon.get(word, ()), *found)
        except AvsrError as error:
            raise AvsrError(f"{place}: {error}") from error
    return lexicon


def _alternatives(cells: list[str]) -> list[str]:
    """Each cell is a pronunciation, unless each is one phone and some could not be said alone."""
    is_spread = all(" " not in cell for cell in cells) and not all(map(_VOWEL.match, cells))
    return [" ".join(cells)] if is_spread else cells


def _refuse_phrase(word: str, beside: str, phones: str) -> None:
    """Refuse "plan b", where only a space parts a word from what may be phones or more words."""
    is_unlikely = " " not in phones or not _VOWEL.search(phones)
    is_mixed = beside.split()[0].islower() and beside.split()[-1].isupper()
    if (is_unlikely or is_mixed) and word[1:] and phones not in pronunciations(word):
        raise AvsrError(
            f"'{word} {beside}' looks like a phrase, but an entry is one word; join its words "
            f"with -, or if {word} really is said {phones}, write {word}={phones}"
        )
