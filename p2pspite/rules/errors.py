"""What can be wrong with a move or a rule set."""

from p2pspite.common.errors import SpiteError, UsageError


class MalformedMove(SpiteError, ValueError):
    """The text is not move notation."""


class IllegalMove(SpiteError, ValueError):
    """The rules refuse the move. The message says which rule."""


class BadRules(UsageError, ValueError):
    """A rule set cannot be read or played. The message names the key and the fix."""


class BadPosition(SpiteError, ValueError):
    """The text does not describe a position. The message names the line and the fix."""
