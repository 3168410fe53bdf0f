"""The two models of the embedded panel, each pinned to a commit. Imports without the extra."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Checkpoint:
    """One version of a model on the hub."""

    repository: str
    revision: str
    download: str
    """Its size, as told to the user."""

    @property
    def name(self) -> str:
        return f"{self.repository}@{self.revision[:8]}"


EMBEDDER = Checkpoint("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "91 MB")
READER = Checkpoint("google/flan-t5-large", "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a", "3.1 GB")
