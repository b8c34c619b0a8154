"""What was said in a take: each word, its time, and the words that came next best."""

from dataclasses import dataclass
from pathlib import Path

from avsr_lib.recognition import formats
from avsr_lib.recognition.timed_words import TimedWords


@dataclass(frozen=True)
class Transcript(TimedWords):
    """The words of a take.

    Attributes
    ----------
    utterances
        The accepted words, in a tuple for each utterance. Silence has no utterances.
    rejected
        What was not accepted, in order of time.
    stream_weights
        For each utterance, as in `Hypothesis`.
    path
        The file that was heard.
    duration
        Its length in seconds.
    words
        Every word, in order.
    text
        The words, joined by spaces.
    """

    def to_string(self, format: str, name: str | None = None) -> str:
        """Return the text of a file that other programs read.

        Parameters
        ----------
        format
            ``text`` (a line for each utterance), ``json``, ``srt`` or ``vtt`` (subtitles),
            ``textgrid`` (for Praat) or ``ctm`` (for Kaldi and sclite).
        name
            What CTM calls the recording. By default, its file's name without the suffix.
        """
        return formats.formatted(self, format, name)

    def save(self, path: Path | str, format: str | None = None, *, overwrite: bool = False) -> None:
        """Write a file.

        Parameters
        ----------
        path
            Such as ``take.srt``.
        format
            As in `to_string`. By default, the suffix decides.
        overwrite
            Whether a file that exists may be replaced.
        """
        formats.save(self, Path(path).expanduser(), format, overwrite)

    def __str__(self) -> str:
        return self.text
