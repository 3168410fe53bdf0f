"""The errors that Jurat raises on purpose."""


class InputError(Exception):
    """Something that the user gave is unusable. The message names the cause and is meant to be shown as it is."""


class MissingInput(InputError):
    """Something that a person at a terminal could be asked for."""

    def __init__(self, option: str, message: str) -> None:
        super().__init__(message)
        self.option = option


class CallError(Exception):
    """A model gave no usable answer. It never leaves a review: the record says `unverified` and why."""

    def __init__(self, message: str = "", *, reply: str | None = None) -> None:
        super().__init__(message)
        self.reply = reply


def check_version(data: object, name: object) -> None:
    """Call it before all else is read from a stored file: a later format may differ in any other key."""
    if isinstance(data, dict) and str(version := data.get("format_version")).strip() not in ("None", "", "1", "1.0"):
        raise InputError(f"{name}: format_version is {str(version)[:20]}, and this release reads 1. Upgrade Jurat.")
