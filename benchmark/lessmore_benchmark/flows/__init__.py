"""Scores flow analyses on public benchmarks with labelled vulnerabilities."""
