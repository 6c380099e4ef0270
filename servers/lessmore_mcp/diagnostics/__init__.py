"""Collects the diagnostics of a result, and formats them as text."""
