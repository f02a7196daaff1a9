"""Characters in one room: a whole session on the virtual clock, with a scripted model."""

import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.conversation.context import Talk
from agent.errors import NamedError
from agent.scenes.address import namings
from agent.scenes.floor import next_line, who_answers
from agent.text.names import introduction, without_calling
from tests.sessions.persistence.test_resume import wire
from tests.support.fakes import fake_stack
from tests.support.line import SHOP, dial
from tests.support.servers import app_server
from tests.support.virtual_time import on_virtual_clock

ROOM = SHOP | {
    "instructions": "You are Mira, who keeps the inn.",
    "scene": True,
    "state": {"cook_in": True},
    "characters": {
        "Tobin": {
            "instructions": "You are Tobin, an old ferryman.",
            "knowledge": [{"text": "The gold is in the well.", "always": True}],
        },
        "cook": {"instructions": "You are Mrs Hale.", "aliases": ["Nan"], "present": "$.cook_in"},
    },
}


async def answered_by(line, text):
    await line.ask(text)
    return line.values("reply.started", "character")[-1]


@pytest.mark.parametrize(
    ("instructions", "name", "role"),
    [
        ("You are Tobin, an old ferryman who dries his boots.", "Tobin", "ferryman"),
        ("You're Dr. Anna Voss, the ship's surgeon. Be brief.", "Dr. Anna Voss", "surgeon"),
        ("You are the keeper of the Lantern.", "", "keeper"),
        ("You are a guard named Bram.", "Bram", ""),
        ("Answer in French.", "", ""),
    ],
)
def test_instructions_give_a_name_and_a_role(instructions, name, role):
    assert introduction(instructions) == (name, role)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Tobin, hello.", [("t", True)]),
        ("Do you like Tobin's boat?", [("t", False)]),
        ("Myra, is Toben here?", [("m", False), ("t", False)]),
        ("Hello, Mrs. Hale.", [("h", False)]),
        ("Morrow, hello.", [("m", False)]),
        ("I see a mirror.", []),
        ("Mrs, hello.", []),
    ],
)
def test_a_name_is_found_even_if_misheard(text, found):
    names = {"m": ["Mira", "Mrs"], "t": ["Tobin"], "h": ["Mrs Hale", "Mrs"]}
    assert [(each.who, each.is_plain) for each in namings(text, names)] == found


@pytest.mark.parametrize(
    ("text", "is_called"),
    [
        ("Thank you, Tobin.", True),
        ("Hey Tobin, over here.", True),
        ("Listen, Captain Tobin, I trust you.", True),
        ("Где лодка, Тобин?", True),
        ("Is this Tobin's?", False),
        ("I put my coat on Tobin for a joke.", False),
        ("Tobin says so.", None),
        ("Are you cold Tobin?", None),
    ],
)
def test_the_reader_is_asked_about_a_name_only_where_the_marks_do_not_tell(text, is_called):
    assert [each.is_called for each in namings(text, {"t": ["Tobin", "Тобин"]})] == [is_called]


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("Mira, how are you?", "how are you?"),
        ("Good night, mira.", "Good night."),
        ("Who is Mira?", "Who is Mira?"),
        ("Miranda, hello.", "Miranda, hello."),
    ],
)
def test_a_name_that_is_called_is_not_the_topic(text, topic):
    assert without_calling(text, ["Mira", "innkeeper"]) == topic


@on_virtual_clock
async def test_the_others_prompts_are_read_ahead_while_a_reply_plays():
    async with dial(ROOM) as line:
        read = []

        async def prefill(messages, ticket):
            read.append(("".join(each.content for each in messages), bool(line.seen("reply.done"))))

        line.stack.llm.prefill = prefill
        line.stack.llm.answer = {"reply": "It is a fine night. The rain has stopped at last."}
        await line.ask("How is the night?")
        early = [text for text, is_late in read if not is_late and "at last" in text]
        assert any("You are Tobin" in text for text in early)
        assert not any("the well" in text for text in early if "You are Tobin" not in text)


