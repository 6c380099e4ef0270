"""One module for each subcommand of `lessmore-eval`."""
