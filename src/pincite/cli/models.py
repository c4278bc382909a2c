"""`pincite models`."""

from typing import Annotated

import typer

from pincite.cli.output import note, show

models = typer.Typer(name="models", help="Fetch the models ahead of time.")


@models.command()
def pull(
    english_only: Annotated[
        bool, typer.Option("--english-only", help="Leave out the two large multilingual models.")
    ] = False,
) -> None:
    """Fetch all that Pincite can need, so that it runs with no network. Prints their folder."""
    from pincite.encoders.languages import language_detector
    from pincite.encoders.models import Models
    from pincite.settings import load_settings

    settings = load_settings()
    library = Models(settings)
    for model in library.pair(english=True) if english_only else library.all():
        note(f"{'Already here:' if library.has(model) else 'Fetching'} {model.name}")
        library.fetch(model)
    language_detector(settings.cache)
    show(str(settings.cache))
