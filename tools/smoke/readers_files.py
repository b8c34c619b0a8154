"""The files that the pages suppose a reader to have, filmed of a drawn talker."""

import shutil
from itertools import product
from pathlib import Path

from avsr_lib.media.write import write_video
from avsr_lib.recognition.recognizer import Recognizer
from tools.book.chapters import ROOT
from tools.drawn_talker import performance

#: Single recordings, and what they say.
SAID = {"new-take.mp4": "six", "new.mov": "two", "take.mp4": "seven two six"}

_WORDS = ("two", "six", "seven")
_SENTENCES = ("two six seven", "six seven two", "seven two six", "seven six two")


def write_readers_files(folder: Path) -> None:
    """Fill a folder with them. No take is both in a corpus to train on and in a file to try."""
    for word, take in product(_WORDS, (1, 2, 3, 4)):
        _film(folder / "my-words" / "zoë" / word / f"{take}.mp4", word, take)
    # What the studio's Train button leaves there.
    Recognizer.train(folder / "my-words", jobs=1).save(folder / "my-words" / "model.avsr")
    for sentence, take in product(_SENTENCES, (1, 2, 3)):
        _film(folder / "my-sentences" / "zoë" / sentence / f"{take}.mp4", sentence, take)
    for word in _WORDS:
        _film(folder / "new-words" / "zoë" / word / "1.mp4", word, 5)
    for name, text in SAID.items():
        _film(folder / name, text, 5)
    (folder / "takes").mkdir()
    shutil.copy(folder / "take.mp4", folder / "takes" / "ana-seven two six-1.mp4")
    shutil.copy(folder / "new-take.mp4", folder / "takes" / "ana-six-1.mp4")
    (folder / "words.txt").write_text("zia Z IY AH\n", encoding="utf-8")
    (folder / "submissions").mkdir()
    shutil.copy(ROOT / "assignments" / "2-hmms.ipynb", folder / "submissions" / "ana.ipynb")


def _film(path: Path, text: str, take: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_video(path, *performance([f"alto/{word}-{take}" for word in text.split()]))
