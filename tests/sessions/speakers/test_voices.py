"""Matching, enrolment, cloning and their storage, on fake engines."""

import asyncio
import sqlite3
import subprocess
import sys
from contextlib import asynccontextmanager, closing

import httpx
import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import maximum_filter1d

from agent.audio.acoustics import BANDS_HZ, measure
from agent.audio.adaptation import Adaptation, filtered
from agent.audio.pcm import RATE, decode
from agent.engines import base
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket
from agent.voices.calibration import calibrate
from agent.voices.recordings import Recording, best_of, is_clipped
from sessions.persistence.db import tables
from sessions.persistence.db.database import FILE_NAME, Database
from sessions.speakers.people import People
from tests.support.fakes import FakeSynthesizer, fake_stack, hush, speech
from tests.support.line import dial
from tests.support.servers import app_server
from tests.support.virtual_time import on_virtual_clock

TICKET = Ticket("test")
# A fake voice is a level, so these two differ as their words do.
ADA, BOB = "one ale one ale one ale one please", "thanks no thanks no thanks no thanks more"


class FakeCloner(FakeSynthesizer, base.CloningSynthesizer):
    def __init__(self):
        super().__init__()
        self.references = {}

    def add_voice(self, reference):
        self.references["clone"] = reference
        return "clone"

    def forget_voice(self, voice):
        del self.references[voice]


@asynccontextmanager
async def opened(folder, stack=None, max_voices=3):
    stack = stack or await fake_stack()
    with closing(Database(None, folder)) as database:
        people = People(stack, database, max_voices)
        await people.start()
        yield {"stack": stack, "people": people}
        people.close()


