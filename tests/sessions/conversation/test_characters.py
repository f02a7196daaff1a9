"""Rules, results, events and several characters: a whole session on the virtual clock."""

import asyncio
import itertools
import threading

import pytest

from agent.characters.files.definition import parse_agent
from agent.characters.state.jsonpath import StateQueries
from agent.errors import NamedError
from agent.replies.prompt import BRIEFLY
from tests.support.fakes import hush
from tests.support.line import PLAIN, SELL_ALE, dial
from tests.support.virtual_time import on_virtual_clock

SELL = {
    "when": "$.open == true",
    "parameters": {
        "properties": {"item": {"enum_from": "$.stock[?@.price <= $.gold].name"}},
        "required": ["item"],
    },
}
STATE = {
    "gold": 5,
    "open": True,
    "stock": [{"name": "ale", "price": 3}, {"name": "stew", "price": 8}],
}
CHAT = {"reply": "Just talking."}
STREET = {
    "state": {"weather": "rain", "secret": "treasure"},
    "characters": {
        "Ann": PLAIN | {"sees": ["weather"]},
        "Bob": PLAIN | {"voice": "low", "greeting": "Bob here."},
        "Cid": PLAIN | {"voice": "tief"},
    },
}


def inn(**sell):
    return PLAIN | {"state": STATE, "actions": {"sell": SELL | sell}}


def sell_if_possible(line):
    line.stack.llm.answer = lambda heard: SELL_ALE | CHAT if "ale" in heard else CHAT


@on_virtual_clock
async def test_what_is_legal_and_the_hotwords_come_from_each_turns_state():
    async with dial(inn()) as line:
        line.stack.llm.answer = {"calls": [{"do": "sell", "item": "stew"}], "reply": "Well."}
        counts = []
        for patch in ({}, {"gold": 9}, {"gold": 0}, {"gold": 9, "open": False}):
            await line.send("state.patch", patch=patch)
            await line.say("more stew", then_ms=3000)
            counts.append(len(line.seen("action")))
        assert counts == [0, 1, 1, 1]
        assert "You cannot do this now: sell item stew" in line.last_prompt()
        assert line.stack.asr.hints[-1].hotwords == ("ale", "stew")


@on_virtual_clock
async def test_an_event_may_lead_to_an_action_that_has_no_examples():
    actions = {"alarm": {"say": "Guards!"}, "wave": {"examples": ["Wave."]}}
    async with dial(PLAIN | {"actions": actions}) as line:
        line.stack.llm.answer = {"calls": [{"do": "alarm"}]}
        await line.send("event", text="A thief climbs in.", mode="react")
        assert (await line.wait("reply.done"))["text"] == "Guards!"
        assert line.values("action", "name") == ["alarm"]
        assert "wave" not in str(line.stack.llm.schemas[-1])


@on_virtual_clock
async def test_a_flood_of_events_is_capped_and_merged():
    async with dial() as line:
        for number in range(150):
            await line.send("event", text=f"Wolf {number // 2} howls far off.", mode="remember")
        await line.ask("Hello")
        assert line.last_prompt().count("Wolf 74 ") == 1 and len(line.last_prompt()) < 1200


@on_virtual_clock
async def test_an_action_that_fails_at_dispatch_is_not_sent_and_the_reply_is_remade():
    async with dial(inn()) as line:
        sell_if_possible(line)
        line.stack.tts.delay = 1
        await line.send("text", text="An ale", ref=1)
        await asyncio.sleep(0.5)
        await line.send("state.patch", patch={"gold": 0})
        assert (await line.wait("reply.done"))["text"] == "Just talking."
        assert not line.seen("action") and line.values("reply.started", "ref") == [1]
        assert "cannot do this now: sell item ale" in line.last_prompt()


@on_virtual_clock
async def test_an_authored_line_and_fields_replace_the_models_words():
    agent = inn(say="One {item}, friend.") | {"fields": {"mood": {"enum": ["warm"]}}}
    async with dial(agent) as line:
        line.stack.llm.answer = SELL_ALE | {"mood": "warm"}
        assert (await line.ask("An ale"))["text"] == "One ale, friend."
        assert line.values("reply.started", "fields") == [{"mood": "warm"}]


@pytest.mark.parametrize(
    ("result", "said"),
    [
        ({"result": {"change": 2}}, "Your ale, and 2 back."),
        ({"ok": False, "result": "the keg is dry"}, "Just talking."),
    ],
)
@on_virtual_clock
async def test_nothing_is_said_or_done_until_the_result_comes(result, said):
    async with dial(inn(needs_result=True, say="Your {item}, and {result.change} back.")) as line:
        sell_if_possible(line)
        await line.send("text", text="An ale")
        action = await line.wait("action")
        await line.send("event", text="Thunder.", mode="say")
        await line.say("one ale please", then_ms=3000)
        assert not line.seen("reply.text") and action["needs_result"]
        await line.send("action.result", id=action["id"], ref="r", **result)
        await asyncio.sleep(15)
        busy = "I was still busy. Please ask me again."
        assert line.values("reply.done", "text") == ["", said, busy, "Thunder."]
        assert len(line.seen("action")) == 1 and line.values("reply.started", "ref")[1] == "r"


