"""Open projects, their graphs and their queries."""
