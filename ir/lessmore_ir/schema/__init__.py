"""The query language as JSON Schema and as reference documentation."""