@on_virtual_clock
async def test_without_an_authored_line_the_model_answers_from_the_result_and_patch():
    async with dial(inn(needs_result=True)) as line:
        sell_if_possible(line)
        await line.ask("An ale")
        action_id = line.values("action", "id")[0]
        await line.send("action.result", id=action_id, result="last one", patch={"gold": 4})
        await line.wait("reply.done", 2)
        assert line.last_prompt().endswith('The outcome of sell: "last one"')
        assert line.session.game.state["gold"] == 4 and len(line.seen("action")) == 1


@on_virtual_clock
async def test_a_result_that_never_comes_fails_and_a_late_one_is_only_remembered():
    async with dial(inn(needs_result=True, say="Enjoy.")) as line:
        sell_if_possible(line)
        await line.ask("An ale")
        (action,) = line.seen("action")
        done = await line.wait("reply.done", 2)
        assert done["text"] == "Sorry, that didn't work." and 10 < done["at"] - action["at"] < 12
        await line.send("action.result", id=action["id"])
        await asyncio.sleep(5)
        assert len(line.seen("reply.started")) == 2
        await line.ask("Another ale")
        assert (
            "Result: sell succeeded" in str(line.stack.llm.readings)
            and len(line.seen("action")) == 2
        )


@on_virtual_clock
async def test_results_and_an_event_at_the_end_of_a_turn_are_each_served_or_refused_by_ref():
    async with dial(inn(needs_result=True, say="Enjoy.")) as line:
        sell_if_possible(line)
        await line.ask("An ale")
        await line.say("thanks", then_ms=540)
        await line.send("action.result", id=line.values("action", "id")[0], ref="result")
        with pytest.raises(NamedError, match="No recent action"):
            await line.send("action.result", id="other", ref="second")
        await line.send("event", text="A bell rings.", mode="say", ref="event")
        await line.send("event", text="Too late.", mode="say", ref="brief", expires_ms=100)
        await line.stream(hush(8000))
        assert line.values("reply.started", "ref")[1:] == ["result", None, "event"]
        assert line.values("error", "ref", code="event_expired") == ["brief"]
        assert set(line.values("reply.done", "status")) == {"completed"}


@on_virtual_clock
async def test_the_three_event_modes():
    async with dial() as line:
        await line.send("event", text="It starts to rain.", mode="remember")
        await asyncio.sleep(2)
        assert not line.seen("reply.started")
        await line.send("event", text="A dog barks.", mode="react")
        await line.send("event", text="Last orders!", mode="say")
        await line.wait("reply.done", 2)
        assert line.last_prompt().endswith(f"(It starts to rain.)\n{BRIEFLY}\n(A dog barks.)")
        assert len(line.stack.llm.prompts) == 1
        await line.ask("What?")
        assert line.values("reply.done", "text")[1] == "Last orders!"
        assert '{"reply": "Last orders!"}' in line.last_prompt()


@on_virtual_clock
async def test_waiting_events_are_limited():
    async with dial() as line:
        for _ in range(33):
            await line.send("event", text="Hear ye.", mode="say")
        with pytest.raises(NamedError, match="already waiting"):
            await line.send("event", text="Hear ye.", mode="say")


@on_virtual_clock
async def test_speech_over_an_uninterruptible_line_is_answered_after_it():
    async with dial() as line:
        warning = "Listen well, for I shall say this only once, and slowly."
        await line.send("event", text=warning, mode="say", interruptible=False)
        await line.wait("audio")
        await line.say("hello", then_ms=6000)
        assert line.values("reply.done", "text") == [warning, "You said hello."]


@on_virtual_clock
async def test_the_player_goes_before_ambient_talk():
    async with dial(STREET) as line:
        for name in ("Ann", "Bob") * 2:
            await line.send(
                "event", text=f"{name} gossips at some length.", mode="say", character=name
            )
        await line.wait("audio")
        await line.send("character.select", character="Cid")
        await line.say("hello please", then_ms=12_000)
        assert line.values("reply.started", "character") == ["Ann", "Cid", "Bob", "Ann", "Bob"]
        assert line.values("reply.done", "status") == ["interrupted", *["completed"] * 4]


