"""Mechanical checks: what a rubric can ask of an artifact with no model."""

from typing import Self

from pydantic import model_validator

from jurat.base import Model


class Check(Model):
    id: str
    description: str = ""
    blocking: bool = True
    """A blocking check that does not pass ends the review before any model call."""
    headings: tuple[str, ...] = ()
    """Each of these headings must be present."""

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not self.headings:
            raise ValueError("the check asks for nothing")
        return self
