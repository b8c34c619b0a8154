"""The pages' instructions are read rightly, and following them can fail. `smoke` follows them."""

import os
import re
import sys

import pytest
from typer.testing import CliRunner

from avsr_lib.cli.app import app
from avsr_lib.errors import AvsrError
from tools.book.chapters import Book
from tools.drawn_talker import chromium
from tools.smoke.instructions import Step, page_texts, steps_in
from tools.smoke.terminal import Terminal

PAGE = """
<!-- not run `avsr data`: it downloads. -->
```console
$ avsr data fetch grid
Fetching
$ avsr train a \\
    -o b  # and save it
```

````{tip}
```{code-block} python
print(1)
```
````

<!-- not run: it is a pattern. -->

```bash
# A remark
avsr align MODEL
```

```text
ana/yes/1.mov
```
"""
SERVE = """
from http.server import HTTPServer, SimpleHTTPRequestHandler
server = HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler)
print(f"It is at http://127.0.0.1:{server.server_port}/", flush=True)
server.serve_forever()
"""


def test_every_block_is_run_unless_a_mark_excuses_it():
    assert list(steps_in(PAGE)) == [
        Step("avsr data fetch grid", excuse="it downloads."),
        Step("avsr train a -o b  # and save it"),
        Step("print(1)\n", is_python=True),
        Step("avsr align MODEL", excuse="it is a pattern."),
    ]


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ("<!-- not run -->\n```bash\navsr\n```", "gives no reason"),
        ("<!-- not run `pip`: slow. -->\n```bash\navsr\n```", "mark for 'pip'"),
        ("<!-- not run: slow. -->\n\nProse.\n\n```bash\navsr\n```", "mark for 'slow.'"),
        ("```\navsr studio a\n```", "must be labelled"),
        ("```py\nimport avsr_lib\n```", "must be labelled"),
        ("    pip install .", "must be labelled"),
    ],
)
def test_a_block_cannot_escape_by_mistake(page, cause):
    with pytest.raises(AvsrError, match=cause):
        list(steps_in(page))


def is_understood(command):
    # The prose may name an option and leave out its value, which the first --help then stands for.
    return CliRunner().invoke(app, [*Step(command).words[1:], "--help", "--help"]).exit_code == 0


def test_commands_that_are_not_run_or_are_in_the_prose_name_real_options():
    assert not is_understood("avsr train a --outptu b") and not is_understood("avsr data fecth")
    commands = set()
    for text in page_texts(Book()).values():
        commands |= {step.text for step in steps_in(text) if re.match(r"\S*avsr ", step.text)}
        commands |= set(re.findall(r"`(avsr [a-z][^`]*)`", text))
    assert len(commands) > 30
    assert [command for command in commands if not is_understood(command)] == []


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("exit(3)", "status 3"),
        ("from threading import Thread; Thread(target=lambda: 1/0).start()", "ZeroDivision"),
    ],
)
def test_a_failed_command_is_shown(tmp_path, program, cause):
    with Terminal(tmp_path, os.environ) as terminal, pytest.raises(AvsrError, match=cause):
        terminal.run([sys.executable, "-c", program])


@pytest.mark.skipif(not chromium(), reason="needs Chromium on PATH, or named by AVSR_BROWSER")
def test_a_served_page_must_load_whole(tmp_path):
    (tmp_path / "index.html").write_text(
        '<link rel=icon href="data:,"><h1>Hi</h1><script>gone()</script><img src=lost.png>'
    )
    with Terminal(tmp_path, os.environ) as terminal, pytest.raises(AvsrError) as failure:
        terminal.run([sys.executable, "-c", SERVE], may_serve=True)
    assert re.search("gone is not defined", str(failure.value))
    assert re.search(r"Status 404 for \S*lost.png", str(failure.value))
