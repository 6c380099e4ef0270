"""The results that the paper reports ("Less Is More", Narasimhan, arXiv 2604.21746, section 3.4)."""

from dataclasses import dataclass, field

from lessmore_analysis.statistics import FiveNumberSummary, Proportion

TASK_COUNT = 20
TRIALS_PER_CELL = 60
TIERS = {"S": "structural", "D": "data_flow", "C": "composite"}


@dataclass(frozen=True)
class Result:
    """Rates are fractions. A field is None if the paper does not report it."""

    result_match: float
    execution_success: float
    exact_match: float | None = None
    relaxed_match: float | None = None
    steps: float | None = None
    tool_calls: float | None = None
    latency: float | None = None
    tokens: FiveNumberSummary | None = None


@dataclass(frozen=True)
class Model:
    name: str
    results: dict[str, Result]
    solved_by_a2: int | None = None
    solved_by_a3: int | None = None
    """Each of these tasks was also solved by A2."""
    tasks: dict[str, dict[str, Proportion]] = field(default_factory=dict)
    """By architecture, then by task."""

    @property
    def label(self) -> str:
        return f"The paper's: {self.name}"


def _parse_match_counts(**tiers: str) -> dict[str, Proportion]:
    """One digit for each task. Table 3 has one symbol for 1 and 2; Table 2's sums disambiguate it."""
    return {
        f"{tier}{index:02}": Proportion(int(digit), 3)
        for tier, digits in tiers.items()
        for index, digit in enumerate(digits, start=1)
    }


MODELS = (
    Model(
        "Qwen2.5-72B-Instruct",
        {
            "A1": Result(0.433, 0.983, exact_match=0.267),
            "A2": Result(0.583, 1),
            "A3": Result(
                0.25,
                0.9,
                relaxed_match=0.35,
                steps=4.8,
                tool_calls=3.9,
                latency=32.1,
                tokens=FiveNumberSummary(3081, 4768, 6756, 21883, 42790),
            ),
        },
        solved_by_a2=13,
        solved_by_a3=6,
        tasks={
            "A1": _parse_match_counts(S="3302030", D="0030130", C="303002"),
            "A2": _parse_match_counts(S="3303030", D="3033330", C="103103"),
            "A3": _parse_match_counts(S="3200030", D="0010030", C="003000"),
        },
    ),
    Model("Llama-3.3-70B-Instruct", {"A1": Result(0.3, 1), "A2": Result(0.55, 1)}),
    Model(
        "Qwen2.5-7B-Instruct",
        {
            "A1": Result(0.317, 1),
            "A2": Result(0.35, 0.65),
            "A3": Result(0.15, 0.883, relaxed_match=0.15, steps=3.1),
        },
        solved_by_a2=7,
        solved_by_a3=3,
    ),
    Model(
        "Llama-3.1-8B-Instruct",
        {
            "A1": Result(0.3, 1),
            "A2": Result(0.35, 0.533),
            "A3": Result(0.15, 1, relaxed_match=0.2, steps=2.8),
        },
        solved_by_a2=7,
        solved_by_a3=3,
    ),
)
