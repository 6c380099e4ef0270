"""The query's syntax tree, and the parser that normalizes a JSON query into it."""
