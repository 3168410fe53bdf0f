"""Signatures on records. Anyone can recompute a seal, but only a holder of the key can sign one."""

import hmac
import os
from collections.abc import Mapping

from jurat.common.errors import InputError

VARIABLE = "JURAT_SIGNING_KEY"


def signing_key() -> bytes | None:
    key = os.environ.get(VARIABLE)
    if key is not None and not key.strip():  # how CI passes a secret that is misspelt or withheld
        raise InputError(f"{VARIABLE} is set but empty. Give it the key, or unset it to work without signatures.")
    return None if key is None else os.fsencode(key.strip())


def sign(seal: str) -> dict[str, str]:
    """The field that signs this seal, or nothing if there is no key."""
    key = signing_key()
    if key is None:
        return {}
    return {"signature": "hmac-sha256:" + hmac.new(key, f"jurat record {seal}".encode(), "sha256").hexdigest()}


def signature_fault(data: Mapping[str, object], seal: str) -> str | None:
    """Why a holder of the key can't trust a record whose content has this seal."""
    if not (expected := sign(seal)):
        return None
    if "signature" not in data:
        return f"it is not signed, and {VARIABLE} is set"
    if not hmac.compare_digest(ascii(data["signature"]), ascii(expected["signature"])):
        return f"its signature does not match: it was edited, or signed with a key other than {VARIABLE}"
    return None


def signature_notes(data: Mapping[str, object]) -> tuple[str, ...]:
    """What to say of a record that has no `signature_fault`."""
    if "signature" not in data:
        return ()
    return ("its signature matches",) if signing_key() else (f"its signature was not checked: {VARIABLE} is not set",)
