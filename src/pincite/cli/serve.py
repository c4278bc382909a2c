"""`pincite serve`."""

from pathlib import Path
from typing import Annotated

import typer

from pincite.cli.options import DEFAULT_ORG, Org
from pincite.errors import InvalidInput


def serve(
    folders: Annotated[
        list[Path] | None, typer.Argument(metavar="[FOLDER]...", readable=False)
    ] = None,
    host: Annotated[str | None, typer.Option(help="The address. By default: 127.0.0.1.")] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default: 8765. 0 picks a free one.")
    ] = None,
    stdio: Annotated[
        bool, typer.Option("--stdio", help="Serve MCP on stdin and stdout, with no token.")
    ] = False,
    org: Org = DEFAULT_ORG,
) -> None:
    """Serve MCP and REST. Each folder is a corpus, kept in sync."""
    from pincite.cli import serving
    from pincite.settings import load_settings

    if stdio and (host or port is not None):
        raise InvalidInput("--stdio opens no port, so it takes no --host or --port.")
    chosen = {name: value for name, value in [("host", host), ("port", port)] if value is not None}
    settings = load_settings().model_copy(update=chosen)
    (serving.over_stdio if stdio else serving.over_http)(settings, org, folders or [])
