import numpy as np
import pytest
import soundfile

from tests.support.servers import fake_process


@pytest.fixture(scope="module")
def page_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    words = np.repeat([0.1, 0.15] * 5, 16_000)
    words[40_000:42_000] = 0.9  # a peak, as flat levels look clipped
    soundfile.write(folder / "mic.wav", np.pad(words, (0, 192_000)), 48_000)
    with fake_process(folder, api_key="key") as process:
        process.microphone = f"--use-file-for-fake-audio-capture={folder / 'mic.wav'}"
        yield process
