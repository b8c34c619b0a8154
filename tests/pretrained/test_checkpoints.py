from dataclasses import replace

import huggingface_hub
import pytest
from huggingface_hub import constants
from typer.testing import CliRunner

from avsr_lib.cli.data import app
from avsr_lib.display.sources import datasets_needed, missing
from avsr_lib.errors import AvsrError
from avsr_lib.extras import Extra
from avsr_lib.features.pretrained import weights_stamp
from avsr_lib.pretrained.checkpoints import CHECKPOINTS, checkpoint_folder


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """An empty cache, and a hub that fills it as the real one does. Lists what was asked for."""
    asked = []

    def download(repository, file, revision="newest"):
        asked.append(file)
        home = tmp_path / f"models--{repository.replace('/', '--')}"
        for path, text in {"refs/main": "newest", f"snapshots/{revision}/{file}": ""}.items():
            (home / path).parent.mkdir(parents=True, exist_ok=True)
            (home / path).write_text(text)
        return str(home / path)

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    return asked


def test_a_tag_downloads_nothing_and_the_command_downloads_once(hub):
    tags, fetch = ["needs-whisper-tiny", "needs-builtin"], ["fetch", "whisper-tiny"]
    assert missing(tags) == ["whisper-tiny"] and datasets_needed(tags) == ["builtin"] and not hub
    assert "Downloading openai/whisper-tiny" in CliRunner().invoke(app, fetch).stdout
    assert "Downloading" not in CliRunner().invoke(app, fetch).stdout
    assert hub == ["config.json", "model.safetensors"] and not missing(tags)


def test_half_a_download_is_not_present(hub):
    whisper = CHECKPOINTS["whisper-tiny"]
    huggingface_hub.hf_hub_download(whisper.repository, "config.json", whisper.revision)
    assert not whisper.present


def test_the_pinned_weights_are_used_wherever_the_main_branch_has_moved(hub):
    whisper = CHECKPOINTS["whisper-tiny"]
    for file in whisper.files:
        huggingface_hub.hf_hub_download(whisper.repository, file)
    assert not whisper.present
    assert whisper.download().name == whisper.revision and whisper.present


def test_cached_results_are_kept_apart_by_revision_and_need_the_weights(hub, monkeypatch):
    stamps = {weights_stamp("whisper-tiny")}
    for revision in ("a" * 40, "b" * 40):
        moved = replace(CHECKPOINTS["whisper-tiny"], revision=revision)
        monkeypatch.setitem(CHECKPOINTS, "whisper-tiny", moved)
        stamps.add(weights_stamp("whisper-tiny"))
        moved.download()
        stamps.add(weights_stamp("whisper-tiny"))
    assert len(stamps) == 5


def test_a_failed_download_is_one_line_with_a_way_round(hub, monkeypatch):
    def refuse(*_, **__):
        raise OSError("no route\nand more")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    with pytest.raises(AvsrError, match=r"in a folder .* no route$"):
        checkpoint_folder("whisper-tiny")


def test_a_wrong_folder_is_named(tmp_path):
    with pytest.raises(AvsrError, match="neither a folder nor one of whisper-tiny"):
        checkpoint_folder("whisper-tinny")
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(AvsrError, match="has no model.safetensors"):
        checkpoint_folder(tmp_path)


def test_a_missing_extra_says_how_to_get_it():
    Extra("json", "JSON", ("json",)).require("This")
    with pytest.raises(AvsrError, match=r"This needs owls. `pip install \".\[owls\]\"`"):
        Extra("owls", "owls", ("json", "no_such_owls")).require("This")
