import pytest
from playwright.sync_api import expect, sync_playwright

from avsr_lib.studio.launch import Studio
from tests.studio_client import PATIENCE, Client
from tools.drawn_talker import chromium


@pytest.fixture(scope="module")
def playwright():
    if not chromium():
        pytest.skip("needs Chromium on PATH, or named by AVSR_BROWSER")
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as running:
        yield running
    expect.set_options(timeout=None)


@pytest.fixture
def client(tmp_path):
    with Studio(tmp_path / "mine", port=0, browser=False) as studio:
        yield Client(studio.url)
