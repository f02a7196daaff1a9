"""The page in real Chromium, with a speech file as its microphone."""

import json

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from agent.characters.checking.cases import load_cases
from agent.characters.files.library import BUNDLED, load_agent
from tests.support.browser import ask, browse, button, needs_chromium
from tests.support.line import PLAIN
from tests.support.servers import fake_process, free_port

pytestmark = [needs_chromium, pytest.mark.slow]
WATCH_MOUTH = """() => {
  const mouth = document.getElementById("mouth");
  window.shapes = new Set();
  new MutationObserver(() => shapes.add(mouth.dataset.viseme)).observe(mouth, {attributes: true});
}"""


@pytest.fixture
def microphone(recording, tmp_path):
    """Chromium's flags for a caller who says these lines, with pauses between."""

    def flags(*lines, pause_s, repeat=False):
        parts = [np.pad(recording(line).at_rate(48_000), (0, pause_s * 48_000)) for line in lines]
        soundfile.write(tmp_path / "mic.wav", np.pad(np.concatenate(parts), (72_000, 0)), 48_000)
        capture = f"--use-file-for-fake-audio-capture={tmp_path / 'mic.wav'}"
        return "--use-fake-ui-for-media-stream", capture if repeat else f"{capture}%noloop"

    return flags


def test_the_tavern_is_played_by_voice(real_server, microphone):
    lines = "Good evening, I would like some bread.", "Please open the door.", "I'll have the wine."
    with browse(real_server, *microphone(*lines, pause_s=5)) as page:
        sent = []
        page.on("websocket", lambda socket: socket.on("framesent", lambda f: sent.append(f)))
        expect(page.locator("#gold")).to_have_text("12 gold")
        page.evaluate(WATCH_MOUTH)
        page.get_by_role("button", name="Start call").click()
        expect(page.locator("#gold")).to_have_text("11 gold")
        expect(page.locator('[data-ware="bread"]')).to_contain_text("4 left")
        expect(page.locator("#door")).to_have_class("open")
        expect(page.locator("#captions")).to_contain_text("no wine")
        expect(page.locator("#actions li")).to_have_text(['sell {"item":"bread"}', "open_door {}"])
        expect(page.locator("#voice")).to_contain_text("Ljspeech")
        expect(page.locator("#timings")).to_contain_text("First sound")
        page.get_by_role("button", name="▶ You").click()
        page.get_by_role("button", name="▶ The answer").click()
        button(page, "Remember me").click()
        page.get_by_label("Your name").fill("Ada")
        page.get_by_label("I agree").check()
        button(page, "Store my voice").click()
        expect(page.locator("#kept")).to_contain_text("Remembered as Ada")
        button(page, "Forget me").click()
        expect(page.locator("#kept")).to_contain_text("No recording")
        assert len(page.evaluate("[...shapes]")) >= 6
        messages = [json.loads(frame) for frame in sent if isinstance(frame, str)]
        assert messages[0]["state"] == load_agent(BUNDLED / "tavern.yaml").state
        assert messages[0]["audio_in"]["format"] == messages[0]["audio_out"]["format"] == "opus"
        assert max(m["ms"] for m in messages if m["type"] == "playback") > 300


def test_push_to_talk_sends_a_turn_on_release(real_server, microphone):
    # The file plays from when the microphone opens, and the button may be pressed much later.
    flags = microphone("Good evening, how is the weather in the hills?", pause_s=2, repeat=True)
    with browse(real_server, *flags) as page:
        page.get_by_label("Push to talk").check()
        page.get_by_role("button", name="Start call").click()
        page.get_by_role("button", name="Hold to talk").hover()
        page.mouse.down()
        expect(page.locator("#captions .caller[data-status=partial]")).to_contain_text("weather")
        page.wait_for_timeout(1500)
        expect(page.locator('#captions .caller[data-status=""]')).to_have_count(0)
        page.mouse.up()
        expect(page.locator('#captions .caller[data-status=""]')).to_contain_text("weather")
        expect(page.locator("#captions .caller ~ .agent")).to_be_visible()


