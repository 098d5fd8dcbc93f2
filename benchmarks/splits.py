"""The accuracy of the neuron search and of the split-GAL4 designer, on a screen with known cell types.

python -m benchmarks.splits SCREEN

SCREEN has atlas/, volumes/, metadata.csv, neurons/TYPE.swc and truth.json: {"types_in_image": {FILE: [TYPE, ...]}}.
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score
from threadpoolctl import threadpool_limits

from brainseek.analysis.splits import Flies, best_pairs, shape_target
from brainseek.arrays import Array, Arrays
from brainseek.imaging.atlases import read_atlas
from brainseek.imaging.formats import read_volume
from brainseek.imaging.skeletons import read_swc
from brainseek.imaging.space import Space
from brainseek.metadata import read_table
from brainseek.methods.base import Matrix
from brainseek.methods.neuron import NeuronModel
from brainseek_ingest.describing import scan_of


@dataclass(frozen=True)
class KnownScreen:
    space: Space
    signals: list[Arrays]
    lines: Array  # a number per image
    neurons: list[Path]
    shows: Array  # bool (neurons, images)


def read_screen(folder: Path) -> KnownScreen:
    space, _ = read_atlas(folder / "atlas/labels.nrrd", folder / "atlas/names.tsv", space_name=None)
    types = json.loads((folder / "truth.json").read_text())["types_in_image"]
    scans = (scan_of(read_volume(folder / "volumes" / file), 1, None, space) for file in types)
    metadata, neurons = read_table(folder / "metadata.csv").rows, sorted(folder.glob("neurons/*.swc"))
    lines = np.unique([metadata[file]["line"] for file in types], return_inverse=True)[1]
    shows = np.array([[neuron.stem in shown for shown in types.values()] for neuron in neurons])
    return KnownScreen(space, [scan.signal.to_arrays() for scan in scans], lines, neurons, shows)


def report_accuracy(screen: KnownScreen) -> None:
    model, images = NeuronModel(screen.space), len(screen.signals)
    matrix = Matrix([model.encode(screen.signals)], [images])
    flies, everything = Flies(screen.lines, np.zeros(images, bool)), np.ones(images, bool)
    has = screen.shows @ np.eye(screen.lines.max() + 1)[screen.lines] > 0
    share_one_type = np.triu(has.T.astype(int) @ has == 1, 1)
    precisions, designed, paired = [], [], []
    for neuron, showing, having in zip(screen.neurons, screen.shows, has, strict=True):
        shape = read_swc(neuron.read_bytes())
        scores = model.score(matrix, shape).match.max(axis=0)
        precisions.append(average_precision_score(showing, scores))
        if (right := share_one_type & np.outer(having, having)).any():
            target = shape_target(model, matrix, shape, mirror=True)
            first = [
                (pair.first[0], pair.second[0])
                for pair in best_pairs(model, matrix, target, flies, [everything] * 2, 1)
            ]
            designed.append(any(right[*sorted(screen.lines[list(rows)])] for rows in first))
            paired.append(right[*sorted(list(dict.fromkeys(screen.lines[np.argsort(-scores)]))[:2])])
    print(f"Neuron search: MAP {np.mean(precisions):.3f} over {len(precisions)} neurons in {images} images")
    print(f"Of {len(designed)} neurons that some pair of lines shares and shares alone, such a pair is")
    print(f"  the designer's first for {np.mean(designed):.1%}, and the two best hits for {np.mean(paired):.1%}")


def screen_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("screen", type=Path)
    return parser


if __name__ == "__main__":
    with threadpool_limits(1):
        report_accuracy(read_screen(screen_parser(__doc__).parse_args().screen))
