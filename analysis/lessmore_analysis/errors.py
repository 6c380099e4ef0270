"""The error that this package raises."""


class ReportError(Exception):
    """A report cannot be built from the given trials or options."""
