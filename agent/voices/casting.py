"""Gives a character a voice that fits it, and that differs from the others'."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from agent.audio.acoustics import BANDS_HZ
from agent.audio.adaptation import FORMANTS_FOLLOW, Adaptation, Manner
from agent.characters.files.definition import VoiceDescription
from agent.characters.files.loader import read_document
from agent.characters.rules.moves import closed_object
from agent.characters.schemas.schema import checked_json
from agent.characters.state.values import as_text
from agent.engines.base import ChatModel, Message
from agent.runtime.scheduler import Ticket
from agent.voices.library import VoiceLibrary

TEXTS = read_document(Path(__file__).with_name("casting.yaml"))
AGES = {"child": 12, "young": 29, "adult": 59, "old": 10_000}  # the most years of each
PERSON = closed_object({"sex": {"enum": ["female", "male"]}, "age": {"enum": list(AGES)}})
MAX_INSTRUCTION_CHARS = 240

# Each is semitones, a further shift of the formants, and a stretch.
VARIANTS = ((0, 1, 1), (2.5, 1.12, 0.95), (-2.5, 0.88, 1.05), (-2, 1.12, 1), (2, 0.88, 1))
BY_AGE = {"child": (3, 1.08, 0.97), "young": (1, 1, 0.97), "old": (-1, 1, 1.1)}
PITCHES, PACES = {"low": -2.5, "high": 2.5}, {"slow": 0.87, "fast": 1.15}
RANGES_HZ = {"male": (75, 140), "female": (180, 290)}  # clear of where the two are confused
CHILD_HZ = 330
FLAT = (0.0,) * len(BANDS_HZ)


@dataclass(frozen=True)
class Part:
    voice: str
    variant: int = 0
    adaptation: Adaptation | None = None

    @property
    def manner(self) -> Manner:
        return Manner(self.voice, self.adaptation, is_cast=True)


def person_prompt(about: str = "") -> list[Message]:
    chat = [Message("system", TEXTS["task"])]
    for text, sex, age in TEXTS["examples"]:
        chat += [Message("user", text), Message("assistant", as_text({"sex": sex, "age": age}))]
    return [*chat, Message("user", " ".join(about.split())[:MAX_INSTRUCTION_CHARS])]


async def completed(
    wanted: VoiceDescription, about: str, llm: ChatModel, ticket: Ticket
) -> VoiceDescription:
    if wanted.sex and wanted.age:
        return wanted
    answer = llm.generate(person_prompt(about), PERSON, ticket, greedy=True)
    person = checked_json("".join([piece async for piece in answer]), PERSON)
    return VoiceDescription(**person | wanted.model_dump(exclude_none=True))


def cast(
    wanted: VoiceDescription,
    language: str,
    taken: Sequence[Part],
    library: VoiceLibrary,
    *,
    can_adapt: bool,
) -> Part:
    """A voice that nobody has and is least like theirs, or else another variant of one."""
    own = library.speaking(language)
    ids = [each for each in own if library.sex(each) == wanted.sex] or own
    others = [part.voice for part in taken if part.voice in library.measures]
    likeness = np.max(
        [np.zeros(len(ids), np.float32), *(library.likeness(ids, v) for v in others)], axis=0
    )
    used = [(part.voice, part.variant) for part in taken]

    def cost(choice: tuple[int, int]) -> tuple[int, int, int, float]:
        voice, variant = ids[choice[1]], choice[0]
        return used.count((voice, variant)), others.count(voice), variant, likeness[choice[1]]

    variant, row = min(product(range(len(VARIANTS) if can_adapt else 1), range(len(ids))), key=cost)
    hertz = library.measures[ids[row]].pitch_hz
    return Part(ids[row], variant, _bent(wanted, variant, hertz) if can_adapt and hertz else None)


def _bent(wanted: VoiceDescription, variant: int, hertz: float) -> Adaptation | None:
    age: str | int | None = "old" if wanted.age == "elderly" else wanted.age
    if isinstance(age, int):
        years = age
        age = next((name for name, most in AGES.items() if years <= most), "old")
    changes = np.array([VARIANTS[variant], BY_AGE.get(str(age), VARIANTS[0])])
    asked = wanted.pitch if isinstance(wanted.pitch, float) else PITCHES.get(str(wanted.pitch), 0)
    pace = wanted.pace if isinstance(wanted.pace, float) else PACES.get(str(wanted.pace), 1)
    low, high = RANGES_HZ.get(str(wanted.sex), (0, CHILD_HZ))
    low, high = (RANGES_HZ["female"][0], CHILD_HZ) if age == "child" else (low, high)
    pitch = float(np.clip(hertz * 2 ** ((changes[:, 0].sum() + asked) / 12), low, high) / hertz)
    formants, stretch = pitch**FORMANTS_FOLLOW * changes[:, 1].prod(), changes[:, 2].prod() / pace
    ratios = [round(float(each), 3) for each in (pitch, formants, stretch)]
    return None if ratios == [1, 1, 1] else Adaptation(ratios[0], ratios[1], ratios[2], FLAT)
