"""A collection's images."""

from pathlib import Path
from typing import Any

from brainseek.api.images import Facets, ImageChange, ImageInfo, ImagePage, ImageQuery
from brainseek.client.handle import Handle, escaped
from brainseek.client.sources import AnyPath
from brainseek.client.transport import build


class Images(Handle):
    def images(self, find: str = "", **selection: Any) -> ImagePage:
        """`selection` is `filters`, `with_flags`, `without_flags`, `limit` and `offset`."""
        return self.call(ImagePage, "POST", "/browse", build(ImageQuery, find=find, **selection))

    def facets(self) -> Facets:
        return self.call(Facets, "GET", "/facets")

    def image(self, image: str) -> ImageInfo:
        return self.call(ImageInfo, "GET", f"/images/{escaped(image)}")

    def edit(self, image: str, metadata: dict[str, Any]) -> ImageInfo:
        """None deletes a field."""
        return self.call(ImageInfo, "PATCH", f"/images/{escaped(image)}", build(ImageChange, metadata=metadata))

    def remove(self, image: str) -> None:
        self.transport.request("DELETE", f"{self.path}/images/{escaped(image)}")

    def preview(self, image: str, view: str = "front") -> bytes:
        """A WebP picture."""
        return self.transport.request("GET", f"{self.path}/previews/{view}/{escaped(image)}").content

    def save_original(self, image: str, target: AnyPath) -> Path:
        return self.transport.download(f"{self.path}/originals/{escaped(image)}", Path(target))
