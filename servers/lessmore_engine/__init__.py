"""Joern: the toolchain, the JVM process and the graph cache."""
