"""Runs presets or saved queries as checks, and reports the findings."""
