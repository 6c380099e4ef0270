"""The command line, the paper's three architectures, and the trace viewer."""
