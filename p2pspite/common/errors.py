"""The errors that are shown to a person as one message, with no traceback."""


class SpiteError(Exception):
    """Something failed. The message names the cause and the fix."""

    exit_status = 1


class UsageError(SpiteError):
    """A command was given arguments that cannot work."""

    exit_status = 2
