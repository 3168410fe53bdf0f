"""Review documents and model output against rubrics with a panel of LLM judges."""

import lazy_loader

# `__init__.pyi` lists the names. Each is imported on first use, so that `jurat --help` and `import jurat` are instant.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    """Every public function checks its arguments."""
    found = _load(name)
    if not (isinstance(found, type) or hasattr(found, "__signature__")):
        from jurat.common.arguments import checked

        found = globals()[name] = checked(found)
        found.__module__ = __name__  # where pickle will look for it
    return found
