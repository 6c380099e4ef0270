"""Translates files that a frontend cannot parse, such as page templates, into ones that it can."""