def recorded(text, times=1):
    samples = decode(speech(" ".join([text] * times)), "pcm16")
    samples[: len(samples) // 200] = 0.9  # a peak, as flat levels look clipped
    return [Recording(samples, text)]


@on_virtual_clock
async def test_only_real_turns_move_the_voice_and_a_new_person_is_noticed(tmp_path):
    async with opened(tmp_path) as shared, dial(**shared) as line:
        await line.ask("hello")
        for turn in (BOB, "one", "cough " * 8, BOB, ADA):
            await line.say(turn, then_ms=5000)
        assert line.values("reply.started", "voice") == ["low", "high", "high", "high", "low"]


@on_virtual_clock
async def test_a_returning_caller_is_named_to_the_client_and_the_agent(tmp_path):
    async with opened(tmp_path) as shared, dial(**shared) as line:
        await line.send("voice.enroll", name="Ada", consent=True, ref=1)
        assert "too short" in (await line.wait("error"))["message"] and line.seen("error", ref=1)
        await line.stream(speech(ADA) + speech("um", ms_per_word=16) + hush(5000))
        with pytest.raises(NamedError, match="consent"):
            await line.send("voice.enroll", name="Ada")
        assert not shared["people"].directory.people
        await line.send("voice.enroll", name='Ada "A"', consent=True)
        voice = (await line.wait("voice.enrolled"))["voice"]
    async with opened(tmp_path) as shared:
        async with dial(**shared) as line:
            await line.say(ADA, then_ms=5000)
            assert '"Ada \\"A\\""' in line.last_prompt()
            await line.say(BOB, then_ms=5000)
            assert line.values("voice.matched", "caller") == ['Ada "A"', None]
            assert "Ada" not in line.last_prompt()
        with pytest.raises(NamedError, match="There is no voice"):
            async with dial(voice=voice, **shared):
                pass


@on_virtual_clock
async def test_an_enrolled_caller_is_cloned_at_once_and_deleting_removes_every_copy(tmp_path):
    stack = await fake_stack()
    stack.tts = FakeCloner()
    async with opened(tmp_path, stack) as shared:
        person = await shared["people"].enrol("Zenobia", recorded(ADA, 5), TICKET)
        async with dial(voice="clone", consent=True, **shared) as line:
            await line.say(ADA, then_ms=5000)
            assert line.values("voice.matched", "cloned") == [True]
            assert stack.tts.references["clone"].sound.seconds == pytest.approx(12.8)
            await shared["people"].forget(person.id)
            assert not stack.tts.references
            stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
            assert b"Zenobia" not in stored and b"fLaC" not in stored
            await line.say(ADA, then_ms=5000)
            assert line.values("voice.matched", "caller") == ["Zenobia", None]
            assert line.values("reply.started", "voice") == ["clone", "low"]


@on_virtual_clock
async def test_whoever_takes_the_microphone_is_not_cloned_on_anothers_consent(tmp_path):
    stack = await fake_stack()
    stack.tts = FakeCloner()
    async with (
        opened(tmp_path, stack) as shared,
        dial(voice="clone", consent=True, **shared) as line,
    ):
        for turn in [ADA] * 4:
            await line.say(turn, then_ms=5000)
        assert stack.tts.references["clone"].text == " ".join([ADA] * 4)
        for turn in [BOB] * 5:
            await line.say(turn, then_ms=5000)
        assert not stack.tts.references
        assert line.values("reply.started", "voice")[-5:] == ["high"] * 5


@on_virtual_clock
async def test_vectors_are_made_again_for_another_embedder(tmp_path):
    async with opened(tmp_path) as shared:
        await shared["people"].enrol("Ada", recorded(ADA), TICKET)
    stack = await fake_stack()
    embed = stack.embedder.embed

    async def in_three_dimensions(sound, ticket):
        return np.append(np.float32(0), await embed(sound, ticket))

    stack.embedder.model, stack.embedder.embed = "another", in_three_dimensions
    await stack.start()
    async with opened(tmp_path, stack) as shared, dial(**shared) as line:
        await line.say(ADA, then_ms=5000)
        assert line.values("voice.matched", "caller") == ["Ada"]


@on_virtual_clock
async def test_one_process_sees_what_another_enrols_and_the_count_is_limited(tmp_path):
    async with opened(tmp_path) as one, opened(tmp_path) as other:
        for name in "abc":
            await one["people"].enrol(name, recorded(ADA), TICKET)
        await asyncio.sleep(2)
        assert len(other["people"].directory.people) == 3
        with pytest.raises(NamedError, match="3 voices are enrolled"):
            await other["people"].enrol("d", recorded(ADA), TICKET)


@on_virtual_clock
async def test_the_call_goes_on_during_an_enrolment_which_outlasts_a_hang_up(tmp_path):
    async with opened(tmp_path) as shared, dial(**shared) as line:
        await line.stream(speech(ADA) + speech("um", ms_per_word=16) + hush(5000))
        line.stack.embedder.delay = 3
        await line.send("voice.enroll", name="Ada", consent=True)
        await line.send("ping")
        await line.wait("pong")
        assert not line.seen("voice.enrolled")
        await line.session.wind_down(0)
        assert len(shared["people"].directory.people) == 1


@on_virtual_clock
async def test_enrolling_again_improves_one_voice_and_a_name_alone_merges_nobody(tmp_path):
    async with opened(tmp_path, max_voices=9) as shared:
        enrol = shared["people"].enrol
        first = await enrol("Ada", recorded(ADA), TICKET, "player a")
        await enrol("Ada", recorded(ADA, 2), TICKET, "player a")
        again = await enrol("Ada L", recorded(ADA, 2), TICKET, "player a")
        assert (again.id, again.name, again.seconds) == (first.id, "Ada L", pytest.approx(7.7))
        others = [
            await enrol("Ada L", recorded(BOB), TICKET, "player a"),
            await enrol("Ada L", recorded(ADA), TICKET, "player b"),
        ]
        assert set(shared["people"].directory.people) == {each.id for each in [first, *others]}
        assert len(shared["people"].directory.people) == 3


@on_virtual_clock
async def test_the_voice_and_the_kind_of_turn_can_change_within_a_call():
    async with dial() as line:
        await line.send("session.update", voice="high", turn_detection="manual")
        await line.say("hello", then_ms=3000)
        assert not line.seen("reply.started")
        await line.send("session.update", turn_detection="auto")
        await line.wait("reply.done")
        await line.send("session.update", voice="match")
        await line.say(ADA, then_ms=5000)
        assert line.values("reply.started", "voice") == ["high", "low"]
        for voice, cause in (("nobody", "no voice"), ("clone", "consent")):
            with pytest.raises(NamedError, match=cause):
                await line.send("session.update", voice=voice)


async def test_a_token_sees_and_forgets_only_what_it_enrolled():
    async with app_server(await fake_stack(), api_key="key") as server:
        people, access = server.service.people, server.service.access
        tokens = [access.mint([], ["enroll"], 60, player)[0] for player in ("a", None)]
        owners = [access.permissions(token).owner("b") for token in tokens]
        ada, bob = [await people.enrol("Sam", recorded(ADA), TICKET, owner) for owner in owners]
        headers = {"Authorization": f"Bearer {tokens[1]}"}
        async with httpx.AsyncClient(base_url=f"{server.url}/v1", headers=headers) as http:
            [own] = (await http.get("/voices/mine?player=a")).json()["data"]
            assert own["id"] == bob.id and "owner" not in own
            assert (await http.get("/voices")).status_code == 403
            assert (await http.delete(f"/voices/{ada.id}")).status_code == 403
            assert (await http.delete("/voices/mine?player=a")).json()["voices"] == [bob.id]
        assert list(people.directory.people) == [ada.id]


ENROL_FOR_EVER = """
import asyncio, pathlib, sys, uuid
from tests.sessions.speakers.test_voices import *

async def main():
    async with opened(pathlib.Path(sys.argv[1]), max_voices=10_000) as shared:
        while True:
            person = await shared["people"].enrol(uuid.uuid4().hex, recorded(ADA) * 3, TICKET)
            print(person.id, flush=True)

asyncio.run(main())
"""


@pytest.mark.slow
def test_a_kill_during_enrolment_loses_no_acknowledged_voice_and_leaves_no_half(tmp_path):
    acknowledged = set()
    for count in (3, 5, 8):
        command = [sys.executable, "-c", ENROL_FOR_EVER, tmp_path]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            acknowledged |= {process.stdout.readline().strip() for _ in range(count)}
            process.kill()
            acknowledged |= set(process.stdout.read().split())
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database:
        rows = database.execute(
            "SELECT id, (SELECT count(*) FROM recordings WHERE voice_id = id),"
            " (SELECT count(*) FROM vectors WHERE voice_id = id) FROM voices"
        ).fetchall()
    assert acknowledged <= {row[0] for row in rows} and {row[1:] for row in rows} == {(3, 1)}


def test_the_migrations_build_todays_schema(tmp_path):
    with closing(Database(None, tmp_path)) as database, database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_a_database_that_cannot_be_used_is_refused_and_left_alone(tmp_path):
    Database(None, tmp_path).close()
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(NamedError, match="a newer release"):
        Database(None, tmp_path)
    (other := tmp_path / "other").mkdir()
    (other / FILE_NAME).write_text("notes " * 100)
    with pytest.raises(NamedError, match="not a database"):
        Database(None, other)
    assert (other / FILE_NAME).read_text() == "notes " * 100


def test_calibration_finds_the_threshold_of_an_embedder_whose_cosines_are_all_high():
    random = np.random.default_rng(0)
    speakers = {
        name: list(50 + random.normal(size=32) + random.normal(0, 0.3, (4, 32)))
        for name in "abcdef"
    }
    result = calibrate(speakers, centred=True)
    assert result.equal_error_rate == 0 and result.recognised == 1
    (one, same, *_), (other, *_) = speakers["a"], speakers["b"]
    assert result.scale.cosine(one, other) < result.scale.new_person
    assert result.scale.cosine(one, same) > 0.8


@pytest.mark.parametrize("pitch", [80, 150, 320])
def test_pitch_is_measured(pitch):
    time = np.arange(RATE) / RATE
    voice = sum(np.sin(2 * np.pi * pitch * n * time) / n for n in range(1, 9))
    assert measure(np.float32(voice) / 4).pitch_hz == pytest.approx(pitch, rel=0.03)


@given(st.lists(st.integers(0, 3000), min_size=1, max_size=6))
def test_a_neutral_adaptation_gives_back_its_input_however_it_is_divided(sizes):
    sound = np.random.default_rng(0).normal(0, 0.1, sum(sizes)).astype(np.float32)
    neutral = Adaptation(1, 1, 1, (0,) * len(BANDS_HZ))
    chunks = list(filtered(np.split(sound, np.cumsum(sizes)[:-1]), 22_050, neutral))
    np.testing.assert_allclose(np.concatenate(chunks), sound, atol=1e-4)


def test_the_clearest_recordings_are_kept(recording):
    clean = recording("The old bridge is closed today.").at_rate(RATE)
    noisy = clean + np.random.default_rng(0).normal(0, 0.05, len(clean)).astype(np.float32)
    clipped = (clean * 20).clip(-1, 1) / 2
    assert is_clipped(clipped) and not is_clipped(clean)
    takes = [Recording(noisy, "noisy"), Recording(clipped, "clipped"), Recording(clean, "clean")]
    assert [each.text for each in best_of(takes, 1.5 * takes[0].seconds)] == ["clean"]


def test_speech_through_a_limiter_is_not_clipped(recording):
    clean = recording("The old bridge is closed today.").at_rate(RATE)
    envelope = maximum_filter1d(np.abs(clean), RATE // 100)
    limited = clean / np.maximum(envelope, envelope.max() / 16) / 2
    common, rare = np.percentile(np.abs(limited), [98, 99.9])
    assert common > 0.88 * rare and not is_clipped(limited)


@on_virtual_clock
async def test_the_voice_is_chosen_once_a_turn(monkeypatch):
    async with dial() as line:
        asked, nearest = [], line.stack.library.nearest
        monkeypatch.setattr(
            line.stack.library, "nearest", lambda *a: asked.append(a) or nearest(*a)
        )
        await line.say(ADA, then_ms=5000)
        assert len(asked) == 1


@on_virtual_clock
async def test_a_voice_stored_with_one_vector_and_no_owner_is_still_recognised(tmp_path):
    async with opened(tmp_path) as shared:
        await shared["people"].enrol("Ada", recorded(ADA), TICKET)
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database, database:
        database.execute("UPDATE vectors SET model = 'fake', vector = substr(vector, 1, 8)")
    async with opened(tmp_path) as shared, dial(**shared) as line:
        await line.say(ADA, then_ms=5000)
        assert line.values("voice.matched", "caller") == ["Ada"]
        await line.send("voice.forget")
        assert not shared["people"].directory.people


@on_virtual_clock
async def test_an_update_can_go_back_to_the_agents_own_voice():
    async with dial({"instructions": "Hi.", "voice": "high"}, voice="low") as line:
        await line.ask("Hello")
        await line.send("session.update", voice="default")
        await line.ask("Hello")
        assert line.values("reply.started", "voice") == ["low", "high"]
