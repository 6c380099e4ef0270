"""The ways in which a model fails to answer."""

from lessmore_client.errors import UserError


class ModelOutputError(Exception):
    """A reply that cannot be used. The message is sent back to the model."""

    def __init__(self, message: str, is_rejected: bool = False) -> None:
        super().__init__(message)
        self.is_rejected = is_rejected
        """Whether the server refused to run the reply's query."""


class NoAnswerError(UserError):
    """The attempts, the steps or the context ran out."""

    def __init__(self, message: str, is_rejected: bool = False) -> None:
        super().__init__(message)
        self.is_rejected = is_rejected
        """Whether the server refused to run the last query."""
