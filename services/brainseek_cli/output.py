"""Results go to standard output as a table, JSON or CSV. Everything else goes to standard error."""

import json
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from pydantic import BaseModel

Row = Mapping[str, Any]

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")

format_option = click.option(
    "--format", "format_", type=click.Choice(["table", "json", "csv"]), default="table", help="How to print the result."
)


def show(format_: str, reply: "BaseModel | Sequence[BaseModel]", rows: Iterable[Row], empty: str = "None.") -> None:
    """JSON is the API's `reply`. A table and CSV have `rows`."""
    if format_ == "json":
        data = [item.model_dump() for item in reply] if isinstance(reply, Sequence) else reply.model_dump()
        click.echo(json.dumps(data, indent=2, ensure_ascii=False))
    elif format_ == "csv":
        from brainseek.metadata.export import csv_text

        click.echo(csv_text(rows), nl=False)
    elif table := list(rows):
        print_table(table)
    else:
        tell(empty)


def print_table(rows: Sequence[Row]) -> None:
    """Columns that are empty throughout are left out. Nothing is cut or wrapped, so ids can be copied."""
    names = dict.fromkeys(name for row in rows for name in row)
    columns = [[_cell(name), *(_cell(row.get(name)) for row in rows)] for name in names]
    columns = [cells for cells in columns if any(cells[1:])]
    widths = [max(map(len, cells)) for cells in columns]
    for number, cells in enumerate(zip(*columns, strict=True)):
        click.secho("  ".join(map(str.ljust, cells, widths)).rstrip(), bold=number == 0 or None)


def _cell(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return "yes" if value else ""
    return _CONTROL.sub(" ", f"{value:.4g}" if isinstance(value, float) else str(value))


def tell(message: str) -> None:
    click.echo(_CONTROL.sub(" ", message), err=True)


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        tell(f"Warning: {message}")


def when(seconds: float | None) -> str | None:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(seconds)) if seconds else None


def size(count: float) -> str:
    from rich.filesize import decimal

    return decimal(round(count))
