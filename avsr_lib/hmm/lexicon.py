"""The pronouncing lexicon: the phones of each word, from CMUdict or from the user."""

import functools
import lzma
import re
from collections.abc import Iterable, Mapping, Sequence

from avsr_lib.errors import AvsrError
from avsr_lib.hmm.phone_set import VISEME_OF
from avsr_lib.paths import project_data

#: Words with their pronunciations, such as ``{"zed": "Z EH D"}``. With none, a word is looked up.
Lexicon = Mapping[str, str | Sequence[str]]

#: The refusal of a model that is given a lexicon, and has no phones to build words from.
WHOLE_WORDS_ONLY = (
    "this model knows whole words, and only those that it was trained on; "
    "to add words by their pronunciation, train one with --system phones"
)

_BRITISH = {"z": ("Z EH D",)}  # CMUdict is American
_UNITS_IN_A_SYMBOL = 3


def pronunciations(word: str) -> tuple[str, ...]:
    """Look a word up in CMUdict, and return its pronunciations without stress marks, if any.

    Examples
    --------
    >>> pronunciations("again")
    ('AH G EH N', 'AH G EY N')
    """
    found = (*map(phones_of, _cmudict().get(word, ())), *_BRITISH.get(word, ()))
    return tuple(dict.fromkeys(found))


def phones_of(text: str) -> str:
    """Check a pronunciation in ARPAbet, and return it in capitals without stress marks."""
    phones = [phone.rstrip("012") or phone for phone in text.upper().split()]
    if unknown := [phone for phone in phones if phone not in VISEME_OF]:
        raise AvsrError(
            f"{unknown[0]!r} is no phone; put spaces between them, "
            f"and choose from {' '.join(sorted(VISEME_OF))}"
        )
    return " ".join(phones)


def spelling(word: str) -> str:
    """Return a word's letters as its units, for a word that no lexicon has: graphemic modelling.

    A digit, or a character of a script without capitals, may stand for a whole syllable, so it
    gets several units.

    Examples
    --------
    >>> spelling("año"), spelling("b2")
    ('<a> <ñ> <o>', '<b> <2>0 <2>1 <2>2')
    """
    parts = range(_UNITS_IN_A_SYMBOL)
    symbols = [symbol for symbol in word if symbol not in "'-"] or list(word)
    return " ".join(f"<{s}>{part}" for s in symbols for part in ([""] if s.islower() else parts))


def look_up(words: Iterable[str], own: Lexicon) -> dict[str, tuple[str, ...]]:
    """Return each word's pronunciations: the user's own, else CMUdict's, else its `spelling`."""
    lexicon = {}
    for word in sorted(set(words)):
        given = own.get(word, ())
        checked = map(phones_of, [given] if isinstance(given, str) else given)
        found = tuple(dict.fromkeys(filter(None, checked)))
        lexicon[word] = found or pronunciations(word) or (spelling(word),)
    return lexicon


@functools.cache
def _cmudict() -> dict[str, list[str]]:
    packed = (project_data() / "lexicon" / "cmudict.dict.xz").read_bytes()
    entries: dict[str, list[str]] = {}
    for word, phones in re.findall(r"(?m)^([^ (]+)\S* ([^#\n]+)", lzma.decompress(packed).decode()):
        entries.setdefault(word, []).append(phones)
    return entries
