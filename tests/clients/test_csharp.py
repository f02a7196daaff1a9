"""The C# client in a game loop, against the real server."""

import asyncio
import json
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.servers import fake_process

ROOT = Path(__file__).parents[2]
DOTNET = shutil.which(os.environ.get("DOTNET", "dotnet"))


def built(project, folder):
    if not DOTNET:
        assert not os.environ.get("CI"), "CI must install dotnet"
        pytest.skip("dotnet is not on PATH; install its SDK or set DOTNET")
    quiet = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    options = ["--artifacts-path", folder, "--disable-build-servers", "--source", folder]
    command = [DOTNET, "build", ROOT / "tests/clients" / project, *options]
    done = subprocess.run(command, env=os.environ | quiet, capture_output=True, text=True)
    assert not done.returncode, done.stdout
    return folder / f"bin/{Path(project).stem}/debug/{Path(project).stem}.dll"


async def test_it_orders_a_drink_by_voice_and_survives_a_dropped_socket(
    real_server, recording, tmp_path
):
    player = built("csharp/Player.csproj", tmp_path)
    lines, told = [], []

    async def copy(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65_536):
                writer.write(data)
        writer.close()

    async def relay(reader, writer):
        lines.append(writer)
        far = await asyncio.open_connection(*real_server.removeprefix("http://").split(":"))
        await asyncio.gather(copy(reader, far[1]), copy(far[0], writer))

    recording("I would like to buy an ale, please.").at_rate(16_000).tofile(tmp_path / "say")
    async with await asyncio.start_server(relay, "127.0.0.1") as proxy:
        url = f"ws://127.0.0.1:{proxy.sockets[0].getsockname()[1]}/v1/talk"
        game = await asyncio.create_subprocess_exec(
            DOTNET, player, url, tmp_path / "say", stdout=subprocess.PIPE
        )
        async for line in game.stdout:
            told.append(json.loads(line))
            if told[-1]["what"] == "reply":
                lines[0].transport.abort()
        assert await game.wait() == 0
    assert all(each["on main thread"] for each in told)
    assert [(each["what"], each["detail"]) for each in told] == [
        ("ready", [False, 12, None]),
        ("sold", "ale"),
        ("reply", "completed"),
        ("ready", [True, 9, "é\n😀"]),
        ("sold", "bread"),
        ("reply", "completed"),
        ("played", [True, True, True]),
    ]


@pytest.mark.slow
def test_two_unity_characters_share_a_microphone_and_are_set_up_by_a_script(tmp_path):
    scene = built("unity/Scene.csproj", tmp_path)
    with fake_process(tmp_path, api_key="key") as server:
        told = json.loads(subprocess.check_output([DOTNET, scene, server.talk_url]))
    assert list(told.values()) == [2, 2, 1, [False, True]]
    assembly = json.loads((ROOT / "clients/csharp/Package/Runtime/Antiphon.asmdef").read_text())
    assert assembly["excludePlatforms"] == ["WebGL"]


def test_every_file_of_the_unity_package_has_its_meta_file():
    """Unity ignores any other in a package that comes from git."""
    files = set((ROOT / "clients/csharp/Package").rglob("*"))
    metas = {file for file in files if file.suffix == ".meta"}
    assert {Path(f"{file}.meta") for file in files - metas} == metas
