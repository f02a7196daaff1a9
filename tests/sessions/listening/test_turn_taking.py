"""When the agent listens, answers and stops: a whole session on the virtual clock."""

import asyncio

import pytest

from agent.errors import NamedError
from agent.replies.prompt import BRIEFLY
from agent.runtime.tasks import now
from tests.support.fakes import hush, speech
from tests.support.line import SELL_ALE, SHOP, dial
from tests.support.virtual_time import on_virtual_clock

COUNTING = {"reply": " ".join(f"Number {n}." for n in range(10, 30))}


@on_virtual_clock
async def test_a_spoken_turn_gives_its_events_in_order():
    async with dial() as line:
        await line.stream(hush(1000))
        await line.say("one ale please and stew", then_ms=4000)
        kinds = [event["type"] for event in line.events]
        assert sorted(set(kinds), key=kinds.index) == [
            "session.ready",
            "speech.started",
            "transcript",
            "speech.stopped",
            "voice.matched",
            "reply.started",
            "reply.text",
            "reply.timing",
            "audio",
            "reply.done",
        ]
        assert line.values("transcript", "text", final=True) == ["one ale please and stew"]
        assert line.values("transcript", "text", final=False)[0].startswith("one ale")
        assert line.values("speech.started", "ms") == [pytest.approx(1000, abs=32)]
        assert line.values("speech.stopped", "ms") == [pytest.approx(2600, abs=32)]


@on_virtual_clock
async def test_the_reply_is_drafted_during_the_closing_silence():
    async with dial() as line:
        line.stack.asr.delay, line.stack.tts.delay = 0.2, 0.1
        ended = await line.say("hello", then_ms=1500)
        (stopped,) = line.seen("speech.stopped")
        assert line.seen("audio")[0]["at"] == pytest.approx(stopped["at"], abs=0.005)
        assert 0.5 < stopped["at"] - ended < 0.65
        assert len(line.stack.llm.prompts) == 1


@pytest.mark.parametrize("pause_ms", [200, 400, 700, 1000, 1400])
@on_virtual_clock
async def test_going_on_before_the_answer_is_heard_makes_one_turn(pause_ms):
    async with dial() as line:
        line.stack.tts.delay = 1.5
        await line.say("one ale", then_ms=pause_ms)
        await line.say("and stew", then_ms=6000)
        assert line.values("reply.done", "text") == ["You said one ale and stew."]
        assert len(line.seen("reply.started")) == 1
        assert len(set(line.values("transcript", "turn_id"))) == 1
        await line.ask("hello")
        assert line.last_prompt().count("one ale") == 2  # asked once, echoed once


@on_virtual_clock
async def test_a_cough_after_the_question_does_not_lose_the_answer():
    async with dial() as line:
        await line.say("hello", then_ms=300)
        await line.say("cough", then_ms=3000, ms_per_word=130)
        assert line.values("reply.done", "text") == ["You said hello."]


@on_virtual_clock
async def test_a_sound_without_words_gets_no_reply():
    async with dial() as line:
        await line.say("cough", then_ms=3000)
        assert line.values("transcript", "text") == [""]
        assert not line.seen("reply.started")


@on_virtual_clock
async def test_a_client_that_stops_sending_still_gets_its_answer():
    async with dial(SHOP) as line:
        line.stack.llm.answer = SELL_ALE
        await line.say("one ale")
        assert (await line.wait("reply.done"))["status"] == "completed"
        assert line.seen("action")


@on_virtual_clock
async def test_unbroken_speech_is_capped_and_none_of_it_lost():
    async with dial(turns={"max_turn_s": 2}) as line:
        await line.say("one ale please and stew stop hello no thanks more", then_ms=5000)
        first, second = line.values("transcript", "text", final=True)
        assert first.startswith("one ale") and second.endswith("no thanks more")
        assert line.values("error", "code") == ["turn_too_long"]


@on_virtual_clock
async def test_barge_in_stops_every_stage_and_keeps_only_what_was_heard():
    async with dial() as line:
        line.stack.llm.answer, line.stack.llm.delay = COUNTING, 0.08
        await line.send("text", text="Count.")
        await line.wait("audio")
        await line.stream(hush(1800))
        onset = now()
        await line.say("stop", then_ms=140)
        (paused,), (done,) = line.seen("reply.paused"), line.seen("reply.done")
        assert done["status"] == "interrupted" and paused["at"] - onset < 0.2
        assert done["text"] == "Number 10. Number 11. Number 12. Number 13."
        assert line.stack.llm.running == 1  # the answer to "stop"
        assert line.seen("audio")[-1]["seq"] < paused["seq"]
        await line.stream(hush(1000))
        assert "Number 13." in line.last_prompt() and "Number 14" not in line.last_prompt()


@on_virtual_clock
async def test_the_clients_playback_report_decides_what_was_heard():
    async with dial() as line:
        line.stack.llm.answer = COUNTING
        await line.send("text", text="Count.")
        started = await line.wait("reply.started")
        await asyncio.sleep(4)
        await line.send("playback", reply_id=started["reply_id"], ms=1000)
        await line.send("reply.cancel")
        await line.send("reply.cancel")
        await asyncio.sleep(1)
        assert line.values("reply.done", "text") == ["Number 10. Number 11."]