def test_a_denied_microphone_is_explained_and_typing_still_works(real_server):
    phone = {"viewport": {"width": 360, "height": 740}}
    with browse(real_server, "--deny-permission-prompts", **phone) as page:
        page.get_by_role("button", name="Start call").click()
        expect(page.get_by_role("alert")).to_contain_text("microphone is blocked")
        expect(page.locator("#tavern")).to_be_in_viewport()
        expect(page.locator("#quest")).to_be_in_viewport()
        page.get_by_label("Message").fill("Hello <img src=x onerror=alert(1)>")
        page.keyboard.press("Enter")
        expect(page.locator("#captions .caller")).to_contain_text("<img")
        expect(page.locator("#captions .caller ~ .agent")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

        page.get_by_label("Game state").fill("{broken")
        page.get_by_role("button", name="Apply").click()
        expect(page.get_by_label("Game state")).to_have_attribute("aria-invalid", "true")


def test_the_inspector_explains_any_reply_and_makes_a_case_of_it(real_server, tmp_path):
    with browse(real_server) as page:
        for text, shown in [("Open the door.", "open_door"), ("Who built this inn?", "Oda")]:
            page.get_by_label("Message").fill(text)
            page.keyboard.press("Enter")
            expect(page.locator("#trace")).to_contain_text(text)
            expect(page.locator("#trace")).to_contain_text(shown)
        page.locator("#captions .caller + .agent").first.click()
        page.get_by_role("button", name="Copy as a test case").click()
        (tmp_path / "cases.yaml").write_text(page.locator("#case").input_value())
    [case] = load_cases(tmp_path / "cases.yaml")
    assert (case.text, case.expected) == (["Open the door."], [("open_door", {})])
    assert case.state["door"] == "closed" and case.patches == [{"door": "open"}]


def test_the_mystery_shows_its_clues_as_they_are_found(real_server):
    with browse(real_server) as page:
        page.get_by_role("link", name="Mystery").click()
        button(page, "Start call").click()
        expect(page.locator("#clues")).to_have_text("No clues yet.")
        ask(page, "Search the house.")
        expect(page.locator("#clues")).to_contain_text("train ticket")
        button(page, "Mrs Hale").click()
        ask(page, "Explain this train ticket.")
        expect(page.locator("#clues li").nth(1)).to_contain_text("saw Doctor Lane")
        expect(page.locator("#trace")).to_contain_text("Gave the answer to train_ticket.")
        button(page, "Start over").click()
        expect(page.locator("#captions li")).to_have_count(0)


def test_the_page_works_behind_a_key_and_resumes_after_a_kill(tmp_path):
    settings = {"api_key": "the key", "port": free_port(), "default_agent": "plain"}
    (tmp_path / "plain.json").write_text(json.dumps(PLAIN))

    with (
        fake_process(tmp_path, agents=str(tmp_path), **settings) as first,
        browse(first.url) as page,
    ):
        page.get_by_label("Key or token").fill("a wrong key")
        button(page, "Use").click()
        expect(page.get_by_role("alert")).to_contain_text("is wrong")
        page.get_by_label("Key or token").fill("the key")
        ask(page, "one")
        expect(page.locator("#timings")).to_contain_text("First sound")
        first.kill()
        expect(page.locator("#status")).to_have_text("Reconnecting")
        ask(page, "two")
        expect(page.locator("[data-status=waiting]")).to_have_text("two")
        with fake_process(tmp_path, agents=str(tmp_path), **settings):
            said = ["one", "You said one.", "two", "You said two."]
            expect(page.locator("#captions li")).to_have_text(said)
            expect(page.locator("#problem")).to_be_hidden()
            expect(page.locator("#captions li").last).to_have_attribute("data-status", "completed")
            page.reload()
            ask(page, "three")
            expect(page.locator("#captions li")).to_have_text([*said, "three", "You said three."])
            button(page, "End call").click()
            ask(page, "four")
            expect(page.locator("#captions li").nth(6)).to_have_text("New conversation")


def test_a_page_that_is_not_a_secure_context_says_so_and_answers_in_text(real_server):
    url = real_server.replace("127.0.0.1", "antiphon.test")
    with browse(url, "--host-resolver-rules=MAP antiphon.test 127.0.0.1") as page:
        expect(page.get_by_role("alert")).to_contain_text("https://")
        page.get_by_label("Message").fill("Hello")
        page.keyboard.press("Enter")
        expect(page.locator("#captions .caller ~ .agent")).to_be_visible()
