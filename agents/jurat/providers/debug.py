"""The log that `--debug` shows: each request and reply, with no key in it."""

import json
import logging
import re

from jurat.providers.targets import Target

log = logging.getLogger("jurat")

_BASE64 = re.compile(r"[A-Za-z0-9+/]{2000,}=*")
_called: set[Target] = set()


def note(target: Target, what: str, content: object) -> None:
    if log.isEnabledFor(logging.DEBUG):
        _called.add(target)
        text = _BASE64.sub("[image]", json.dumps(content, ensure_ascii=False, default=repr))
        log.debug("%s at %s: %s\n%s", target.name, target.host or "this machine", what, target.redact(text))


def without_keys(text: str) -> str:
    """Those of every model that has been called."""
    for target in tuple(_called):
        text = target.redact(text)
    return text
