"""Answers a natural-language question with any of the paper's architectures."""
