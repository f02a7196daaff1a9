"""Lore, memory and true words over a socket, with the real encoder and a scripted chat model."""

import json
import uuid
from contextlib import asynccontextmanager
from itertools import pairwise

import pytest
import pytest_asyncio

import antiphon
from agent.characters.lines.script import cue
from agent.engines.settings import EngineSettings
from tests.support.fakes import fake_stack, speech
from tests.support.line import PLAIN, SHOP
from tests.support.servers import app_server

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.slow]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def server():
    settings = EngineSettings()
    stack = await fake_stack(grounding=settings.build("grounding"), cache_dir=settings.cache_dir)
    async with app_server(stack) as server:
        server.stack = stack
        yield server


@asynccontextmanager
async def visit(server, writes="Hm.", **start):
    server.stack.llm.answer = writes if callable(writes) else {"reply": writes}
    async with antiphon.connect(server.url, trace=True, audio_out=None, **start) as call:
        yield call


def given(reply, kind):
    return " ".join(each["text"] for each in reply.trace[kind])


@pytest.mark.parametrize(
    ("turns", "words"),
    [
        (["Who built this inn?"], "Oda"),
        (["Good evening! What colour are the soldiers' cloaks?"], "yellow"),
        (["Where were you born?"], "kitchen"),
        (["Who is Nan Teazle?"], "witch"),
        (["¿Quién envenenó al rey Aldric?"], "Voss"),
        (["Tell me about King Aldric.", "And who killed him?"], "poisoned"),
    ],
)
async def test_a_question_finds_its_passage(server, turns, words):
    async with visit(server) as call:
        reply = [await call.ask(turn) for turn in turns][-1]
    assert words in given(reply, "knowledge") and words in str(reply.trace["prompt"])


@pytest.mark.parametrize("padding", [0, 200])
async def test_short_lore_is_read_ahead_and_long_lore_is_quoted_at_the_turn(server, padding):
    knowledge = [{"text": "The mill burned down in May."}, {"text": "Eels swim. " * (padding + 1)}]
    async with visit(server, agent=PLAIN | {"knowledge": knowledge}) as call:
        head, *_, last = (await call.ask("When did the mill burn?")).trace["prompt"]
    assert ("May" in head["content"], "May" in last["content"]) == (not padding, bool(padding))


@pytest.mark.parametrize("agent", [PLAIN, "tavern"])
async def test_the_prompt_of_plain_talk_only_grows(server, agent):
    turns = ["Make me a strong tea.", "Thanks.", "Good.", "Fine.", "I love a strong tea."]
    async with visit(server, agent=agent) as call:
        prompts = [(await call.ask(turn)).trace["prompt"] for turn in turns]
    assert all(after[: len(before)] == before for before, after in pairwise(prompts))


async def test_what_was_told_far_back_is_quoted_when_it_is_asked_about(server):
    async with visit(server, agent=PLAIN) as call:
        for turn in ("My dog is called Pip.", "Thanks.", "Good.", "Fine."):
            await call.ask(turn)
        assert "Pip" in given(await call.ask("What is my dog called?"), "memories")


async def test_small_talk_and_orders_look_nothing_up(server):
    async with visit(server) as call:
        for text in ("Good morning!", "Thanks.", "An ale.", "I feel tired."):
            assert (await call.ask(text)).trace["knowledge"] == [], text


async def test_keys_bring_lore_up_and_some_is_always_there(server):
    knowledge = [
        {"text": "The butler was in the cellar.", "keys": ["alibi"]},
        {"text": "The year is 1924.", "always": True},
        {"text": "The will is forged.", "always": True, "when": "$.found == true"},
    ]
    async with visit(server, agent=PLAIN | {"knowledge": knowledge}) as call:
        for text, is_keyed in (("Good day.", False), ("I doubt his alibi.", True)):
            prompt = str((await call.ask(text)).trace["prompt"])
            assert ("cellar" in prompt) == is_keyed and "1924" in prompt and "will is" not in prompt


