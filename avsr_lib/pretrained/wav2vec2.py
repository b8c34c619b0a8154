"""wav2vec 2.0 as a speller: from sound to the log probabilities of letters, for CTC."""

import json
from pathlib import Path

import numpy as np

from avsr_lib.arrays import Array
from avsr_lib.extras import NEURAL
from avsr_lib.pretrained.checkpoints import checkpoint_folder

_SPACE = "|"


class Wav2Vec2:
    """A wav2vec 2.0 tuned with CTC, run by ``transformers``. It needs the extra ``neural``.

    Parameters
    ----------
    weights
        A name or a folder, as in `checkpoint_folder`. A folder must also hold ``vocab.json``.

    Attributes
    ----------
    symbols
        What each output stands for. The blank is put first, wherever the model has it, and ``|``
        follows a word.
    """

    def __init__(self, weights: str | Path = "wav2vec2-base") -> None:
        NEURAL.require("wav2vec 2.0")
        from transformers import Wav2Vec2ForCTC
        from transformers.utils import logging

        folder = checkpoint_folder(weights)
        # It would report as missing a vector that only masks frames in training.
        verbosity = logging.get_verbosity()
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        self._network = Wav2Vec2ForCTC.from_pretrained(folder).eval()
        logging.set_verbosity(verbosity)
        config = self._network.config
        # In ``transformers``, the padding token is CTC's blank.
        self._order = sorted(range(config.vocab_size), key=lambda i: i != config.pad_token_id)
        vocabulary = json.loads((folder / "vocab.json").read_bytes())
        spellings = {index: symbol.lower() for symbol, index in vocabulary.items()}
        self.symbols = [spellings.get(index, "") for index in self._order]

    def __call__(self, samples: Array) -> Array:
        """Turn (samples,) at 16 kHz into log probabilities of shape (frames, symbols), at 50 Hz."""
        import torch

        sound = (samples - samples.mean()) / np.sqrt(samples.var() + 1e-7)
        with torch.inference_mode():
            logits = self._network(torch.tensor(sound[None], dtype=torch.float32)).logits
        return logits[0].log_softmax(dim=1)[:, self._order].numpy()

    def spell(self, text: str) -> list[int]:
        """Return the symbols of some words, each followed by the separator."""
        return [self.symbols.index(letter) for word in text.split() for letter in word + _SPACE]

    def read(self, labels: list[int]) -> str:
        """Return the words that some symbols spell."""
        letters = "".join(self.symbols[label] for label in labels)
        return " ".join(letters.replace(_SPACE, " ").split())
