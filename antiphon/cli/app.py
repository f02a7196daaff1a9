"""The `antiphon` command. Each subcommand imports what it needs, so that `--help` is quick."""

from __future__ import annotations

import asyncio
import importlib
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from antiphon.cli import voices
from antiphon.cli.options import Config, DataDir, Profile, Token, Url
from antiphon.client import DEFAULT_URL
from antiphon.connection import CallError

app = typer.Typer(
    help="A self-hosted realtime voice agent.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

app.add_typer(voices.app, name="voices")


@app.command()
def serve(
    host: Annotated[str | None, typer.Option(show_default="127.0.0.1")] = None,
    port: Annotated[int | None, typer.Option(show_default="8000")] = None,
    profile: Profile = None,
    config: Config = None,
    agents: Annotated[Path | None, typer.Option(help="A folder of agent files.")] = None,
    data_dir: DataDir = None,
    allow_public: Annotated[
        bool, typer.Option("--allow-public", help="Allow a public host with no key.")
    ] = False,
) -> None:
    """Run the service and its web page."""
    from agent.runtime.tasks import run_fast
    from web import server
    from web.logs import start_logging
    from web.settings import load_settings

    settings = load_settings(
        config,
        host=host,
        port=port,
        profile=profile,
        agents=agents,
        data_dir=data_dir,
        allow_public=allow_public or None,
    )
    start_logging(settings.log_level, settings.log_format)
    run_fast(server.serve(settings, lambda url: typer.echo(f"Antiphon is ready at {url}")))


@app.command()
def call(
    files: Annotated[list[Path], typer.Argument(help="Audio files, one turn each.")],
    url: Url = DEFAULT_URL,
    token: Token = None,
    agent: Annotated[str | None, typer.Option(help="An agent that the server knows.")] = None,
    language: Annotated[str | None, typer.Option(help="An ISO code or a name.")] = None,
    voice: Annotated[str | None, typer.Option(help="A voice id.", show_default="match")] = None,
    out: Annotated[Path | None, typer.Option(help="Save the replies as a WAV file.")] = None,
    json: Annotated[bool, typer.Option("--json", help="Print each event as a JSON line.")] = False,
) -> None:
    """Speak audio files to a server and print the conversation."""
    from antiphon.cli.call import speak_files

    start = {"agent": agent, "language": language, "voice": voice, "token": token}
    asyncio.run(speak_files(files, url, start, out, as_json=json))


@app.command()
def new(
    name: Annotated[str, typer.Argument(help="The agent's name.")],
    folder: Annotated[Path, typer.Option(help="Where to write its files.")] = Path(),
) -> None:
    """Write a commented agent, with its lore, its cases and a schema for editors."""
    from antiphon.cli.new import create

    agent, _, cases, _ = paths = create(name, folder)
    typer.echo(f"Wrote {', '.join(map(str, paths))}")
    typer.echo(f"Test it:  {shlex.join(['antiphon', 'eval', str(agent), str(cases)])}")
    typer.echo(f"Serve it: {shlex.join(['antiphon', 'serve', '--agents', str(agent.parent)])}")


@app.command()
def check(
    paths: Annotated[list[Path], typer.Argument(help="Agent files, case files, or folders.")],
    config: Config = None,
) -> None:
    """List every mistake in agent and case files. No model is loaded."""
    from agent.characters.checking.mistakes import files_in, languages_in, mistakes_in
    from agent.text.languages import language_name
    from web.settings import load_settings

    tts = load_settings(config, host="127.0.0.1").tts
    files = [file for path in paths for file in files_in(path)]
    found = [each for file in files for each in mistakes_in(file, tts.voice_ids())]
    mistakes = [each for each in found if not each.is_note]
    for each in found:
        typer.echo(each)
    for file in files:
        for language in filter(tts.lacks_voice_for, sorted(languages_in(file))):
            typer.echo(f"{file}: note: no {language_name(language)} voice can be had here.")
    typer.echo(f"Files: {len(files)}. Mistakes: {len(mistakes)}.")
    if mistakes or not files:
        raise typer.Exit(1)


@app.command("import")
def import_card(
    card: Annotated[Path, typer.Argument(help="A Character Card, V2 or V3: JSON, PNG or CHARX.")],
    out: Annotated[Path, typer.Option(help="The agent file to write.")],
) -> None:
    """Write an agent file from a Character Card, and list what it leaves out."""
    from antiphon.cli.cards import write_agent

    left_out = write_agent(card, out)
    typer.echo(f"Wrote {out}.")
    for each in left_out:
        typer.echo(f"Left out: {each if each.isprintable() else ascii(each)}")


@app.command()
def schema() -> None:
    """Print the JSON Schema of an agent file."""
    from rich import print_json

    from antiphon.cli.new import agent_schema

    print_json(data=agent_schema())


@app.command("eval")
def evaluate(
    agent: Annotated[str, typer.Argument(help="An agent file, or a name that the server knows.")],
    cases: Annotated[Path, typer.Argument(help="A YAML or JSON list of cases, or JSON Lines.")],
    url: Annotated[
        str | None, typer.Option(help="A running server.", show_default="load the models here")
    ] = None,
    token: Token = None,
    profile: Profile = None,
    config: Config = None,
    require: Annotated[
        float, typer.Option(min=0, max=100, help="Exit with 1 below this accuracy, in percent.")
    ] = 100,
) -> None:
    """Run typed or spoken cases against an agent, and print its accuracy and every miss."""
    from antiphon.cli.evaluate import run_cases
    from web.logs import start_logging
    from web.settings import load_settings

    start_logging("warning")
    target = url or load_settings(config, profile=profile, host="127.0.0.1", port=0)
    if asyncio.run(run_cases(agent, cases, target, token)) < require:
        raise typer.Exit(1)


@app.command()
def load(
    audio: Annotated[
        list[Path] | None,
        typer.Argument(help="Audio files or folders.", show_default="synthesised sentences"),
    ] = None,
    url: Url = DEFAULT_URL,
    token: Token = None,
    callers: Annotated[int, typer.Option(min=1, max=10_000)] = 4,
    turns: Annotated[int, typer.Option(min=1, max=10_000, help="For each caller.")] = 5,
    every: Annotated[float, typer.Option(min=0, help="Seconds between a caller's turns.")] = 15,
    ramp: Annotated[float, typer.Option(min=0, help="Seconds over which callers join.")] = 15,
    barge_in: Annotated[
        int, typer.Option(min=0, help="Every Nth turn talks over the reply.", show_default="none")
    ] = 0,
    agent: Annotated[str | None, typer.Option(help="An agent's file or name.")] = None,
    language: Annotated[str | None, typer.Option(help="An ISO code or a name.")] = None,
    json: Annotated[Path | None, typer.Option(help="Save every figure here.")] = None,
    plot: Annotated[Path | None, typer.Option(help="Save a PNG or SVG plot here.")] = None,
) -> None:
    """Time a server under scripted callers who speak in real time."""
    from agent.characters.state.values import as_text
    from antiphon.cli import load_report
    from antiphon.cli.call import check_writable
    from antiphon.cli.evaluate import start_fields
    from antiphon.cli.load import Plan, clips_for, run_load
    from antiphon.cli.routes import Routes

    for path in filter(None, [json, plot]):
        check_writable(path)
    if plot:  # so that a missing extra is told before the run
        importlib.import_module("matplotlib")
    start = (start_fields(agent) if agent else {}) | {"language": language, "token": token}
    clips = asyncio.run(clips_for(audio or [], Routes(url, token)))
    plan = Plan(callers, turns, every, ramp, barge_in)
    report = load_report.summarise(*asyncio.run(run_load(url, start, clips, plan)))
    load_report.print_table(report)
    if json:
        json.write_text(as_text(report), encoding="utf-8")
    if plot:
        load_report.plot(report, plot)
    if report["errors"] or report["missed"]:
        raise typer.Exit(1)


@app.command()
def doctor(
    profile: Profile = None,
    config: Config = None,
    wait: Annotated[float, typer.Option(help="Seconds to wait for an engine's server.")] = 3,
) -> None:
    """Send a real request through every configured engine."""
    from antiphon.cli.doctor import examine
    from web.logs import start_logging
    from web.settings import load_settings

    settings = load_settings(config, profile=profile)
    start_logging(settings.log_level, settings.log_format)
    if not asyncio.run(examine(settings, wait)):
        raise typer.Exit(1)


@app.command()
def fish(
    checkpoint: Annotated[
        str | None, typer.Option(help="A hub id or a folder.", show_default="the NVFP4 release")
    ] = None,
    revision: Annotated[str | None, typer.Option(help="The commit to fetch and run.")] = None,
    port: Annotated[int, typer.Option(min=1, max=65_535)] = 8080,
    gpu: Annotated[int, typer.Option(min=0, help="As nvidia-smi numbers them.")] = 0,
    api_key: Annotated[str | None, typer.Option(envvar="ANTIPHON_TTS__API_KEY")] = None,
    python: Annotated[
        Path | None, typer.Option(exists=True, help="An environment that you installed yourself.")
    ] = None,
    verify_checksums: Annotated[bool, typer.Option("--verify-checksums")] = False,
    check: Annotated[bool, typer.Option("--check", help="Stop after the preflight.")] = False,
    config: Config = None,
) -> None:
    """Fetch, check and start the NVFP4 Fish S2-Pro server on loopback. Non-commercial licence."""
    from agent.engines.tts.fish import nvfp4
    from agent.engines.tts.fish.options import FishOptions
    from web.logs import start_logging
    from web.settings import load_settings

    settings = load_settings(config, profile="gpu")
    start_logging(settings.log_level, settings.log_format)
    if not api_key and isinstance(settings.tts, FishOptions) and settings.tts.api_key:
        api_key = settings.tts.api_key.get_secret_value()
    nvfp4.check_gpu(gpu)  # before a download of 7 GB
    folder = nvfp4.fetch(checkpoint or nvfp4.CHECKPOINT, revision, settings.cache_dir)
    nvfp4.check_files(folder, checksums=verify_checksums)
    typer.echo(f"The preflight passed for {folder}. Built with Fish Audio.")
    if not check:
        python = python or nvfp4.environment(folder)
        nvfp4.run(folder, python, port=port, gpu=gpu, api_key=api_key, checksums=verify_checksums)


def main() -> None:
    from agent.engines.native import calm_thread_pools
    from agent.errors import NamedError, missing_extra

    calm_thread_pools()
    try:
        app(prog_name="antiphon")
    except NamedError as error:
        sys.exit(f"antiphon: {error.for_operator}")
    except CallError as error:
        sys.exit(f"antiphon: {error}")
    except ModuleNotFoundError as error:
        if missing := missing_extra(error):
            sys.exit(f"antiphon: {missing}")
        raise
