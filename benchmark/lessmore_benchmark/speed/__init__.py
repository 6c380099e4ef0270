"""Measures Lessmore's speed and memory beside stock Joern's, in one run."""
