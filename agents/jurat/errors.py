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
