"""Stock Joern, as the baseline. This is the only part of the benchmark that uses the engine directly."""

LANGUAGE = "java"
"""The language of the speed and flow benchmarks, whose stock queries and labels are written for it."""
