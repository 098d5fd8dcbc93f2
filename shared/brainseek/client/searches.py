"""Searches."""

from typing import Any

from brainseek.api.search import FileSearch, SearchRequest, SearchResult, UploadInfo, UploadOptions
from brainseek.client.handle import AnyPath, Handle, as_upload
from brainseek.client.transport import as_json, build


class Searches(Handle):
    def search(self, image: str | None = None, **options: Any) -> SearchResult:
        """`options` are the fields of `brainseek.api.search.SearchRequest`."""
        return self.call(SearchResult, "POST", "/search", build(SearchRequest, image=image, **options))

    def search_file(self, path: AnyPath, **options: Any) -> SearchResult:
        """By a volume, a picture, an SWC file or a colour-depth MIP. `options` are the fields of `FileSearch`."""
        query = as_json(build(FileSearch, **options))
        with as_upload(path) as upload:
            return self.call(SearchResult, "POST", "/search/file", data={"query": query}, files={"file": upload})

    def upload(self, path: AnyPath, **options: Any) -> UploadInfo:
        """Has a file described once, for many searches with `upload=`. `options` are the fields of `UploadOptions`."""
        wanted = as_json(build(UploadOptions, **options))
        with as_upload(path) as upload:
            return self.call(UploadInfo, "POST", "/uploads", data={"options": wanted}, files={"file": upload})
