"""Filling in the report's template."""

import io
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean, pstdev

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from brainseek.evaluation.measures import MEASURES
from brainseek.evaluation.pictures import RegionPictures, data_uri
from brainseek.evaluation.progress import Progress, silent, tracked
from brainseek.evaluation.report import plots
from brainseek.evaluation.report.contents import Report
from brainseek.evaluation.searches import JUDGED, ROUNDS, Search

_MOST_SEARCHES = 500
_THUMBNAIL_SIDE = 224

_templates = Environment(
    loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)
_templates.filters |= {
    "figure": lambda value, decimals=3: f"{value:,.{decimals}f}",
    "thousands": "{:,}".format,
    "mean": fmean,
    "deviation": pstdev,
}


def render_page(
    report: Report,
    thumbnail: Callable[[str], bytes | None],
    model: Mapping[str, RegionPictures],
    progress: Progress = silent,
) -> str:
    """`thumbnail` gives an image's picture by its name, or None where it has none. `model` is by region name."""
    scores = report.scores
    shown = _worst_to_best(scores.searches)
    names = sorted({name for search in shown for name in (search.image, *(hit.image for hit in search.hits))})
    thumbnails = {name: _shrunk(picture) for name in tracked(names, progress) if (picture := thumbnail(name))}
    overview = plots.curve_plots(scores.curves)
    overview["Searches by average precision"] = plots.histogram([s.average_precision for s in scores.searches])
    return _templates.get_template("page.html").render(
        report=report,
        scores=scores,
        measures=MEASURES,
        rounds={name: title for name, title in ROUNDS.items() if name in scores.measures},
        judged=JUDGED,
        plots=overview,
        sweep_plots=plots.sweep_plots(report.sweep) if report.sweep else {},
        searches=shown,
        numbers={name: number for number, name in enumerate(names)},
        thumbnails=thumbnails,
        model=model,
    )


def _worst_to_best(searches: Sequence[Search]) -> list[Search]:
    """Of too many, an even selection."""
    ordered = sorted(searches, key=lambda search: search.average_precision)
    return [ordered[i] for i in np.linspace(0, len(ordered) - 1, min(len(ordered), _MOST_SEARCHES)).round().astype(int)]


def _shrunk(encoded: bytes) -> str:
    picture = Image.open(io.BytesIO(encoded))
    picture.thumbnail((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
    return data_uri(picture)
