"""The entry point. Commands import the library inside their bodies, so that help is instant."""

import sys

import typer

from hubless.errors import InputError

app = typer.Typer(
    help="Match items across two vector spaces without hubs, and tell apart namesakes.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def main() -> None:
    try:
        app()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
