"""The page's states and controls, in real Chromium on fake engines."""

import json
from contextlib import contextmanager

import httpx
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browser import ask, browse, button, needs_chromium
from tests.support.page import KEY, PHONE, calling

pytestmark = [needs_chromium, pytest.mark.slow]


def check_microphone(page, state, sends):
    microphone = page.locator("#microphone")
    expect(microphone).to_have_attribute("data-state", state)
    expect(microphone).to_have_attribute("data-sending", json.dumps(sends))
    page.wait_for_timeout(150)
    page.sent.clear()
    page.wait_for_timeout(400)
    assert any(isinstance(frame, bytes) for frame in page.sent) == sends


def test_the_microphone_sends_exactly_while_it_is_shown_to(page_server):
    with calling(page_server) as page:
        check_microphone(page, "open", True)
        expect(button(page, "▶ You")).to_be_enabled()
        page.keyboard.press("m")
        check_microphone(page, "muted", False)
        page.get_by_label("Push to talk").check()
        page.get_by_label("Push to talk").uncheck()
        check_microphone(page, "muted", False)
        button(page, "Unmute").click()
        button(page, "▶ You").click()
        check_microphone(page, "open", False)

        page.get_by_label("Push to talk").check()
        page.get_by_label("Message").press_sequentially("Mary Ann")
        expect(page.get_by_label("Message")).to_have_value("Mary Ann")
        button(page, "▶ You").click()
        page.keyboard.down("Space")
        check_microphone(page, "held", True)
        expect(button(page, "▶ You")).to_be_disabled()
        page.keyboard.up("Space")
        check_microphone(page, "muted", False)

        page.get_by_label("Push to talk").uncheck()
        check_microphone(page, "open", True)
        page.evaluate("stream.getTracks()[0].dispatchEvent(new Event('ended'))")
        check_microphone(page, "lost", False)
        expect(page.get_by_role("alert")).to_contain_text("disconnected")
        button(page, "Retry microphone").click()
        check_microphone(page, "open", True)
        expect(page.get_by_role("alert")).to_have_count(0)

        button(page, "End call").dblclick()
        check_microphone(page, "off", False)
        assert len(page.sockets) == 1


@contextmanager
def scripted(page_server):
    """The page after a typed turn, with `tell` to give it events as if from the server."""
    with browse(page_server.url, "--deny-permission-prompts") as page:
        sockets = []
        page.route_web_socket(
            "**/v1/talk", lambda own: (own.connect_to_server(), sockets.append(own))
        )
        page.reload()
        page.get_by_label("Key or token").fill("key")
        button(page, "Start call").click()
        expect(page.locator("#captions .agent")).to_have_attribute("data-status", "completed")
        page.tell = lambda type, **more: sockets[-1].send(
            json.dumps({"type": type, "seq": 1, **more})
        )
        page.drop = lambda: sockets[-1].close(code=4000)
        yield page


def test_it_says_when_a_turn_has_failed_or_was_not_heard_and_when_talk_waits(page_server):
    with scripted(page_server) as page:
        page.tell("error", code="engine_failed", message="Down.")
        page.tell("reply.started", reply_id="r", character=None)
        page.tell("reply.done", reply_id="r", status="failed", text="", timings={})
        expect(page.locator("#status")).to_have_text("That turn failed")
        expect(page.locator("#problem")).to_contain_text("could not be answered")
        page.tell("speech.started", turn_id="t", ms=0)
        expect(page.locator("#status")).to_have_text("Hearing you")
        page.drop()
        expect(page.locator("#problem")).to_contain_text("say it again")
        ask(page, "Hello")
        expect(page.locator("#status")).to_have_text("Connected")
        waits = """async () => {
          (await import("/static/connection.js")).converse(["Tobin", "Mira"], "rain", 2);
          return document.getElementById("status").textContent;
        }"""
        assert page.evaluate(waits) == "Waiting for the server"
        expect(page.locator("#status")).to_have_text("Connected")


