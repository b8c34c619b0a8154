"""Which sequences of words a recogniser may output."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from avsr_lib.errors import AvsrError


@dataclass(frozen=True)
class Grammar:
    """A sentence is one word from each slot, in order.

    Attributes
    ----------
    slots
        The words allowed at each position.
    repeats
        Whether the last slot may be filled again any number of times.

    Examples
    --------
    >>> Grammar.parse("bin|lay blue|red").allows(["lay", "red"])
    True
    """

    slots: tuple[tuple[str, ...], ...]
    repeats: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "slots", tuple(map(tuple, self.slots)))
        if not self.slots or not all(self.slots):
            raise AvsrError("a grammar needs at least one slot, and a word in every slot")

    @classmethod
    def fixed_length(cls, vocabulary: Iterable[str], length: int) -> "Grammar":
        """Allow any ``length`` words, as in Karabalkan and Erdoğan's ten-digit strings."""
        return cls((tuple(sorted(set(vocabulary))),) * length)

    @classmethod
    def loop(cls, vocabulary: Iterable[str]) -> "Grammar":
        """Allow one word or more, in any order."""
        return cls((tuple(sorted(set(vocabulary))),), repeats=True)

    @classmethod
    def transcript(cls, words: Sequence[str]) -> "Grammar":
        """Allow one sentence only. Decoding with it is forced alignment."""
        return cls(tuple((word,) for word in words))

    @classmethod
    def infer(cls, sentences: Sequence[Sequence[str]]) -> "Grammar":
        """Choose the grammar that transcripts suggest.

        Sentences of several lengths give a loop. Sentences of one length give slots if no word
        appears at two positions, and otherwise any words, that many of them.
        """
        vocabulary = {word for words in sentences for word in words}
        if len({len(words) for words in sentences}) != 1:
            return cls.loop(vocabulary)
        slots = tuple(tuple(sorted(set(column))) for column in zip(*sentences, strict=True))
        if sum(map(len, slots)) == len(vocabulary):
            return cls(slots)
        return cls.fixed_length(vocabulary, len(slots))

    @classmethod
    def parse(cls, text: str, vocabulary: Iterable[str] = ()) -> "Grammar":
        """Read ``loop``, a number of words such as ``10``, or slots such as ``bin|lay blue|red``.

        Parameters
        ----------
        text
            The description.
        vocabulary
            The words that ``loop`` and a number choose from.
        """
        text = text.strip().lower()
        if text == "loop":
            return cls.loop(vocabulary)
        if text.isdecimal():
            return cls.fixed_length(vocabulary, int(text))
        return cls(tuple(tuple(filter(None, slot.split("|"))) for slot in text.split()))

    @property
    def vocabulary(self) -> tuple[str, ...]:
        """Every word of the grammar, sorted."""
        return tuple(sorted({word for slot in self.slots for word in slot}))

    def choices(self, position: int) -> tuple[str, ...]:
        """Return the words allowed at a position, counted from 0."""
        if position < len(self.slots):
            return self.slots[position]
        return self.slots[-1] if self.repeats else ()

    def check_modelled(self, modelled: Iterable[str]) -> None:
        """Raise `AvsrError` if the grammar has a word that is not among those with a model."""
        if unknown := sorted(set(self.vocabulary) - set(modelled)):
            raise AvsrError(f"no model was trained for: {', '.join(unknown)}")

    def allows(self, words: Sequence[str]) -> bool:
        """Return whether the words form a sentence of the grammar."""
        fits = all(word in self.choices(position) for position, word in enumerate(words))
        return fits and len(words) >= len(self.slots)
