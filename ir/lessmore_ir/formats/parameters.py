"""The parameters of an architecture. The defaults are the paper's; other values define an ablation."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self


@dataclass(frozen=True)
class Parameters:
    max_output_tokens: int = 1024
    max_tool_output: int = 20_000
    """The number of characters of one tool result that A3's model reads."""
    max_attempts: int = 3
    max_steps: int = 10
    examples: int = 3
    """The number of worked examples, in the prompts that have any."""
    prompt_files: Mapping[str, str] = field(default_factory=dict)
    """The hash of each file that replaces a built-in prompt template, by file name."""
    request_fields: Mapping[str, Any] = field(default_factory=dict)
    """Extra fields of each chat completion request."""

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        """A parameter that is missing from a trial's `settings` had its default value."""
        return cls(**{name: settings[name] for name in _NAMES if name in settings})

    def to_settings(self) -> dict[str, Any]:
        return asdict(self)

    def format_variant(self) -> str:
        """Lists the parameters that differ from their defaults. Empty if there are none."""
        return ", ".join(
            f"{name} {json.dumps(value, sort_keys=True)}"
            for name in _NAMES
            if (value := getattr(self, name)) != getattr(DEFAULT_PARAMETERS, name)
        )


_NAMES = [parameter.name for parameter in fields(Parameters)]
DEFAULT_PARAMETERS = Parameters()
