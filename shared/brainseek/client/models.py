"""A collection's generations."""

from brainseek.api.base import JobInfo
from brainseek.api.collections import GenerationInfo, Rollback
from brainseek.client.handle import Handle
from brainseek.client.transport import build


class Models(Handle):
    def generations(self) -> list[GenerationInfo]:
        return self.call(list[GenerationInfo], "GET", "/generations")

    def refit(self) -> JobInfo:
        """Starts the job. `wait_for` it, or search on meanwhile."""
        return self.call(JobInfo, "POST", "/refit")

    def roll_back(self, generation: str | None = None) -> JobInfo:
        return self.call(JobInfo, "POST", "/rollback", build(Rollback, generation=generation))
