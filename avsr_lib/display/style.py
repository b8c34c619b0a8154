"""The book's look: one colour and one marker for each system, and matplotlib's settings."""

from typing import Any

import matplotlib
from cycler import cycler

from avsr_lib.diagnostics.looks import LOOKS

#: The colour of each system, throughout the book.
COLOURS = {name: colour for name, (_, colour, _) in LOOKS.items()}
#: The name of each system in legends and tables.
LABELS = {name: label for name, (label, _, _) in LOOKS.items()}
#: Colours for whatever is not a system, and matplotlib's ``C0`` to ``C5`` in the book.
PALETTE = ("#34566F", "#E2703A", "#3AA6B9", "#A23B72", "#7A9A3A", "#9AA0A6")
#: The width of the page's text, in inches of figure.
WIDTH = 7.0

#: The colour of text and outlines.
INK = "#22272E"

_SETTINGS: dict[Any, Any] = {
    "figure.figsize": (WIDTH, 3.0),
    "figure.constrained_layout.use": True,
    "figure.facecolor": "white",
    "font.size": 10.5,
    "text.color": INK,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.labelcolor": INK,
    "axes.edgecolor": "#7C828A",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=PALETTE),
    "xtick.labelsize": 9.5,
    "ytick.labelsize": 9.5,
    "xtick.color": "#555B63",
    "ytick.color": "#555B63",
    "grid.color": "#E4E6E9",
    "legend.frameon": False,
    "legend.fontsize": 9.5,
    "lines.linewidth": 1.7,
    "lines.markersize": 5.5,
    "image.cmap": "magma",
    "image.interpolation": "nearest",
}


def use_style() -> None:
    """Make matplotlib draw in the book's style."""
    matplotlib.rcParams.update(_SETTINGS)


def line(system: str, **changes: Any) -> dict[str, Any]:
    """Return the keywords that draw a system's curve, as in ``ax.plot(x, y, **line("tandem"))``.

    Parameters
    ----------
    system
        A key of `COLOURS`.
    **changes
        Keywords to add or replace, such as another ``label``.
    """
    label, colour, marker = LOOKS[system]
    dashed = system == "paper" or system.startswith("c-")
    keywords = {"color": colour, "marker": marker, "linestyle": "--" if dashed else "-"}
    return {**keywords, "label": label, **changes}
