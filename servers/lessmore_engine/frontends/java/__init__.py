"""Translations for the Java frontend."""
