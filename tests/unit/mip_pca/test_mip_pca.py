import numpy as np
import pytest
from sklearn.decomposition import PCA

from brainseek.arrays import pack, unpack
from brainseek.imaging.scan import Scan
from brainseek.methods.base import Example, Matrix, Query
from brainseek.methods.mip_pca import MipPca, MipPcaSettings
from brainseek.methods.mip_pca.description import layout_of, region_slices
from brainseek.methods.mip_pca.training import choose_images
from brainseek.simulation import Screen, simulated_space

SPACE = simulated_space(5.0).with_rind()
LINES = 14
UNKNOWN = [None] * 2 * LINES


@pytest.fixture(scope="module")
def flies():
    """Rows 2n and 2n + 1 are the flies of line n."""
    screen = Screen(SPACE, seed=5)
    return [screen.fly(line, replicate) for line in range(LINES) for replicate in range(2)]


@pytest.fixture(scope="module")
def descriptions(flies):
    return describe(flies)


def describe(volumes):
    return [unpack(pack(MipPca(SPACE).describe(Scan(voxels, SPACE.grid, SPACE)))) for voxels in volumes]


def index(descriptions, training=None, **settings):
    method, training = MipPca(SPACE, settings), training or descriptions
    model = method.load(unpack(pack(method.fit(training, [None] * len(training)))))
    parts = descriptions[:5], descriptions[5:]
    return model, Matrix([unpack(pack(model.encode(part))) for part in parts], [len(part) for part in parts])


def scores(model, matrix, *positives, **options):
    ranking = model.rank(matrix, Query(np.ones(len(matrix), bool), len(matrix), positives, **options))
    return ranking.scores[np.argsort(ranking.rows)]


def thesis_distances(descriptions, settings):
    """(regions, images): the weighted distances from image 0, by scikit-learn's PCA. Also the weights."""
    greys = np.stack([description["values"] for description in descriptions]).astype(float)
    training = greys[choose_images(greys, UNKNOWN)]
    distances = []
    for region in region_slices(layout_of(SPACE).bounds):
        pca = PCA(settings.variance, svd_solver="full").fit(training[:, region])
        first = int(not settings.first_eigenvector)
        pca = PCA(max(pca.n_components_, first + 1), svd_solver="full").fit(training[:, region])
        spread = pca.transform(training[:, region]).std(axis=0)
        scales = spread if settings.distance == "mahalanobis" else 255 * np.abs(pca.components_).sum(axis=1)
        coordinates = (pca.transform(greys[:, region]) / scales)[:, first:]
        distances.append(np.linalg.norm(coordinates - coordinates[0], axis=1))
    sizes = np.bincount(SPACE.labels.ravel())[1:] if settings.size_weights else np.ones(len(distances))
    weights = sizes / sizes.sum()
    return weights[:, None] * distances, weights


def test_the_thesis_has_48_settings_with_the_default_among_them():
    assert len(set(MipPcaSettings.of_the_thesis())) == 48
    assert MipPcaSettings() in MipPcaSettings.of_the_thesis()


@pytest.mark.parametrize("settings", MipPcaSettings.of_the_thesis()[::9], ids=str)
def test_a_score_is_the_negative_of_the_thesis_distance(descriptions, settings):
    model, matrix = index(descriptions, **settings.model_dump())
    distances, _ = thesis_distances(descriptions, settings)
    np.testing.assert_allclose(scores(model, matrix, matrix[0]), -distances.sum(axis=0), rtol=2e-3, atol=1e-9)


@pytest.mark.parametrize("alpha", [0.0, 0.5])
def test_chosen_regions_count_by_distance_and_the_others_by_one_less_distance(descriptions, alpha):
    model, matrix = index(descriptions)
    distances, weights = thesis_distances(descriptions, MipPcaSettings())
    chosen = SPACE.select(["SMP", "AL_R"])
    expected = distances[list(chosen)].sum(0) + alpha * np.delete(weights[:, None] - distances, chosen, 0).sum(0)
    found = scores(model, matrix, matrix[0], regions=chosen, differ_elsewhere=alpha)
    np.testing.assert_allclose(found, -expected, atol=1e-6)


