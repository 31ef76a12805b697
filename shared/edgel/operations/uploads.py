"""The part of the Python API that keeps pictures in the store itself."""

from collections.abc import Iterable

from edgel.errors import BadInput
from edgel.operations.indexing import Indexing
from edgel.schema.job import Job
from edgel.store.uploads import keep_upload, uploads_folder


class Uploads(Indexing):
    def add(
        self, files: Iterable[tuple[str, bytes]], model: bool = True, words: bool | None = None
    ) -> Job:
        """Keep files, given by name and bytes, in the store, and begin to index them."""
        self.runner.require(self.store, "index")
        if not (given := list(files)):
            raise BadInput("Give at least one picture to add.")
        folder = uploads_folder(self.store, model)
        for name, data in given:
            keep_upload(self.store, folder, name, data)
        return self.start_index(folder, model=model, words=words)

    def add_samples(self, model: bool = True, words: bool | None = None) -> Job:
        """Begin to index a few dozen drawn pictures, for a first search with none at hand."""
        from edgel.samples import write_samples

        return self.start_index(write_samples(self.store), model=model, words=words)
