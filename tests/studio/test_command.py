import os
import signal
import sys

import pytest

from avsr_lib import Recognizer
from tests.commands import word_folder
from tests.studio_client import PATIENCE, command, contents, until

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")


@pytest.mark.parametrize("options", [[], ["--no-browser"]])
def test_it_opens_the_browser_unless_told_not_to_and_stops_on_ctrl_c(tmp_path, options):
    opened = tmp_path / "opened"
    (browser := tmp_path / "browser.py").write_text(
        f"import sys; open({str(opened)!r}, 'w').write(sys.argv[1])"
    )
    (scratch := tmp_path / "scratch").mkdir()
    environment = {"BROWSER": f"{sys.executable} {browser} %s", "TMPDIR": str(scratch)}
    with command(tmp_path / "new" / "mine", *options, **environment) as (process, client):
        assert client.state()["words"] == []
        if not options:
            assert until(lambda: opened.exists() and opened.read_text()) == client.url
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=PATIENCE)
    assert (process.returncode, errors, opened.exists()) == (0, "", not options)
    assert not list(scratch.iterdir())


def test_a_corpus_and_its_model_come_through_a_stop_a_kill_and_training(tmp_path):
    root = word_folder(tmp_path / "corpus")
    Recognizer.train(root, "hmm", "audio", jobs=1).save(root / "model.avsr")
    before = contents(root)
    (scratch := tmp_path / "scratch").mkdir()
    with command(root, "--no-browser", TMPDIR=str(scratch)) as (process, client):
        first = client.do("train").json["words"][0]["takes"][0]
        assert b"until training has ended" in client.do("delete", id=first["id"]).body
        assert client.do("train").json["progress"] and client.do("stop-training").json
        state = client.settled()
        assert state["model"]["words"] == ["one", "seven", "six", "two"] and not state["read_only"]
        assert (state["score"], state["failure"], contents(root)) == (None, None, before)

        # These videos show no face, so their sound is what there is to learn from.
        assert client.train()["score"]["streams"] == "audio"
        after = contents(root)
        assert before.pop("model.avsr") in after.values() and before.items() <= after.items()

        client.do("train")
        process.kill()
        # The pipe closes only when the worker, which shares it, has ended too.
        process.communicate(timeout=PATIENCE)
    assert not list(scratch.iterdir())
    assert contents(root) == after
