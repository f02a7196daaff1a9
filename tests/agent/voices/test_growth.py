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


async def test_a_languages_voice_is_fetched_on_first_use_and_one_that_is_refused_is_left_out(
    tmp_path, monkeypatch
):
    weights, config = catalogue.files_of("rhasspy/piper-voices", MALE)
    listed = {"de_DE-x-medium": {"quality": "medium", "num_speakers": 1}}
    listed["de_DE-a-high"] = {"quality": "high", "num_speakers": 1}
    (tmp_path / "voices.json").write_text(json.dumps(listed))
    german = json.loads(config.read_text()) | {"espeak": {"voice": "de"}}
    (tmp_path / "de_DE-x-medium.onnx.json").write_text(json.dumps(german))
    (tmp_path / "de_DE-x-medium.onnx").symlink_to(weights)

    def served(repo, name):
        if (file := tmp_path / name.rpartition("/")[2]).exists():
            return file
        return hub.cached_file(repo, name) or refuse()

    def refuse():
        raise hub.HubRefused("model_unavailable", "The hub refused it.")

    settings = EngineSettings(tts={"voices": [MALE]})
    async with started("tts", settings) as tts, started("embedder", {}) as embedder:
        monkeypatch.setattr(hub, "fetch_file", served)
        monkeypatch.setattr("agent.voices.growth.WAIT_S", 120)
        library = await VoiceLibrary.measure(tts, embedder)
        tts._cache_dir = tmp_path
        tts._options = settings.tts.model_copy(update={"voices": (MALE, "en_US-none-low")})
        growth = Growth(library, tts, embedder, tmp_path)
        assert await growth.provide(["de", "fr"], ["en_US-none-low"]) == [growth.notice_for("fr")]
        assert library.speaking("de") == ["de_DE-x-medium"] and "none-low" in growth.notices[0]
        assert settings.tts.lacks_voice_for("fr") and not settings.tts.lacks_voice_for("de")
        growth.close()
