"""Pauses, listening noises and talking over a reply, on the virtual clock."""

import asyncio

import pytest

from agent.runtime.tasks import now
from agent.text.turn_phrases import hangs, is_listening_noise
from tests.support.fakes import FakeTurnModel, fake_stack, hush
from tests.support.line import SELL_ALE, SHOP, dial
from tests.support.virtual_time import on_virtual_clock

STORY = "Once there was a miller. He had three sons. They all went to sea."


async def telling(line, story=STORY):
    line.stack.llm.answer = lambda heard: {"reply": story if heard == "Tell." else f"So, {heard}."}
    await line.send("text", text="Tell.")
    await line.wait("audio")
    await line.stream(hush(400))


async def stack_that_judges(chance):
    stack = await fake_stack()
    stack.turn_model = FakeTurnModel()
    stack.turn_model.chance = chance
    return stack


@pytest.mark.parametrize(
    ("said", "chance", "silence_s"),
    [
        ("one ale", 0.99, 0.32),
        ("one ale", 0.3, 0.54),
        ("one ale", 0.01, 1.8),
        ("one ale and um", 0.9, 1.8),
        ("no", 0.01, 0.54),
    ],
)
@on_virtual_clock
async def test_the_silence_that_ends_a_turn_follows_its_meaning(said, chance, silence_s):
    async with dial(stack=await stack_that_judges(chance)) as line:
        ended = await line.say(said, then_ms=3000)
        assert line.seen("audio")[0]["at"] - ended == pytest.approx(silence_s, abs=0.07)


@on_virtual_clock
async def test_a_failing_turn_model_leaves_silence_to_end_the_turn():
    async with dial(stack=await stack_that_judges(0.9)) as line:
        line.stack.turn_model.failure = RuntimeError("broken")
        ended = await line.say("hello", then_ms=3000)
        assert line.seen("audio")[0]["at"] - ended == pytest.approx(0.54, abs=0.07)


@pytest.mark.parametrize("pause_ms", range(300, 1600, 200))
@on_virtual_clock
async def test_going_on_after_any_short_pause_gets_one_whole_reply_to_both_parts(pause_ms):
    async with dial(stack=await stack_that_judges(0.9)) as line:
        line.stack.llm.answer = lambda heard: {"reply": f"I believe that you said {heard}."}
        await line.say("one ale", then_ms=pause_ms)
        await line.say("please", then_ms=6000)
        whole = line.values("reply.done", "text", status="completed")
        assert whole == ["I believe that you said one ale please."]
        assert len(line.seen("reply.started")) == len(line.seen("reply.done"))
        await line.ask("hello")
        assert [message.role for message in line.stack.llm.prompts[-1]].count("user") == 2


@on_virtual_clock
async def test_speech_after_a_sent_action_is_not_joined_to_its_turn():
    async with dial(SHOP) as line:
        nothing = {"reply": "Fine."}
        line.stack.llm.answer = lambda heard: SELL_ALE if "ale" in heard else nothing
        await line.say("one ale", then_ms=1000)
        await line.say("thanks", then_ms=3000)
        assert len(line.seen("action")) == 1 and "sell item ale" in line.last_prompt()


@pytest.mark.parametrize("sound", ["yeah", "um", "cough"])
@on_virtual_clock
async def test_a_reply_goes_on_after_a_listening_noise(sound):
    async with dial() as line:
        await telling(line)
        await line.say(sound, then_ms=6000)
        (paused,), (resumed,) = line.seen("reply.paused"), line.seen("reply.resumed")
        assert not [a for a in line.seen("audio") if paused["seq"] < a["seq"] < resumed["seq"]]
        (done,) = line.seen("reply.done")
        assert (done["status"], done["text"]) == ("completed", STORY)
        played_s = sum(len(data) for data in line.values("audio", "data")) / 48_000
        took_s = done["at"] - line.seen("audio")[0]["at"]
        assert took_s == pytest.approx(played_s + resumed["at"] - paused["at"], abs=0.01)
        await line.ask("hello")
        assert sound not in line.last_prompt()


