"""The ``geomodeler`` command. Each subcommand is imported when it is called, so that help comes at once."""

import atexit
import gc
import io
import signal
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from geomodeler_engines import __version__

COMMANDS = {
    "check": "Open the window, run a small job of each engine, and report.",
    "convert": "Convert a file to the format that the target's extension names.",
    "example": "Build the synthetic example project.",
    "export": "Write a simulator deck.",
    "import": "Import files or folders into a project.",
    "inspect": "Summarise a file or a project.",
    "run": "Run an engine without the window.",
    "study": "Repeat the runs behind a result with their uncertain values, and check its range.",
}


class Terminated(KeyboardInterrupt):
    """Not the bare class: once that has passed through ``exec``, Python ends by SIGINT even though it was caught."""


def _terminate(*_: object) -> None:
    raise Terminated


class Commands(click.Group):
    """Anything that is not a command names a project to open."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            name = "import_files" if cmd_name == "import" else cmd_name
            command: click.Command = getattr(import_module(f"{__package__}.commands.{name}"), name)
            return command
        if Path(cmd_name).exists():
            return click.Command(cmd_name, callback=lambda: _open_window(Path(cmd_name)))
        raise click.UsageError(f"'{cmd_name}' is neither a command nor a project folder.", ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def main(self, *arguments: Any, **options: Any) -> Any:
        # Where the console's code page lacks a letter of a name, its escape is printed.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        # Searching the libraries' objects for garbage, as they load and at exit, would take a third of a short command.
        gc.set_threshold(20_000)
        atexit.register(gc.freeze)
        return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        # A queue's SIGTERM stops a command as Ctrl-C does, so that it clears away its scratch files.
        earlier = signal.signal(signal.SIGTERM, _terminate)
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            raise click.ClickException(_message(error)) from error
        finally:
            signal.signal(signal.SIGTERM, earlier)


def _message(error: Exception) -> str:
    from geomodeler_engines.core import InputError, explain

    from .window.log_file import log, log_path, start_log

    if isinstance(error, InputError | OSError | MemoryError):
        return explain(error)
    start_log()
    log.error("The command failed", exc_info=error)
    return f"{explain(error)} The details are in {log_path()}."


@click.group(
    cls=Commands,
    invoke_without_command=True,
    subcommand_metavar="[PROJECT] | COMMAND ...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
@click.version_option(__version__)
@click.pass_context
def main(ctx: click.Context) -> None:
    """A desktop workbench for geomodelers. Without a command it opens the window, on PROJECT if one is given."""
    if ctx.invoked_subcommand is None:
        _open_window(None)


def _open_window(project: Path | None) -> None:
    from .window.launch import launch

    raise SystemExit(launch(project))
