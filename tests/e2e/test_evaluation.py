import base64
import csv
import io
import json

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import average_precision_score

from brainseek.errors import BrainSeekError, InputError


def hits_for(stack, flies, image, **options):
    reply = stack.http.post(f"/v1/collections/{flies.name}/search", json={"image": image, "limit": 100, **options})
    return reply.raise_for_status().json()["hits"]


def test_the_report_scores_what_a_search_answers(stack, flies, tmp_path):
    words = ["--field", "Sex", "--regions", "AL,SMP", "--queries", 6, "--format", "json", "--out", tmp_path / "r.html"]
    printed = json.loads(stack.cli("evaluate", flies.name, *words).stdout)
    scores = json.loads((tmp_path / "r.json").read_text())["scores"]

    precisions = []
    for search in scores["searches"]:
        hits = hits_for(stack, flies, search["image"], regions=["AL", "SMP"])
        relevant = [hit["metadata"]["sex"] == search["label"] for hit in hits]
        precisions.append(average_precision_score(relevant, -np.arange(len(hits))))
    assert len(precisions) == 6
    assert printed["measures"]["plain"]["map"] == pytest.approx(np.mean(precisions))
    assert set(scores["classes"]) <= {"male", "female"}
    assert (tmp_path / "r.html").read_text().count("background-image: url(data:image/webp") > 8
    assert printed["job"] in [evaluation.job for evaluation in flies.evaluations()]


def test_a_sweep_and_a_cross_validation_can_be_fetched_later(stack, flies, tmp_path):
    found = flies.evaluate(sweep=True, cross_validate=True)
    assert found.method == "mip-pca"
    assert found.best_settings_map >= found.measures["plain"]["map"] > 0.5
    done = stack.cli("evaluate", flies.name, "--job", found.job, "--out", tmp_path / "later")
    assert f"The cross-validated MAP is {found.cross_validated_map:.3f}" in done.stderr
    assert 'alt="Eigenvector 1"' in (tmp_path / "later.html").read_text()


def test_exported_distances_are_the_scores_of_a_search(stack, flies, tmp_path):
    stack.cli("export", flies.name, tmp_path / "d.npy", "--matrix", "distances", "--method", "mip-pca")
    with (tmp_path / "d.images.csv").open() as table:
        names = [row["Image"] for row in csv.DictReader(table)]
    distances = dict(zip(names, np.load(tmp_path / "d.npy")[5], strict=True))
    scores = {hit["image"]: -hit["score"] for hit in hits_for(stack, flies, names[5], method="mip-pca")}
    assert distances == pytest.approx({names[5]: 0, **scores}, abs=1e-4)


def test_exported_features_put_a_lines_flies_together(flies, tmp_path):
    matrix, table = flies.export(tmp_path / "f.npy")
    features, lines = np.load(matrix), [row["line"] for row in csv.DictReader(table.read_text().splitlines())]
    nearest = np.linalg.norm(features[:, None] - features, axis=2).argsort()[:, 1]
    assert np.mean(np.take(lines, nearest) == lines) > 0.9


def test_a_neuropils_model_comes_as_pictures(flies):
    model = flies.region_model("al_r", method="mip-pca", count=1)
    [eigenvector] = model.eigenvectors
    sizes = {Image.open(io.BytesIO(base64.b64decode(uri.partition(",")[2]))).size for uri in (model.mean, eigenvector)}
    assert len(sizes) == 1
    assert 0.5 < sum(model.variance_shares) < 1.001
    with pytest.raises(InputError, match="Name one of AL_"):
        flies.region_model("AL")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"field": "sax"}, "nearest names are sex"),
        ({"field": "source"}, "36 images have the field, with 1 different"),
        ({"regions": ["XY"]}, "no neuropil 'XY'"),
        ({"method": "pattern", "sweep": True}, "settings of mip-pca"),
        ({"method": "neuron"}, "compares a shape"),
    ],
)
def test_what_cannot_be_scored_is_refused_with_the_reason(flies, options, message):
    with pytest.raises(InputError, match=message):
        flies.evaluate(**options)


def test_an_empty_collection_has_nothing_to_export(stack, screen, tmp_path):
    with pytest.raises(BrainSeekError, match="is searchable yet"):
        stack.new_collection(screen).export(tmp_path / "f.npy")
