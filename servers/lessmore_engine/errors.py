"""The engine's errors, classified by what the caller can do about them."""

from typing import ClassVar


class EngineError(Exception):
    """Joern, the cache or the operating system failed."""

    kind: ClassVar[str] = "engine"


class InvalidRequestError(EngineError):
    """The request is invalid. The message says how to fix it."""

    kind = "invalid"


class RequestRejectedError(EngineError):
    """The request exceeds a documented limit, or reaches outside the served directories or the graph."""

    kind = "refused"


class QueryTimeoutError(EngineError):
    """The query exceeded its timeout and was stopped."""

    kind = "timeout"


class GraphNotReadyError(EngineError):
    """The graph is still being built in the background."""

    kind = "building"
