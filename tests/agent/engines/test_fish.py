"""The Fish client against a mock with the real server's quirks."""

import asyncio
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.audio.file_reader import wav_bytes
from agent.audio.pcm import RATE, Sound, decode, encode, joined
from agent.engines.base import Reference
from agent.engines.settings import EngineSettings
from agent.engines.tts.fish.stream import sounds_of
from agent.errors import NamedError
from agent.runtime.scheduler import Priority, Ticket
from tests.agent.engines.conftest import REFERENCE_TEXT, TONE, started
from tests.conftest import MALE
from tests.support.servers import eventually

TICKET = Ticket("test")


async def test_a_request_has_the_voices_cached_clip_a_mood_and_a_bound(fish):
    async with started("tts", fish.options) as tts:
        sound = await joined(tts.speak("Two [ales] <|speaker:1|> then.", "bert", TICKET, "Cross]!"))
    warm_up, request = fish.requests[1], fish.requests[-1]
    assert request["text"] == "[cross] Two ales speaker:1 then."
    assert request["references"] == warm_up["references"] != fish.requests[0]["references"]
    assert request["references"][0]["text"] == REFERENCE_TEXT
    assert request["use_memory_cache"] == "on" and request["max_new_tokens"] < 250
    assert sound.rate == 44_100 and np.abs(np.diff(sound.samples)).max() < 0.03
    assert (tts.model, tts.details) == ("V1 · S2-Pro NVFP4", {"policy": "w4a16"})


async def test_a_cancelled_clause_holds_the_server_and_the_urgent_one_goes_next(fish):
    async with started("tts", fish.options) as tts:
        fish.requests.clear()
        fish.may_finish.clear()

        def speak(text, priority=Priority.COMMITTED):
            return asyncio.create_task(joined(tts.speak(text, "anna", Ticket(text, priority))))

        running = speak("running")
        await eventually(lambda: fish.requests)
        draft, dropped, urgent = speak("draft", Priority.DRAFT), speak("dropped"), speak("urgent")
        await asyncio.sleep(0)
        running.cancel()
        dropped.cancel()
        await asyncio.sleep(0.1)
        fish.may_finish.set()
        await asyncio.gather(draft, urgent)
    assert [request["text"] for request in fish.requests] == ["running", "urgent", "draft"]
    assert fish.most_at_once == 1


async def test_a_callers_clip_goes_by_id_survives_a_lost_copy_and_is_deleted(fish):
    async with started("tts", fish.options) as tts:
        voice = tts.add_voice(Reference(Sound(TONE, RATE), "My words."))
        for _ in range(2):
            fish.stored.clear()
            await joined(tts.speak("Hello.", voice, TICKET))
            assert fish.stored == {voice: (12, "My words.")}
            assert fish.requests[-1]["reference_id"] == voice
            assert "references" not in fish.requests[-1]
        assert voice not in [listed.id for listed in tts.voices]
    assert not fish.stored and not fish.empty_folders


@pytest.mark.parametrize(
    ("body", "cause"),
    [(b"", "no audio"), (bytes(2_000_000), "more audio")],
    ids=["empty", "endless"],
)
async def test_a_bad_stream_after_the_200_is_a_failure(fish, body, cause):
    async with started("tts", fish.options) as tts:
        fish.body = lambda text: body
        with pytest.raises(NamedError, match=cause):
            await joined(tts.speak("Hello.", "anna", TICKET))


async def test_a_silent_server_times_out(fish):
    async with started("tts", fish.options | {"timeout_s": 1}) as tts:
        fish.may_finish.clear()
        with pytest.raises(NamedError, match=r"tts\.timeout_s"):
            await joined(tts.speak("Hello.", "anna", TICKET))


async def test_references_are_rendered_from_the_cpu_voices_once(fish, tmp_path):
    options = fish.options | {"references": None, "render_from": {"voices": [MALE]}}
    for _ in range(2):
        async with started("tts", EngineSettings(tts=options, cache_dir=tmp_path)) as tts:
            assert 10 <= (await tts.sample(MALE)).seconds <= 30
    assert fish.requests[0]["references"] == fish.requests[1]["references"]


async def test_a_reference_without_its_words_is_refused(fish, tmp_path):
    (tmp_path / "carl.wav").write_bytes(wav_bytes(Sound(TONE, RATE)))
    with pytest.raises(NamedError, match=r"carl\.txt must hold the exact words"):
        async with started("tts", fish.options | {"references": tmp_path}):
            pass


@given(st.lists(st.integers(1, 60), min_size=1), st.booleans())
def test_a_stream_reads_the_same_in_any_pieces_with_or_without_a_header(sizes, header):
    samples = decode(encode(TONE[:300], "pcm16"), "pcm16")
    data = wav_bytes(Sound(samples, 22_050)) if header else encode(samples, "pcm16")

    async def pieces(start=0):
        for size in itertools.cycle(sizes):
            if start >= len(data):
                return
            yield data[start : start + size]
            start += size

    sound = asyncio.run(joined(sounds_of(pieces(), 100)))
    assert sound.rate == (22_050 if header else 44_100) and np.array_equal(sound.samples, samples)