async def test_a_secret_is_nowhere_until_the_state_unlocks_it(server):
    secret = {"title": "The vault", "text": "Its password is Quillon.", "when": "$.trusted == true"}
    agent = PLAIN | {"knowledge": [{"text": "The vault lies under Aldmoor."}, secret]}
    async with visit(server, agent=agent, turn_detection="manual") as call:
        for is_trusted in (False, True, False):
            await call.send("state.patch", patch={"trusted": is_trusted})
            reply = await call.ask("What is the password of the vault?")
            await call.say(speech("hello"))
            hotwords = server.stack.asr.hints[-1].hotwords
            assert "Aldmoor" in hotwords and ("Quillon" in hotwords) == is_trusted
            assert ("Quillon" in json.dumps(reply.events)) == is_trusted


async def test_lore_that_has_just_unlocked_reaches_the_prompt_whatever_is_asked(server):
    knowledge = [
        {"text": "Eels swim. " * 300},
        {"text": "The will was forged.", "when": "$.found", "keys": ["testament"]},
    ]
    async with visit(server, agent=PLAIN | {"knowledge": knowledge}) as call:
        await call.send("state.patch", patch={"found": True})
        assert "was forged" in str((await call.ask("Who gets it all?")).trace["prompt"])


@pytest.mark.parametrize(
    ("tries", "spoken"),
    [
        (["Two are six gold."], "Two are six gold."),
        (["They cost 97 gold.", "Each is 3 gold."], "Each is 3 gold."),
        (["Each is 3 gold. I have ninety."], "Each is 3 gold."),
        (["They cost 97 gold.", "They cost 98 gold."], "Ask me later."),
    ],
)
async def test_an_invented_number_gets_one_more_try_and_then_the_fallback(server, tries, spoken):
    agent, left = PLAIN | {"state": {"price": 3}, "fallback": "Ask me later."}, iter(tries)
    async with visit(server, lambda heard: {"reply": next(left)}, agent=agent) as call:
        reply = await call.ask("What would two cost?")
    assert reply.text == spoken
    assert ("97 gold" in reply.trace["prompt"][-1]["content"]) == (len(tries) > 1)


async def test_a_question_is_answered_while_a_request_lacks_a_value(server):
    labels = {"Bring me a drink.": "now sell(item=?)", "Mead.": 'now sell(item="mead")'}

    def answer(heard):
        return {"label": labels.get(heard, "question"), "reply": "As you ask."}

    async with visit(server, answer) as call:
        await call.ask("Bring me a drink.")
        reply = await call.ask("Who built this place?")
        assert (reply.status, reply.text) == ("completed", "As you ask.")
        assert (await call.ask("Mead.")).actions[0]["args"] == {"item": "mead"}


async def test_a_line_that_only_has_to_say_no_is_written_without_the_conversation(server):
    answer = {"calls": [{"do": "sell", "item": "boots"}], "reply": "None here."}
    async with visit(server, lambda heard: answer, agent=SHOP) as call:
        await call.ask("I keep bees.")
        reply = await call.ask("Sell me some boots.")
    assert not reply.actions and "bees" not in str(reply.trace["prompt"])
    assert cue("unknown", value="boots").text in reply.trace["prompt"][-1]["content"]


async def test_a_change_of_state_is_told_without_rewriting_the_head_of_the_prompt(server):
    stock = [{"name": "ale", "left": 4}, {"name": "mead", "left": 2}]
    async with visit(server, agent=PLAIN | {"state": {"stock": stock, "spy": "Voss"}}) as call:
        before = (await call.ask("Hello.")).trace["prompt"]
        await call.send("state.patch", patch={"stock": [stock[0], {"name": "mead", "left": 1}]})
        after = (await call.ask("Hello.")).trace["prompt"]
        assert after[0] == before[0] and "stock mead left is 1" in after[-1]["content"]
        await call.send("state.patch", patch={"spy": None})
        assert "Voss" not in str((await call.ask("Hello.")).trace["prompt"])


