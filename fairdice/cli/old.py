"""The commands that have no request yet."""

from importlib import import_module

import typer


def run(words: list[str], arguments: list[str]) -> None:
    app = typer.Typer(rich_markup_mode=None, pretty_exceptions_enable=False, add_completion=False)
    command = import_module(f"fairdice.cli.{'.'.join(words)}").command
    app.command(context_settings={"ignore_unknown_options": words == ["odds"]})(command)
    app(arguments, prog_name=" ".join(["fairdice", *words]), windows_expand_args=False)
