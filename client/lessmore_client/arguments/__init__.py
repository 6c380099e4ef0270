"""Command-line arguments that the commands parse."""
