"""Scripts for the judges."""

from tests.support.replies import scored


def gives(models, model=None, rationale="It is there.", **scores):
    """These scores by criterion, and 4 for the rest, each citing the first passage."""

    def reply(asked):
        return asked.answer(lambda name: scored(scores.get(name, 4), asked.find()[:1], rationale=rationale))

    models.when("judge", reply, model=model)
