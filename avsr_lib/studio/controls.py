"""The slider and the switches of the page's last step."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from avsr_lib.clip import Clip
from avsr_lib.conditions.condition import CLEAN, Condition
from avsr_lib.errors import AvsrError


@dataclass(frozen=True)
class Controls:
    """How the model is to get what is said, and whether it may reject it.

    Attributes
    ----------
    condition
        Any babble in the sound, and whether the sound or the video is missing.
    accept_all
        Reject nothing.
    """

    condition: Condition = CLEAN
    accept_all: bool = False

    @classmethod
    def from_page(cls, given: Mapping[str, Any]) -> Self:
        """Read a page's ``snr`` in decibels, and its ``mute``, ``cover`` and ``accept_all``."""
        snr, video = given.get("snr"), "missing" if given.get("cover") else "intact"
        if snr is not None and not -40 <= snr <= 60:
            raise AvsrError("the babble's SNR must be from -40 to 60 dB")
        noise, sound = None if snr is None else "babble", "missing" if given.get("mute") else None
        return cls(Condition(noise, snr, video, sound=sound), bool(given.get("accept_all")))

    def __call__(self, clip: Clip) -> Clip:
        """Return the clip as the model is to get it."""
        # Silence has no SNR, so no noise can be mixed into it.
        is_audible = clip.samples is not None and clip.samples.any()
        condition = self.condition if is_audible else replace(self.condition, noise=None, snr=None)
        clip = condition(clip)
        if not (clip.has_audio or clip.has_video):
            raise AvsrError("the switches leave nothing to hear or to see")
        return clip
