import pytest

from lessmore_analysis.document import get_text
from lessmore_analysis.report import build_report
from lessmore_benchmark.observations import build_observation
from tests.support.trial_factory import build_trial


def build_section(trials, name):
    report = build_report(list(map(build_observation, trials)))
    return next(block for block in report.blocks if block.name == name)


def build_rows(trials, table_name, group_index=0):
    return [list(map(get_text, row)) for row in build_section(trials, table_name).groups[group_index].rows]


def build_cell(architecture, solved_tasks, tasks="S1 S2 S3 S4 D1 D2 D3 D4 D5 D6", **fields):
    return [
        build_trial(task, architecture, "match" if task in solved_tasks.split() else "wrong", **fields)
        for task in tasks.split()
    ]


def test_infrastructure_failures_count_in_no_rate_and_refusals_as_misses():
    outcomes = ["match", "wrong", "failed", "refused", "infrastructure"]
    trials = [build_trial(f"S0{index}", "A2", outcome) for index, outcome in enumerate(outcomes)]
    assert build_rows(trials, "results") == [
        ["A2", "4", "25.0", "4.6", "69.9", "50.0", "0.0", "25.0", "0.25"]
    ]
    assert build_rows(trials, "outcomes") == [["A2", "1", "1", "1", "1", "1"]]


def test_a_trial_without_a_query_is_no_exact_match():
    trials = [
        build_trial(metrics={"exact_match": True}),
        build_trial("S02", outcome="failed"),
        build_trial(architecture="A3"),
    ]
    assert [row[6] for row in build_rows(trials, "results")] == ["50.0", ""]


def test_a_cell_without_a_finished_trial_has_no_rate():
    assert build_rows([build_trial(outcome="infrastructure")], "results") == [["A2", "0", *[""] * 7]]


def test_tasks_are_marked_by_how_many_seeds_matched():
    trials = [
        build_trial(task, "A1", "match" if seed < match_count else "wrong", seed=seed)
        for task, match_count in {"C01": 0, "D01": 1, "S01": 3}.items()
        for seed in range(3)
    ]
    assert [row[:2] for row in build_rows(trials, "tasks")] == [["S01", "✓"], ["D01", "•"], ["C01", "—"]]
    assert build_rows(trials, "tiers") == [["A1", "100.0 (3/3)", "33.3 (1/3)", "0.0 (0/3)", "44.4 (4/9)"]]


def test_the_papers_task_results_add_up_to_its_table_2():
    assert build_rows([build_trial()], "tiers", group_index=1) == [
        ["A1", "52.4 (11/21)", "33.3 (7/21)", "44.4 (8/18)", "43.3 (26/60)"],
        ["A2", "57.1 (12/21)", "71.4 (15/21)", "44.4 (8/18)", "58.3 (35/60)"],
        ["A3", "38.1 (8/21)", "19.0 (4/21)", "16.7 (3/18)", "25.0 (15/60)"],
    ]


def test_the_papers_results_follow_the_run_of_the_same_model():
    table = build_section(
        [build_trial(model="Qwen/Qwen2.5-7B-Instruct"), build_trial(model="own")], "results"
    )
    assert [(group.label, group.from_paper) for group in table.groups[:3]] == [
        ("Qwen/Qwen2.5-7B-Instruct, paper condition", False),
        ("The paper's: Qwen2.5-7B-Instruct", True),
        ("own, paper condition", False),
    ]


def test_architectures_are_compared_only_on_tasks_that_both_finished():
    trials = [
        *build_cell("A2", "S1 S2 S4", "S1 S2 S3 S4"),
        *build_cell("A3", "S1", "S1 S2 S3"),
        build_trial("S4", "A3", "infrastructure"),
    ]
    assert build_rows(trials, "coverage") == [["A2", "A3", "1", "1", "0", "1", "A3 ⊂ A2"]]
    [[contrast, gain, _, _, *counts]] = build_rows(trials, "tests")
    assert (contrast, gain, counts) == ("A3 vs A2", "-33.3", ["3", "0", "1", "1.000", "1.000"])


