"""What a reply holds and how it is sent: a whole session on the virtual clock."""

import asyncio
import random

import pytest

from agent.audio.pcm import OutputFormat
from agent.errors import NamedError
from tests.support.fakes import WORDS, hush
from tests.support.line import PLAIN, SELL_ALE, SHOP, dial
from tests.support.virtual_time import on_virtual_clock


@pytest.mark.parametrize(
    "audio_out",
    [
        {},
        {"rate": 8000, "format": "mulaw"},
        {"rate": 96_000, "format": "float32"},
        {"rate": 44_100},
    ],
)
@on_virtual_clock
async def test_audio_is_paced_without_gaps_and_done_comes_when_it_has_played(audio_out):
    per_second = OutputFormat(**audio_out).bytes_per_second
    async with dial(audio_out=audio_out) as line:
        line.stack.llm.answer = {"reply": "The first sentence. And the second one."}
        done = await line.ask("Hello")
        frames, sent = line.seen("audio"), 0
        for frame in frames:
            played = (frame["at"] - frames[0]["at"]) * per_second
            assert played <= sent + 1
            sent += len(frame["data"])
            assert sent - played <= min(0.3 * per_second, 32 * 1024)
            assert len(frame["data"]) < 16_000
        assert sent / per_second == pytest.approx(38 * 0.05, abs=0.01)
        assert done["at"] - frames[0]["at"] == pytest.approx(sent / per_second, abs=0.01)


@on_virtual_clock
async def test_speech_starts_while_the_model_is_still_writing():
    async with dial() as line:
        line.stack.llm.answer = {"reply": "Right away, friend. " + "There is more to say. " * 5}
        line.stack.llm.delay = 0.05
        await line.send("text", text="Hello")
        await line.wait("audio")
        assert line.stack.llm.running == 1
        assert line.values("reply.text", "text") == ["Right away,"]


@on_virtual_clock
async def test_a_late_second_clause_plays_unprompted():
    async with dial() as line:
        line.stack.llm.answer, line.stack.tts.delay = {"reply": "First one. Second one."}, 2
        assert (await line.ask("Hello"))["text"] == "First one. Second one."
        assert len(line.seen("reply.done")) == 1


@on_virtual_clock
async def test_a_text_only_session_synthesises_nothing():
    async with dial(audio_out=None) as line:
        assert (await line.ask("hi", ref="a"))["text"] == "You said hi."
        assert not line.seen("audio") and not line.stack.tts.spoken
        assert line.values("reply.started", "ref") == ["a"]


@on_virtual_clock
async def test_the_state_reaches_the_prompt_and_never_causes_speech():
    async with dial(SHOP | {"state": {"gold": 5, "door": {"open": True, "key": 1}}}) as line:
        line.stack.llm.answer = SELL_ALE
        await line.send("state.patch", patch={"gold": 4, "door": {"key": None}}, version=41)
        await asyncio.sleep(2)
        assert not line.seen("reply.started")
        await line.ask("An ale")
        await line.send("state.set", state={"mood": "grim"})
        await line.ask("An ale")
        line.stack.llm.answer = {"reply": "Hm."}
        await line.ask("How are things?")
        assert "grim" in line.last_prompt() and "gold" not in line.last_prompt()
        assert line.values("action", "state_version") == [41, 42]


@on_virtual_clock
async def test_a_patch_that_outgrows_the_limit_changes_nothing():
    async with dial(state={"a": "x" * 40_000}) as line:
        with pytest.raises(NamedError, match="not applied"):
            await line.send("state.patch", patch={"b": "y" * 40_000})
        await line.ask("hi")
        assert "xxx" in line.last_prompt() and "yyy" not in line.last_prompt()


@on_virtual_clock
async def test_an_interrupted_confirmation_keeps_its_result_in_the_history():
    async with dial(SHOP) as line:
        line.stack.llm.answer = SELL_ALE
        await line.send("text", text="An ale")
        action = await line.wait("action")
        for _ in range(2):
            await line.send("action.result", id=action["id"], ok=False, patch={"gold": 2})
        await line.send("reply.cancel")
        line.stack.llm.answer = {"reply": "You are welcome."}
        await line.wait("reply.done")
        await line.ask("Thanks")
        before, _, after = line.last_prompt().partition("An ale")
        assert "You did this" not in after and "coming up" not in before + after
        assert after.count("(sell failed)") == 1 and '"gold": 2' in before + after
        with pytest.raises(NamedError, match="No recent action"):
            await line.send("action.result", id="other")


@pytest.mark.parametrize(
    "output",
    [
        "Sure! Here is your ale.",
        "",
        '{"kind": "order"}',
        '{"kind": "request", "calls": [{"do": "rob"}]}',
        '{"calls": [{"do": "sell", "item": "ale"}]',
        '["reply"]',
    ],
)
@on_virtual_clock
async def test_output_that_escapes_the_grammar_is_neither_spoken_nor_done(output):
    async with dial(SHOP) as line:
        line.stack.llm.answer = output
        assert (await line.ask("Some of that ale", ref=3))["status"] == "failed"
        assert line.values("error", "code", ref=3) == ["bad_model_output"]
        assert not (line.seen("action") or line.seen("reply.text") or line.seen("audio"))


@pytest.mark.parametrize("role", ["asr", "llm", "tts", "embedder"])
@on_virtual_clock
async def test_the_call_survives_a_failing_engine(role):
    async with dial() as line:
        engine = line.stack.engines[role]
        engine.failure = RuntimeError("secret detail")
        await line.say("hello", then_ms=3000)
        (error,) = line.seen("error", code="engine_failed", fatal=False)
        assert "secret" not in error["message"]
        engine.failure = None
        await line.say("thanks", then_ms=3000)
        assert line.values("reply.done", "text")[-1] == "You said thanks."
        assert len(line.seen("error")) == 1


