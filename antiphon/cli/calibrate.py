"""`antiphon voices calibrate`."""

from __future__ import annotations

import json
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from rich.console import Console
from rich.progress import track

from agent.audio.file_reader import AUDIO_SUFFIXES, read_sound_file
from agent.audio.pcm import RATE, Samples
from agent.characters.files.loader import read_text
from agent.errors import NamedError
from agent.runtime.scheduler import STARTUP
from agent.voices.calibration import calibrate
from agent.voices.recordings import sift, vector_of
from sessions.persistence.db.database import Database
from sessions.persistence.db.voices import VoiceStore
from web.settings import Settings

MAX_CLIPS = 5000
MAX_CLIP_SECONDS = 60


def labelled_clips(folder: Path) -> dict[Path, str]:
    """Each clip's speaker: by a manifest here or above, else by subfolder, else by `NAME-n.wav`."""
    files = [f for f in sorted(folder.resolve().rglob("*")) if f.suffix.lower() in AUDIO_SUFFIXES]
    if len(files) > MAX_CLIPS:
        raise NamedError("too_large", f"{folder} holds over {MAX_CLIPS} clips. Use fewer.")
    for home in (folder.resolve(), folder.resolve().parent):
        if (manifest := home / "manifest.jsonl").exists():
            try:
                rows = map(json.loads, filter(str.strip, read_text(manifest).splitlines()))
                speakers = {home / row["file"]: row.get("speaker") for row in rows}
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                message = f"{manifest} needs a file and a speaker on each line ({error})."
                raise NamedError("bad_message", message) from None
            if listed := {file: str(speakers[file]) for file in files if speakers.get(file)}:
                return listed
    paths = {file: file.relative_to(folder.resolve()).parts for file in files}
    return {f: parts[0] if parts[1:] else f.stem.split("-")[0] for f, parts in paths.items()}


async def calibrate_from(folder: Path, settings: Settings) -> str:
    """Stores the thresholds, and returns the report."""
    clips = labelled_clips(folder)
    detector, embedder = settings.build("vad"), settings.build("embedder")
    vectors: dict[str, list[Samples]] = defaultdict(list)
    try:
        await detector.start()
        await embedder.start()
        for file in track(clips, "Embedding", console=Console(stderr=True), transient=True):
            samples = read_sound_file(file, RATE, MAX_CLIP_SECONDS).samples
            clip = await sift(samples, detector, STARTUP)
            vectors[clips[file]].append(await vector_of([clip], embedder, STARTUP))
    finally:
        await detector.close()
        await embedder.close()
    result = calibrate(vectors, centred=embedder.scale is None)
    with closing(Database(settings.database, settings.data_dir)) as database:
        await VoiceStore(database, embedder.model).set_scale(result.scale)
    return (
        f"{embedder.model}, {len(clips)} clips of {len(vectors)} speakers: "
        f"equal error rate (EER) {result.equal_error_rate:.1%}.\n"
        f"Saved the thresholds: a caller is named from {result.scale.same_person}, which "
        f"{result.recognised:.1%} of own clips reach, and is someone new below "
        f"{result.scale.new_person}."
    )
