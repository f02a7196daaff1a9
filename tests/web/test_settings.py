import pytest

from agent.errors import NamedError
from agent.text.languages import language_code
from web.settings import load_settings


def test_flags_win_over_variables_and_those_over_the_file(tmp_path, monkeypatch):
    config = tmp_path / "antiphon.yaml"
    config.write_text("port: 1\nmax_sessions: 2\nvad: {engine: webrtc}\nllm: {context: 2048}")
    monkeypatch.setenv("ANTIPHON_PORT", "3")
    monkeypatch.setenv("ANTIPHON_MAX_SESSIONS", "4")
    monkeypatch.setenv("ANTIPHON_LLM__TEMPERATURE", "0")
    monkeypatch.setenv("ANTIPHON_ALLOWED_ORIGINS", "https://A.example/, http://b.example:81")
    settings = load_settings(config, port=5, host=None)
    assert (settings.port, settings.max_sessions, settings.vad.engine) == (5, 4, "webrtc")
    assert (settings.llm.context, settings.llm.temperature) == (2048, 0)
    assert settings.allowed_origins == ("https://a.example", "http://b.example:81")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.toml", "prot = 1", "prot: unknown field"),
        ("a.yaml", "vad: {engine: ears}", "silero"),
        ("a.yaml", "profile: tpu", "profile"),
        ("a.yaml", "- 1", "mapping"),
        ("a.json", '{"host": "0.0.0.0"}', "--allow-public"),
        ("a.json", '{"allowed_origins": ["game.example"]}', "not an origin"),
    ],
)
def test_bad_settings_name_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(NamedError, match=cause):
        load_settings(tmp_path / name)


@pytest.mark.parametrize(
    ("text", "code"),
    [("en_GB", "en"), ("English", "en"), ("Deutsch", "de"), ("zh-Hant", "zh"), ("jp", "ja")],
)
def test_languages_by_code_or_name(text, code):
    assert language_code(text) == code


def test_an_engines_lists_and_nested_options_come_from_variables(monkeypatch):
    monkeypatch.setenv("ANTIPHON_PROFILE", "gpu")
    monkeypatch.setenv("ANTIPHON_TTS__RENDER_FROM__VOICES", '["a", "b"]')
    monkeypatch.setenv("ANTIPHON_TTS__API_KEY", "1234")
    monkeypatch.setenv("ANTIPHON_ASR__ALIGNER", '{"device": "cpu"}')
    monkeypatch.setenv("ANTIPHON_LLM", '{"slots": 2}')
    settings = load_settings(turn_model={"engine": "none", "threads": 1})
    assert settings.tts.render_from.voices == ("a", "b") and settings.llm.slots == 2
    assert settings.tts.api_key.get_secret_value() == "1234"
    assert settings.asr.aligner.device == "cpu" and settings.build("turn_model") is None
