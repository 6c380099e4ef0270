"""Errors that a command reports as a message, without a traceback."""


class UserError(Exception):
    """The message states the problem and how to fix it."""


class ToolError(UserError):
    """The server returned an error result for a tool call."""

    def __init__(self, message: str, kind: str) -> None:
        super().__init__(message)
        self.kind = kind
        """`invalid`, `refused`, `timeout` or `engine`."""


def get_first_leaf(error: BaseException) -> BaseException:
    """Unwraps nested exception groups."""
    return get_first_leaf(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