@on_virtual_clock
async def test_barge_in_works_while_the_client_reads_nothing():
    async with dial() as line:
        line.stack.llm.answer = COUNTING
        line.listening.cancel()
        await line.send("text", text="Count.")
        await line.stream(hush(2000))
        await line.say("stop", then_ms=140)
        line.listening = asyncio.create_task(line.listen())
        done = await line.wait("reply.done")
        assert (done["status"], done["text"]) == ("interrupted", "")
        assert not line.seen("audio")


@on_virtual_clock
async def test_a_click_does_not_stop_the_reply():
    async with dial() as line:
        await line.send("text", text="a fairly long sentence to repeat")
        await line.wait("audio")
        await line.say("cough", then_ms=3000, ms_per_word=128)
        assert line.values("reply.done", "status") == ["completed"]


@on_virtual_clock
async def test_an_action_and_its_words_wait_for_the_hold():
    async with dial(SHOP) as line:
        line.stack.llm.answer = SELL_ALE
        ended = await line.say("one ale", then_ms=3000)
        (action,) = line.seen("action")
        assert 0.68 <= action["at"] - ended < 0.76
        assert action["seq"] < line.seen("reply.text")[0]["seq"]


@on_virtual_clock
async def test_taking_it_back_within_the_hold_sends_no_action():
    async with dial(SHOP) as line:
        declined = {"reply": "As you like."}
        line.stack.llm.answer = lambda heard: declined if "no" in heard.split() else SELL_ALE
        await line.say("one ale", then_ms=600)
        await line.say("no thanks", then_ms=3000)
        assert not line.seen("action")
        assert line.values("reply.done", "text") == ["As you like."]


@on_virtual_clock
async def test_a_draft_made_from_an_older_state_is_thrown_away():
    async with dial(state={"gold": 1}) as line:
        await line.say("hello", then_ms=400)
        assert '"gold": 1' in line.last_prompt()
        await line.send("state.patch", patch={"gold": 2})
        await line.stream(hush(3000))
        assert "gold is 2" in line.last_prompt()
        assert len(line.seen("reply.started")) == 1


@on_virtual_clock
async def test_with_push_to_talk_only_a_commit_ends_the_turn():
    async with dial(turn_detection="manual") as line:
        await line.say("one ale", then_ms=3000)
        await asyncio.sleep(5)
        await line.say("please")
        assert not line.seen("speech.stopped")
        await line.send("turn.commit", ref=7)
        assert (await line.wait("reply.done"))["text"] == "You said one ale please."
        assert line.values("reply.started", "ref") == [7]
        with pytest.raises(NamedError, match="no turn to commit"):
            await line.send("turn.commit")


@on_virtual_clock
async def test_a_commit_without_speech_never_reaches_the_recogniser():
    async with dial(turn_detection="manual") as line:
        line.stack.asr.failure = AssertionError("noise was transcribed")
        await line.stream(b"\x40\x00" * 16_000)
        await line.send("turn.commit")
        assert (await line.wait("transcript"))["text"] == "" and not line.seen("error")


@pytest.mark.parametrize("detection", ["auto", "manual"])
@on_virtual_clock
async def test_a_discarded_turn_leaves_no_trace(detection):
    async with dial(turn_detection=detection) as line:
        await line.say("one ale", then_ms=200)
        await line.send("turn.discard")
        await line.say("hello")
        await line.send("turn.commit")
        await line.wait("reply.done")
        assert line.values("transcript", "text", final=True) == ["hello"]
        assert "ale" not in line.last_prompt()


@on_virtual_clock
async def test_turns_sent_at_once_are_all_kept_in_order():
    async with dial(turn_detection="manual") as line:
        line.stack.asr.delay, line.stack.llm.answer = 0.3, {"reply": "Hm."}
        said = ["one", "ale", "please"] * 4
        for word in said:
            await line.send("audio", data=speech(word))
            await line.send("turn.commit")
        await line.send("text", text="typed")
        await asyncio.sleep(10)
        assert line.values("transcript", "text", final=True) == [*said, "typed"]
        assert line.last_prompt().endswith(f"{BRIEFLY}\n{' '.join(said)}. typed")
        assert line.values("reply.started", "reply_id") == line.values("reply.done", "reply_id")
        assert line.values("reply.done", "status")[-1] == "completed"


@pytest.mark.parametrize(("said", "recogniser_s"), [("one", 0), ("one ale please and stew", 3)])
@on_virtual_clock
async def test_a_held_button_shows_all_that_was_said_once_the_caller_pauses(said, recogniser_s):
    async with dial(turn_detection="manual") as line:
        line.stack.asr.delay = recogniser_s
        await line.say(said, then_ms=10_000)
        assert line.values("transcript", "text", final=False) == [said]
        assert not line.seen("transcript", final=True)
