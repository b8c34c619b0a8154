"""The pretrained models that the project knows by name, and where their weights are."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from avsr_lib.errors import AvsrError

WEIGHTS, CONFIG = "model.safetensors", "config.json"


@dataclass(frozen=True, kw_only=True)
class Checkpoint:
    """A model's published weights. They are kept in the model hub's cache, which ``HF_HOME`` moves.

    Attributes
    ----------
    name
        What ``avsr data fetch`` calls it, and the end of its ``needs-`` tag.
    title
        What a sentence calls it.
    repository
        Its name at huggingface.co.
    revision
        The commit that is used there, so that every machine has the same weights.
    contents
        What it is, in a line.
    size
        The size of its download.
    terms
        Its licence and its makers.
    files
        The files that are used.
    """

    name: str
    title: str
    repository: str
    revision: str
    contents: str
    size: str
    terms: str
    files: tuple[str, ...] = (CONFIG, WEIGHTS)
    credit = ""

    @property
    def folder(self) -> Path | None:
        """Where it is on this machine, or None. The network is not asked."""
        from huggingface_hub import try_to_load_from_cache

        found = [
            try_to_load_from_cache(self.repository, file, revision=self.revision)
            for file in self.files
        ]
        paths = [Path(path) for path in found if isinstance(path, str)]
        return paths[0].parent if len(paths) == len(self.files) else None

    @property
    def present(self) -> bool:
        """Whether it is on this machine."""
        return self.folder is not None

    @property
    def advice(self) -> str:
        """How to get it, as Markdown."""
        return f"`avsr data fetch {self.name}` downloads them ({self.size})."

    def download(self) -> Path:
        """Return its folder, after downloading it, with a progress bar, if it is not here."""
        from huggingface_hub import hf_hub_download

        if folder := self.folder:
            return folder
        try:
            paths = [
                hf_hub_download(self.repository, file, revision=self.revision)
                for file in self.files
            ]
        except Exception as error:  # its HTTP client's errors have no base class in common
            reason = str(error).strip().partition("\n")[0]
            raise AvsrError(
                f"{self.name}: could not be downloaded from huggingface.co/{self.repository}. "
                f"Try again, or put its {' and '.join(self.files)} in a folder and name that "
                f"as the weights. The error was: {reason}"
            ) from error
        return Path(paths[0]).parent

    def fetch(self) -> Iterator[str]:
        """Download it if it is missing, and yield a line as each step is done."""
        if not self.present:
            yield f"Downloading {self.repository} ({self.size}) from huggingface.co."
        yield f"{self.name} is in {self.download()}."


CHECKPOINTS = {
    checkpoint.name: checkpoint
    for checkpoint in (
        Checkpoint(
            name="whisper-tiny",
            title="Whisper-tiny's weights",
            repository="openai/whisper-tiny",
            revision="169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
            contents="The smallest Whisper, whose encoder is the ear of the system pretrained",
            size="151 MB",
            terms="Apache 2.0; OpenAI",
        ),
        Checkpoint(
            name="wav2vec2-base",
            title="wav2vec 2.0's weights",
            repository="facebook/wav2vec2-base-960h",
            revision="22aad52d435eb6dbaf354bdad9b0da84ce7d6156",
            contents="wav2vec 2.0, tuned with CTC to spell out 960 hours of read English",
            size="378 MB",
            terms="Apache 2.0; Meta",
            files=(CONFIG, "vocab.json", WEIGHTS),
        ),
    )
}


def checkpoint_folder(weights: str | Path) -> Path:
    """Return the folder that holds a model's ``config.json`` and ``model.safetensors``.

    Parameters
    ----------
    weights
        ``whisper-tiny`` or ``wav2vec2-base``, which is downloaded if it is not on this machine.
        Or a folder of your own, as ``save_pretrained`` of ``transformers`` writes it.
    """
    if isinstance(weights, str) and weights in CHECKPOINTS:
        return CHECKPOINTS[weights].download()
    folder = Path(weights).expanduser()
    if not folder.is_dir():
        raise AvsrError(f"{weights}: is neither a folder nor one of {', '.join(CHECKPOINTS)}")
    if absent := [file for file in (CONFIG, WEIGHTS) if not (folder / file).is_file()]:
        raise AvsrError(f"{weights}: has no {' or '.join(absent)}")
    return folder
