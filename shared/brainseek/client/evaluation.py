"""Evaluations and exports."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from brainseek.api.base import JobInfo
from brainseek.api.evaluation import EvaluationInfo, EvaluationRequest, ExportRequest, RegionModel
from brainseek.client.handle import Handle, OnJob
from brainseek.client.sources import AnyPath
from brainseek.client.transport import build
from brainseek.errors import InputError, NotFoundError


class Evaluations(Handle):
    def evaluate(
        self,
        *,
        method: str | None = None,
        field: str | None = None,
        regions: Sequence[str] | None = None,
        queries: int | None = None,
        feedback: bool = True,
        sweep: bool = False,
        cross_validate: bool = False,
        on_progress: OnJob | None = None,
    ) -> EvaluationInfo:
        """Scores a method against `field`, by default the line, and waits for the result."""
        wanted = build(
            EvaluationRequest,
            method=method,
            field=field,
            regions=regions,
            queries=queries,
            feedback=feedback,
            sweep=sweep,
            cross_validate=cross_validate,
        )
        return self.evaluation(self.call(JobInfo, "POST", "/evaluations", wanted).id, on_progress)

    def evaluation(self, job: int, on_progress: OnJob | None = None) -> EvaluationInfo:
        """One that was started earlier. Waits if it is still running."""
        if (started := self.job(job)).kind != "evaluate":
            raise NotFoundError(f"The job {job} is no evaluation.")
        done = self.wait_for(started, on_progress)
        return EvaluationInfo(job=done.id, created_at=done.created_at, **done.result or {})

    def evaluations(self) -> list[EvaluationInfo]:
        return self.call(list[EvaluationInfo], "GET", "/evaluations")

    def save_report(self, evaluation: EvaluationInfo, target: AnyPath) -> list[Path]:
        """Saves the page and the JSON, as `target` with the endings .html and .json."""
        job, stem = self.job(evaluation.job), str(target).removesuffix(".html").removesuffix(".json")
        return [self.save_result(job, f"report.{ending}", f"{stem}.{ending}") for ending in ("html", "json")]

    def export(
        self,
        target: AnyPath,
        matrix: Literal["features", "distances"] = "features",
        *,
        method: str | None = None,
        on_progress: OnJob | None = None,
    ) -> list[Path]:
        """Saves a matrix as `target`, such as a.npy, and the id and metadata of each row as a.images.csv."""
        if Path(target).suffix != ".npy":
            raise InputError(f"A matrix is saved in NumPy's format, so give a name that ends in .npy, not {target}.")
        started = self.call(JobInfo, "POST", "/exports", build(ExportRequest, matrix=matrix, method=method))
        job, table = self.wait_for(started, on_progress), Path(target).with_suffix(".images.csv")
        return [self.save_result(job, "matrix.npy", target), self.save_result(job, "images.csv", table)]

    def region_model(self, region: str, *, method: str | None = None, count: int = 4) -> RegionModel:
        """A neuropil's mean and first eigenvectors as pictures, and their shares of the variance."""
        options = {"region": region, "count": count} | ({"method": method} if method else {})
        return self.call(RegionModel, "GET", "/model", params=options)
