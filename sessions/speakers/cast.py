"""The voices of one call's characters."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field

from agent.audio.adaptation import Manner
from agent.characters.files.definition import CALLERS_OWN, CharacterDefinition, VoiceDescription
from agent.characters.files.library import LoadedAgent
from agent.engines.base import AdaptingSynthesizer
from agent.errors import named
from agent.runtime.scheduler import Ticket
from agent.stack import Stack
from agent.voices import casting
from agent.voices.casting import Part
from sessions.persistence.db.castings import CastingStore
from sessions.protocol.commands import Start


@dataclass(frozen=True)
class Cast:
    manners: dict[str | None, Manner] = field(default_factory=dict)  # of those who name no voice
    notices: list[str] = field(default_factory=list)


async def cast_of(
    loaded: LoadedAgent, start: Start, stack: Stack, store: CastingStore | None, ticket: Ticket
) -> Cast:
    """A voice is chosen once, apart from those that the others have then, and is stored."""
    agent, library, members = loaded.agent, stack.library, loaded.agent.members
    languages = {
        name: each.answers_in(start.language or each.language or agent.language or "en")
        for name, each in members.items()
    }
    pinned = [v for v in (start.voice, *(m.voice for m in members.values())) if isinstance(v, str)]
    pinned = [voice for voice in pinned if voice not in CALLERS_OWN]
    spoken = {*languages.values(), *(code for each in members.values() for code in each.speaks)}
    is_declared = start.language or agent.languages
    notices = await stack.growth.provide(sorted(spoken) if is_declared else [], pinned)
    keys = {
        name: _key(loaded, name, each, library.speaking(languages[name])[0], library.first)
        for name, each in members.items()
        if isinstance(each.voice, VoiceDescription) or (name and not each.voice)
    }
    kept = await store.read(keys.values()) if store and keys else {}
    await stack.growth.provide([], [part.voice for part in kept.values()])
    parts = {n: kept[k] for n, k in keys.items() if k in kept and kept[k].voice in library.voices}
    taken = [Part(voice) for voice in pinned if voice != start.voice]
    if None in members and None not in keys and not isinstance(members[None].voice, str):
        taken.append(Part(library.speaking(languages[None])[0]))  # until the caller has spoken
    for name in (name for name in keys if name not in parts):
        own = members[name]
        wanted = own.voice if isinstance(own.voice, VoiceDescription) else VoiceDescription()
        try:
            about = own.instructions if own.own_name or not name else f"{name}: {own.instructions}"
            wanted = await casting.completed(wanted, about, stack.llm, ticket)
        except Exception as error:
            raise named(error, "chat model") from None
        can_adapt = isinstance(stack.tts, AdaptingSynthesizer)
        others = [*taken, *parts.values()]
        part = casting.cast(wanted, languages[name], others, library, can_adapt=can_adapt)
        stands = await store.add(keys[name], part) if store else part
        parts[name] = stands if stands.voice in library.voices else part
    return Cast({name: part.manner for name, part in parts.items()}, notices)


def _key(loaded: LoadedAgent, name: str | None, own: CharacterDefinition, *voices: object) -> str:
    """Another library, a new description or a new opening of its instructions casts it again."""
    about = own.instructions[: casting.MAX_INSTRUCTION_CHARS].partition(". ")[0]
    whose = (loaded.agent.id or loaded.name, name, about, own.voice, *voices)
    return hashlib.sha256(repr(whose).encode(errors="replace")).hexdigest()
