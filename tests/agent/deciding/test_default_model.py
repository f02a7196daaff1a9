"""A dozen turns through the reader on the default model, which the tests' own is too small for."""

import pytest

from agent.engines.settings import EngineSettings
from tests.agent.deciding.trial import TAVERN, Conversation

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]  # it may have to convert the model

# What is said, what must be sent, and what Mira answers.
TURNS = [
    ("How much is the stew?", [], "Four gold."),
    ("Go on then.", ["sell(item=stew)"], "One stew, coming up."),
    ("Two pints of ale", ["sell(item=ale)"] * 2, "One ale, coming up. And another."),
    ("Cancel that.", ["undo sell(item=ale)"] * 2, "No ale, then."),
    ("Who built this place?", [], "My grandmother."),
    ("Don't open the door.", [], "As you like."),
    ("Can I wash your dishes for you?", ["pay_for_chores()"], "Here are five gold."),
    ("If I win at dice, bring me a mead.", [], "Ask me then."),
    ("I could do with a slice of bread", ["sell(item=bread)"], "One bread, coming up."),
    ("Make that a mead.", ["sell(item=mead)"], "One mead, coming up."),
    ("It's stuffy in here, crack the door open", ["open_door()"], "Mind the rain."),
    ("Thank you, it has been a lovely evening.", [], "Good night."),
]


async def test_ordinary_orders_are_sent_and_talk_is_not():
    await (llm := EngineSettings().build("llm")).start()
    talk, misses = Conversation(TAVERN, llm), []
    try:
        for text, wanted, answer in TURNS:
            made = await talk.take(text, answer=answer)
            assert made.steps["reader"]
            if (sent := list(map(str, made.actions))) != wanted:
                misses.append((text, sent, made.steps))
    finally:
        await llm.close()
    # Processors round differently, so a close turn may go either way. Never acting misses seven.
    assert len(misses) <= 2, misses