@pytest.mark.parametrize(
    ("fields", "label", "contrast"),
    [
        ({"condition": "assisted"}, "m, assisted condition", "A2 vs unassisted"),
        ({"settings": {"max_attempts": 5}}, "m, paper condition, max_attempts 5", "A2 vs defaults"),
    ],
)
def test_conditions_and_ablations_have_their_own_rows_and_a_paired_test(fields, label, contrast):
    trials = [*build_cell("A2", ""), *build_cell("A2", "D1 D2 D3 D4 D5 D6", **fields)]
    assert build_section(trials, "results").groups[1].label == label
    assert [build_rows(trials, "results", index)[0][2] for index in (0, 1)] == ["0.0", "60.0"]
    [row] = build_rows(trials, "tests")
    assert (row[0], row[1], row[-2]) == (contrast, "+60.0", "0.031")


def test_different_prompts_and_tool_modes_have_their_own_rows():
    trials = [
        build_trial("S01", "A1", settings={"prompt_hash": "aaaaaa"}),
        build_trial("S02", "A1", "wrong", settings={"prompt_hash": "bbbbbb"}),
        build_trial("S01", "A3", settings={"prompt_hash": "cccccc", "tool_mode": "native"}),
        build_trial("S02", "A3", "wrong", settings={"prompt_hash": "cccccc", "tool_mode": "text"}),
    ]
    assert [row[:3] for row in build_rows(trials, "results")] == [
        ["A1 aaaaaa", "1", "100.0"],
        ["A1 bbbbbb", "1", "0.0"],
        ["A3 cccccc native", "1", "100.0"],
        ["A3 cccccc text", "1", "0.0"],
    ]


def test_the_settings_table_shows_what_was_recorded():
    settings = {
        "lessmore": "1.2",
        "provider": "p",
        "prompt_hash": "ab",
        "tool_mode": "text",
        "omitted_fields": ["temperature"],
    }
    assert build_rows([build_trial(architecture="A3", settings=settings)], "settings") == [
        ["A3", "1", "1.2", "p", "ab", "text", "temperature"]
    ]


def get_verdicts(trials, group_index=0):
    return [row[1] for row in build_rows(trials, "findings", group_index)]


def test_results_like_the_papers_support_its_findings():
    trials = [
        *build_cell("A1", "S1 S2", model="big-70B"),
        *build_cell("A2", "S1 S2 D1 D2 D3 D4 D5 D6", model="big-70B"),
        *build_cell("A3", "S1", model="big-70B", metrics={"input_tokens": 9000, "latency": 30}),
        *build_cell("A1", "S1", model="small-1.7b"),
        *build_cell("A2", "S1 S2", model="small-1.7b"),
    ]
    assert get_verdicts(trials) == ["supported", "consistent", "consistent", "supported", *["consistent"] * 3]
    assert build_rows(trials, "findings")[0][2] == "A2 vs A1: +60.0 points (p 0.031)."
    assert get_verdicts(trials, 1) == [
        "consistent",
        *["untested"] * 3,
        "unsupported",
        "untested",
        "consistent",
    ]


def test_results_unlike_the_papers_contradict_its_findings():
    all_flow_tasks = "D1 D2 D3 D4 D5 D6"
    trials = [
        *build_cell("A1", all_flow_tasks, metrics={"exact_match": True}, tasks=all_flow_tasks),
        *build_cell("A2", ""),
        *build_cell("A3", all_flow_tasks),
    ]
    assert get_verdicts(trials) == [
        "contradicted",
        "untested",
        "contradicted",
        "contradicted",
        "unsupported",
        "contradicted",
        "unsupported",
    ]


def test_the_failure_table_counts_each_class_and_lists_its_tasks():
    trials = [
        build_trial("S01"),
        build_trial("S02", outcome="refused"),
        *build_cell("A2", "", "D1 D2 D3", actual=[]),
    ]
    assert build_rows(trials, "failures") == [
        ["A2", "empty answer", "3", "75.0", "D1 D2 D3"],
        ["A2", "rejected query", "1", "25.0", "S02"],
    ]


def test_one_large_trial_does_not_flatten_the_token_figure():
    token_counts = [500, 900, 1400, 2000, 900_000]
    trials = [build_trial(seed=count, metrics={"input_tokens": count}) for count in token_counts]
    figure = build_section(trials, "tokens")
    summary = figure.groups[0].rows[0].data
    assert figure.scale(summary.upper_quartile) - figure.scale(summary.lower_quartile) > 0.05
    assert 0 <= figure.scale(summary.minimum) < figure.scale(summary.maximum) <= 1
