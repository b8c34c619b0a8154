"""Systems other than the default: chosen on the page, or trained at the command line."""

import pytest

from avsr_lib import Recognizer, load_corpus
from avsr_lib.studio.launch import Studio
from tests.commands import manifest, take, trained, word_folder
from tests.studio_client import Client


def test_the_choice_is_kept_and_only_an_offered_system_is_taken(client):
    assert client.state()["system"] == "pyramid"
    assert client.do("system", name="pretrained").json["system"] == "pretrained"
    assert client.do("system", name="weighted").status == 400
    assert client.state()["system"] == "pretrained"


@pytest.mark.needs("whisper-tiny")
def test_it_trains_the_chosen_system_and_answers_with_it(tmp_path):
    root = word_folder(tmp_path / "mine")
    with Studio(root, port=0, browser=False) as studio:
        client = Client(studio.url)
        client.do("system", name="pretrained")
        assert client.train()["score"]["system"] == "pretrained"
        assert [item["text"] for item in client.upload("trial", take("six")).json["items"]] == [
            "six"
        ]
    assert Recognizer.load(root / "model.avsr").name == "pretrained"


def test_a_model_of_sentences_in_the_folder_answers(tmp_path):
    alto = load_corpus("builtin-sentences", talkers="alto").recordings
    (root := tmp_path / "mine").mkdir()
    corpus = manifest(root / "manifest.csv", alto[:14])
    trained(corpus, root / "model.avsr", "--system=phones", "--streams=audio")
    with Studio(root, port=0, browser=False) as studio:
        client = Client(studio.url)
        assert client.settled()["model"]["task"] == "sentences"
        items = client.upload("trial", alto[0].path).json["items"]
    assert " ".join(item["text"] for item in items) == alto[0].text
