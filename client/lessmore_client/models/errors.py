"""The failures of a model call. Callers handle each one differently."""

from lessmore_client.errors import UserError


class ProviderError(UserError):
    """The provider returned no reply. This is an infrastructure failure, and no fault of the model."""


class RetryableError(ProviderError):
    def __init__(self, message: str, retry_after_seconds: float | None = None) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds


class ToolsUnsupportedError(ProviderError):
    """The provider rejects requests that have `tools`."""


class FieldUnsupportedError(ProviderError):
    """The provider rejects an optional request field for this model."""

    def __init__(self, message: str, field_name: str) -> None:
        super().__init__(message)
        self.field_name = field_name


class MalformedToolCallError(UserError):
    """The provider could not parse the tool call that the model wrote. This is the model's fault."""


class AccessDeniedError(UserError):
    """No later call can succeed: the token, the credit or the model is missing."""


class ContextLengthError(UserError):
    """The conversation exceeds the model's context length."""
