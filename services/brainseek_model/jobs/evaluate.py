"""Scores a live generation against the collection's metadata, and writes the report."""

from contextlib import suppress
from functools import partial
from statistics import fmean
from typing import Any

from brainseek.api.evaluation import Evaluation, EvaluationRequest
from brainseek.catalog.tables import Json
from brainseek.errors import ConflictError
from brainseek.evaluation.pictures import RegionPictures, region_pictures
from brainseek.evaluation.progress import stages
from brainseek.evaluation.report import Report, render_page
from brainseek.evaluation.searches import score_searches
from brainseek.evaluation.studies import cross_validate, sweep
from brainseek.jobs.worker import Task
from brainseek.metadata.fields import field_name
from brainseek.methods.mip_pca import MipPca
from brainseek.search.evaluations import comparing_view, regions_of
from brainseek.search.index import Index
from brainseek.search.truth import truth_of
from brainseek.search.view import View
from brainseek.storage.artifacts import LostDescriptionError


def run(task: Task) -> Json:
    request, index = EvaluationRequest(**task.job.payload), Index(task.backend, task.collection_id)
    view = comparing_view(index, request.method)
    if (request.sweep or request.cross_validate) and view.generation.description_id != index.description_id:
        raise ConflictError(f"{index.name} is being reindexed. Try again when that is done.", cause="reindexing")
    truth, method = truth_of(view, request.field), view.method
    folders = [index.directory.entries[slot].folder for slot in view.slots.tolist()]
    stored = task.backend.artifacts.descriptions(folders, method.description)
    stage = stages(task.report, 2 + request.sweep + request.cross_validate)
    options: dict[str, Any] = {"queries": request.queries, "regions": regions_of(index, view, request.regions)}
    feedback = request.feedback and "examples" in method.supports
    scores = score_searches(view.model, view.matrix, truth, feedback=feedback, progress=next(stage), **options)
    trials = sweep(MipPca(method.space), stored, truth, progress=next(stage), **options) if request.sweep else None
    folds = cross_validate(method, stored, truth, progress=next(stage), **options) if request.cross_validate else None
    report = Report(
        collection=index.name,
        method=method.name,
        settings=method.settings.model_dump(mode="json"),
        generation=view.generation.id,
        truth=field_name(request.field),
        regions=request.regions,
        scores=scores,
        sweep=trials,
        cross_validation=folds,
    )
    page = render_page(report, partial(_thumbnail, index), _model_pictures(view), next(stage))
    task.backend.objects.put(f"{task.results_folder}/report.html", page.encode())
    task.backend.objects.put(f"{task.results_folder}/report.json", report.to_json().encode())
    return _summary(report).model_dump()


def _thumbnail(index: Index, image: str) -> bytes | None:
    with suppress(LostDescriptionError):  # it may have been removed meanwhile
        return index.backend.artifacts.preview(index.folder(image), "thumb")
    return None


def _model_pictures(view: View) -> dict[str, RegionPictures]:
    regions = enumerate(view.method.space.regions if view.method.space else ())
    return {region.name: drawn for number, region in regions if (drawn := region_pictures(view.model, number))}


def _summary(report: Report) -> Evaluation:
    best = report.sweep.trials[0] if report.sweep else None
    folds = report.cross_validation.trials if report.cross_validation else []
    return Evaluation(
        method=report.method,
        generation=report.generation,
        field=report.truth,
        regions=report.regions,
        images=report.scores.images,
        measures=report.scores.measures,
        best_settings=best.setup if best else None,
        best_settings_map=best.measures["map"] if best else None,
        cross_validated_map=fmean(fold.measures["map"] for fold in folds) if folds else None,
    )
