"""A person's verdict on another artifact, as models are shown it."""

from jurat.common.base import Model


class Precedent(Model):
    """It holds only what people wrote or decided, and never a model's opinion."""

    id: str
    text: str
    """The output that was judged or, for one criterion of a long document, the passages that it turned on."""
    verdict: str
    """`pass` or `fail`, or for one criterion its score."""
    criterion: str | None = None
    comment: str = ""
    marks: tuple[str, ...] = ()
    """The words that people marked as wrong."""
    same_input: bool = False
    """It answers the same input, from the same sources, as the artifact under review."""
    input: str = ""
    sources: str = ""
    """With `input`, as much of its own context as it takes to follow the verdict. Empty with `same_input`."""
