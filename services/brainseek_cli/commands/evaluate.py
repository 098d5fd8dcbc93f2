from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from brainseek_cli.connection import open_collection
from brainseek_cli.options import OUTPUT, method_option, regions_option
from brainseek_cli.output import Row, format_option, show, tell, when
from brainseek_cli.progress import job_bar

if TYPE_CHECKING:
    from brainseek.api.evaluation import EvaluationInfo


@click.command("evaluate")
@click.argument("name")
@method_option
@click.option("--field", help="The metadata field whose values tell right hits from wrong ones; by default 'line'.")
@regions_option("Search in these neuropils only.")
@click.option("--queries", type=int, help="How many images to search for; by default 500.")
@click.option("--feedback/--no-feedback", default=True, help="Score a round of feedback on the first 20 hits.")
@click.option("--sweep", is_flag=True, help="Also score the 48 settings of mip-pca.")
@click.option("--cross-validate", is_flag=True, help="Also score ten models, each on lines that it never saw.")
@click.option("--out", type=OUTPUT, help="The report's file. The JSON goes beside it.")
@click.option("--list", "list_", is_flag=True, help="List earlier evaluations, and start none.")
@click.option("--job", type=int, help="Fetch an earlier evaluation, and start none.")
@format_option
def command(name: str, out: Path | None, list_: bool, job: int | None, format_: str, **options: Any) -> None:
    """Score a method on the collection's own images, and save a report with plots and pictures."""
    collection = open_collection(name)
    if list_:
        earlier = collection.evaluations()
        return show(format_, earlier, map(_overview, earlier), "There is no evaluation yet.")
    with job_bar("Evaluating") as on_progress:
        if job is None:
            found = collection.evaluate(**options, on_progress=on_progress)
        else:
            found = collection.evaluation(job, on_progress)
    tell(f"{found.method} on {found.images:,} images, by {found.field}:")
    show(format_, found, _measures(found))
    if found.best_settings:
        settings = ", ".join(f"{setting}={value}".lower() for setting, value in found.best_settings.items())
        tell(f"The best settings reach a MAP of {found.best_settings_map:.3f}: {settings}.")
    if found.cross_validated_map is not None:
        tell(f"The cross-validated MAP is {found.cross_validated_map:.3f}.")
    page, figures = collection.save_report(found, out or f"{name}-evaluation-{found.job}")
    return tell(f"The report is {page}, and its figures are in {figures}.")


def _measures(found: "EvaluationInfo") -> list[Row]:
    """A column for each round. JSON has made a float of the count of queries."""
    return [
        {"measure": name}
        | {search: int(own[name]) if name == "queries" else own[name] for search, own in found.measures.items()}
        for name in found.measures["plain"]
    ]


def _overview(found: "EvaluationInfo") -> Row:
    return {
        "job": found.job,
        "started": when(found.created_at),
        "method": found.method,
        "field": found.field,
        "regions": ",".join(found.regions),
        "images": found.images,
        "map": found.measures["plain"]["map"],
    }
