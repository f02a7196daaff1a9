"""`antiphon voices`: the enrolled voices of a server, and the thresholds that recognise them."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import Annotated, Any

import typer

from antiphon.cli.options import Config, DataDir, Profile, Token, Url
from antiphon.client import DEFAULT_URL

app = typer.Typer(help="List, enrol and delete voices.", no_args_is_help=True)


def _request(url: str, token: str | None, method: str, path: str, **request: Any) -> Any:
    from antiphon.cli.routes import Routes

    return asyncio.run(Routes(url, token).request(method, f"/v1/voices{path}", **request)).json()


@app.command("list")
def list_voices(url: Url = DEFAULT_URL, token: Token = None) -> None:
    """The library's voices and the enrolled ones."""
    for voice in _request(url, token, "GET", "")["data"]:
        about = ", ".join(filter(None, map(voice.get, ("name", "language", "accent", "sex"))))
        if voice["kind"] == "library":
            about += f"; licence: {voice['licence'] or 'not known'}"
        typer.echo(f"{voice['id']:40}{voice['kind']:10}{about}")


@app.command("enroll")
def enrol(
    name: str,
    files: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False)],
    consent: Annotated[bool, typer.Option("--consent", help="The speaker has agreed.")] = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Remember a person's voice from recordings, and print its id."""
    if not consent:
        raise typer.BadParameter("pass it once the speaker has agreed", param_hint="--consent")
    audio = [("audio", (file.name, file.read_bytes())) for file in files]
    fields = {"name": name, "consent": "true"}
    typer.echo(_request(url, token, "POST", "", data=fields, files=audio)["id"])


@app.command()
def delete(voice: str, url: Url = DEFAULT_URL, token: Token = None) -> None:
    """Forget an enrolled voice, with its audio and vectors."""
    from urllib.parse import quote

    _request(url, token, "DELETE", f"/{quote(voice, safe='')}")
    typer.echo(f"Deleted {voice}.")


@app.command()
def calibrate(
    folder: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="A subfolder for each speaker.")
    ],
    profile: Profile = None,
    config: Config = None,
    data_dir: DataDir = None,
) -> None:
    """Set the embedder's thresholds from labelled clips, and report the equal error rate."""
    from antiphon.cli.calibrate import calibrate_from
    from web.settings import load_settings

    settings = load_settings(config, profile=profile, data_dir=data_dir, host="127.0.0.1")
    typer.echo(asyncio.run(calibrate_from(folder, settings)))
