"""All that an evaluation found."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from brainseek.evaluation.searches import Scores
from brainseek.evaluation.studies import Study


@dataclass(frozen=True)
class Report:
    collection: str
    method: str
    settings: dict[str, Any]
    generation: str
    truth: str  # the metadata field that served as ground truth
    scores: Scores
    regions: list[str] = field(default_factory=list)  # none: the whole image
    sweep: Study | None = None
    cross_validation: Study | None = None

    def to_json(self) -> str:
        return json.dumps(asdict(self))
