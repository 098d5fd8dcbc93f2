import click

from brainseek_cli.connection import open_collection
from brainseek_cli.output import print_table, tell
from brainseek_cli.progress import wait_for_job, wait_option, wait_until_settled
from brainseek_cli.reports import generation_rows


@click.command("refit")
@click.argument("name")
@wait_option
def command(name: str, wait: bool) -> None:
    """Fit the models anew, from stored descriptions. Searches go on meanwhile."""
    collection = open_collection(name)
    if wait and collection.info().images.pending:
        wait_until_settled(collection)
    job = collection.refit()
    if not wait:
        return tell(f"The refit is queued. `brainseek model list {name}` will show its result.")
    made = (wait_for_job(collection, job, "Refitting").result or {})["generations"]
    wait_until_settled(collection)
    return print_table(generation_rows(generation for generation in collection.generations() if generation.id in made))
