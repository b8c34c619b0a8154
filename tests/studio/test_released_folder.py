"""A folder that release 0.2.0 made from built-in voices. It stands for a user's: never remake it.

It is kept as an archive because a take's marks and score are tied to the time of its file.
"""

import tarfile
from pathlib import Path

from avsr_lib.studio.launch import Studio
from tests.studio_client import Client, contents, sound_file


def test_it_opens_with_its_words_takes_marks_score_and_model(tmp_path):
    with tarfile.open(Path(__file__).with_name("folder-0.2.0.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    before = contents(root := tmp_path / "my-words")
    with Studio(root, port=0, browser=False) as studio:
        client = Client(studio.url)
        state = client.settled()
        assert [word["word"] for word in state["words"]] == ["two", "seven"]
        assert client.warnings() == [None, "its sound is blank", None, None, None, None]
        assert (state["talker"], state["rounds"], state["stale"]) == ("alto", 3, None)
        assert state["score"]["rows"]["quiet"]["right"] == 6
        trial = sound_file(tmp_path / "a.wav", "alto/seven-4")
        assert [item["text"] for item in client.upload("trial", trial).json["items"]] == ["seven"]
        assert contents(root) == before

        client.do("restore", id=state["deleted"][0]["id"])
        assert client.warnings()[3] == "the face is out of sight for part of it"