async def test_the_trace_says_why_an_action_was_not_sent(server):
    async with visit(server) as call:
        best = (await call.ask("Shut the door.")).trace["candidates"][0]
        assert best["name"] == "close_door" and "$.door" in best["ruled_out"]
        best = (await call.ask("Open the door.")).trace["candidates"][0]
        assert (best["name"], best["ruled_out"]) == ("open_door", None) and best["score"] > 0.5


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ({"Hello, I'm Edda, and my dog is called Pip.": "Edda"}, "Edda"),
        ({"hi, my name is edda": "Edda"}, "Edda"),
        ({"My name is Edda.": "Edda", "Call me Rook now.": "Rook", "I'm from Oslo.": None}, "Rook"),
        ({"Hello, Mira.": "Ben"}, None),
    ],
)
async def test_a_returning_player_is_greeted_by_the_newest_name_that_they_said(
    server, written, name
):
    player = uuid.uuid4().hex
    async with visit(
        server, lambda h: {"reply": "Hm.", "name": written.get(h)}, player=player
    ) as call:
        for turn in written:
            await call.ask(turn)
    async with antiphon.connect(server.url, player=player, audio_out=None) as call:
        assert call.ready["player_name"] == name
        assert not name or (await call.reply()).text.startswith(f"Welcome back, {name}!")


async def test_a_question_recalls_the_memory_that_it_is_about(server):
    told = ["My dog is called Pip.", "I live in Oslo.", "I hate spiders.", "I live in Bergen now."]
    async with visit(server, player="teller") as call:
        for turn in (*told, "A mead, please.", "Nice weather."):
            await call.ask(turn)
    async with visit(server, player="teller") as call:
        assert given(await call.ask("What's the name of my dog?"), "memories") == told[0]
        assert given(await call.ask("Where do I live?"), "memories").endswith(told[3])
        assert "mead" in given(await call.ask("What did I drink last time?"), "memories")
        assert not given(await call.ask("Good night."), "memories")


async def test_what_was_told_of_another_is_not_recalled_as_the_players_own(server):
    async with visit(server, player="nephew") as call:
        await call.ask("My aunt Ruth is visiting. She hates onions.")
    async with visit(server, player="nephew") as call:
        assert not given(await call.ask("Which food do I hate?"), "memories")
        told = given(await call.ask("Who hates onions?"), "memories")
        assert told == "My aunt Ruth is visiting. She hates onions."


async def test_an_echo_of_the_caller_gets_one_more_try(server):
    tries = iter(["No need to wrap it, thank you.", "As you wish."])
    async with visit(server, lambda heard: {"reply": next(tries)}, agent=PLAIN) as call:
        assert (await call.ask("No need to wrap it, thank you.")).text == "As you wish."


@pytest.mark.parametrize("line", ['Tobin: "The river is high."', "**Mira:** It is high."])
async def test_a_line_of_a_script_gets_one_more_try(server, line):
    tries = iter([line, "Tobin says that it is high."])
    async with visit(server, lambda heard: {"reply": next(tries)}, agent="tavern") as call:
        assert (await call.ask("How is the river?")).text == "Tobin says that it is high."


async def test_short_lore_about_the_character_is_always_in_view_unless_it_is_a_secret(server):
    knowledge = [
        {"text": "Tobin lost two fingers to a pike."},
        {"text": "Tobin sank the barge.", "when": "$.drunk == true"},
        {"text": "The mill burned down. " * 100},
    ]
    agent = {"instructions": "You are Tobin.", "knowledge": knowledge}
    async with visit(server, agent=agent) as call:
        prompt = str((await call.ask("Good day.")).trace["prompt"])
        assert "pike" in prompt and "barge" not in prompt and "burned" not in prompt