def test_the_picker_finds_one_of_900_voices_and_keeps_the_agents_own(page_server):
    languages, sexes = ["en", "de", "fr"], ["female", "male"]
    voices = [
        {"id": f"v{n}", "name": f"Voice {n}", "language": languages[n % 3], "sex": sexes[n % 2]}
        for n in range(900)
    ]
    with browse(page_server.url, "--deny-permission-prompts") as page:
        sent, listed = [], {"data": [{"role": "tts", "voice_details": voices}]}
        page.on("websocket", lambda socket: socket.on("framesent", lambda f: sent.append(f)))
        page.route("**/v1/models", lambda route: route.fulfill(json=listed))
        page.add_init_script(
            "sessionStorage.antiphon = JSON.stringify({voice: 'gone', token: 'key'})"
        )
        page.reload()
        button(page, "Start call").click()
        expect(page.locator("#reply-voice option")).to_have_count(902)
        expect(page.locator("#reply-voice")).to_have_value("default")
        page.get_by_label("Find a voice").fill("male germ")
        expect(page.locator("#reply-voice option")).to_have_count(152)
        page.get_by_label("Push to talk").check()
        ask(page, "Hello")
        expect(page.locator("#captions .caller + .agent")).to_be_visible()
        assert '"voice":"default"' in "".join(sent) and '"voice":"match"' not in "".join(sent)


def test_a_wrong_token_is_asked_for_again_and_an_unread_list_is_not_called_empty(page_server):
    with browse(page_server.url) as page:
        page.goto(f"{page_server.url}/?agent=tavern#token=wrong")
        expect(page.locator("#token-problem")).to_contain_text("is wrong")
        page.route("**/v1/voices/mine*", lambda route: route.fulfill(status=503))
        page.get_by_label("Key or token").fill("key")
        ask(page, "Hello")
        expect(page.locator("#captions .agent")).to_be_visible()
        expect(page.locator("#kept")).to_contain_text("could not be read")


def test_space_talks_straight_after_push_to_talk_is_ticked(page_server):
    with calling(page_server) as page:
        page.get_by_label("Push to talk").check()
        page.keyboard.down("Space")
        check_microphone(page, "held", True)
        page.keyboard.up("Space")
        expect(page.get_by_label("Push to talk")).to_be_checked()


def test_the_tavern_shows_who_speaks_and_the_inspector_outlasts_a_reload(page_server):
    with browse(page_server.url, "--deny-permission-prompts", viewport=PHONE) as page:
        page.goto(f"{page_server.url}/?agent=tavern#token=key")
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
        assert '{"continues":true,"text":"No, hello."' in page.locator("#case").input_value()
        expect(page.locator("#status")).to_have_text("Connected")
        page.get_by_label("Talk to").select_option("Tobin")
        expect(page.locator("#captions .agent").last).to_have_attribute("data-speaker", "Tobin")


def test_a_reload_keeps_the_call_its_game_and_a_token_that_cannot_enrol(page_server):
    token = httpx.post(f"{page_server.url}/v1/tokens", headers=KEY).json()["token"]
    with calling(page_server, token=token) as page:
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


def test_what_is_done_while_the_models_load_is_kept(page_server):
    with browse(page_server.url) as page:
        page.route("**/ready", lambda route: route.fulfill(status=503))
        page.goto(f"{page_server.url}/?agent=tavern#token=key")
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
def test_controls_stay_put_and_axe_finds_nothing_serious(page_server, width, height):
    with calling(page_server, viewport={"width": width, "height": height}) as page:
        controls = [page.locator(name) for name in ("#call", "#microphone", "#text")]
        before = [control.bounding_box() for control in controls]
        expect(page.locator("#actions .action").first).to_be_attached()
        assert [control.bounding_box() for control in controls] == before
        assert all(box["height"] >= 44 and box["y"] + box["height"] <= height for box in before)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator("#captions").bounding_box()["height"] > 0.45 * height
        button(page, "Remember me").click()
        found = Axe().run(page).response["violations"]
        assert [each["id"] for each in found if each["impact"] in ("serious", "critical")] == []
