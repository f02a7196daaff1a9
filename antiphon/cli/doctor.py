"""`antiphon doctor`: prints what each engine did with a real request."""

from __future__ import annotations

import typer

from agent.engines.doctor import Examination
from agent.engines.options import RemoteOptions
from agent.engines.settings import EngineSettings


async def examine(settings: EngineSettings, wait_s: float) -> bool:
    """Returns whether every engine works."""
    impatient = {
        role: options.model_copy(update={"start_timeout_s": wait_s})
        for role, options in settings
        if isinstance(options, RemoteOptions) and options.url
    }
    healthy = True
    async for finding in Examination(settings.model_copy(update=impatient)).findings():
        healthy &= finding.ok
        mark = typer.style("ok  ", "green") if finding.ok else typer.style("FAIL", "red")
        timing = f" (loaded in {finding.load_ms} ms, answered in {finding.request_ms} ms)"
        typer.echo(f"{mark} {finding.role:<9} {finding.model}{timing if finding.ok else ''}")
        typer.echo(f"{'':15}{finding.outcome}")
    return healthy