@on_virtual_clock
async def test_history_is_trimmed_from_its_start_to_fit():
    async with dial(audio_out=None) as line:
        line.stack.llm.max_messages = 16
        for number in range(12):
            assert (await line.ask(f"question {number}"))["status"] == "completed"
        assert "question 10" in line.last_prompt() and "question 0" not in line.last_prompt()
        roles = [message.role for message in line.stack.llm.prompts[-1]]
        assert roles == ["system", *["user", "assistant"] * (len(roles) // 2 - 1), "user"]


@on_virtual_clock
async def test_a_prompt_that_can_never_fit_is_named_and_costs_no_history():
    async with dial(audio_out=None) as line:
        await line.ask("remember me")
        line.stack.llm.max_messages = 1
        await line.ask("too much")
        assert line.values("error", "code") == ["prompt_too_long"]
        line.stack.llm.max_messages = 100
        await line.ask("again")
        assert "remember me" in line.last_prompt()


@pytest.mark.parametrize(
    ("words", "start", "voice"),
    [("one ale", {}, "low"), ("thanks more", {}, "high"), ("more", {"language": "German"}, "tief")],
)
@on_virtual_clock
async def test_the_first_reply_has_the_nearest_voice(words, start, voice):
    async with dial(**start) as line:
        line.stack.embedder.delay = 1
        await line.say(words, then_ms=4000)
        assert line.values("voice.matched", "voice") == [voice]
        assert {used for _, used in line.stack.tts.spoken} == {voice}


@on_virtual_clock
async def test_a_named_voice_is_kept_and_hints_reach_the_recogniser():
    async with dial(PLAIN | {"voice": "low", "hotwords": ["Vex"], "language": "en-GB"}) as line:
        await line.say("thanks more", then_ms=3000)
        assert line.values("reply.started", "voice") == ["low"] and not line.seen("voice.matched")
        hints = line.stack.asr.hints[-1]
        assert (hints.language, hints.hotwords) == ("en", ("Vex",))


@pytest.mark.parametrize("seed", range(25))
@on_virtual_clock
async def test_any_mix_of_input_leaves_replies_whole_and_apart(seed):
    chance = random.Random(seed)
    async with dial(SHOP, turn_detection=chance.choice(["auto", "auto", "manual"])) as line:
        line.stack.llm.answer = SELL_ALE
        for engine in line.stack.engines.values():
            engine.delay = chance.choice([0, 0.02, 0.3])
        moves = [
            lambda: line.say(chance.choice(WORDS), ms_per_word=chance.choice([64, 128, 400])),
            lambda: line.say("cough"),
            lambda: line.stream(hush(chance.randrange(100, 900))),
            lambda: line.stream(hush(chance.randrange(500, 2000))),
            lambda: asyncio.sleep(chance.random() * 1.5),
            lambda: line.send("text", text="typed"),
            lambda: line.send(chance.choice(["turn.commit", "turn.discard", "reply.cancel"])),
            lambda: line.send("state.patch", patch={"n": chance.random()}),
        ]
        for _ in range(40):
            try:
                await chance.choice(moves)()
            except NamedError as error:
                assert error.code == "empty_turn"
        await asyncio.sleep(30)
        assert (await line.ask("last"))["status"] == "completed"
        running = None
        for event in line.events:
            if event["type"] == "reply.started":
                assert running is None
                running = event["reply_id"]
            elif "reply_id" in event:
                assert event["reply_id"] == running
                running = None if event["type"] == "reply.done" else running
        assert running is None and not line.seen("error")


@on_virtual_clock
async def test_audio_that_is_held_up_on_its_way_out_is_not_counted_as_heard():
    async with dial() as line:
        line.stack.llm.answer = {"reply": "One two three four five six seven eight nine ten."}
        line.listening.cancel()
        await line.send("text", text="Count.")
        await asyncio.sleep(1.5)
        line.listening = asyncio.create_task(line.listen())
        await asyncio.sleep(0.4)
        await line.send("reply.cancel")
        assert (await line.wait("reply.done"))["text"] == "One two"
        assert sum(map(len, line.values("audio", "data"))) / 48 <= 400 + 250


@on_virtual_clock
async def test_a_slow_model_is_heard_early_and_without_a_gap():
    said = "Here comes your double shot iced coffee beside fresh almond biscuits from the oven."
    async with dial() as line:
        line.stack.llm.answer, line.stack.llm.delay = {"reply": said}, 0.08
        assert (await line.ask("hello"))["text"] == said
        frames = line.seen("audio")
        assert frames[0]["at"] - line.seen("transcript")[0]["at"] < 0.6
        played_s = 0
        for frame in frames:
            assert frame["at"] - frames[0]["at"] <= played_s + 0.05
            played_s += len(frame["data"]) / 48_000


@on_virtual_clock
async def test_a_large_state_is_narrowed_to_what_the_turn_names():
    stock = [{"name": f"{a}x {b}y", "price": 9} for a in range(100, 130) for b in range(200, 230)]
    async with dial(state={"gold": 7, "stock": stock}) as line:
        await line.ask("How much is the 117x 221y?")
        assert '"117x 221y"' in line.last_prompt() and '"gold": 7' in line.last_prompt()
        assert len(line.last_prompt()) < 1200
