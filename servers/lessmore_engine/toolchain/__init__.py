"""Joern's jars and Lessmore's compiled Scala."""
