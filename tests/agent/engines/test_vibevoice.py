import json

import numpy as np
import pytest

from agent.audio.acoustics import measure
from agent.audio.pcm import silence
from agent.engines import hub
from agent.engines.base import unit
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket
from agent.voices.library import VoiceLibrary
from agent.voices.voiceprint import Voiceprint
from tests.agent.engines.conftest import started
from tests.conftest import FEMALE, MALE
from tests.support import tiny_models
from tests.support.mock_embeddings import MockEmbeddings

pytestmark = pytest.mark.slow
COMMIT = "ab" * 20


@pytest.fixture
def on_the_hub(tmp_path, monkeypatch):
    """Returns the revisions that get fetched."""
    folder, fetched = tmp_path / COMMIT, []
    tiny_models.save_vibevoice_with_code(folder)
    monkeypatch.setattr(hub, "fetch_file", lambda repo, name: folder / name)
    monkeypatch.setattr(hub, "fetch_folder", lambda _, revision: fetched.append(revision) or folder)
    return fetched


@pytest.mark.parametrize("accepted", [None, "local"])
async def test_a_models_own_code_needs_an_accepted_revision(on_the_hub, accepted):
    with pytest.raises(NamedError, match=f"accept_code to {COMMIT}"):
        async with started("embedder", {"engine": "vibevoice", "accept_code": accepted}):
            pass
    assert not on_the_hub


async def test_the_accepted_revision_is_loaded_and_gives_its_own_shape(on_the_hub):
    async with started("embedder", {"engine": "vibevoice", "accept_code": COMMIT}) as embedder:
        assert embedder.details == {"dimensions": 12, "sample_rate": 22_050}
    assert on_the_hub == [COMMIT]


async def test_code_from_another_repository_is_refused(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"auto_map": {"AutoModel": "a/b--m.Model"}}))
    options = {"engine": "vibevoice", "model": str(tmp_path), "accept_code": "local"}
    with pytest.raises(NamedError, match="another repository"):
        async with started("embedder", options):
            pass


async def test_an_unknown_scale_is_centred_on_the_library_and_calibrated(recording):
    with MockEmbeddings() as server:
        async with (
            started("embedder", {"engine": "vibevoice", "url": server.url}) as embedder,
            started("tts", {"voices": [FEMALE, MALE]}) as tts,
        ):
            library = await VoiceLibrary.measure(tts, embedder)
            line = "Could you tell me the way to the station, please?"
            her, him = [
                await embedder.embed(recording(line, v), Ticket("a")) for v in (FEMALE, MALE)
            ]
    assert np.dot(unit(her), unit(him)) > 0.999  # uncentred, everyone is alike
    assert library.switch_margin > 0
    for vector, own, other in ((him, MALE, FEMALE), (her, FEMALE, MALE)):
        toneless = Voiceprint(vector, 3, measure(silence(16_000)))
        assert library.nearest(toneless, "en", other)[0] == own
