import os
from pathlib import Path
from typing import Any

import click

from brainseek_cli.connection import open_collection
from brainseek_cli.options import EXISTING, comma_list, numbers, selection_options
from brainseek_cli.output import format_option
from brainseek_cli.reports import show_hits


def _points(size: int) -> Any:
    def parse(context: click.Context, option: click.Parameter, text: str | None) -> list[Any] | None:
        return [numbers(size)(context, option, point) for point in text.split()] if text else None

    return parse


@click.command("search")
@click.argument("name")
@click.argument("query", metavar="[FILE|IMAGE]", required=False)
@click.option(
    "--regions", multiple=True, callback=comma_list, metavar="A,B", help="Neuropils or groups, as MB or AL_R."
)
@click.option("--differ-elsewhere", type=float, metavar="ALPHA", help="Favour what differs outside --regions; try 0.5.")
@click.option("--method", help="By default the collection's first.")
@click.option("--mirror/--no-mirror", default=None, help="Try the mirror image too. On by default for a shape.")
@click.option("--line", help="Search with all flies of this line, in place of an image.")
@click.option("--like", multiple=True, metavar="IMAGE", help="A further example of what is wanted.")
@click.option("--unlike", multiple=True, metavar="IMAGE", help="An example of what is not.")
@click.option("--from", "from_collection", metavar="COLLECTION", help="Where IMAGE or --line is, if not in NAME.")
@selection_options
@click.option("--per-line", is_flag=True, help="Only the best hit of each line.")
@click.option("--group-by", metavar="FIELD", help="Only the best hit of each value of this field.")
@click.option("--mask", is_flag=True, help="FILE is a mask: search for its shape.")
@click.option("--unit", help="Of an SWC file: um (the default), nm, 8nm or a number of micrometres.")
@click.option("--channel", type=int, help="The signal channel of FILE, from 1.")
@click.option("--space", help="The template that the query is in. Another than the collection's is refused.")
@click.option("--box", callback=_points(3), metavar="'X,Y,Z X,Y,Z'", help="Only the part between two corners, in um.")
@click.option("--outline", callback=_points(2), metavar="'X,Y X,Y ...'", help="Only the shape within this polygon.")
@click.option("--depth", callback=numbers(2), metavar="Z,Z", help="The range of --outline.")
@click.option("--path", callback=_points(3), metavar="'X,Y,Z ...'", help="Only the shape along this path.")
@click.option("--radius", type=float, help="Around --path, in um.")
@click.option("--avoid", type=EXISTING, help="A shape that hits should not label.")
@click.option("--breakdown", is_flag=True, help="Give each hit's likeness in every stained neuropil.")
@click.option("--limit", default=20, show_default=True)
@click.option("--offset", default=0)
@format_option
def command(
    name: str, query: str | None, per_line: bool, mask: bool, avoid: Path | None, format_: str, **options: Any
) -> None:
    """Find the images most like an image or a file, or those that contain a neuron.

    An existing file is taken before an id. An SWC file, a colour-depth MIP or a mask selects the neuron search.
    """
    collection = open_collection(name)
    reading = {"kind": "mask" if mask else None, "unit": options.pop("unit"), "channel": options.pop("channel")}
    cut = {key: value for key in ("box", "outline", "depth", "path", "radius") if (value := options.pop(key))}
    options["group_by"] = "line" if per_line else options["group_by"]
    if avoid:
        options["avoid"] = {"upload": collection.upload(avoid, kind="mask", unit=reading["unit"]).upload}
    if not (query and os.path.exists(query)):  # noqa: PTH110 (an id may be too long for a path)
        result = (
            collection.search(shape={"image": query, **cut}, **options) if cut else collection.search(query, **options)
        )
    elif cut and collection.info().space:
        upload = collection.upload(query, kind="image", channel=reading["channel"]).upload
        result = collection.search(shape={"upload": upload, **cut}, **options)
    else:
        result = collection.search_file(query, **reading, **cut, **options)
    show_hits(format_, result, options["offset"])
