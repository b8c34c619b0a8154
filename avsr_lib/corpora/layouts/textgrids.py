"""Recordings beside TextGrids or ``.lab`` files, as for Praat and the Montreal Forced Aligner."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from avsr_lib.corpora.files import exact_name, media_by_stem, read_text, stem_of
from avsr_lib.corpora.layouts.rows import Row, Rows, Skipped, UnusableRowError
from avsr_lib.corpora.layouts.split_names import NO_SPLIT, separate_splits
from avsr_lib.errors import AvsrError

# The aligner calls a talker's tier "ana", and the tiers that it makes "words" or "ana - words".
_TIER = re.compile(
    r"(?:(?P<talker>.+) - )?(?:"
    r"(?P<utterances>utterance|sentence|phrase|text|transcript|transcription|orthography)"
    r"|(?P<words>word|ort|ort-mau)"
    r"|(?P<other>phone|phoneme|segment|syllable|mau|kan-mau|tone|note|comment|silence|rejected)"
    r")s?",
    re.I,
)
_SILENCES = {"", "sil", "sp", "<sil>", "<eps>", "<p:>", "silent", "#", "_"}
_PAUSE = 0.5  # seconds between two words that end an utterance


class _Utterance(NamedTuple):
    talker: str | None
    text: str
    start: float = 0.0
    end: float = 0.0  # 0 for a transcript of the whole file


def transcripts_among(files: Sequence[Path]) -> dict[Path, Path]:
    """Return the transcripts by their `stem_of`. A TextGrid prevails over a ``.lab`` file."""
    kinds = (".lab", ".textgrid")
    return {stem_of(path): path for kind in kinds for path in files if path.suffix.lower() == kind}


def read_textgrids(root: Path, files: Sequence[Path]) -> Rows:
    """Yield a row for each utterance in the transcripts among the files under a folder."""
    media, transcripts = media_by_stem(files), transcripts_among(files)
    for stem, path in transcripts.items():
        if stem not in media:
            yield Skipped(exact_name(path, root), "has no sound or video file of the same name")
    folders = [stem.relative_to(root).parts[:-1] for stem in media]
    divided = separate_splits(folders)
    rows: list[tuple[Row, str | None]] = []
    for (stem, take), (split, names) in zip(
        media.items(), divided or [(None, names) for names in folders], strict=True
    ):
        place = exact_name(transcripts.get(stem, take.path), root)
        try:
            if stem not in transcripts:
                raise UnusableRowError("has no TextGrid or .lab file of the same name")
            if divided and split is None:
                raise UnusableRowError(NO_SPLIT)
            utterances = _utterances_in(transcripts[stem])
        except UnusableRowError as error:
            yield Skipped(place, str(error))
            continue
        for talker, text, start, end in utterances:
            row = Row(place, take.path, text, talker, split, audio_path=take.audio_path)
            row = row._replace(start=start, end=end) if end else row
            rows.append((row, names[-1] if names else None))
    # One name for every tier of a corpus, such as "labels", is not that of its talkers.
    tiers_name_talkers = len({row.talker for row, _ in rows} - {None}) > 1
    for row, folder in rows:
        talker = row.talker or folder if tiers_name_talkers else folder or row.talker
        yield row._replace(talker=talker)


def _utterances_in(path: Path) -> list[_Utterance]:
    if path.suffix.lower() == ".lab":
        text = read_text(path)
        if re.match(r"\s*[\d.]+\s+[\d.]+\s+[^\d\s]\S*\s*\n\s*[\d.]+\s+[\d.]+\s", text):
            raise AvsrError(f"{path}: has times, as HTK's labels do; give only the words")
        return [_Utterance(None, text)]
    tiers, duration = _read_tiers(path)
    kinds = {name: match for name in tiers if (match := _TIER.fullmatch(name.strip()))}
    by_talker: dict[str | None, list[_Utterance]] = {}
    # A talker's tier of utterances prevails over their tier of words.
    for kind in ("utterances", "words"):
        for name, match in kinds.items():
            if match[kind] and not by_talker.get(talker := match["talker"]):
                spoken = tiers[name] if kind == "utterances" else _joined(tiers[name], duration)
                by_talker[talker] = [item._replace(talker=talker) for item in spoken]
    found = [item for spoken in by_talker.values() for item in spoken]
    found = found or [item for name in tiers if name not in kinds for item in tiers[name]]
    if not found:
        raise UnusableRowError("has no tier of utterances or words with any text in it")
    return found


def _read_tiers(path: Path) -> tuple[dict[str, list[_Utterance]], float]:
    """Return each interval tier's labels, with its name as their talker, and the grid's end."""
    from praatio import textgrid
    from praatio.utilities.errors import PraatioException

    try:
        grid = textgrid.openTextgrid(str(path), False, "silence", "rename")
    except (PraatioException, ValueError, LookupError, TypeError) as error:
        raise UnusableRowError(
            "cannot be read as a TextGrid; in Praat, use Save as text file, with UTF-8 or UTF-16"
        ) from error
    tiers = {
        tier.name: [
            _Utterance(tier.name, label, start, end)
            for start, end, label in tier.entries
            if label.strip().lower() not in _SILENCES
        ]
        for tier in grid.tiers
        if isinstance(tier, textgrid.IntervalTier)
    }
    return tiers, grid.maxTimestamp or 0


def _joined(words: list[_Utterance], duration: float) -> Iterator[_Utterance]:
    """Join words into utterances at their pauses."""
    runs: list[list[_Utterance]] = []
    for word in words:
        if not runs or word.start - runs[-1][-1].end >= _PAUSE:
            runs.append([])
        runs[-1].append(word)
    for run in runs:
        # A sentence model learns its silence from the margins. A single word should fill its clip.
        margin = _PAUSE / 2 if run[1:] else 0
        start, end = max(0, run[0].start - margin), min(duration, run[-1].end + margin)
        text = " ".join(word.text for word in run)
        yield _Utterance(None, text, round(start, 6), round(end, 6))
