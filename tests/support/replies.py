"""The replies that the tests' scripted models give."""

from standin_requests import Asked, defect, dispute, found, scored

__all__ = ["Asked", "defect", "dispute", "found", "scored", "sound"]


def sound(asked, score=4):
    """Every role done validly: the first passage is the evidence, and the challenger agrees."""
    if asked.role == "doctor":
        return asked.answer(list) | {"agree": ["marmalade"]}
    if asked.role == "rows":
        return asked.rows()
    first = asked.find()[:1]
    return asked.answer(lambda _: {"extractor": found(first), "judge": scored(score, first)}.get(asked.role, []))
