"""Real Chromium."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH; set CHROMIUM")
expect.set_options(timeout=40_000)


@contextmanager
def browse(url, *flags, **options):
    with sync_playwright() as playwright:
        flags = ["--disable-quic", "--use-fake-device-for-media-stream", *flags]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        page, problems = browser.new_page(**options), []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda r: r.url.startswith(url) or problems.append(r.url))
        page.goto(url)
        yield page
        browser.close()
    assert not problems


def ask(page, text):
    page.get_by_label("Message").fill(text)
    page.keyboard.press("Enter")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)
