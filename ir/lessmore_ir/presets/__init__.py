"""Named sets of sources, sinks and sanitisers: the built-in ones, and those that a project adds."""

from lessmore_ir.presets.built_in import load_built_in_presets
from lessmore_ir.presets.project import check_project_presets, load_project_presets, remove_project_sanitisers

__all__ = [
    "check_project_presets",
    "load_built_in_presets",
    "load_project_presets",
    "remove_project_sanitisers",
]