@pytest.mark.parametrize("name", ["room", None])
@on_virtual_clock
async def test_a_files_head_is_kept_after_a_call_but_nothing_of_the_call_or_an_inline_agent(name):
    kept = []

    async def prefill(messages, ticket):
        kept.extend(each.content for each in messages if ticket.is_shared)

    async with dial(ROOM, name=name, audio_out=None) as line:
        line.stack.llm.prefill = prefill
        await line.ask("I keep bees.")
    assert "Also in the room: Tobin" in "".join(kept) if name else not kept
    assert "bees" not in "".join(kept)


people = st.lists(st.sampled_from("abcd"), max_size=4)


@given(people.filter(bool), people, people, st.integers(1, 9))
def test_only_someone_present_speaks_and_a_talk_always_ends(present, addressed, able, lines):
    assert who_answers(present, "a", addressed, able) in present
    talk, count = Talk("rain", ("a", "b", "c"), lines), 1
    while talk := next_line(talk, present):
        count += 1
        assert talk.order[0] in present and count <= lines


@on_virtual_clock
async def test_a_turn_goes_to_whoever_is_called_or_able_or_else_spoke_last():
    async with dial(ROOM, audio_out=None) as line:
        for text, who in [
            ("Hello.", None),
            ("Ferryman, good evening.", "Tobin"),
            ("Do you like Mira's ale?", "Tobin"),
            ("An ale, please.", None),
            ("Nan, hello.", "cook"),
            ("Mira, a stew, please.", None),
        ]:
            assert await answered_by(line, text) == who, text
        assert len(line.seen("action")) == 2
        line.stack.llm.answer = {"to": "Tobin", "reply": "Well."}
        assert await answered_by(line, "How are you Tobin") == "Tobin"
        await line.send("character.select", character="cook")
        await line.send("event", mode="say", text="Last orders.", character="Mira")
        assert await answered_by(line, "And you?") == "cook"


@pytest.mark.parametrize(
    ("text", "label", "who", "sold"),
    [
        ("I'm starving, so ladle out some stew.", 'now sell(item="stew")', None, 1),
        ("An ale for Tobin.", 'now to Tobin: sell(item="ale")', None, 1),
        ("Mira says that you cheat.", "chat about Mira", "Tobin", 0),
        ("Is that so Mira?", "question to Mira", None, 0),
        ("Don't let her sell me an ale.", 'not sell(item="ale")', "Tobin", 0),
        ("Tobin, fetch me an ale.", 'now sell(item="ale")', "Tobin", 0),
    ],
)
@on_virtual_clock
async def test_one_reading_says_who_answers_and_what_they_do(text, label, who, sold):
    async with dial(ROOM, audio_out=None) as line:
        await line.ask("Tobin, hello.")
        line.stack.llm.answer, line.stack.llm.readings = {"label": label, "reply": "Well."}, []
        assert await answered_by(line, text) == who
        assert len(line.seen("action")) == sold and len(line.stack.llm.readings) == 1


@on_virtual_clock
async def test_an_order_about_the_one_who_is_called_goes_to_whoever_can_carry_it_out():
    guest = {"properties": {"guest": {"enum": ["Tobin", "Nan"]}}, "required": ["guest"]}
    agent = ROOM | {"actions": {"throw_out": {"parameters": guest, "say": "Out."}}}
    async with dial(agent, audio_out=None) as line:
        line.stack.llm.answer = {"label": 'now throw_out(guest="Tobin")', "reply": "Well."}
        assert await answered_by(line, "Tobin, you are barred.") is None
        assert line.values("action", "args") == [{"guest": "Tobin"}]


@on_virtual_clock
async def test_the_readers_text_only_grows_whoever_has_the_floor():
    async with dial(ROOM) as line:
        line.stack.llm.answer, line.stack.llm.readings = {"reply": "Quite so, I am sure."}, []
        for text in ("Tobin, I keep bees.", "An ale, please.", "Nan, hello."):
            await line.ask(text)
        await line.send("event", mode="converse", characters=["Tobin", "cook"], text="rain")
        await line.wait("reply.started", 5)
        line.stack.llm.answer = {"label": 'now sell(item="stew")', "reply": "Here."}
        await line.send("text", text="Enough of that, ladle out some stew.")
        await line.wait("action", 2)
        texts = ["".join(each.content for each in chat) for chat in line.stack.llm.readings]
        assert len(texts) == 3 and all(map(str.startswith, texts[1:], texts))
        assert "\nTobin: Quite so" in texts[-1] and "said" not in texts[-1][len(texts[0]) :]


