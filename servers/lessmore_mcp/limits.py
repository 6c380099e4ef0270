"""Limits on the duration of a tool call and on the size of its result."""

DEFAULT_TIMEOUT_SECONDS = 40
"""Some hosts abandon a call after a minute."""

MAX_BUILD_WAIT_SECONDS = 25

DEFAULT_PAGE_ROWS = 100
MAX_PAGE_ROWS = 1000

MAX_RESULT_CHARACTERS = 20_000
"""Hosts truncate longer results."""

MAX_UNTRUNCATED_CHARACTERS = 1_000_000
"""For a request with `UNTRUNCATED_KEY`."""
