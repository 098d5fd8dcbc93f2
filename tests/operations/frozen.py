"""A tiny home folder as version 0.1 left it, which every later version must open.

`python -m tests.operations.frozen` writes it. Once a version is released, its archive must never be written again.
"""

import json
import shutil
import tarfile
import tempfile
from pathlib import Path

from fastapi.testclient import TestClient

from brainseek.operations.backup import back_up
from brainseek.simulation import write_screen
from brainseek_query.app import create_app
from tests.operations.helpers import backend_of, documents, fill, ignore, save_and_rate
from tests.support.stack import Stack

ARCHIVE = Path(__file__).with_name("home-0.1.tar.xz")
COLLECTION, QUERY, REPLIES = "frozen", "SIM000_0.tif", "replies.json"
METHODS = ["pattern", "mip-pca", "cooccurrence"]


def thaw(archive, home):
    shutil.unpack_archive(archive, home, filter="data")
    return home


def replies(backend):
    """What the API answers from this installation, reduced to what must never change."""
    http = TestClient(create_app(backend.settings.model_copy(update={"public_read": True})))
    searches = {method: {"image": QUERY, "method": method} for method in METHODS}
    searches["neuron"] = {"shape": {"points": [[x, y, 92] for x in range(270, 350, 4) for y in range(95, 125, 4)]}}
    answered = {name: http.post(f"/v1/collections/{COLLECTION}/search", json=body) for name, body in searches.items()}
    assert all(reply.is_success for reply in answered.values()), [reply.text for reply in answered.values()]
    hits = {method: reply.json()["hits"] for method, reply in answered.items()}
    saved, rating = documents(http, COLLECTION)
    return {
        "scores": {f"{method} {hit['image']}": hit["score"] for method, found in hits.items() for hit in found},
        "metadata": {hit["image"]: hit["metadata"] for hit in hits["pattern"]},
        "saved": [hit["image"] for hit in saved["result"]["hits"]],
        "grades": [hit["grade"] for search in rating["searches"] for hit in search["hits"]],
    }


def freeze(folder):
    write_screen(screen := folder / "screen", lines=2, flies_per_line=2, voxel_um=8)
    atlas = {"atlas": screen / "atlas/labels.nrrd", "names": screen / "atlas/names.tsv"}
    with Stack(folder / "home") as stack:
        fill(stack.client.create_collection(COLLECTION, methods=METHODS, **atlas), screen).wait()
        save_and_rate(stack.http, COLLECTION, QUERY)
    back_up(backend := backend_of(stack.home), frozen := folder / "frozen", ignore)  # which leaves out all litter
    (frozen / REPLIES).write_text(json.dumps(replies(backend)))
    with tarfile.open(ARCHIVE, "w:xz") as archive:
        archive.add(frozen, ".")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        freeze(Path(scratch))
