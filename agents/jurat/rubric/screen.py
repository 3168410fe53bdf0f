"""Optional hints that help the embedded screening models with one criterion."""

from jurat.base import Model


class Screen(Model):
    claims: tuple[str, ...] = ()
    """Plain statements that hold when the check passes."""
