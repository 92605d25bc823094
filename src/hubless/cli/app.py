"""The entry point. The library is imported only when a command runs, so that help is fast."""

import io
import os
import sys
from collections.abc import Callable
from functools import wraps
from inspect import getdoc
from itertools import chain
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from hubless import __version__
from hubless.cli.arguments import with_reading_options
from hubless.cli.build import build
from hubless.cli.classify import classify
from hubless.cli.disambiguate import disambiguate
from hubless.cli.encode import encode
from hubless.cli.evaluation import diagnose, evaluate
from hubless.cli.fit import fit
from hubless.cli.index import export, index, search
from hubless.cli.link import link
from hubless.cli.match import match
from hubless.cli.migrate import adapt, halfway, migrate
from hubless.cli.review import review
from hubless.cli.run import run
from hubless.errors import InputError

JOBS: dict[str, list[Callable[..., None]]] = {
    "Reproduce the papers": [run],
    "Make vectors": [encode],
    "Match two sets of vectors": [fit, match, evaluate, diagnose],
    "Search without hubs": [build, index, search, export],
    "Name unseen classes": [classify],
    "Change the embedding model": [migrate, adapt, halfway],
    "Link two tables": [link],
    "Tell authors apart": [disambiguate, review],
}


class _GroupedByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Each command's whole summary, which the default would cut off."""
        for job, commands in JOBS.items():
            summaries = [(one.__name__.ljust(12), getdoc(one) or "") for one in commands]
            with formatter.section(job):
                formatter.write_dl([(name, text.partition("\n")[0]) for name, text in summaries])


app = typer.Typer(
    cls=_GroupedByJob,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "terminal_width": 100},
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"hubless {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Match items across vector spaces without hubs, and tell apart authors who share a name.

    A hub is a label that comes out nearest to almost every query. Run `hubless COMMAND --help` for
    a command's options and examples.
    """


def _refuse(message: str) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    raise typer.Exit(2)


def _explained(command: Callable[..., None]) -> Callable[..., None]:
    """Turn what a user can cause into one message and status 2, and end quietly under `head`."""

    @wraps(command)
    def explained(**arguments: Any) -> None:
        try:
            command(**arguments)
            sys.stdout.flush()
        except InputError as error:
            _refuse(str(error))
        except MemoryError:
            _refuse("out of memory. Read fewer vectors with --limit, or ask for fewer answers.")
        except OSError as error:
            # Python would try once more to flush stdout as it exits, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            if not isinstance(error, BrokenPipeError):
                _refuse(f"{error.filename or 'the output'}: {error.strerror or error}.")

    return explained


_PASSING_ON = {"allow_extra_args": True, "ignore_unknown_options": True}
app.command(context_settings=_PASSING_ON)(_explained(run))
for _command in chain(*JOBS.values()):
    if _command is not run:
        app.command()(_explained(with_reading_options(_command)))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    app(prog_name="hubless")
