"""Pocket TTS's own code, on tiny random weights."""

from contextlib import aclosing
from pathlib import Path

import numpy as np
import pytest
import tokenizers
import yaml

from agent.audio.pcm import RATE, Sound
from agent.engines.base import Reference
from agent.errors import NamedError
from agent.runtime.scheduler import Ticket
from tests.agent.engines.conftest import TONE, started

pytestmark = pytest.mark.slow


@pytest.fixture
def config(tmp_path):
    import pocket_tts

    words = {word: n for n, word in enumerate(["?", "Hello", ".", "!", ",", ";", ":", "..."])}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(words, "?"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    english = Path(pocket_tts.__file__).with_name("config") / "english.yaml"
    made = yaml.safe_load(english.read_text("utf-8"))
    del made["weights_path"], made["weights_path_without_voice_cloning"]
    small = made["flow_lm"]
    small["flow"] |= {"depth": 1, "dim": 16}
    small["transformer"] |= {"d_model": 32, "num_heads": 2, "num_layers": 1}
    table = {"dim": 32, "n_bins": len(words), "tokenizer_path": str(tmp_path / "tokenizer.json")}
    small["lookup_table"] |= table
    made["mimi"]["seanet"]["n_filters"] = 4
    (tmp_path / "tiny.yaml").write_text(yaml.dump(made))
    return tmp_path / "tiny.yaml"


async def test_it_speaks_in_a_library_voice_and_in_a_callers_until_that_is_deleted(
    config, references
):
    async def first_sound(voice):
        async with aclosing(tts.speak("Hello.", voice, Ticket("a"))) as sounds:
            return await anext(sounds)

    options = {"engine": "pocket", "model": config, "references": references}
    async with started("tts", options) as tts:
        clone = tts.add_voice(Reference(Sound(TONE, RATE), "Hello."))
        assert [voice.id for voice in tts.voices] == ["anna", "bert"]
        for voice in ("anna", clone):
            sound = await first_sound(voice)
            assert sound.rate == 24_000 and sound.samples.dtype == np.float32 and sound.seconds
        tts.forget_voice(clone)
        with pytest.raises(NamedError, match="deleted"):
            await first_sound(clone)


async def test_weights_that_cannot_be_had_are_named(tmp_path, references):
    options = {"engine": "pocket", "model": tmp_path / "none.yaml", "references": references}
    with pytest.raises(NamedError, match="gated"):
        async with started("tts", options):
            pass