@pytest.mark.parametrize("gap_ms", [0, 300])
@on_virtual_clock
async def test_um_stop_stops_a_reply(gap_ms):
    async with dial() as line:
        await telling(line)
        await line.say("um", then_ms=gap_ms)
        await line.say("stop", then_ms=3000)
        assert line.values("reply.done", "status") == ["interrupted", "completed"]
        assert not line.seen("reply.resumed")


@on_virtual_clock
async def test_long_speech_ends_the_reply_before_the_caller_has_finished():
    async with dial() as line:
        await telling(line)
        await line.say("one ale please and stew")
        assert line.values("reply.done", "status") == ["interrupted"]


@on_virtual_clock
async def test_yeah_is_a_turn_in_silence_and_over_a_question():
    async with dial() as line:
        await line.say("yeah", then_ms=3000)
        await telling(line, "Would you care for a bowl of our stew?")
        await line.say("yeah", then_ms=3000)
        assert line.values("reply.done", "text", status="completed") == [
            "You said yeah.",
            "So, yeah.",
        ]


@on_virtual_clock
async def test_a_discarded_interruption_lets_the_reply_go_on():
    async with dial() as line:
        await telling(line)
        await line.say("stop")
        await line.send("turn.discard")
        assert (await line.wait("reply.done"))["status"] == "completed"


@pytest.mark.parametrize("speech_first", [False, True])
@on_virtual_clock
async def test_speech_across_an_uninterruptible_line_is_still_answered(speech_first):
    async with dial() as line:
        if speech_first:
            await line.say("hello")
        await line.send("event", mode="say", text="Hear ye, hear ye.", interruptible=False)
        await line.say("one ale please stew more", then_ms=6000)
        await line.say("thanks", then_ms=3000)
        assert not line.seen("reply.paused")
        assert set(line.values("reply.done", "status")) == {"completed"}
        assert line.values("reply.done", "text")[-1] == "You said thanks."
        assert len(line.seen("reply.done")) == 3


@on_virtual_clock
async def test_a_slow_second_sentence_plays_unprompted():
    async with dial() as line:
        line.stack.llm.answer = {"reply": "First of all. Then some more."}
        line.stack.tts.delay = 2
        done = await line.ask("hello")
        await asyncio.sleep(5)
        assert line.seen("reply.done") == [done] and done["text"].endswith("some more.")


@on_virtual_clock
async def test_a_reply_pauses_as_soon_while_every_model_is_busy():
    async with dial() as line:
        await telling(line)
        line.stack.asr.delay = line.stack.llm.delay = line.stack.tts.delay = 5
        onset = now()
        await line.say("stop")
        assert line.seen("reply.paused")[0]["at"] - onset < 0.2


@on_virtual_clock
async def test_eight_callers_who_stop_at_once_get_their_own_answers():
    stack = await fake_stack()
    stack.asr.delay = stack.tts.delay = 0.1

    async def caller(word):
        async with dial(stack=stack) as line:
            await line.say(word, then_ms=4000)
            return line.values("reply.done", "text")

    words = ["one", "ale", "please", "stew", "stop", "hello", "no", "more"]
    assert await asyncio.gather(*map(caller, words)) == [[f"You said {w}."] for w in words]


@on_virtual_clock
async def test_an_authored_line_is_synthesised_once():
    async with dial() as line:
        for count in (1, 2):
            await line.send("event", mode="say", text="Halt.")
            await line.wait("reply.done", count)
        assert len(line.stack.tts.spoken) == 1
        first, second = line.values("reply.done", "reply_id")
        assert line.values("audio", "data", reply_id=first) == line.values(
            "audio", "data", reply_id=second
        )


def test_listening_noises_and_hanging_words_are_told_from_speech():
    assert all(map(is_listening_noise, ["Mm-hmm.", "Uh-huh", "Mhm", "Yeah, okay.", "I see."]))
    assert not any(map(is_listening_noise, ["No.", "Um, stop", "Yeah, but why?", "Wait", "Hey"]))
    assert all(hangs(text, "en") for text in ["A latte and, um.", "I want the", "Well..."])
    assert not any(hangs(text, "en") for text in ["What is it for?", "A drum.", "Turn it on."])
