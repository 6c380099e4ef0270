"""Renders a run's measurements as Markdown and as JSON."""

import json
import os
import platform
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from itertools import groupby
from statistics import median

import psutil

from lessmore_analysis.document import Group, Number, Report, Table, Value
from lessmore_analysis.formats.markdown import render_markdown
from lessmore_benchmark.speed.measurements import Measurement
from lessmore_benchmark.speed.options import Options

_VERSION = 1
_MAX_PRINTED_DISAGREEMENTS = 20
_COLUMNS = ["Measure", "Runs", "Lessmore", "Its worst", "Baseline", "Ratio", "Target", "Equal answers"]
_METHOD_NOTE = (
    "Medians. The baseline is stock Joern unless the measure names another, and the ratio is the baseline "
    "over Lessmore. Answers are compared as sets of files and lines."
)


@dataclass(frozen=True)
class Subject:
    """A project, or the programs themselves."""

    name: str
    measurements: list[Measurement] = field(default_factory=list)


def render_speed_markdown(subject: Subject) -> str:
    sections = groupby(subject.measurements, lambda measurement: measurement.section)
    groups = [Group(section, list(map(_build_row, items))) for section, items in sections]
    tables = [Table("speed", "Measurements", _METHOD_NOTE, _COLUMNS, groups)]
    disagreements = list(
        dict.fromkeys(
            item for measurement in subject.measurements for item in measurement.disagreements or []
        )
    )
    if disagreements:
        rows: list[list[Value]] = [
            [item.query, item.detail[:300]] for item in disagreements[:_MAX_PRINTED_DISAGREEMENTS]
        ]
        note = f"{len(rows)} of {len(disagreements)}. Their times count like the others."
        tables.append(Table("unequal", "Unequal answers", note, ["Query", "Difference"], [Group("", rows)]))
    return render_markdown(Report("Speed", [subject.name], [*tables]))


def render_speed_json(subjects: Sequence[Subject], options: Options) -> str:
    def convert_measurement(measurement: Measurement) -> dict[str, object]:
        return asdict(measurement) | {"ratio": measurement.ratio, "meets_target": measurement.meets_target}

    machine = {"system": platform.platform(), "cores": os.cpu_count(), "bytes": psutil.virtual_memory().total}
    measured = [
        {"name": item.name, "measurements": list(map(convert_measurement, item.measurements))}
        for item in subjects
    ]
    document = {"version": _VERSION, "machine": machine, "options": options._asdict(), "subjects": measured}
    return json.dumps(document, indent=1)


def _build_row(measurement: Measurement) -> list[Value]:
    runs = len(measurement.ours)
    return [
        measurement.name,
        Number(runs, str(runs)),
        _format_quantity(median(measurement.ours), measurement.unit),
        _format_quantity(max(measurement.ours), measurement.unit),
        _format_quantity(median(measurement.baseline), measurement.unit) if measurement.baseline else None,
        None
        if measurement.ratio is None
        else Number(measurement.ratio, f"{measurement.ratio:.{1 if measurement.ratio >= 2 else 2}f}x"),
        _format_target(measurement),
        None if measurement.disagreements is None else f"{runs - len(measurement.disagreements)} of {runs}",
    ]


def _format_quantity(value: float, unit: str) -> Number:
    if unit == "MB":
        return Number(value, f"{value:,.0f} MB")
    return Number(value, f"{value * 1000:.1f} ms" if value < 1 else f"{value:.2f} s")


def _format_target(measurement: Measurement) -> str | None:
    if measurement.target is None:
        return None
    target = (
        f"{measurement.target:.2g}x" if measurement.baseline else f"{measurement.target:g} {measurement.unit}"
    )
    return f"{target}, {'met' if measurement.meets_target else 'MISSED'}"
