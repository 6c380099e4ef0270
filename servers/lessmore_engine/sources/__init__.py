"""A project's source files: listing, decoding, snapshots and change detection."""
