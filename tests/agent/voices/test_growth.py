"""A library that grows, on a Piper model of three speakers that is built from a real one."""

import json

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from agent.audio.pcm import RATE
from agent.engines import hub
from agent.engines.settings import EngineSettings
from agent.engines.tts.piper import catalogue
from agent.voices.growth import Growth
from agent.voices.library import VoiceLibrary
from agent.voices.voiceprint import Voiceprint
from tests.agent.engines.conftest import started
from tests.conftest import MALE
from tests.support.servers import eventually

pytestmark = pytest.mark.slow
TRIO = "en_GB-trio-medium"


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    """Each speaker adds a vector of its own inside the vocoder, as Piper's do."""
    folder = tmp_path_factory.mktemp("voices")
    weights, config = catalogue.files_of("rhasspy/piper-voices", MALE)
    model = onnx.load(weights)
    nodes = model.graph.node
    for each in (each for each in model.graph.initializer if each.name == "sid"):
        each.name = "own"  # a constant that has the input's name
    for node in nodes:
        node.input[:] = ["own" if name == "sid" else name for name in node.input]
    at, first = next(p for p in enumerate(nodes) if "dec.conv_pre.weight" in p[1].input)
    table = np.random.default_rng(0).normal(0, 8, (3, 256, 1)) * np.arange(3)[:, None, None]
    model.graph.initializer.append(numpy_helper.from_array(np.float32(table), "speakers"))
    model.graph.input.append(helper.make_tensor_value_info("sid", onnx.TensorProto.INT64, [1]))
    after, first.output[0] = first.output[0], "unvoiced"
    nodes.insert(at + 1, helper.make_node("Gather", ["speakers", "sid"], ["speaker"]))
    nodes.insert(at + 2, helper.make_node("Add", ["unvoiced", "speaker"], [after]))
    onnx.save(model, folder / f"{TRIO}.onnx")
    three = json.loads(config.read_text()) | {"num_speakers": 3}
    (folder / f"{TRIO}.onnx.json").write_text(json.dumps(three))
    (folder / "MODEL_CARD").write_text("* License: CC0")
    return EngineSettings(tts={"model": str(folder)}, cache_dir=tmp_path_factory.mktemp("cache"))


async def test_every_speaker_joins_is_matched_and_is_measured_only_once(settings, monkeypatch):
    async with started("tts", settings) as tts, started("embedder", {}) as embedder:
        for is_warm in (False, True):
            library = await VoiceLibrary.measure(tts, embedder)
            if is_warm:
                monkeypatch.setattr(tts, "sample", None)
            growth = Growth(library, tts, embedder, settings.cache_dir)
            await eventually(lambda library=library: len(library.measures) == 3)
            last = library.measures[f"{TRIO}:2"]
            heard = Voiceprint(last.vector, 5 * RATE, last.traits)
            assert library.nearest(heard, "en", None) == (f"{TRIO}:2", 1)
            assert float(last.vector @ library.measures[TRIO].vector) < 0.9
            about = library.described()[2]
            assert (about["name"], about["accent"]) == ("Trio 2", "United Kingdom")
            assert about["licence"] == "CC0" and not growth.notices
            assert await growth.provide(["en", "de"]) == [growth.notice_for("de")]
            growth.close()


async def test_a_free_voice_is_fetched_on_first_use_unless_the_operator_names_the_voices(
    tmp_path, monkeypatch
):
    weights, config = catalogue.files_of("rhasspy/piper-voices", MALE)
    german = json.loads(config.read_text()) | {"espeak": {"voice": "de"}}
    (tmp_path / "de_DE-ramona-low.onnx.json").write_text(json.dumps(german))
    (tmp_path / "de_DE-ramona-low.onnx").symlink_to(weights)
    asked = []

    def served(repo, name):
        asked.append(name)
        if (file := tmp_path / name.rpartition("/")[2]).exists():
            return file
        raise hub.HubRefused("model_unavailable", "The hub refused it.")

    async with started("tts", {}) as tts, started("embedder", {}) as embedder:
        monkeypatch.setattr(hub, "fetch_file", served)
        monkeypatch.setattr("agent.voices.growth.WAIT_S", 120)
        library = await VoiceLibrary.measure(tts, embedder)
        assert library.sex("en_US-kristin-medium") == "female"
        tts._cache_dir = tmp_path
        growth = Growth(library, tts, embedder, tmp_path)
        assert await growth.provide(["de", "fr", "ko"]) == [*map(growth.notice_for, ("fr", "ko"))]
        assert library.speaking("de") == ["de_DE-ramona-low"]
        assert {name[:2] for name in asked} == {"de", "fr"}
        growth.close()
    named = EngineSettings(tts={"voices": [MALE]}).tts
    assert named.lacks_voice_for("de") and not EngineSettings().tts.lacks_voice_for("de")


def test_a_card_gives_the_sex_the_licence_and_the_voice_that_it_was_tuned_from():
    card = "A male voice.\n* License: CC0\n\nFinetuned from U.S. English lessac voice (medium)."
    voice = catalogue.described("pt_PT-tugão-medium", "pt", card)
    assert (voice.sex, voice.region) == ("male", "PT")
    assert voice.licence == "CC0; tuned from U.S. English lessac, whose terms may apply too"
    assert catalogue.described("en_US-hfc_female-medium", "en", "").sex == "female"
