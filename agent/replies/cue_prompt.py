"""The chat for a line that only has to get something across, such as a refusal or a result.

It has worked examples and none of the conversation. With that in view, a small model answers the
caller's wish in place of the cue, and promises what was refused.
"""

from __future__ import annotations

from collections.abc import Sequence

from agent.characters.files.definition import SPEECH_KEY
from agent.characters.lines.script import CUE_TEXTS, Cue, cue, with_player
from agent.characters.state.values import as_text
from agent.conversation.context import Context
from agent.engines.base import Message
from agent.text.languages import language_name

MAX_INSTRUCTION_CHARS = 1500  # they are read once more for each character


def opening(*, plain: bool) -> list[Message]:
    chat = [Message("system", CUE_TEXTS["task"], only_speech=plain)]
    for each in CUE_TEXTS["examples"]:
        who, told = CUE_TEXTS["characters"][each["who"]], cue(each["cue"], **each.get("with", {}))
        chat.append(
            _asked(who, each.get("heard", ""), each.get("said", ""), [told], each.get("in"))
        )
        line = each["line"]
        chat.append(Message("assistant", line if plain else as_text({SPEECH_KEY: line})))
    return chat


def messages(
    context: Context, cues: Sequence[Cue], heard: str = "", said: str = "", *, plain: bool
) -> list[Message]:
    who = with_player(context.character.instructions, None)[:MAX_INSTRUCTION_CHARS]
    is_told = context.language != "en" or context.character.speaks
    asked = _asked(who, heard, said, cues, context.language if is_told else None)
    return [*opening(plain=plain), asked]


def _asked(who: str, heard: str, said: str, cues: Sequence[Cue], language: str | None) -> Message:
    lines = [" ".join(who.split())]
    lines += [f"Speak {language_name(language)}."] if language else []
    lines += [f"They said: {as_text(heard)}"] if heard else []
    lines += [f"You have already said: {as_text(said)}"] if said else []
    lines += [f"Get across: {' '.join(each.text for each in cues)}"] if cues else []
    return Message("user", "\n".join(lines))