@on_virtual_clock
async def test_each_character_has_its_own_voice_history_and_view():
    async with dial(STREET) as line:
        await line.ask("For Ann alone")
        assert "rain" in line.last_prompt() and "treasure" not in line.last_prompt()
        for _ in range(2):
            await line.send("character.select", character="Bob")
            await asyncio.sleep(2)
        await line.ask("For Bob")
        assert "treasure" in line.last_prompt() and "Ann alone" not in line.last_prompt()
        assert line.values("reply.done", "text").count("Bob here.") == 1
        assert line.values("reply.started", "voice") == ["high", "low", "low"]
        with pytest.raises(NamedError, match="Ann, Bob, Cid"):
            await line.send("character.select", character="Dee")


@on_virtual_clock
async def test_the_greeting_is_spoken_unless_the_caller_speaks_first():
    for wait_s, expected in ((3, ["Come in.", "You said hi."]), (0, ["You said hi."])):
        async with dial(PLAIN | {"greeting": "Come in."}) as line:
            line.stack.tts.delay = 0.1
            await asyncio.sleep(wait_s)
            await line.ask("hi")
            await asyncio.sleep(3)
            assert line.values("reply.done", "text") == expected


@on_virtual_clock
async def test_estimated_timing_covers_the_audio_and_comes_before_it():
    async with dial() as line:
        line.stack.llm.answer = {"reply": "My fine friend, welcome back. 你好。"}
        await line.ask("hi")
        timings = line.seen("reply.timing", estimated=True)
        words = [word["text"] for timing in timings for word in timing["words"]]
        assert words == ["My", "fine", "friend,", "welcome", "back.", "你", "好", "。"]
        visemes = [viseme for timing in timings for viseme in timing["visemes"]]
        assert [viseme["viseme"] for viseme in visemes[:3]] == ["PP", "ih", "FF"]
        assert all(
            a["end_ms"] == pytest.approx(b["start_ms"], abs=1)
            for a, b in itertools.pairwise(visemes)
        )
        assert visemes[-1]["end_ms"] == sum(map(len, line.values("audio", "data"))) / 48
        assert timings[0]["seq"] < line.seen("audio")[0]["seq"]


@on_virtual_clock
async def test_a_model_that_loops_is_stopped():
    async with dial() as line:
        line.stack.llm.answer = {"reply": "Welcome in. " + "I am so glad you came. " * 9}
        assert (await line.ask("hi"))["text"] == "Welcome in. I am so glad you came."


@on_virtual_clock
async def test_a_state_too_costly_for_the_rules_fails_the_reply_only():
    async with dial(
        inn(), state=STATE | {"stock": [{"name": n, "price": 0} for n in range(1001)]}
    ) as line:
        line.stack.llm.answer = CHAT
        assert (await line.ask("An ale"))["status"] == "failed"
        assert line.values("error", "code") == ["state_too_costly"]
        await line.send("state.set", state=STATE)
        assert (await line.ask("Hello"))["status"] == "completed"


@on_virtual_clock
async def test_an_import_drops_what_was_owed_to_the_old_conversation():
    async with dial(inn(needs_result=True, say="Enjoy."), audio_out=None) as line:
        sell_if_possible(line)
        await line.send("session.export")
        save = (await line.wait("session.exported"))["data"]
        await line.ask("An ale")
        await line.send("event", text="Thunder.", mode="say", ref="old")
        await line.send("session.import", data=save)
        await asyncio.sleep(15)
        await line.send("action.result", id=line.values("action", "id")[0], patch={"gold": 4})
        assert line.values("reply.done", "text") == [""]
        assert line.values("error", "ref", code="conversation_replaced") == ["old"]
        await line.ask("One more")
        assert "succeeded" not in line.last_prompt() and "gold is 4" in line.last_prompt()
        await line.ask("An ale")
        assert len(line.seen("action")) == 2


async def test_no_jsonpath_runs_on_the_event_loop(monkeypatch):
    threads, run = set(), StateQueries._run
    monkeypatch.setattr(
        StateQueries, "_run", lambda *given: (threads.add(threading.get_ident()), run(*given))[1]
    )
    async with dial(inn(), audio_out=None) as line:
        sell_if_possible(line)
        await line.ask("An ale")
        assert line.seen("action") and threads and threading.get_ident() not in threads


@on_virtual_clock
async def test_an_action_that_is_removed_during_its_reply_is_not_sent():
    async with dial(inn()) as line:
        line.stack.llm.answer = SELL_ALE | {"reply": "No."}
        line.stack.tts.delay = 1
        await line.send("text", text="An ale")
        await asyncio.sleep(0.5)
        line.session.characters.addressed.redefine(parse_agent(PLAIN, "test"))
        assert (await line.wait("reply.done"))["text"] == "No." and not line.seen("action")