@pytest.mark.parametrize("trained_on", [1, 2, 3, 2 * LINES])
def test_most_flies_find_their_sibling_first_however_few_images_trained_the_model(descriptions, trained_on):
    model, matrix = index(descriptions, descriptions[:trained_on])
    best = [np.argsort(-scores(model, matrix, matrix[row]))[1] for row in range(len(matrix))]
    assert np.mean(best == np.arange(len(matrix)) ^ 1) > 0.7


def test_a_model_trained_on_a_blank_image_still_tells_images_apart(flies, descriptions):
    model, matrix = index(descriptions, describe([np.zeros(flies[0].shape, np.uint16)]))
    assert len(set(scores(model, matrix, matrix[0]))) == len(matrix)


@pytest.mark.parametrize(("dtype", "gain"), [(np.uint16, 16), (np.float32, 1e-3)])
def test_deeper_images_are_scaled_by_the_collection_even_with_a_hot_pixel(flies, descriptions, dtype, gain):
    deep = [fly.astype(dtype) * gain for fly in flies]
    deep[-1][16, 30, 12] = 4000 * gain
    model, matrix = index([*descriptions, *describe([*deep, deep[0] / 2 if gain < 1 else deep[0] // 2])])
    distances = -scores(model, matrix, matrix[0])
    assert distances[2 * LINES] < distances[1] / 5  # the same fly, deeper
    assert distances[-1] > distances[1]  # half as bright, which its own range would have hidden


def test_a_deep_query_finds_its_fly_in_an_8_bit_collection(flies, descriptions):
    model, matrix = index(descriptions)
    query = Example(model.encode(describe([flies[7].astype(np.uint16) * 16])), 0)
    assert scores(model, matrix, query).argmax() == 7


def test_training_takes_one_image_of_each_line_and_none_that_is_empty_or_overstained(descriptions):
    greys = np.stack([description["values"] for description in descriptions])
    greys[0], greys[2] = 0, 250
    chosen = choose_images(greys, [f"line{row // 2}" for row in range(len(greys))])
    assert chosen[:2].tolist() == [1, 3]
    assert len(set(chosen // 2)) == len(chosen) >= LINES - 1


def test_examples_pull_and_push(descriptions):
    model, matrix = index(descriptions)
    both = scores(model, matrix, matrix[0], matrix[10])
    assert both[0] == pytest.approx(both[10], rel=1e-4)
    alone, pushed = scores(model, matrix, matrix[0]), scores(model, matrix, matrix[0], negatives=[matrix[10]])
    assert pushed[1] - pushed[11] > alone[1] - alone[11]


def test_likeness_is_high_where_both_are_stained_low_where_one_is_and_nan_where_neither_is(descriptions):
    def stained(*names):
        return np.where(np.isin(SPACE.labels, np.add(SPACE.select(names), 1)), 150, 8).astype(np.uint8)

    model, matrix = index([*describe([stained("AL_R", "FB"), stained("AL_R", "EB")]), *descriptions])
    query = Query(np.arange(len(matrix)) == 1, 1, [matrix[0]])
    (likeness,) = model.likeness(matrix, query, model.rank(matrix, query))
    found = {region.name: value for region, value in zip(SPACE.regions, likeness, strict=True) if not np.isnan(value)}
    assert found == pytest.approx({"AL_R": 1, "FB": 0, "EB": 0}, abs=0.1)


def test_pictures_show_a_region_from_the_front_with_a_falling_scree(descriptions):
    (lobe,) = SPACE.select(["MB_VL_R"])
    pictures, shares = index(descriptions, variance=0.99)[0].pictures(lobe, 3)
    assert len(pictures) == 4
    assert pictures.shape[1] > 2 * pictures.shape[2]
    assert np.nanmin(pictures[0]) > 0
    assert (np.diff(shares) <= 0).all()
    assert 0.9 < shares.sum() <= 1.001
    assert index(descriptions, descriptions[:2])[0].pictures(lobe, 3) is None
