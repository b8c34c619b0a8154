"""What becomes of one page's live signals: takes while it records, answers while it listens."""

import asyncio
import base64
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from avsr_lib.endpointing.speech import Cue
from avsr_lib.errors import AvsrError
from avsr_lib.studio.feed import LONGEST_WORD, LiveFeed
from avsr_lib.studio.hardship import Hardship
from avsr_lib.studio.session import Message, Session
from avsr_lib.studio.stretch import Stretch

_MOST_WAITING = 3  # words; an answer that came later than these would only confuse
_MOST_BEHIND = 12  # ticks; past this, the face is not followed, so that the studio catches up


def hardship_of(message: Message) -> Hardship:
    """Read the slider and the switches from a page's message."""
    snr = message.get("snr")
    snr = None if snr is None else float(snr)
    return Hardship(snr, bool(message.get("mute")), bool(message.get("cover")))


class Live:
    """Handles one page's messages, in order.

    Parameters
    ----------
    session
        The studio.
    send
        Sends that page a message.
    """

    def __init__(self, session: Session, send: Callable[[Message], None]) -> None:
        self._session, self._send = session, send
        self._feed = LiveFeed(None)
        self._mode = "idle"
        self._prompt: tuple[str, int] | None = None
        self._is_shown = False
        self._redo: str | None = None
        self._hardship, self._accept_all = Hardship(), False
        self._waiting = 0

    async def receive(self, message: Message) -> None:
        """Act on a ``tick`` of signals, new ``devices``, a new ``mode``, or a prompt ``shown``."""
        match message["type"]:
            case "tick":
                await self._tick(message)
            case "devices":
                self._feed = LiveFeed(message["rate"] and int(message["rate"]))
            case "shown":
                # This comes in order with the ticks. However far behind the studio is, a word
                # that began before the prompt was on the page is not filed under it.
                self._is_shown = True
                self._feed.forget()
            case "mode":
                cue, mode = self._cue, self._mode
                self._mode, self._redo = message["mode"], message.get("redo")
                self._hardship = hardship_of(message)
                self._accept_all = bool(message.get("accept_all"))
                if (cue, mode) != (self._cue, self._mode):
                    self._feed.forget()
                if self._mode == "record":
                    self._ask()

    @property
    def _cue(self) -> Cue:
        is_muted = self._mode == "listen" and self._hardship.mute
        return "lips" if is_muted or not self._feed.rate else "sound"

    async def _tick(self, message: Message) -> None:
        def add_to_feed() -> Stretch | None:
            picture = message.get("picture")
            self._feed.add(
                base64.b64decode(message.get("sound") or ""),
                picture and base64.b64decode(picture),
                float(message.get("lag", 0)),
                follow_face=message.get("behind", 0) <= _MOST_BEHIND,
            )
            return self._feed.finished_word(self._cue)

        stretch = await asyncio.to_thread(add_to_feed)
        if stretch and self._mode != "idle" and stretch.spoken > LONGEST_WORD:
            self._hint("That was too long for one word. Say one, and then pause.")
        elif stretch and self._mode == "record" and self._is_shown:
            await self._keep(stretch)
        elif stretch and self._mode == "listen":
            self._recognise(stretch)
        self._send({"type": "meter"} | self._feed.meter())

    def _hint(self, text: str) -> None:
        self._send({"type": "hint", "text": text})

    def _ask(self) -> None:
        folder = self._session.folder
        self._prompt = (folder.take(self._redo).text, 0) if self._redo else folder.next_prompt()
        self._show_prompt()

    def _show_prompt(self) -> None:
        word, turn = self._prompt or (None, 0)
        self._mode, self._is_shown = "record" if word else "idle", False
        self._send({"type": "prompt", "word": word, "round": turn})

    async def _keep(self, stretch: Stretch) -> None:
        if stretch.is_knock:
            return self._hint("That did not sound like a word, so it was not kept.")
        path = await asyncio.to_thread(self._save, stretch)
        if stretch.fault:
            self._hint(f"That take is marked, and is best redone: {stretch.fault}.")
        self._session.publish()
        self._session.begin(self._session.review(path))
        if self._redo:
            self._prompt = self._redo = None
            self._show_prompt()
        else:
            self._ask()

    def _save(self, stretch: Stretch) -> Path:
        assert self._prompt
        folder = self._session.folder
        written = stretch.write_take(self._session.scratch_path())
        try:
            with folder.lock:
                # The old take goes only once the new one is safe.
                old = [folder.take(self._redo)] if self._redo else []
                path = folder.add_take(self._prompt[0], written)
                folder.mark(path, stretch.fault)
                folder.delete(old)
        finally:
            written.unlink()
        return path

    def _recognise(self, stretch: Stretch) -> None:
        if self._waiting >= _MOST_WAITING:
            return self._hint("Still working on the last words. Leave a longer pause.")
        model = self._session.model or {}
        # A stream that would not be used is left out of the file, which saves reading it.
        if self._hardship.cover or not stretch.has_face or model.get("streams") == "audio":
            stretch = replace(stretch, pictures=[])
        if self._hardship.mute:
            stretch = replace(stretch, samples=None)
        if stretch.pictures or stretch.samples is not None:
            self._waiting += 1
            self._send({"type": "word"})
            self._session.begin(self._answer(stretch, self._hardship))

    async def _answer(self, stretch: Stretch, hardship: Hardship) -> None:
        stem = self._session.scratch_path()
        about = {"id": stem.name, "tick": stretch.over_at, "snr": hardship.snr}
        path = None

        is_one_word = (self._session.model or {}).get("task") == "words"

        def main(items: list[Message]) -> list[Message]:
            """Unless the sound is clear, keep only the longest utterance, as the score does."""
            is_clear = hardship.snr is None and stretch.samples is not None
            if is_clear or not is_one_word:
                return items
            return sorted(items, key=lambda item: item["start"] - item["end"])[:1]

        def report(found: Message) -> None:
            # The page shows for itself that a stream is switched off or a face is missing.
            notes = [stretch.fault] if stretch.fault else []
            self._send({"type": "answer", "items": main(found["items"]), "notes": notes} | about)

        try:
            path = stretch.write_quickly(stem)
            later = await self._session.answer(path, hardship, self._accept_all, report)
            if "by_ear" in later:
                later["by_ear"] = main(later["by_ear"])
            self._send({"type": "afterword"} | about | later)
        except (AvsrError, OSError) as error:
            self._hint(str(error).replace(f"{path}:", "What was said"))
        finally:
            self._waiting -= 1
            if path:
                path.unlink(missing_ok=True)
