"""Opens a studio's page in Chromium, with a fake camera and microphone."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.studio_client import PATIENCE
from tools.drawn_talker import fake_devices, launch, performance

ALLOW = "--use-fake-ui-for-media-stream"


@contextmanager
def tab(playwright, url, flags, script=""):
    """Yield the page, and then fail if a script failed or anything came from elsewhere."""
    browser, problems, home = launch(playwright, flags), [], url.partition("#")[0]
    page = browser.new_page()
    page.set_default_timeout(1000 * PATIENCE)
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append(dialog.message) or dialog.dismiss())
    page.on("console", lambda m: "Security Policy" in m.text and problems.append(m.text))
    page.on("request", lambda r: r.url.startswith((home, "blob:")) or problems.append(r.url))
    page.add_init_script(script)
    try:
        page.goto(url)
        yield page
    finally:
        browser.close()
    assert not problems


def saying(word, folder, camera=True):
    frames, samples = performance([f"alto/{word}-{turn}" for turn in (1, 2, 3)])
    return [ALLOW, *fake_devices(folder / word, frames if camera else None, samples)]


def press(page, name, role="button"):
    """Reach a control with the Tab key alone, and press it."""
    control = page.get_by_role(role, name=name)
    expect(control).to_be_enabled()
    for _ in range(60):
        if control.evaluate("control => control === document.activeElement"):
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    pytest.fail(f"the keyboard does not reach {name}")
