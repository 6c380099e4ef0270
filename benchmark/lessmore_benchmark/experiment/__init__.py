"""Runs the matrix of the paper's experiment, and scores its trials."""
