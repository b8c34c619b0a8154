"""Where the transcripts of ``avsr recognize`` and ``avsr align`` go, and in what format."""

import json
import os
import re
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from avsr_lib.corpora.text import tidy
from avsr_lib.errors import AvsrError
from avsr_lib.paths import write_text
from avsr_lib.recognition.formats import FORMATS, as_record, check_target, ctm_name, format_of

if TYPE_CHECKING:
    from avsr_lib.recognition.transcript import Transcript

FormatOption = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="NAME",
        help=f"{', '.join(FORMATS)}. By default text, or what the suffix of --output says.",
    ),
]
OutputOption = Annotated[
    str | None,
    typer.Option(
        "--output",
        "-o",
        metavar="PATH",
        help="Write to this file, such as take.srt. A folder, or a name with no suffix, "
        "gets a file for each recording.",
    ),
]
OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Let --output replace files that exist.")
]

_ONE_RECORDING = ("srt", "vtt", "textgrid")


class Result(NamedTuple):
    """One file's transcript with its warnings, or else its error."""

    file: str
    transcript: "Transcript | None" = None
    warnings: Sequence[str] = ()
    error: str | None = None

    @classmethod
    def of(cls, transcribe: Callable[[str], "Transcript"], file: str) -> "Result":
        """Transcribe a file, and keep what goes wrong."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            try:
                transcript = transcribe(file)
            except AvsrError as error:
                return cls(file, error=str(error))
        # Each utterance of a take would otherwise repeat a warning, perhaps with other numbers.
        first = {re.sub(r"\d", "", str(w.message)): str(w.message) for w in reversed(caught)}
        return cls(file, transcript, sorted(first.values()))

    def row(self) -> dict[str, Any]:
        """Return it in JSON's types."""
        if self.transcript is None:
            return {"file": self.file, "error": self.error}
        return {"file": self.file, **as_record(self.transcript), "warnings": self.warnings}


