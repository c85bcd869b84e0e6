"""The error that a user can put right."""


class InputError(ValueError):
    """Data or parameters that cannot be used. The message names the cause, and the remedy if there is one."""
