"""The library's one error type, and the kinds of it that callers handle separately."""

from collections.abc import Sequence


class AvsrError(ValueError):
    """Input that the library cannot use. The message is one line that names the cause."""


class MissingCorpusError(AvsrError):
    """A corpus is not on this machine. The message says how to get it."""


class EmptyCorpusError(AvsrError):
    """Nothing in a folder or manifest can be used. ``skipped`` has (name, reason) for each item."""

    def __init__(self, message: str, skipped: Sequence[tuple[str, str]] = ()) -> None:
        super().__init__(message)
        self.skipped = list(skipped)


class UnlabelledError(EmptyCorpusError):
    """A folder is in no layout that says what is said in its recordings."""


class MissingStreamError(AvsrError):
    """A recording lacks the sound or the video that was asked for."""


class RecognitionWarning(UserWarning):
    """A recording was recognised, but with less than the model was trained on."""
