"""The stdio and streamable HTTP transports."""

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8765
