"""Framework descriptions: `<language>/<name>.toml` holds the routes, presets and models of one framework.

The files of a language are merged: lists under the same key are concatenated.
"""
