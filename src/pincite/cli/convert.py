"""`pincite convert`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pincite.cli.options import Json
from pincite.cli.output import inert, note, show_json
from pincite.errors import InvalidInput


def convert(
    file: Annotated[Path, typer.Argument(metavar="FILE", readable=False)], as_json: Json = False
) -> None:
    """Print a file as the Markdown that would be indexed. Nothing is stored."""
    from pincite.documents.paths import readable
    from pincite.ingest.convert.isolated import convert_file, converter_sandbox
    from pincite.ingest.convert.refusals import crashed
    from pincite.sandbox import Crashed

    if not file.is_file():
        raise InvalidInput(f"There is no file at {file}.")
    file.open("rb").close()  # a lack of permission is told as such, not as damage
    try:
        with converter_sandbox() as sandbox:
            conversion = sandbox.call(convert_file, file.resolve(), readable(file.name))
    except Crashed as error:
        raise crashed(error) from None
    if as_json:
        show_json({"pages": conversion.pages, "warnings": conversion.warnings})
        return
    markdown = "\n\n".join(conversion.pages)
    print(inert(markdown) if sys.stdout.isatty() else markdown)
    for warning in conversion.warnings:
        note(f"Warning: {warning}")
