from pathlib import Path

import click

from brainseek_cli.output import size, tell
from brainseek_cli.progress import bar


@click.command("restore")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Fill an empty installation from the backup in FOLDER, before its services start."""
    from brainseek.backend import Backend
    from brainseek.operations.backup import restore
    from brainseek.settings import load_settings
    from brainseek_cli.installation import sole_owner

    settings = load_settings()
    with sole_owner(settings.home), bar("Restoring") as advance:
        copied = restore(Backend(settings), folder, advance)
    tell(f"Restored the catalog, and {copied.objects:,} objects of {size(copied.bytes)}. Start BrainSeek now.")
    copied.raise_if_incomplete()
