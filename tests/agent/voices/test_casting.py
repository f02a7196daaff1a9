import numpy as np
import pytest

import antiphon
from agent.audio.acoustics import BANDS_HZ, PITCHES_HZ, Traits
from agent.characters.files.definition import VoiceDescription
from agent.engines.base import Voice
from agent.engines.tts.piper.catalogue import free_voices
from agent.voices.casting import cast
from agent.voices.library import VoiceLibrary
from agent.voices.measures import Measures
from sessions.protocol.commands import Start
from tests.support.fakes import fake_stack
from tests.support.line import PLAIN, dial
from tests.support.servers import app_server
from tests.support.virtual_time import on_virtual_clock


def library_of(**pitches):
    def measures(row, hertz):
        counts = np.float32(np.arange(len(PITCHES_HZ)) == np.searchsorted(PITCHES_HZ, hertz)) * 9
        return Measures(np.eye(9, dtype=np.float32)[row], Traits(counts, BANDS_HZ * 0, 9))

    rows = enumerate(pitches.items())
    return VoiceLibrary({Voice(v, "en"): measures(n, hz) for n, (v, hz) in rows}, centred=False)


def pitch_of(part, library):
    return library.measures[part.voice].pitch_hz * (part.adaptation.pitch if part.adaptation else 1)


@pytest.mark.parametrize("pitches", [{"her": 200, "him": 110}, {"her": 200}, {"him": 110}])
@pytest.mark.parametrize("age", ["adult", "old", 17])
def test_each_of_a_cast_is_of_its_sex_and_unlike_the_others(pitches, age):
    library, parts = library_of(**pitches), []
    for sex in ["female", "male"] * 2:
        parts.append(cast(VoiceDescription(sex=sex, age=age), "en", parts, library, can_adapt=True))
        assert (pitch_of(parts[-1], library) > 160) == (sex == "female")
    assert len({part.manner for part in parts}) == 4


def test_a_voices_given_sex_comes_before_its_pitch():
    library = library_of(her=143, him=110)
    library.add(Voice("her", "en", sex="female"))
    men = [cast(VoiceDescription(sex="male"), "en", [], library, can_adapt=True)]
    men.append(cast(VoiceDescription(sex="male"), "en", men, library, can_adapt=True))
    assert {each.voice for each in men} == {"him"} and library.described()[0]["sex"] == "female"


def test_a_declared_region_gets_its_own_voice_also_once_it_has_been_stored():
    library = library_of(brazil=110, portugal=110)
    library.add(Voice("brazil", "pt", region="BR"))
    library.add(Voice("portugal", "pt", region="PT"))
    language = Start.model_validate_json(Start(language="pt-PT").model_dump_json()).language
    assert language == "pt" and library.speaking(language) == ["portugal"]
    assert library.speaking("pt") == ["brazil", "portugal"]
    assert free_voices(Start(language="nl_BE").language)[0].startswith("nl_BE")


def test_a_description_moves_the_pitch_and_the_pace():
    library, wanted = library_of(him=110), VoiceDescription(sex="male", pitch="low", pace="slow")
    bent = cast(wanted, "en", [], library, can_adapt=True).adaptation
    assert bent.pitch < 0.9 and bent.stretch > 1.1


async def test_a_voice_stays_when_another_character_is_added_or_pinned_and_after_a_restart(
    tmp_path,
):
    async def voice_of_bo(**others):
        agent = {"characters": others | {"Bo": {"instructions": "You are Bo."}}}
        async with (
            app_server(await fake_stack(), data_dir=tmp_path) as server,
            antiphon.connect(server.url, agent=agent, audio_out=None) as call,
        ):
            await call.send("character.select", character="Bo")
            return (await call.ask("Hello.")).voice

    first = await voice_of_bo()
    assert await voice_of_bo(Al=PLAIN) == await voice_of_bo(Al=PLAIN | {"voice": first}) == first


@on_virtual_clock
async def test_a_reply_is_read_by_a_voice_of_its_language_or_the_client_is_told():
    german, french = (
        "Guten Abend, wie geht es Ihnen heute?",
        "Bonsoir, comment allez-vous ce soir ?",
    )
    async with dial(PLAIN | {"speaks": ["en", "de"]}) as line:
        for text in (german, french):
            await line.ask(text)
        assert line.values("reply.started", "voice") == ["tief", "low"] and not line.seen("notice")
        assert "Answer in English" in line.last_prompt()
    async with dial(PLAIN) as line:
        for _ in range(2):
            await line.ask(french)
        assert ["French" in each for each in line.values("notice", "message")] == [True]
    async with dial(PLAIN | {"speaks": ["fr"]}) as line:
        assert "no French voice" in (await line.wait("session.ready"))["notices"][0]
