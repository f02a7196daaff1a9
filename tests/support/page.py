"""The page in a call, on fake engines."""

from contextlib import contextmanager

import httpx
from playwright.sync_api import expect

from tests.support.browser import browse, button

PHONE = {"width": 390, "height": 740}
KEY = {"Authorization": "Bearer key"}
# The fake engines hear levels, which the browser's own filters would take out.
RAW_MICROPHONE = """
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
const audio = {echoCancellation: false, noiseSuppression: false, autoGainControl: false};
navigator.mediaDevices.getUserMedia = async () => (window.stream = await open({audio}));
delete window.AudioEncoder;
"""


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


def token_for(server, **wanted):
    wanted = {"grants": ["enroll", "trace"], **wanted}
    return httpx.post(f"{server.url}/v1/tokens", headers=KEY, json=wanted).json()["token"]
