"""What becomes of an `event` from the game."""

from __future__ import annotations

from agent.conversation.context import Talk, Trigger
from agent.conversation.history import GameEvent
from agent.errors import NamedError
from agent.runtime.tasks import now
from sessions.conversation.characters import Character, Characters
from sessions.conversation.memory import PlayerMemory
from sessions.conversation.scene import Present, Scene, absent
from sessions.protocol import commands
from sessions.replying.requests import Rank, ReplyRequest
from sessions.replying.scheduler import ReplyScheduler


async def happened(
    event: commands.GameEvent, scene: Scene, scheduler: ReplyScheduler, memory: PlayerMemory | None
) -> None:
    """In a scene, one that names no character happens to all who are there."""
    characters, present, note = scene.characters, await scene.present(), GameEvent(event.text)
    is_private = event.character is not None or not characters.is_scene
    character = characters.named(event.character) if event.character else characters.addressed
    if not is_private and character not in present:
        character = next(iter(present), character)
    if event.mode == "remember":
        for each in (each for each in present if each is character or not is_private):
            if memory:
                memory.check_room()
                memory.keep_event(each, note)
            scheduler.remember(each, note)
        return
    if event.mode == "converse":
        order = _order(event, characters, present)
        character = order[0]
        trigger = Trigger(talk=Talk(event.text, tuple(each.name for each in order), event.turns))
    elif event.mode == "react":
        trigger = Trigger(note, may_act=True, is_private=is_private)
    else:
        trigger = Trigger(line=event.text)
    if character not in present:
        raise absent(character)
    request = ReplyRequest(Rank.AMBIENT, character, trigger, event.ref)
    request.interruptible, request.expires_at = event.interruptible, now() + event.expires_ms / 1000
    scheduler.request(request)


def _order(event: commands.GameEvent, characters: Characters, present: Present) -> list[Character]:
    wanted = [*map(characters.named, event.characters)] or [*characters.members.values()]
    if not characters.is_scene or len(set(wanted)) < 2:
        message = "converse needs an agent with scene: true, and two or more of its characters."
        raise NamedError("bad_message", message)
    order = [each for each in wanted if each in present]
    if len(set(order)) < 2:
        raise absent(next(each for each in wanted if each not in present))
    return order
