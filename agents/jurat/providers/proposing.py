"""A first panel: two judges wherever possible, and from two families if the user has both."""

from collections.abc import Sequence

from jurat.common.errors import InputError
from jurat.providers.identity import identity
from jurat.providers.table import PROVIDERS, Provider
from jurat.providers.targets import variable


def propose(names: Sequence[str] = ()) -> list[str]:
    """From these providers and models or, with none, from the environment. No server is asked."""
    if not names:
        found = [name for name, api in PROVIDERS.items() if api.suggested and _is_set_up(api)]
        # Two clouds may offer one model, which would be one judge.
        by_model = {identity(PROVIDERS[name].suggested[0]): name for name in reversed(found)}
        names = sorted(by_model.values(), key=found.index)[:2]
    return list(dict.fromkeys(model for name in names for model in _models(name, 2 if len(names) == 1 else 1)))


def _is_set_up(api: Provider) -> bool:
    """An AWS region alone says nothing of Bedrock, but a variable named for a provider says that it is meant."""
    return any(map(variable, (*api.key_variables, *(name for name in api.needs if name.startswith("ANTHROPIC_")))))


def _models(name: str, most: int) -> list[str]:
    if not (api := PROVIDERS.get(name.lower())):
        return [name]
    if not api.suggested:
        raise InputError(f"Name the model too, as in {name}/MODEL")
    return [f"{name}/{model}" for model in api.suggested[:most]]
