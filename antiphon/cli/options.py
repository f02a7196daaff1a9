"""Options that several commands share."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

Profile = Annotated[str | None, typer.Option(help="Which engines to use.", show_default="cpu")]
Config = Annotated[
    Path | None, typer.Option(help="A YAML, TOML or JSON settings file.", envvar="ANTIPHON_CONFIG")
]
DataDir = Annotated[Path | None, typer.Option(help="Where the server keeps data.")]
Url = Annotated[str, typer.Option(help="The server.", envvar="ANTIPHON_URL")]
Token = Annotated[
    str | None, typer.Option(help="The server's key, or a token.", envvar="ANTIPHON_API_KEY")
]
