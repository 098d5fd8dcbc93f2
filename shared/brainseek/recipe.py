"""How a collection's images are described and searched."""

from functools import cached_property
from typing import Any

import xxhash
from pydantic import BaseModel, ConfigDict

from brainseek.methods import method_type


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True)

    space: str | None = None  # the fingerprint under which the space is stored
    space_name: str | None = None
    channels: list[int] | None = None
    methods: dict[str, dict[str, Any]]  # settings by method; the first method is the default

    @cached_property
    def description_id(self) -> str:
        """Equal for two recipes exactly when descriptions made by one serve the other."""
        described = {}
        for name, settings in self.methods.items():
            method = method_type(name)
            described[method.description] = sorted(settings.items()) if method.describes_by_settings else []
        return xxhash.xxh3_64_hexdigest(repr((self.space, self.channels, sorted(described.items()))).encode())
