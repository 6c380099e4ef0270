"""Prints a benchmark's scores as tables."""

from collections.abc import Sequence

from rich.console import Console

from lessmore_benchmark.flows.benchmarks import Benchmark
from lessmore_benchmark.flows.engines import Run
from lessmore_benchmark.flows.scores import Score, compute_score
from lessmore_client.rendering.tables import Row, render_rows
from lessmore_client.rendering.text import render_plain


def print_scores(console: Console, benchmark: Benchmark, runs: Sequence[Run]) -> None:
    """`runs` starts with Lessmore's. The engines are compared on the cases that need a flow."""
    by_category = [
        {"category": category, "engine": run.engine, **_format_score(compute_score(cases, run.reached_sinks))}
        for category in sorted({case.category for case in benchmark.cases})
        for cases in [[case for case in benchmark.cases if case.category == category]]
        for run in (runs if cases[0].needs_flow else runs[:1])
    ]
    flow_cases = [case for case in benchmark.cases if case.needs_flow]
    totals = [
        {
            "engine": run.engine,
            **_format_score(compute_score(flow_cases, run.reached_sinks)),
            "time": f"{run.seconds:.1f} s",
            "memory": f"{run.megabytes:,.0f} MB",
        }
        for run in runs
    ]
    console.print(render_plain(benchmark.name, "bold"), end="\n\n")
    for rows in by_category, totals:
        console.print(render_rows(rows))
        console.print()
    if len(flow_cases) < len(benchmark.cases):
        score = compute_score(benchmark.cases, runs[0].reached_sinks)
        console.print(
            render_rows([{"with the checks that need no flow": runs[0].engine, **_format_score(score)}])
        )
        console.print()


def print_misclassified_cases(console: Console, benchmark: Benchmark, run: Run) -> None:
    score = compute_score(benchmark.cases, run.reached_sinks)
    for label, cases in ("miss", score.false_negatives), ("false alarm", score.false_positives):
        for case in cases:
            console.print(render_plain(f"{label:12} {case.category:15} {case}"), soft_wrap=True)


def _format_score(score: Score) -> Row:
    return {
        "found": f"{score.true_positive_count} of {score.vulnerable_count}",
        "false alarms": f"{len(score.false_positives)} of {score.safe_count}",
        "recall": None if score.recall is None else f"{score.recall:.1%}",
        "score": None if score.youden_index is None else f"{score.youden_index:.2f}",
    }
