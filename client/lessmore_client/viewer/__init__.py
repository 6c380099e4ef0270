"""The trace viewer: browses or prints result files and traces."""
