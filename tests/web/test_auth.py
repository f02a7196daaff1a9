"""Keys, tokens, and which pages may connect."""

import json
import re

import httpx
import pytest
import websockets
from starlette.routing import Route, WebSocketRoute

import antiphon
from agent.errors import NamedError
from tests.support.fakes import fake_stack
from tests.support.line import PLAIN
from tests.support.servers import app_server, fake_process
from web.auth import Access
from web.settings import load_settings

KEY = "a-long-key-for-tests"


def bearer(credential):
    return {"Authorization": f"Bearer {credential}"} if credential is not None else {}


@pytest.fixture
async def server():
    async with (
        app_server(await fake_stack(), api_key=KEY) as server,
        httpx.AsyncClient(base_url=server.url) as server.http,
    ):
        yield server


async def mint(server, **wanted):
    return (await server.http.post("/v1/tokens", json=wanted, headers=bearer(KEY))).json()["token"]


async def refusal(server, **start):
    with pytest.raises(antiphon.CallError) as raised:
        async with antiphon.connect(server.url, **start):
            pass
    return raised.value.code


async def test_every_route_refuses_a_missing_wrong_or_expired_credential(server):
    everything = (["tavern"], ["inline_agents", "voices", "engines"])
    expired, _ = server.service.access.mint(*everything, -5)
    foreign, _ = Access(load_settings(api_key="another key")).mint(*everything, 60)
    unsigned = f"ek_eyJhbGciOiJub25lIn0.{foreign.split('.')[1]}."
    routes = server.config.app.routes
    guarded = [route for route in routes if route.path.startswith("/v1")]
    assert {r.path for r in routes if r not in guarded} == {
        "/",
        "/health",
        "/ready",
        "/metrics",
        "/static",
    }
    for route in guarded:
        path = re.sub(r"\{\w+\}", "x", route.path)
        for credential in (None, KEY[:-1], f"{KEY}x", expired, foreign, unsigned):
            if isinstance(route, WebSocketRoute):
                url = server.url.replace("http", "ws") + path
                async with websockets.connect(url, additional_headers=bearer(credential)) as socket:
                    if path == "/v1/talk":
                        await socket.send('{"type": "session.start"}')
                    assert "unauthorized" in await socket.recv()
                    await socket.wait_closed()
                    assert socket.close_code == 1008
                continue
            assert isinstance(route, Route)
            for method in route.methods or ["GET", "POST"]:
                answer = await server.http.request(method, path, headers=bearer(credential))
                # An expired token may still delete its own voice, and hang its own call up.
                own = {"mine": 200, "hangup": 404} if credential is expired else {}
                assert answer.status_code == own.get(path.split("/")[-1], 401), (method, path)
    assert len(server.service.registry) == 0


async def test_a_token_is_held_to_its_agents_and_grants(server):
    token, other = await mint(server, agents=["tavern"]), await mint(server, agents=[])
    async with antiphon.connect(server.url, token=token) as call:
        await call.send("voice.enroll", name="Ada", consent=True)
        assert (await anext(call))["code"] == "forbidden"
    assert await refusal(server, token=other) == "forbidden"
    assert await refusal(server, token=token, agent=PLAIN) == "forbidden"
    assert (await server.http.get("/v1/models", headers=bearer(token))).status_code == 200
    for method, path in [("POST", "tokens"), ("GET", "voices"), ("POST", "generate")]:
        answer = await server.http.request(method, f"/v1/{path}", headers=bearer(token))
        assert answer.status_code == 403
    trusted = await mint(server, grants=["inline_agents", "voices"])
    async with antiphon.connect(server.url, token=trusted, agent=PLAIN, audio_out=None) as call:
        assert (await call.ask("hi")).text == "You said hi."
    assert (await server.http.get("/v1/voices", headers=bearer(trusted))).status_code == 200
    assert (await server.http.post("/v1/tokens", headers=bearer(trusted))).status_code == 403


async def test_an_expired_token_resumes_only_the_call_that_it_opened(server, monkeypatch):
    token, other = await mint(server, ttl_s=5), await mint(server, ttl_s=5)
    async with antiphon.connect(server.url, token=token) as call:
        resume = {"token": call.ready["resume_token"], "seq": 0}
        monkeypatch.setattr("web.auth.time", type("Later", (), {"time": lambda: 2**40}))
        for wrong in (None, other):
            assert await refusal(server, token=wrong, resume=resume) == "unauthorized"
        assert await refusal(server, token=token, resume={"token": "x"}) == "unauthorized"
        await call.send("ping")
        assert (await anext(call))["type"] == "pong"
        async with antiphon.connect(server.url, token=token, resume=resume) as again:
            assert again.ready["resumed"]


async def test_without_a_key_a_page_that_points_its_name_at_loopback_is_refused():
    async with app_server(await fake_stack(), allowed_hosts="Game.example:81") as server:
        port = server.url.rpartition(":")[2]
        async with httpx.AsyncClient(base_url=server.url) as http:
            for host, status in [("evil.example", 403), ("game.example", 200), ("localhost", 200)]:
                headers = {"Host": f"{host}:{port}", "Origin": f"http://{host}:{port}"}
                for path in ("/", "/metrics", "/v1/models"):
                    assert (await http.get(path, headers=headers)).status_code == status
        address = {"host": "127.0.0.1", "port": int(port), "proxy": None}
        async with websockets.connect("ws://evil.example/v1/talk", **address) as socket:
            assert json.loads(await socket.recv())["code"] == "host_not_allowed"


@pytest.mark.parametrize("key", ["", "  "])
def test_an_empty_key_never_means_open(monkeypatch, key):
    monkeypatch.setenv("ANTIPHON_API_KEY", key)
    with pytest.raises(NamedError, match="api_key: it is empty"):
        load_settings(allow_public=True)


def test_a_key_allows_a_public_host():
    assert load_settings(host="0.0.0.0", api_key=KEY).host == "0.0.0.0"


@pytest.mark.slow
async def test_logs_and_metrics_tell_of_a_call_but_hold_no_secret_or_word_of_it(tmp_path):
    with fake_process(tmp_path, api_key=KEY, log_level="debug", log_format="json") as server:
        async with antiphon.connect(server.url, token=KEY, agent=PLAIN, audio_out=None) as call:
            reply = await call.ask("swordfish")
            await call.send("nonsense")
            await anext(call)
            metrics = httpx.get(f"{server.url}/metrics").text
    log = server.log.read_text()
    assert not [s for s in (KEY, "swordfish", call.ready["resume_token"]) if s in log + metrics]
    (done,) = [line for line in map(json.loads, log.splitlines()) if "reply_id" in line]
    assert (done["session_id"], done["reply_id"]) == (
        call.ready["session_id"],
        reply.events[-1]["reply_id"],
    )
    for line in (
        "antiphon_sessions 1.0",
        'antiphon_stage_seconds_count{stage="llm"} 1.0',
        'antiphon_errors_total{code="unknown_type"} 1.0',
        'antiphon_queue_depth{role="vad"} 0.0',
    ):
        assert line in metrics
