import re
from typing import TYPE_CHECKING, Any

import click

from brainseek_cli.connection import open_collection
from brainseek_cli.options import file_or_id
from brainseek_cli.output import format_option, show

if TYPE_CHECKING:
    from brainseek.api.locate import Location

_LENGTH = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+))\s*(mm|[uµμ]m)?")
_BAR_WIDTH = 40


def _micrometres(text: str) -> float:
    """Scanners count in millimetres and microscopes in micrometres, so only zero may go without its unit."""
    match = _LENGTH.fullmatch(text.strip().lower())
    if not match or (not match[2] and float(match[1])):
        raise click.BadParameter(f"{text!r} is no length with a unit, such as -2.5mm or 40um")
    return float(match[1]) * (1000 if match[2] == "mm" else 1)


@click.command("locate")
@click.argument("name")
@click.argument("target", metavar="FILE|IMAGE", type=file_or_id)
@click.option(
    "--example",
    "examples",
    type=(file_or_id, _micrometres),
    multiple=True,
    required=True,
    metavar="FILE|IMAGE POSITION",
    help="An image and where the plane is in it, as -2.5mm or 40um. Several are steadier than one.",
)
@click.option("--axis", type=click.Choice(["x", "y", "z"]), default="z", show_default=True)
@click.option("--thickness", "thickness_um", type=_micrometres, metavar="LENGTH", help="By default three slices.")
@click.option("--channel", type=int, help="The signal channel of each FILE, from 1.")
@format_option
def command(name: str, format_: str, **options: Any) -> None:
    """Find a plane in a volume, by the texture that it has in example images.

    An existing file is taken before an id. The collection needs the method cooccurrence.
    """
    found = open_collection(name).locate(**options)
    if format_ == "table":
        _draw(found)
    else:
        curve = zip(found.positions_um, found.distances, strict=True)
        show(format_, found, ({"position_um": position, "distance": distance} for position, distance in curve))


def _draw(found: "Location") -> None:
    unit, per_unit = ("mm", 1000) if found.thickness_um >= 1000 else ("um", 1)
    farthest = max(found.distances) or 1
    for position, distance in zip(found.positions_um, found.distances, strict=True):
        bar = "#" * round(_BAR_WIDTH * distance / farthest)
        click.secho(f"{position / per_unit:9.2f} {unit}  {distance:.4f}  {bar}", bold=position == found.position_um)
    click.echo(f"The plane is at {found.axis} = {found.position_um / per_unit:g} {unit}.")
