"""The query language: its schema, its steps, and the mapper between them."""
