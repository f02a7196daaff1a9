"""What the page stores of a visitor, and how it is taken back."""

import time

import httpx
import pytest
from playwright.sync_api import expect

from agent.audio.file_reader import wav_bytes
from agent.audio.pcm import RATE, Sound
from tests.sessions.speakers.test_voices import ADA, BOB, recorded
from tests.support.browser import browse, button, needs_chromium
from tests.support.page import KEY, PHONE, calling, token_for

pytestmark = [needs_chromium, pytest.mark.slow]


def stored(page_server):
    voices = httpx.get(f"{page_server.url}/v1/voices", headers=KEY).json()["data"]
    return [voice["name"] for voice in voices if voice["kind"] == "enrolled"]


def test_a_voice_is_stored_once_with_consent_and_forgotten_at_once(page_server):
    wanted = {"grants": ["enroll"]}
    token = httpx.post(f"{page_server.url}/v1/tokens", headers=KEY, json=wanted).json()["token"]
    with calling(page_server, token=token) as page:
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
            assert stored(page_server) == ["Ada"]
        expect(page.locator("#recognised")).to_have_text("Recognised as Ada.")
        button(page, "Forget me").dblclick(delay=150)
        expect(page.locator("#kept")).to_contain_text("No recording")
        expect(page.locator("#recognised")).to_be_empty()
        expect(page.locator("#forgotten")).to_have_text("Ada’s voice is deleted.")
        assert not stored(page_server)
        button(page, "Forget me").click()
        expect(page.locator("#forgotten")).to_have_text("No voice was deleted.")


def test_of_two_voices_it_asks_whose_to_forget_and_a_long_name_fits(page_server):
    names = ["Ada", "W" * 80]
    with browse(f"{page_server.url}/", viewport=PHONE) as page:
        page.goto(f"{page_server.url}/?agent=tavern#token=key")
        expect(page.locator("#kept")).to_contain_text("No recording")
        player = page.evaluate("localStorage.antiphonPlayer")
        for name, voice in zip(names, (ADA, BOB), strict=True):
            files = {"audio": wav_bytes(Sound(recorded(voice)[0].samples, RATE))}
            form = {"name": name, "consent": "true", "player": player}
            httpx.post(f"{page_server.url}/v1/voices", headers=KEY, data=form, files=files)
        button(page, "Forget me").click()
        expect(page.locator("#whose button")).to_have_count(2)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        button(page, "Forget Ada").click()
        expect(page.locator("#forgotten")).to_have_text("Ada’s voice is deleted.")
        assert stored(page_server) == names[1:]
        button(page, "Forget me").click()
        expect(page.locator("#kept")).to_contain_text("No recording")


def enrol(page, *buttons):
    expect(page.locator("#actions .action").first).to_be_attached()
    button(page, "Remember me").click()
    page.get_by_label("Your name").fill("Ada")
    page.get_by_label("I agree").check()
    page.evaluate("ids => ids.forEach((id) => document.getElementById(id).click())", buttons)


def test_cancelling_deletes_a_new_voice_and_never_an_earlier_one(page_server):
    with calling(page_server) as page:
        enrol(page, "store", "cancel")
        expect(page.locator("#forgotten")).to_have_text("Ada’s voice is deleted.")
        assert not stored(page_server)
        page.evaluate("document.getElementById('actions').replaceChildren()")  # for more speech
        enrol(page, "store")
        expect(page.locator("#kept")).to_contain_text("Remembered as Ada")
        enrol(page, "store", "cancel")
        expect(page.locator("#forget-problem")).to_contain_text("too late")
        assert stored(page_server) == ["Ada"]
        httpx.delete(
            f"{page_server.url}/v1/voices/mine",
            headers=KEY,
            params={"player": page.evaluate("localStorage.antiphonPlayer")},
        )
        page.evaluate("new BroadcastChannel('antiphon-voices').postMessage('from another tab')")
        expect(page.locator("#kept")).to_contain_text("No recording")


@pytest.mark.parametrize("player", [None, "ada"])
def test_a_voice_is_forgotten_after_its_token_has_expired(page_server, player):
    token = token_for(page_server, ttl_s=5, player=player)
    expires = time.time() + 6
    with calling(page_server, token=token) as page:
        page.wait_for_timeout(1000 * max(0, expires - time.time()))
        enrol(page, "store")
        expect(page.locator("#enrol")).to_be_hidden()
        assert stored(page_server) == ["Ada"]
        button(page, "Forget me").click()
        expect(page.locator("#forgotten")).to_contain_text("voice is deleted.")
        assert not stored(page_server)


def test_another_players_link_opens_a_clean_page(page_server):
    with calling(page_server, token=token_for(page_server, player="ada")) as page:
        expect(button(page, "▶ You")).to_be_enabled()
        page.evaluate(
            "token => location.hash = `token=${token}`", token_for(page_server, player="bob")
        )
        expect(page.locator("#actions .action")).to_have_count(0)
        expect(page.locator("#status")).to_have_text("Ready")
        expect(page.locator("#captions li")).to_have_count(0)
        expect(button(page, "▶ You")).to_be_disabled()
        assert "ale" not in page.evaluate("JSON.parse(sessionStorage.antiphon).captions ?? ''")
