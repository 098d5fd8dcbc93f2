from pathlib import Path

import click

from brainseek_cli.output import print_table, tell
from brainseek_cli.progress import bar


@click.command("check")
@click.option("--repair", is_flag=True, help="Apply the cures. The services then make anew what was lost.")
@click.option("--backup", type=click.Path(exists=True, path_type=Path), help="Take what is lost from this backup.")
@click.option("--quick", is_flag=True, help="Look only for what is missing, and not for damage.")
def command(repair: bool, backup: Path | None, quick: bool) -> None:
    """Check that the catalog, the stored objects and the cache agree.

    Run it where the services run, with their settings.
    """
    from brainseek.operations.backup import objects_of
    from brainseek.operations.checking import check
    from brainseek_cli.installation import open_installation

    with bar("Checking") as advance:
        faults = check(open_installation(), objects_of(backup) if backup else None, advance, quick=quick)
    if not faults:
        tell("The catalog, the objects and the cache agree.")
        return
    repairs = [fault.repair for fault in faults if fault.repair and repair]
    for apply in repairs:
        apply()
    rows = [{"collection": fault.collection, "fault": fault.what, "cure": fault.cure} for fault in faults]
    print_table([row | {"applied": bool(repair and fault.repair)} for row, fault in zip(rows, faults, strict=True)])
    if left := len(faults) - len(repairs):
        advice = "See the cures above." if repair else "`brainseek check --repair` applies the cures."
        raise click.ClickException(f"Faults left: {left:,}. {advice}")
