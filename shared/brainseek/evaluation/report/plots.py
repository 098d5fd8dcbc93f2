"""The report's plots, as data URIs of SVG. No user's text goes into them."""

import base64
import io
from collections import defaultdict
from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from brainseek.evaluation.measures import Curve
from brainseek.evaluation.searches import ROUNDS
from brainseek.evaluation.studies import Study

_TEXT, _GRID = "#9aa7b8", "#263040"
_COLOURS = ("#5eeaa0", "#ff7ad9", "#6cb6ff", "#ffc857")
_UNIT = (-0.02, 1.02)


def curve_plots(curves: Mapping[str, Mapping[str, Curve]]) -> dict[str, str]:
    """By title, with and without feedback."""
    plots = {}
    for title, name, across, up in (
        ("Precision and recall as the list grows", "precision_recall", "Recall", "Precision"),
        ("11-point interpolated precision", "eleven_point", "Recall", "Precision"),
        ("ROC", "roc", "False positive rate, logarithmic", "True positive rate"),
    ):
        axes = _axes(across, up)
        for search, colour in zip(("plain", "feedback"), _COLOURS, strict=False):
            if search in curves:
                curve, marker = curves[search][name], "o" if name == "eleven_point" else None
                axes.plot(curve.x, curve.y, color=colour, label=ROUNDS[search], marker=marker, markersize=4)
        axes.set(ylim=_UNIT, **({"xscale": "log"} if name == "roc" else {"xlim": _UNIT}))
        plots[title] = _finish(axes)
    return plots


def histogram(average_precisions: Sequence[float]) -> str:
    axes = _axes("Average precision", "Searches")
    axes.hist(average_precisions, bins=20, range=(0, 1), color=_COLOURS[0], rwidth=0.85)
    return _finish(axes)


def sweep_plots(sweep: Study) -> dict[str, str]:
    """A plot for each choice of weights and first eigenvector, as in the thesis, all on one scale."""
    points: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for trial in sweep.trials:
        weights = "Weighted by size" if trial.setup["size_weights"] else "Equal weights"
        title = weights if trial.setup["first_eigenvector"] else f"{weights}, no first eigenvector"
        points[title][trial.setup["distance"]].append((100 * trial.setup["variance"], trial.measures["map"]))
    maps = [trial.measures["map"] for trial in sweep.trials]
    plots = {}
    for title, by_distance in points.items():
        axes = _axes("Variance kept, %", "MAP")
        for (distance, own), colour in zip(sorted(by_distance.items()), _COLOURS[2:], strict=True):
            axes.plot(*zip(*sorted(own), strict=True), color=colour, label=distance.title(), marker="o", markersize=4)
        axes.set_ylim(min(maps) - 0.02, max(maps) + 0.02)
        plots[title] = _finish(axes)
    return plots


def _axes(across: str, up: str) -> Axes:
    axes = Figure(figsize=(3.5, 2.9)).add_axes((0.17, 0.17, 0.8, 0.8))
    axes.set_xlabel(across, color=_TEXT)
    axes.set_ylabel(up, color=_TEXT)
    axes.tick_params(which="both", colors=_TEXT, length=0, labelsize=9)
    axes.spines[:].set_visible(False)
    axes.grid(color=_GRID)
    axes.set_axisbelow(True)
    return axes


def _finish(axes: Axes) -> str:
    if len(axes.lines) > 1:
        axes.legend(frameon=False, labelcolor=_TEXT, fontsize=9)
    buffer, figure = io.BytesIO(), axes.get_figure(root=True)
    assert figure is not None
    figure.savefig(buffer, format="svg", transparent=True)
    return f"data:image/svg+xml;base64,{base64.b64encode(buffer.getvalue()).decode()}"
