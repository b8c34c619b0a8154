"""One spelling for a word or a name, whichever keyboard or file system it came through."""

import re
import unicodedata
from collections.abc import Callable

# Zero-width spaces, soft hyphens and direction marks arrive unseen with pasted text.
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u202a\u202b\u202c\u2060\ufeff"))
_CONTROL = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f]")
# NFKC would fold these too, but it also respells ordinary words in Thai and other scripts.
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PUNCTUATION = '.,;:!?"()…¿¡“”„«»。、،؟।'
_DASHES = "-‐‑‒–—―"
_SINGLE_QUOTES = re.compile(r"(?<!\w)[‘'‚](.+?)['‘](?!\w)")
# These part two words even with no space, but for the comma in a number.
_BREAKS = re.compile(r"\s|(?<!\d),|,(?!\d)|[;、،…]|\.\.+|(?<=\w)(?:[—―]|--+)(?=\w)")

_NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty"
)
#: The other spellings of each small number.
_NUMBERS: dict[str, tuple[str, ...]] = {
    **{str(value): (word,) for value, word in enumerate(_NUMBER_WORDS.split())},
    **{word: (str(value),) for value, word in enumerate(_NUMBER_WORDS.split())},
    "0": ("zero", "oh"),
}


def tidy(text: str) -> str:
    """Compose accents, narrow full-width letters, drop invisible marks, and even out spaces."""
    visible = _CONTROL.sub("", text).translate(_INVISIBLE).translate(_FULL_WIDTH)
    return " ".join(unicodedata.normalize("NFC", visible).split())


def words_of(text: str) -> tuple[str, ...]:
    """Split a transcript into lower-case words, without a sentence's punctuation.

    Examples
    --------
    >>> words_of("¿Qué  tal,01? — ‘Bien’")
    ('qué', 'tal', '01', 'bien')
    >>> words_of("On;off!")
    ('on;off',)
    """
    plain = _SINGLE_QUOTES.sub(r"\1", tidy(text.lower().replace("’", "'")))
    # With no space in it, the text is one label, such as a folder's name, whatever marks it holds.
    tokens = _BREAKS.split(plain) if " " in plain else [plain]
    words = [word for token in tokens if (word := token.strip(_PUNCTUATION))]
    # A dash among words is punctuation, but alone it may be a label, such as minus.
    return tuple(word for word in words if word.strip(_DASHES) or len(words) == 1)


def known_words(text: str, is_known: Callable[[str], bool]) -> tuple[str, ...]:
    """Split a transcript into words, and respell those that a model does not know as written.

    Such a word is split at any punctuation. A number up to twenty is read as its word, and the
    other way round. A word that is still unknown is returned, for the caller to name.

    Examples
    --------
    >>> known_words("Lights-on: bin-F3", {"lights-on", "bin", "f", "three"}.__contains__)
    ('lights-on', 'bin', 'f', 'three')
    """
    words = []
    for word in words_of(text):
        for part in [word] if is_known(word) else _parts(word, is_known):
            words.append(next(filter(is_known, (part, *_NUMBERS.get(part, ()))), part))
    return tuple(words)


def _parts(word: str, is_known: Callable[[str], bool]) -> list[str]:
    """Split at punctuation and round numbers, but not inside "don't" or "1.5"."""
    if is_known(bare := word.strip("'[]{}*_")):
        return [bare]
    parts = []
    for piece in re.split(r"(\d+(?:[.,:]\d+)*)", word):
        if not piece[:1].isdecimal():
            piece = "".join(" " if _is_punctuation(mark) else mark for mark in piece)
        parts += [part for token in piece.split() if (part := token.strip("'"))]
    return parts


def _is_punctuation(mark: str) -> bool:
    return mark != "'" and unicodedata.category(mark).startswith("P")
