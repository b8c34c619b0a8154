"""What a reader's kernel does beyond running cells: it passes some over, and numbers figures.

JupyterLab sends a cell's metadata along with its code. A reader's copy keeps there the cell's
stored outputs and its figures' numbers. Other front ends send none, and get the code's own outputs.
"""

import re
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display

from avsr_lib.display.sources import SOURCES, missing
from avsr_lib.display.terminal import advice_for_terminal

#: The key of the book's own metadata, in a reader's copy and in its cells.
COPY_KEY = "avsr"
#: How a cell of a reader's copy starts if it needs something, since not every front end sends tags.
NEEDS = "# Needs: "


def attend_to_cells(shell: Any) -> None:
    """Make an IPython shell treat each later cell so. Calling it again changes nothing."""
    if _skip_if_lacking not in shell.input_transformers_cleanup:
        shell.input_transformers_cleanup.append(_skip_if_lacking)
        if hasattr(shell.display_pub, "register_hook"):
            shell.display_pub.register_hook(_number_caption)


def pass_over(names: list[str]) -> None:
    """Say what the running cell lacks, and show its stored outputs again."""
    for name in names:
        print(f"Not run: this cell needs {SOURCES[name].title}. {advice_for_terminal(name)}")
    if stored := _sent().get(COPY_KEY, {}).get("stored"):
        print("Here is its stored output.")
        for output in stored:
            data = output.get("data") or {"text/plain": output["text"].rstrip("\n")}
            display(data, raw=True, metadata=output.get("metadata", {}))


def _sent() -> dict[str, Any]:
    request = getattr(get_ipython(), "parent_header", None) or {}
    return request.get("metadata", {})


def _skip_if_lacking(lines: list[str]) -> list[str]:
    tags = _sent().get("tags", [])
    if lines and lines[0].startswith(NEEDS):
        names = re.findall(r"[\w-]+", lines[0].removeprefix(NEEDS))
        tags = [f"needs-{name}" for name in names if name in SOURCES]
    if names := missing(tags):
        return [f"import {__name__}; {__name__}.pass_over({names!r})\n"]
    return lines


def _number_caption(message: dict[str, Any]) -> dict[str, Any]:
    content, cell = message["content"], _sent().get(COPY_KEY, {})
    if number := cell.get("figures", {}).get(content.get("metadata", {}).get("caption_of")):
        caption = content["data"]["text/markdown"]
        for role, words in cell.get("roles", {}).items():
            caption = caption.replace(role, words)
        content["data"]["text/markdown"] = f"**{number}.** {caption}"
    return message
