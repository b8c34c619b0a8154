"""``avsr train``: train a system on a corpus, and save it as one file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from avsr_lib.cli import options
from avsr_lib.cli.lexicon import LexiconOption, WordOption, lexicon_setting
from avsr_lib.pretrained.checkpoints import CHECKPOINTS

if TYPE_CHECKING:
    from avsr_lib.corpora.corpus import Corpus


def train(
    corpus: options.CorpusArgument,
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="MODEL",
            help="The file to write, such as digits.avsr. Only an earlier model is replaced.",
        ),
    ],
    system: options.SystemOption = None,
    streams: options.StreamsOption = None,
    talkers: options.TalkersOption = None,
    cropped: options.CroppedOption = False,
    grammar: options.GrammarOption = None,
    lexicon: LexiconOption = None,
    word: WordOption = None,
    weights: options.WeightsOption = None,
    jobs: options.JobsOption = None,
    scheduler: options.SchedulerOption = None,
) -> None:
    """Train on a corpus's train split, or on all of it if it has no splits, and save the model."""
    from avsr_lib.corpora.registry import load_corpus
    from avsr_lib.recognition.model_file import check_writable
    from avsr_lib.recognition.recognizer import Recognizer
    from avsr_lib.systems.training import system_for

    check_writable(output.expanduser())
    settings = lexicon_setting(system, lexicon, word) | options.weights_setting(system, weights)
    loaded = load_corpus(corpus, talkers=talkers, cropped=cropped)
    options.fetch_weights(system_for(loaded, system, streams, **settings))
    with options.workers(jobs, scheduler, [loaded[0].path]):
        model = Recognizer.train(loaded, system, streams, grammar=grammar, options=settings)
    options.report_skipped(model.skipped)
    model.save(output)
    typer.echo(
        f"Saved {output}: {model.name} ({model.system.streams}), which learnt "
        f"{len(model.vocabulary)} words from {model.n_recordings} recordings."
    )
    if loaded.layout:
        used = "Only train" if loaded.splits else "All of it"
        typer.echo(f"{loaded.how_read()} {used} was used.")
    if loaded.synthetic:
        typer.echo("This corpus is synthetic: do not expect the model to understand real speech.")
    elif system is None and _pretrained_would_help(loaded, model.system.streams):
        typer.echo(
            "If other people will use it, try --system pretrained: it makes far fewer errors on "
            f"new voices, after one download of {CHECKPOINTS['whisper-tiny'].size}."
        )


def _pretrained_would_help(corpus: "Corpus", streams: str) -> bool:
    """It hears single words, from a waveform: AVLetters ships only cepstra."""
    return corpus.task == "words" and streams != "video" and corpus.name != "avletters"
