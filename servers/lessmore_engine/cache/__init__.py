"""The on-disk cache of compiled code and graphs."""
