"""``avsr align``: find when each word of a known transcript is said."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from avsr_lib.cli import options
from avsr_lib.cli.lexicon import LexiconOption, WordOption, given_words
from avsr_lib.cli.output import FormatOption, Output, OutputOption, OverwriteOption, Result
from avsr_lib.corpora.files import read_text
from avsr_lib.corpora.text import known_words


def align(
    model: options.ModelArgument,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A sound or video file.")],
    text: Annotated[
        list[str],
        typer.Argument(metavar="TEXT", help="All that is said, or a .txt or .lab file of it."),
    ],
    format: FormatOption = None,
    output: OutputOption = None,
    overwrite: OverwriteOption = False,
    accept_all: Annotated[
        bool,
        typer.Option("--accept-all", help="Align it even if the file seems to say something else."),
    ] = False,
    lexicon: LexiconOption = None,
    word: WordOption = None,
    cropped: options.CroppedOrFacesOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Find when each word of a transcript is said: forced alignment.

    The words may come in any order and number. A model of phones takes any word that it can
    pronounce, and other models only those that they were trained on.
    """
    said, sources = " ".join(text), [model]
    if said.lower().endswith((".txt", ".lab")):
        sources.append(Path(said).expanduser())
        said = read_text(sources[-1])
    sources += [lexicon.expanduser()] if lexicon else []
    out = Output({file: Path(file).stem}, format, as_json, output, overwrite, True, sources)

    from avsr_lib.recognition.recognizer import Recognizer

    recognizer = Recognizer.load(model)
    if own := given_words(lexicon, word):
        needed = known_words(said, own.__contains__)
        recognizer = recognizer.with_words({w: own[w] for w in needed if w in own})
    aligned = partial(recognizer.align, text=said, cropped=cropped)
    out.add(Result.of(partial(aligned, accept_all=accept_all), file))
    out.finish()
