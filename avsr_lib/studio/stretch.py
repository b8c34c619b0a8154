"""A stretch of the live signals that holds one word, and writing it to a file."""

import io
import wave
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image

from avsr_lib.arrays import Array
from avsr_lib.clip import VIDEO_RATE, Clip
from avsr_lib.media.write import write_video


@dataclass(frozen=True, eq=False)
class Stretch:
    """One word, with the wait before it and the pause after it.

    Attributes
    ----------
    samples
        Shape (samples,), at 16 kHz, or None with no microphone.
    pictures
        A JPEG file for each tick, or none with no camera.
    has_face
        Whether most of them show a face.
    spoken
        The length of the word itself, in seconds.
    over_at
        The last tick of the pause that ends it.
    sound_fault, picture_fault
        What was lost on the way from the microphone or the camera, and why; or None.
    """

    samples: Array | None
    pictures: list[bytes]
    has_face: bool
    spoken: float
    over_at: int
    sound_fault: str | None
    picture_fault: str | None

    @property
    def faults(self) -> list[str]:
        """All that was lost, and why."""
        return [fault for fault in (self.sound_fault, self.picture_fault) if fault]

    def write_take(self, stem: Path) -> Path:
        """Write a small file that any player opens, and return its path."""
        if not self.pictures:
            return self._write_sound(stem)
        images = (np.asarray(Image.open(io.BytesIO(p)).convert("RGB")) for p in self.pictures)
        path = stem.with_suffix(".mp4")
        write_video(path, images, self.samples, crf=17, bit_rate=96_000)
        return path

    def write_quickly(self, stem: Path) -> Path:
        """Write the signals as they came, with no time spent on encoding, and return the path."""
        if not self.pictures:
            return self._write_sound(stem)
        path = stem.with_suffix(".mkv")
        with av.open(str(path), "w") as file:
            video = file.add_stream("mjpeg", VIDEO_RATE)
            video.width, video.height = Image.open(io.BytesIO(self.pictures[0])).size
            video.pix_fmt = "yuvj420p"
            if self.samples is not None:
                audio = file.add_stream("pcm_f32le", Clip.rate, layout="mono")
                sound = av.AudioFrame.from_ndarray(self.samples[None], "flt", "mono")
                sound.sample_rate, sound.pts = Clip.rate, 0
                file.mux(audio.encode(sound))
            for index, picture in enumerate(self.pictures):
                packet = av.Packet(picture)
                packet.stream, packet.time_base = video, Fraction(1, VIDEO_RATE)
                packet.pts, packet.dts, packet.duration, packet.is_keyframe = index, index, 1, True
                file.mux(packet)
        return path

    def _write_sound(self, stem: Path) -> Path:
        assert self.samples is not None
        path = stem.with_suffix(".wav")
        path.write_bytes(wav_bytes(self.samples, Clip.rate))
        return path


def wav_bytes(samples: Array, rate: int) -> bytes:
    """Return a 16-bit WAV file of (samples,) sound, turned down if it would clip."""
    scaled = samples * (32767 / max(1.0, float(np.abs(samples).max())))
    with wave.open(content := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(scaled.round().astype("<i2").tobytes())
    return content.getvalue()