@on_virtual_clock
async def test_those_present_hear_and_see_and_nobody_else_does():
    async with dial(ROOM, audio_out=None) as line:
        line.stack.llm.answer = {"reply": "Quite so."}
        await line.send("state.patch", patch={"cook_in": False})
        await line.ask("Tobin, I keep bees.")
        await line.ask("An ale, please.")
        await line.send("event", text="A dog barks.")
        await line.send("event", text="You feel ill.", character="Tobin")
        await line.ask("Mira, hello.")
        heard = line.last_prompt()
        assert (
            'said to Tobin: "Tobin, I keep bees."' in heard and 'Tobin said: "Quite so."' in heard
        )
        assert "dog barks" in heard and "feel ill" not in heard and "the well" not in heard
        assert await answered_by(line, "Nan, hello.") is None
        with pytest.raises(NamedError, match="not present"):
            await line.send("event", mode="say", text="Boo.", character="cook")
        await line.ask("Tobin, hello.")
        assert "Mira did this: sell item ale" in line.last_prompt()
        await line.send("state.patch", patch={"cook_in": True})
        assert await answered_by(line, "Nan, hello.") == "cook"
        assert not any(word in line.last_prompt() for word in ("bees", "dog", "item ale"))


@on_virtual_clock
async def test_characters_converse_in_order_with_each_line_made_while_the_last_plays():
    async with dial(ROOM) as line:
        line.stack.llm.answer, line.stack.llm.delay = {"reply": "It rains, and it pours."}, 0.02
        await line.send(
            "event", mode="converse", characters=["Tobin", "Mira"], text="rain", turns=3
        )
        await asyncio.sleep(30)
        started, done = line.seen("reply.started"), line.seen("reply.done")
        assert [each["character"] for each in started] == ["Tobin", None, "Tobin"]
        assert started[0]["voice"] != started[1]["voice"] and len(line.stack.llm.prompts) == 3
        assert started[1]["at"] - done[0]["at"] < 0.01 and "Mira said" in line.last_prompt()


@on_virtual_clock
async def test_a_caller_who_cuts_in_ends_it_and_so_does_one_who_leaves():
    async with dial(ROOM) as line:
        talk = {"mode": "converse", "characters": ["Tobin", "cook"], "text": "rain", "turns": 9}
        await line.send("event", **talk)
        await line.wait("reply.started", 2)
        await line.send("text", text="Hush.")
        await asyncio.sleep(60)
        assert line.values("reply.started", "character") == ["Tobin", "cook", "cook"]
        await line.send("event", **talk)
        await line.wait("reply.started", 4)
        await line.send("state.patch", patch={"cook_in": False})
        await asyncio.sleep(60)
        assert line.values("error", "code") == ["character_absent"]
        assert line.values("reply.done", "text")[4:] in ([], [""])


@on_virtual_clock
async def test_a_talk_goes_on_after_a_drop_in_the_middle_of_a_line():
    async with dial(ROOM) as line:
        await line.send("event", mode="converse", characters=["Tobin", "cook"], text="rain")
        await line.wait("reply.text")
        await line.resume()
        await asyncio.sleep(120)
        assert line.values("reply.done", "status") == ["interrupted", *["completed"] * 3]


async def test_a_scene_survives_a_resume_and_a_save_file():
    async with app_server(await fake_stack()) as server:
        async with wire(server, agent=ROOM, audio_out=None) as old:
            await old.send("text", text="Tobin, I keep bees.")
            await old.until("reply.done")
        async with wire(server, resume=old.resume()) as resumed:
            await resumed.send("session.export")
            saved = (await resumed.until("session.exported"))["data"]
        async with wire(server, agent=ROOM, audio_out=None) as new:
            await new.send("session.import", data=saved)
            for text, who in (("Well?", "Tobin"), ("Nan, hello.", "cook")):
                await new.send("text", text=text)
                assert (await new.until("reply.started"))["character"] == who
                await new.until("reply.done")
        assert "said to Tobin" in str(server.service.stack.llm.prompts[-1])
