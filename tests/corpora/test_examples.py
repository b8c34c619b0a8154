import re

import pytest

from avsr_lib.errors import AvsrError
from avsr_lib.evaluation.experiment import Experiment
from avsr_lib.recognition.recognizer import Recognizer
from tests.media_files import tone, write_media

COMMANDS = {
    "train": lambda path: Recognizer.train(path, "hmm", jobs=1),
    "evaluate": lambda path: Experiment(str(path), "hmm").run(jobs=1),
}


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_a_misspelt_word_is_refused_with_its_row_before_any_decoding(tmp_path, decodes, command):
    write_media(tmp_path / "a.wav", None, tone(9))
    rows = [f"a.wav,turn {'lefy' if n == 4 else 'left'},{n},{n + 1}" for n in range(9)]
    (tmp_path / "m.csv").write_text("\n".join(["path,text,start,end", *rows]))
    with pytest.raises(AvsrError, match=r"m.csv: .* 'lefy' has 1 \(said in a@4-5, line 6\)"):
        command(tmp_path / "m.csv")
    assert decodes == {"audio": 0, "video": 0}


def test_every_word_that_any_fold_would_lack_is_named_at_once(tmp_path, decodes):
    write_media(tmp_path / "al/once/0.wav", None, tone(0.3))
    for name in ("al/no", "bo/no", "bo/yes", *(f"al/{letter}" for letter in "abcdef")):
        for take in range(3):
            write_media(tmp_path / f"{name}/{take}.wav", None, tone(0.3))
    with pytest.raises(
        AvsrError, match=r"'yes' has 0 without bo \(said in bo/yes/0 and 2"
    ) as error:
        COMMANDS["evaluate"](tmp_path)
    assert re.findall(r"'(\w+)' has", str(error.value)) == [*"abcdef", "once", "yes"]
    assert decodes["audio"] == 0


@pytest.mark.parametrize(
    ("grammar", "cause"),
    [
        ("5", "have 5 words, but the transcripts have 4"),
        ("g.txt", "looks like a file's name"),
        ("one|too two six|tree six", "has 'too', 'tree', which no transcript has"),
    ],
)
def test_a_grammar_that_cannot_be_meant_is_refused_before_any_decoding(decodes, grammar, cause):
    with pytest.raises(AvsrError, match=cause):
        Recognizer.train("builtin-sentences", grammar=grammar, jobs=1)
    assert decodes["audio"] == 0
