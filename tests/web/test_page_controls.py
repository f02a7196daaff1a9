"""The page's states and controls, in real Chromium on fake engines."""

import json
from contextlib import contextmanager

import httpx
import numpy as np
import pytest
import soundfile
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from agent.audio.file_reader import wav_bytes
from agent.audio.pcm import RATE, Sound
from tests.sessions.speakers.test_voices import ADA, BOB, recorded
from tests.support.browser import ask, browse, button, needs_chromium
from tests.support.servers import fake_process

pytestmark = [needs_chromium, pytest.mark.slow]
PHONE = {"width": 390, "height": 740}
KEY = {"Authorization": "Bearer key"}
# The fake engines hear levels, which the browser's own filters would take out.
RAW_MICROPHONE = """
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
const audio = {echoCancellation: false, noiseSuppression: false, autoGainControl: false};
navigator.mediaDevices.getUserMedia = async () => (window.stream = await open({audio}));
delete window.AudioEncoder;
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    words = np.repeat([0.1, 0.15] * 5, 16_000)
    words[40_000:42_000] = 0.9  # a peak, as flat levels look clipped
    soundfile.write(folder / "mic.wav", np.pad(words, (0, 192_000)), 48_000)
    with fake_process(folder, api_key="key") as process:
        process.microphone = f"--use-file-for-fake-audio-capture={folder / 'mic.wav'}"
        yield process


@contextmanager
def calling(server, token="key", **options):
    with browse(server.url, "--use-fake-ui-for-media-stream", server.microphone, **options) as page:
        page.add_init_script(RAW_MICROPHONE)
        page.sent, page.sockets = [], []
        page.on(
            "websocket",
            lambda s: (page.sockets.append(s), s.on("framesent", lambda f: page.sent.append(f))),
        )
        page.reload()
        page.evaluate("token => location.hash = `token=${token}`", token)
        expect(page.get_by_label("Key or token")).to_be_hidden()
        expect(page.locator("#status")).to_have_text("Ready")
        button(page, "Start call").click()
        expect(button(page, "Mute")).to_be_visible()
        yield page


def stored(server):
    voices = httpx.get(f"{server.url}/v1/voices", headers=KEY).json()["data"]
    return [voice["name"] for voice in voices if voice["kind"] == "enrolled"]


def check_microphone(page, state, sends):
    microphone = page.locator("#microphone")
    expect(microphone).to_have_attribute("data-state", state)
    expect(microphone).to_have_attribute("data-sending", json.dumps(sends))
    page.wait_for_timeout(150)
    page.sent.clear()
    page.wait_for_timeout(400)
    assert any(isinstance(frame, bytes) for frame in page.sent) == sends


def test_the_microphone_sends_exactly_while_it_is_shown_to(server):
    with calling(server) as page:
        check_microphone(page, "open", True)
        expect(button(page, "▶ You")).to_be_enabled()
        page.keyboard.press("m")
        check_microphone(page, "muted", False)
        button(page, "Unmute").click()
        button(page, "▶ You").click()
        check_microphone(page, "open", False)

        page.get_by_label("Push to talk").check()
        page.get_by_label("Message").press_sequentially("Mary Ann")
        expect(page.get_by_label("Message")).to_have_value("Mary Ann")
        button(page, "▶ You").click()
        button(page, "Hold to talk").focus()
        page.keyboard.down("Space")
        check_microphone(page, "held", True)
        expect(button(page, "▶ You")).to_be_disabled()
        page.keyboard.up("Space")
        check_microphone(page, "muted", False)

        page.get_by_label("Push to talk").uncheck()
        page.evaluate("stream.getTracks()[0].dispatchEvent(new Event('ended'))")
        check_microphone(page, "lost", False)
        expect(page.get_by_role("alert")).to_contain_text("disconnected")
        button(page, "Retry microphone").click()
        check_microphone(page, "open", True)
        expect(page.get_by_role("alert")).to_have_count(0)

        button(page, "End call").dblclick()
        check_microphone(page, "off", False)
        assert len(page.sockets) == 1


def test_a_voice_is_stored_once_with_consent_and_forgotten_at_once(server):
    wanted = {"grants": ["enroll"]}
    token = httpx.post(f"{server.url}/v1/tokens", headers=KEY, json=wanted).json()["token"]
    with calling(server, token=token) as page:
        expect(page.locator("#actions .action").first).to_be_attached()
        for attempt in range(2):
            button(page, "Remember me").click()
            for step, complaint in (("Your name", "Type the name"), ("I agree", "Tick the box"))[
                attempt:
            ]:
                button(page, "Store my voice").click()
                expect(page.locator("#enrol-problem")).to_contain_text(complaint)
                field = page.get_by_label(step)
                field.fill("Ada") if step == "Your name" else field.check()
            button(page, "Store my voice").click()
            expect(button(page, "Remember me")).to_be_visible()
            assert stored(server) == ["Ada"]
        expect(page.locator("#recognised")).to_have_text("Recognised as Ada.")
        button(page, "Forget me").click()
        expect(page.locator("#kept")).to_contain_text("No recording")
        expect(page.locator("#recognised")).to_be_empty()
        expect(page.locator("#forgotten")).to_have_text("Ada’s voice is deleted.")
        assert not stored(server)
        button(page, "Forget me").click()
        expect(page.locator("#forgotten")).to_have_text("No voice was deleted.")


def test_of_two_voices_it_asks_whose_to_forget_and_a_long_name_fits(server):
    names = ["Ada", "W" * 80]
    with browse(f"{server.url}/", viewport=PHONE) as page:
        page.goto(f"{server.url}/?agent=tavern#token=key")
        expect(page.locator("#kept")).to_contain_text("No recording")
        player = page.evaluate("localStorage.antiphonPlayer")
        for name, voice in zip(names, (ADA, BOB), strict=True):
            files = {"audio": wav_bytes(Sound(recorded(voice)[0].samples, RATE))}
            form = {"name": name, "consent": "true", "player": player}
            httpx.post(f"{server.url}/v1/voices", headers=KEY, data=form, files=files)
        button(page, "Forget me").click()
        expect(page.locator("#whose button")).to_have_count(2)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        button(page, "Forget Ada").click()
        expect(page.locator("#forgotten")).to_have_text("Ada’s voice is deleted.")
        assert stored(server) == names[1:]
        button(page, "Forget me").click()
        expect(page.locator("#kept")).to_contain_text("No recording")


def test_a_voice_that_is_cancelled_while_it_is_saved_is_not_kept(server):
    with calling(server) as page:
        expect(page.locator("#actions .action").first).to_be_attached()
        button(page, "Remember me").click()
        page.get_by_label("Your name").fill("Ada")
        page.get_by_label("I agree").check()
        page.evaluate("['store', 'cancel'].forEach((id) => document.getElementById(id).click())")
        expect(page.locator("#forgotten")).to_have_text("Ada’s voice is deleted.")
        assert not stored(server)


def test_a_wrong_token_is_asked_for_again_and_an_unread_list_is_not_called_empty(server):
    with browse(server.url) as page:
        page.goto(f"{server.url}/?agent=tavern#token=wrong")
        expect(page.locator("#token-problem")).to_contain_text("needs its key")
        page.route("**/v1/voices/mine*", lambda route: route.fulfill(status=503))
        page.get_by_label("Key or token").fill("key")
        ask(page, "Hello")
        expect(page.locator("#captions .agent")).to_be_visible()
        expect(page.locator("#kept")).to_contain_text("could not be read")


def test_space_talks_straight_after_push_to_talk_is_ticked(server):
    with calling(server) as page:
        page.get_by_label("Push to talk").check()
        page.keyboard.down("Space")
        check_microphone(page, "held", True)
        page.keyboard.up("Space")
        expect(page.get_by_label("Push to talk")).to_be_checked()


def test_the_tavern_shows_who_speaks_and_the_inspector_outlasts_a_reload(server):
    with browse(server.url, "--deny-permission-prompts", viewport=PHONE) as page:
        page.goto(f"{server.url}/?agent=tavern#token=key")
        button(page, "Start call").click()
        expect(page.get_by_role("alert")).to_contain_text("blocked")
        assert page.locator("#captions").bounding_box()["height"] > 150
        expect(page.get_by_label("Mira’s voice")).to_contain_text("English")
        ask(page, "An ale.")
        expect(page.locator("#purse")).to_have_text("You have 9 gold, 1 ale")
        expect(page.locator("#trace")).to_contain_text("An ale.")
        ask(page, "No, hello.")
        expect(page.locator("#trace")).to_contain_text("No, hello.")
        page.reload()
        page.get_by_role("link", name="Inspector").click()
        button(page, "Copy as a test case").click()
        assert '"text":["An ale.","No, hello."]' in page.locator("#case").input_value()
        expect(page.locator("#status")).to_have_text("Connected")
        page.get_by_label("Talk to").select_option("Tobin")
        expect(page.locator("#captions .agent").last).to_have_attribute("data-speaker", "Tobin")


def test_a_reload_keeps_the_call_its_game_and_a_token_that_cannot_enrol(server):
    token = httpx.post(f"{server.url}/v1/tokens", headers=KEY).json()["token"]
    with calling(server, token=token) as page:
        button(page, "Mute").click()
        page.locator("#reply-voice").select_option("high")
        ask(page, "An ale.")
        expect(page.locator("#gold")).to_have_text("9 gold")
        page.reload()
        check_microphone(page, "muted", False)
        expect(page.locator("#gold")).to_have_text("9 gold")
        expect(page.locator("#captions")).to_contain_text("An ale.")
        expect(page.locator("#captions .mark")).to_have_count(0)
        expect(page.locator("#reply-voice")).to_have_value("high")
        expect(button(page, "Remember me")).to_be_hidden()


def test_what_is_done_while_the_models_load_is_kept(server):
    with browse(server.url) as page:
        page.route("**/ready", lambda route: route.fulfill(status=503))
        page.goto(f"{server.url}/?agent=tavern#token=key")
        page.get_by_label("Game state").fill('{"gold": 99}')
        button(page, "Apply").click()
        ask(page, "Hello")
        page.keyboard.press("Enter")
        expect(page.locator("[data-status=waiting]")).to_have_text("Hello")
        page.unroute("**/ready")
        expect(page.locator("#captions .agent")).to_be_visible()
        expect(page.locator("#captions .caller")).to_have_text(["Hello"])
        expect(page.locator("#gold")).to_have_text("99 gold")


@pytest.mark.parametrize(("width", "height"), [(320, 700), (1280, 800)])
def test_controls_stay_put_and_axe_finds_nothing_serious(server, width, height):
    with calling(server, viewport={"width": width, "height": height}) as page:
        controls = [page.locator(name) for name in ("#call", "#microphone", "#text")]
        before = [control.bounding_box() for control in controls]
        expect(page.locator("#actions .action").first).to_be_attached()
        assert [control.bounding_box() for control in controls] == before
        assert all(box["height"] >= 44 and box["y"] + box["height"] <= height for box in before)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        button(page, "Remember me").click()
        found = Axe().run(page).response["violations"]
        assert [each["id"] for each in found if each["impact"] in ("serious", "critical")] == []