class Output:
    """Checks the options before any work is done, and then prints or writes each result.

    Parameters
    ----------
    names
        For each file, the relative path that stands for it in a folder of output and in CTM.
    format
        The option's value.
    as_json
        Whether ``--json`` was given.
    path
        The value of ``--output``.
    overwrite
        Whether files that exist may be replaced.
    with_words
        Whether text lists each word.
    sources
        The other files that the command reads, which are never replaced.
    """

    def __init__(
        self,
        names: dict[str, str],
        format: str | None,
        as_json: bool,
        path: str | None,
        overwrite: bool,
        with_words: bool,
        sources: Sequence[Path],
    ) -> None:
        target = None if path is None else Path(path).expanduser()
        is_folder = target is not None and (
            target.is_dir() or not target.suffix or str(path).endswith(("/", os.sep))
        )
        self.file = None if is_folder else target
        self.format = _chosen_format(format, as_json, self.file)
        self.names, self.with_words = names, with_words
        self.targets: dict[str, Path] = {}
        if target is not None and is_folder:
            if target.is_file():
                raise AvsrError(f"{target}: is a file, and not a folder to write in")
            suffix = FORMATS[self.format]
            self.targets = {file: target / f"{name}{suffix}" for file, name in names.items()}
        elif len(names) > 1 and self.format in _ONE_RECORDING:
            raise AvsrError(
                f"one {self.format} file cannot hold {len(names)} recordings; "
                "give --output FOLDER, which gets a file for each"
            )
        #: The files, in the order in which their results are to be added.
        self.files = list(names)
        if self.format == "ctm":
            _require_distinct({file: ctm_name(name) for file, name in names.items()}, "CTM name")
            # sclite reads the recordings in step with its reference, which is in ASCII order.
            self.files.sort(key=lambda file: ctm_name(names[file]))
        _require_distinct({file: str(path) for file, path in self.targets.items()}, "output")
        read = {item.resolve() for item in (*sources, *(Path(file).expanduser() for file in names))}
        for written in [self.file] if self.file else self.targets.values():
            if written.resolve() in read:
                raise AvsrError(f"{written}: this command reads it; choose another --output")
            check_target(written)
            if written.exists() and not overwrite:
                raise AvsrError(f"{written}: exists; choose another --output, or add --overwrite")
        self.results: list[Result] = []

    def add(self, result: Result) -> None:
        """Print or write one result, unless it has to wait for the others."""
        self.results.append(result)
        is_printed = not (self.file or self.targets)
        if is_printed and self.format == "json":
            return
        for warning in result.warnings:
            typer.echo(f"Warning: {warning}", err=True)
        if result.transcript is None:
            typer.echo(f"avsr: {result.error}", err=True)
            return
        if self.format != "json" and not (self.format == "text" and self.with_words):
            # The output has no place to say why words are missing.
            for start, end, why in _rejections(result.transcript):
                typer.echo(f"{result.file}: {start:.2f} to {end:.2f} s: {why}", err=True)
        if self.format not in ("json", "text") and not result.transcript.words:
            typer.echo(_as_text(result.file, result.transcript, False), err=True, nl=False)
        if self.targets:
            write_text(self.targets[result.file], self._content([result]))
            typer.echo(f"Wrote {self.targets[result.file]}")
        elif is_printed:
            content = self._content([result])
            # These formats are UTF-8, whatever the code page of a redirected output.
            is_text = self.format == "text"
            typer.echo(content if is_text else content.encode(errors="replace"), nl=False)

    def finish(self) -> None:
        """Print or write what was waiting. If any file failed, exit with a status of 1."""
        failed = [result.transcript is None for result in self.results]
        if self.file and not all(failed):
            write_text(self.file, self._content(self.results))
            typer.echo(f"Wrote {self.file}")
        elif self.format == "json" and not (self.file or self.targets):
            typer.echo(self._content(self.results), nl=False)
        if any(failed):
            raise typer.Exit(1)

    def _content(self, results: list[Result]) -> str:
        if self.format == "json":
            return json.dumps([result.row() for result in results], indent=2) + "\n"
        return "".join(
            _as_text(file, transcript, self.with_words)
            if self.format == "text"
            else transcript.to_string(self.format, self.names[file])
            for file, transcript, *_ in results
            if transcript is not None
        )


def _require_distinct(names: dict[str, str], noun: str) -> None:
    """Refuse two files with one name. Case tells none apart for sclite, Windows or macOS."""
    owners: dict[str, str] = {}
    for file, name in names.items():
        if (other := owners.setdefault(tidy(name).casefold(), file)) != file:
            raise AvsrError(f"{other} and {file} would have the same {noun}, {name}; rename one")


def _chosen_format(format: str | None, as_json: bool, file: Path | None) -> str:
    if format is None:
        return "json" if as_json else format_of(file) if file else "text"
    if format.lower() not in FORMATS:
        raise AvsrError(f"unknown format {format!r}: choose from {', '.join(FORMATS)}")
    if as_json and format.lower() != "json":
        raise AvsrError(f"--json means --format json, so it cannot go with --format {format}")
    return format.lower()


def _as_text(file: str, transcript: "Transcript", with_words: bool) -> str:
    nothing = "(nothing accepted)" if transcript.rejected else "(no speech)"
    lines = _rejections(transcript)
    for word in transcript.words:
        others = f"  (or {', '.join(word.runners_up)})" if word.runners_up else ""
        lines.append(
            (word.start, word.end, f"{word.text}{others}  confidence {word.confidence:.2f}")
        )
    listing = (f"  {start:6.2f} to {end:6.2f} s  {text}\n" for start, end, text in sorted(lines))
    return f"{file}: {transcript.text or nothing}\n{''.join(listing) if with_words else ''}"


def _rejections(transcript: "Transcript") -> list[tuple[float, float, str]]:
    return [
        (r.start, r.end, f"not accepted: {r.reason}" + f" (best guess: {r.guess})" * bool(r.guess))
        for r in transcript.rejected
    ]
