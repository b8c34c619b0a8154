"""Players for sounds and moving mouths. They need no kernel, no script and no network."""

import base64
import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape

import numpy as np
from PIL import Image

from avsr_lib.arrays import Array
from avsr_lib.clip import VIDEO_RATE, Clip, View
from avsr_lib.errors import MissingStreamError
from avsr_lib.media.write import write_mp3, write_video

_BITS_PER_SECOND = 32_000
_PEAK = 0.89  # leaves the codec room to overshoot
# Without the second attribute, JupyterLab takes a player's arrow keys as its own shortcuts.
_CONTROLS = "controls data-lm-suppress-shortcuts"
_SMALLEST_WIDTH = 256


@dataclass(frozen=True, repr=False)
class Players:
    """A row of labelled players, which shows itself as the last value of a cell.

    Attributes
    ----------
    elements
        The HTML of each player, by its label.
    credit
        A line of plain text to go underneath.
    """

    elements: Mapping[str, str]
    credit: str = ""

    def _repr_html_(self) -> str:
        # Styles are inline because JupyterLab does not load the site's style sheet.
        items = "".join(
            f'<div class="avsr-player" style="max-width:100%"><div>{escape(label)}</div>'
            f"{element}</div>"
            for label, element in self.elements.items()
        )
        row = 'class="avsr-players" style="display:flex;flex-wrap:wrap;gap:0.8em 1.2em"'
        return f"<div {row}>{items}</div>{credit_html(self.credit)}"

    def __repr__(self) -> str:
        return f"Players: {'; '.join(self.elements)}"


def players(sounds: Mapping[str, Array], rate: int, *, credit: str = "") -> Players:
    """Return a player for each sound, all at one gain so that their levels can be compared.

    Parameters
    ----------
    sounds
        Mono samples of shape (samples,), by label.
    rate
        Samples per second.
    credit
        Plain text to go underneath.
    """
    gain = shared_gain(sounds.values())
    elements = {label: _audio(label, gain * sound, rate) for label, sound in sounds.items()}
    return Players(elements, credit)


def mouths(clips: Mapping[str, Clip], *, view: View | None = None, credit: str = "") -> Players:
    """Return each clip as a moving mouth with its sound, all at one gain.

    Parameters
    ----------
    clips
        By label. One without video gets a sound player, and one without samples is silent.
    view
        Which mouth images to show; by default the first that a clip has.
    credit
        Plain text to go underneath.
    """
    gain = shared_gain(clip.samples for clip in clips.values() if clip.samples is not None)
    elements = {}
    for label, clip in clips.items():
        sound = None if clip.samples is None else gain * clip.samples
        if clip.has_video:
            frames = clip.lips(view or next(iter(clip.mouths)))
            elements[label] = _video(label, frames, VIDEO_RATE, sound, clip.rate)
        elif sound is not None:
            elements[label] = _audio(label, sound, clip.rate)
        else:
            raise MissingStreamError(f"{clip.name}: has neither samples nor video to play")
    return Players(elements, credit)


def movie(
    frames: Array,
    label: str,
    *,
    samples: Array | None = None,
    rate: int = 16_000,
    fps: int = VIDEO_RATE,
    credit: str = "",
) -> Players:
    """Return a player for any images, such as a face with its lip box drawn on.

    Parameters
    ----------
    frames
        uint8 images of shape (frames, height, width), or with a last axis of 3 for RGB.
    label
        Says what is shown.
    samples
        Mono sound of shape (samples,) that starts with the first image.
    rate
        Its samples per second.
    fps
        Images per second.
    credit
        Plain text to go underneath.
    """
    sound = None if samples is None else shared_gain([samples]) * samples
    return Players({label: _video(label, np.asarray(frames), fps, sound, rate)}, credit)


def credit_html(credit: str) -> str:
    """Return a credit as the line of small print that goes under a player or a figure."""
    return f'<p class="avsr-credit"><small>{escape(credit)}</small></p>' if credit else ""


def image_uri(image: Array) -> str:
    """Return a uint8 image of shape (height, width[, 3]) as a JPEG data URI."""
    file = io.BytesIO()
    Image.fromarray(image).save(file, "jpeg", quality=80)
    return data_uri("image/jpeg", file)


def data_uri(media_type: str, file: io.BytesIO) -> str:
    """Return a file in memory as an address that holds its content."""
    return f"data:{media_type};base64,{base64.b64encode(file.getvalue()).decode()}"


def shared_gain(sounds: Iterable[Array]) -> float:
    """Return the gain that brings the loudest of some sounds just below full scale."""
    peak = max((float(np.abs(sound).max(initial=0)) for sound in sounds), default=0.0)
    return _PEAK / peak if peak else 1.0


def _audio(label: str, samples: Array, rate: int) -> str:
    write_mp3(file := io.BytesIO(), samples, rate, bit_rate=_BITS_PER_SECOND)
    return (
        f'<audio {_CONTROLS} aria-label="{escape(label)}" style="max-width:100%" '
        f'src="{data_uri("audio/mpeg", file)}"></audio>'
    )


def _video(label: str, frames: Array, fps: int, samples: Array | None, rate: int) -> str:
    write_video(file := io.BytesIO(), frames, samples, rate, fps=fps, bit_rate=_BITS_PER_SECOND)
    return (
        f'<video {_CONTROLS} playsinline aria-label="{escape(label)}" style="max-width:100%" '
        f'width="{max(frames.shape[2], _SMALLEST_WIDTH)}" '
        f'poster="{image_uri(frames[len(frames) // 2])}" '
        f'src="{data_uri("video/mp4", file)}"></video>'
    )
