"""The exceptions that the engine raises on purpose."""


class InputError(ValueError):
    """The user's file, formula or setting cannot be used. The message says why, in plain words."""


class Cancelled(Exception):
    """Raised by a progress callback to abandon the work that called it."""
